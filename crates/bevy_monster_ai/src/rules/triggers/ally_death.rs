//! `AllyDeath`: an ally in view has died. It finds the corpse.

use super::*;

pub(super) const WORD: Trigger =
    Trigger { name: "AllyDeath", hears, audience: Audience::Allies, heeds: TriggerMask::ALLIES, ..Trigger::USUAL };

fn hears(report: &Report) -> Option<Cause> {
    let Report::Fell(wound) = report else { return None };
    Some(Cause::of(wound.victim, Some(wound.victim)))
}

#[cfg(test)]
mod tests {
    use crate::game::trial::Trial;

    #[test]
    fn it_comes_for_each_death_in_view() {
        let mut trial = Trial::of(r#"on: AllyDeath, target: Found, do: Emit("x")"#);
        let allies = [1.0, 2.0, 9.0].map(|y| trial.ally(0.0, y));
        for ally in allies {
            trial.hit(ally, 100.0);
        }
        assert_eq!(trial.fires(2), allies[..2]);
    }
}
