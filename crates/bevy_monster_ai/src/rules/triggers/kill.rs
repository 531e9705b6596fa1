//! `Kill`: the unit has killed another, which it finds.

use super::*;

pub(super) const WORD: Trigger = Trigger { name: "Kill", hears, has_a_hit: true, ..Trigger::USUAL };

fn hears(report: &Report) -> Option<Cause> {
    let Report::Fell(wound) = report else { return None };
    Cause::dealt(wound)
}

#[cfg(test)]
mod tests {
    use crate::{Order, game::trial::Trial};

    #[test]
    fn it_finds_the_victim() {
        let mut trial = Trial::of(r#"on: Kill, target: Found, do: Emit("x")"#);
        trial.order(Order::kill(trial.player).by(trial.monster));
        assert_eq!(trial.fires(2), [trial.player]);
    }
}
