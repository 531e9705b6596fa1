//! `SummonDeath`: one of the unit's summons has died, however far off. It finds the corpse.

use super::*;

pub(super) const WORD: Trigger = Trigger { name: "SummonDeath", hears, audience: Audience::Master, ..Trigger::USUAL };

fn hears(report: &Report) -> Option<Cause> {
    let Report::Fell(wound) = report else { return None };
    Some(Cause::of(wound.victim, Some(wound.victim)))
}

#[cfg(test)]
mod tests {
    use crate::{Monster, game::trial::Trial};

    #[test]
    fn another_ally_does_not_count() {
        let mut trial = Trial::of(r#"on: SummonDeath, target: Found, do: Emit("x")"#);
        let dead = [trial.ally(0.0, 1.0), trial.spawn(Monster::new("ally").summoner(trial.monster), 0.0, 30.0)];
        for ally in dead {
            trial.hit(ally, 100.0);
        }
        assert_eq!(trial.fires(2), dead[1..]);
    }
}
