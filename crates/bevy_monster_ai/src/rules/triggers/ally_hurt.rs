//! `AllyHurt`: an ally in view has taken damage. It finds the attacker.

use super::*;

pub(super) const WORD: Trigger = Trigger {
    name: "AllyHurt",
    hears,
    audience: Audience::Allies,
    heeds: TriggerMask::ALLIES,
    has_a_hit: true,
    ..Trigger::USUAL
};

fn hears(report: &Report) -> Option<Cause> {
    let Report::Hurt(wound) = report else { return None };
    Some(Cause::taken(wound))
}

#[cfg(test)]
mod tests {
    use crate::{Faction, Player, game::trial::Trial};

    #[test]
    fn a_player_counts_if_it_is_in_view() {
        let mut trial = Trial::of(r#"on: AllyHurt, target: Found, do: Emit("x")"#);
        for (y, fires) in [(9.0, vec![]), (7.0, vec![trial.player])] {
            let ally = trial.spawn((Player::new(), Faction::MONSTERS), 0.0, y);
            trial.hit(ally, 1.0);
            trial.hit(trial.monster, 1.0);
            assert_eq!(trial.fires(1), fires);
        }
    }
}
