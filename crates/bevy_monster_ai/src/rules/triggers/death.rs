//! `Death`: the monster has died. Its amount is the damage that it took in the fight.

use super::{Cause, Moment, Trigger};
use crate::scratch::Report;

pub(super) const WORD: Trigger = Trigger { name: "Death", moment: Moment::Death, hears };

fn hears(report: &Report) -> Option<Cause> {
    let Report::Died(died) = report else { return None };
    let amount = died.attackers.iter().map(|line| line.total_damage()).sum();
    Some(Cause { unit: died.entity, by: died.killer, amount })
}

#[cfg(test)]
mod tests {
    use crate::{Order, rules::trial::Trial};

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
