//! `Aggro`: the monster has taken the first target of a fight.

use super::*;

pub(super) const WORD: Trigger = Trigger { name: "Aggro", hears, can_wait_for_after: false, ..Trigger::USUAL };

fn hears(report: &Report) -> Option<Cause> {
    let &Report::FirstTarget(entity, target) = report else { return None };
    Some(Cause::of(entity, Some(target)))
}

#[cfg(test)]
mod tests {
    use crate::{Order, Player, game::trial::Trial};

    #[test]
    fn it_does_not_come_again_for_a_second_target() {
        let mut trial = Trial::of(r#"on: Aggro, do: Emit("x")"#);
        assert_eq!(trial.fires(2).len(), 1);
        let other = trial.spawn(Player::new(), 0.0, 3.0);
        trial.order(Order::set_target(trial.monster, other));
        assert_eq!(trial.fires(2), []);
    }
}
