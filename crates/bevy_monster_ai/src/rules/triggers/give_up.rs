//! `GiveUp`: the monster could reach none of its enemies, and has left the fight.

use super::*;
use crate::events::CombatChanged;

pub(super) const WORD: Trigger = Trigger {
    name: "GiveUp",
    hears,
    event: Some(EventKind::CombatChanged),
    finds: false,
    can_wait_for_after: false,
    ..Trigger::USUAL
};

fn hears(report: &Report) -> Option<Cause> {
    let &Report::CombatChanged(CombatChanged { entity, in_combat: false, reason: Reason::Leashed }) = report else {
        return None;
    };
    Some(Cause::of(entity, None))
}

#[cfg(test)]
mod tests {
    use crate::game::trial::Trial;

    #[test]
    fn it_comes_when_the_leash_ends_a_fight() {
        let mut trial = Trial::with("track_range: 1,", r#"on: GiveUp, do: Emit("x")"#);
        trial.hit(trial.monster, 1.0);
        assert_eq!(trial.fires(10), []);
        assert_eq!(trial.fires(10), [trial.monster]);
    }
}
