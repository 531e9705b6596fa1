//! `Signal("help")`: a member of the unit's group, or an ally that has it in view, has sent that signal. It finds the sender.

use super::*;

pub(super) const WORD: Trigger =
    Trigger { name: "Signal", hears, audience: Audience::GroupAndAllies, heeds: TriggerMask::ALLIES, ..Trigger::USUAL };

fn hears(report: &Report) -> Option<Cause> {
    let Report::Signalled(sender, name) = report else { return None };
    Some(Cause { name: Some(name.clone()), ..Cause::of(*sender, Some(*sender)) })
}

#[cfg(test)]
mod tests {
    use crate::{Emitted, Monster, game::trial::Trial};

    #[test]
    fn it_reaches_the_group_at_any_distance_and_other_allies_in_view() {
        let rules =
            r#"on: Hurt, do: Signal("x")), (on: Signal("y"), do: Signal("y")), (on: Signal("x"), do: Emit("heard")"#;
        let mut trial = Trial::with("aggressive: false,", rules);
        let [near, _] = [7.0, 9.0].map(|y| trial.spawn(Monster::new("monster"), 0.0, y));
        let summon = trial.spawn(Monster::new("monster").summoner(trial.monster), 0.0, -40.0);
        trial.hit(trial.monster, 1.0);
        assert_eq!(Vec::from_iter(trial.events::<Emitted>(3).iter().map(|heard| heard.entity)), [near, summon]);
    }
}
