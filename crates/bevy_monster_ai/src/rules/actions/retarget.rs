//! `Retarget`: the actor fights the action's target, for a cycle at least.

use super::*;

pub(super) const WORD: Word<dyn Action> =
    Word { name: "Retarget", read: |node, _| bare(node).map(|()| Box::new(Retarget) as _) };

#[derive(Debug)]
struct Retarget;

impl Action for Retarget {
    fn describe(&self) -> String {
        "retarget".into()
    }

    fn run(&self, act: &mut Act) {
        let target = act.target;
        act.edit(|me| me.retarget(target));
    }

    fn nature(&self) -> Nature {
        Nature {
            bearing: Bearing::Harms,
            scope: Scope::Each,
            notes: &[Note::NeedsALivingActor, Note::NeedsAnother],
            ..USUAL
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::{CombatState, Player, game::trial::Trial};

    #[test]
    fn the_new_target_holds_for_a_cycle_whoever_hurts_the_monster() {
        let mut trial = Trial::of("once: true, target: OtherEnemy, do: Retarget");
        let other = trial.spawn(Player::new(), -6.0, 0.0);
        let targets = [(); 6].map(|()| {
            trial.hit(trial.monster, 1.0);
            trial.run(1);
            trial.get::<CombatState>(trial.monster).target() == Some(other)
        });
        assert_eq!(targets, [true, true, true, true, true, false]);
    }
}
