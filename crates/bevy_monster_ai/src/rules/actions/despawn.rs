//! `Despawn`: the monster goes at the end of the step, without dying. If it is casting, it first finishes that.

use super::*;

pub(super) const WORD: Word<dyn Action> =
    Word { name: "Despawn", read: |node, _| bare(node).map(|()| Box::new(Despawn) as _) };

#[derive(Debug)]
struct Despawn;

impl Action for Despawn {
    fn describe(&self) -> String {
        "despawn".into()
    }

    fn run(&self, act: &mut Act) {
        if act.is_a_monster() {
            act.skills.units.with_life(act.who, |life| life.leave_after_cast());
        }
    }

    fn nature(&self) -> Nature {
        Nature { comes_last: true, notes: &[Note::IgnoresItsTarget], ..USUAL }
    }
}

#[cfg(test)]
mod tests {
    use crate::{Died, game::trial::Trial};

    #[test]
    fn it_goes_without_dying() {
        let mut trial = Trial::of("do: Despawn");
        assert!(trial.events::<Died>(1).is_empty());
        assert!(trial.app.world().get_entity(trial.monster).is_err());
    }
}
