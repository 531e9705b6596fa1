//! `Attack`: a plain attack of the unit's has landed, or a hit that the game reports for it. It finds the victim.

use super::*;

pub(super) const WORD: Trigger = Trigger {
    name: "Attack",
    hears,
    heeds: TriggerMask { strikes: true, ..TriggerMask::NOTHING },
    has_a_hit: true,
    ..Trigger::USUAL
};

fn hears(report: &Report) -> Option<Cause> {
    let Report::Struck(wound) = report else { return None };
    Cause::dealt(wound)
}

#[cfg(test)]
mod tests {
    use crate::{Emitted, Player, game::trial::Trial};

    #[test]
    fn it_comes_for_each_attack_but_not_for_a_skill_or_a_dodge() {
        let mut trial = Trial::with("attack_range: 6, skills: zap,", r#"on: Attack, target: Found, do: Emit("x")"#);
        assert_eq!(Vec::from_iter(trial.events::<Emitted>(6).iter().map(|it| it.target)), [trial.player; 3]);
        trial.app.world_mut().entity_mut(trial.player).insert(Player::new().attr("dodge", 1.0));
        assert!(trial.events::<Emitted>(6).is_empty());
    }
}
