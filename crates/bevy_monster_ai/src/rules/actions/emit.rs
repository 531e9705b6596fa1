//! `Emit("roar")`: sends the game an event of that name.

use super::*;
use crate::events::Emitted;

pub(super) const WORD: Word<dyn Action> =
    Word { name: "Emit", read: |node, _| Some(Box::new(Emit(shared_name(only(node)?)?))) };

#[derive(Debug)]
struct Emit(Arc<str>);

impl Action for Emit {
    fn describe(&self) -> String {
        format!("emit {}", self.0)
    }

    fn run(&self, act: &mut Act) {
        act.skills.units.outbox().push(Emitted {
            entity: act.who.entity,
            name: self.0.clone(),
            target: act.target.entity,
        });
    }

    fn nature(&self) -> Nature {
        Nature { scope: Scope::Each, ..USUAL }
    }

    fn emits(&self) -> Option<&str> {
        Some(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use crate::{Emitted, game::trial::Trial};

    #[test]
    fn the_game_hears_the_name_and_the_target() {
        let mut trial = Trial::of(r#"target: Current, do: Emit("roar")"#);
        let [emitted] = &trial.events::<Emitted>(1)[..] else { panic!("it should emit once") };
        assert_eq!((emitted.entity, &*emitted.name, emitted.target), (trial.monster, "roar", trial.player));
    }
}
