//! `Arrive`: the monster has reached the end of its lane, or the place that it was ordered to.

use super::*;

pub(super) const WORD: Trigger =
    Trigger { name: "Arrive", hears, event: Some(EventKind::Arrived), finds: false, ..Trigger::USUAL };

fn hears(report: &Report) -> Option<Cause> {
    let Report::Arrived(arrived) = report else { return None };
    Some(Cause::of(arrived.entity, None))
}

#[cfg(test)]
mod tests {
    use crate::{Order, game::trial::Trial};

    #[test]
    fn it_comes_at_the_end_of_an_errand() {
        let mut trial = Trial::with("aggressive: false,", r#"on: Arrive, do: Emit("x")"#);
        trial.order(Order::move_to(trial.monster, glam::Vec2::new(-6.0, 0.0)));
        assert_eq!([3, 9].map(|steps| trial.fires(steps).len()), [0, 1]);
    }
}
