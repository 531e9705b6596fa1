//! `Spawn`: the unit has spawned, been revived, or been put back by a reset of the zone.

use super::*;

pub(super) const WORD: Trigger =
    Trigger { name: "Spawn", hears, timing: Timing::Birth, finds: false, can_wait_for_after: false, ..Trigger::USUAL };

fn hears(report: &Report) -> Option<Cause> {
    let &Report::LifeBegan(unit) = report else { return None };
    Some(Cause::of(unit, None))
}

#[cfg(test)]
mod tests {
    use crate::{Order, game::trial::Trial};

    #[test]
    fn it_comes_once_a_life() {
        let mut trial = Trial::of(r#"on: Spawn, do: Emit("x")"#);
        assert_eq!(trial.fires(3).len(), 1);
        for _ in 0..2 {
            trial.order(Order::kill(trial.monster));
            trial.order(Order::revive(trial.monster));
        }
        assert_eq!(trial.fires(3).len(), 1);
    }
}
