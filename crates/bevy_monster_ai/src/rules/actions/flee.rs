//! `Flee(3)`: the monster runs from its target for that long.

use super::*;
use crate::{index::Actor, unit::Retreat};

pub(super) const WORD: Word<dyn Action> =
    Word { name: "Flee", read: |node, _| Some(Box::new(Flee(only(node)?.millis()?))) };

#[derive(Debug)]
struct Flee(u32);

impl Action for Flee {
    fn describe(&self) -> String {
        "flee".into()
    }

    fn run(&self, act: &mut Act) {
        begin_retreat(act, self.0, None);
    }

    fn foresee(&self, outlook: &mut Outlook) {
        outlook.fleeing |= outlook.may_flee;
    }

    fn nature(&self) -> Nature {
        Nature { moves: true, notes: &[Note::NeedsALivingActor, Note::IgnoresItsTarget], ..USUAL }
    }
}

/// Has the monster flee for `time` milliseconds, to a `refuge` if it has one.
pub(super) fn begin_retreat(act: &mut Act, time: u32, refuge: Option<UnitRef>) {
    let scene = act.scene();
    let retreat = Retreat { until: scene.clock.now + Millis::from(time), refuge };
    let me = act.skills.units.get(act.who).and_then(|me| scene.standing(me.unit));
    if me.is_some_and(|me| has_cause_to_flee(&scene, &me, act.activation.enemy)) {
        let finishes_its_cast = act.activation.has_a_ready_skill;
        act.edit(|me| me.begin_retreat(retreat, finishes_its_cast));
    }
}

/// A retreat pauses the timers, so one with nobody near to flee from could keep a monster in combat for ever.
pub(crate) fn has_cause_to_flee(scene: &Scene, me: &Actor, enemy: Option<UnitRef>) -> bool {
    let enemy = enemy.and_then(|enemy| scene.roster.present(enemy.id));
    me.seen.is_present()
        && me.seen.driven
        && enemy.is_some_and(|enemy| enemy.position().distance(me.position) <= me.kind.view)
}

#[cfg(test)]
mod tests {
    use crate::game::trial::Trial;

    #[test]
    fn it_runs_away_and_then_comes_back() {
        let mut trial = Trial::of("once: true, do: Flee(1)");
        trial.fires(3);
        assert_eq!(trial.position().x, -3.0);
        trial.fires(8);
        assert!(trial.position().x > 3.0);
    }
}
