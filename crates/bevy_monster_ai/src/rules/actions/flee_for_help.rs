//! `FleeForHelp(3)`: the monster runs for that long to the nearest idle ally, and calls it.

use super::flee::begin_retreat;
use super::*;

pub(super) const WORD: Word<dyn Action> =
    Word { name: "FleeForHelp", read: |node, _| Some(Box::new(FleeForHelp(only(node)?.millis()?))) };

#[derive(Debug)]
struct FleeForHelp(u32);

impl Action for FleeForHelp {
    fn describe(&self) -> String {
        "flee for help".into()
    }

    fn run(&self, act: &mut Act) {
        begin_retreat(act, self.0, refuge(&act.skills.units, act.who));
    }

    fn foresee(&self, outlook: &mut Outlook) {
        outlook.fleeing |= outlook.may_flee;
    }

    fn nature(&self) -> Nature {
        Nature { moves: true, notes: &[Note::NeedsALivingActor, Note::IgnoresItsTarget], ..USUAL }
    }
}

/// The nearest living ally that has no target, within twice its view and inside its leash.
fn refuge(units: &Units, who: UnitRef) -> Option<UnitRef> {
    let (scene, item) = (units.scene_of(who), units.get(who)?);
    let me = scene.actor(item.unit, item.movement)?;
    let is_idle = |ally: &RosterEntry| {
        units.get(ally.who).is_some_and(|ally| ally.combat.target.is_none() && ally.combat.state == LifeState::Normal)
    };
    let accept = |ally: &RosterEntry| ally.driven && is_idle(ally) && scene.can_reach(&me, ally, None);
    scene.nearest_in_sight(&me, me.seen.allies(), 2.0 * me.kind.view, accept).map(|ally| ally.who)
}

#[cfg(test)]
mod tests {
    use crate::{CombatState, game::trial::Trial};

    #[test]
    fn it_fetches_an_ally_from_beyond_its_view() {
        let mut trial = Trial::of("once: true, do: FleeForHelp(9)");
        let ally = trial.ally(-10.0, 0.0);
        trial.fires(8);
        assert_eq!(trial.get::<CombatState>(ally).target(), Some(trial.player));
    }
}
