//! `Death`: the unit has died. It finds the killer.

use super::*;

pub(super) const WORD: Trigger =
    Trigger { name: "Death", hears, timing: Timing::Death, has_a_hit: true, ..Trigger::USUAL };

fn hears(report: &Report) -> Option<Cause> {
    let Report::Fell(wound) = report else { return None };
    Some(Cause::taken(wound))
}

#[cfg(test)]
mod tests {
    use crate::{Order, game::trial::Trial};

    #[test]
    fn its_current_target_is_the_killer() {
        let mut trial = Trial::of(r#"on: Death, target: Current, do: Emit("x")"#);
        trial.hit(trial.monster, 100.0);
        assert_eq!(trial.fires(3), [trial.player]);
    }

    #[test]
    fn it_is_forgotten_if_the_monster_is_revived_first() {
        let mut trial = Trial::of(r#"on: Death, do: Emit("x")"#);
        trial.hit(trial.monster, 100.0);
        trial.order(Order::revive(trial.monster));
        assert_eq!(trial.fires(3), []);
    }
}
