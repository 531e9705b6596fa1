//! `After(2, …)`: runs an action or a list later, on the same victims, unless the actor dies or resets first.

use super::*;
use crate::{rules::activation::bearing_of, tables::time_span};

pub(super) const WORD: Word<dyn Action> = Word { name: "After", read };

fn read(node: Node, set: &TableSet) -> Option<Box<dyn Action>> {
    let [time, actions] = node.args()?;
    let (time, actions) = (time_span(time), Actions::read_inner(actions, set));
    Some(Box::new(After { time: time?, actions, checksum: node.checksum() }))
}

#[derive(Debug)]
struct After {
    time: (u32, u32),
    actions: Actions,
    checksum: u32,
}

impl Action for After {
    fn describe(&self) -> String {
        format!("later {}", self.actions.describe())
    }

    fn run(&self, act: &mut Act) {
        let (time, activation) = (act.dice(act.who).between(self.time), act.inner_activation());
        act.edit(|me| me.put_off(time, self, activation));
    }

    fn parts(&self) -> Option<&Actions> {
        Some(&self.actions)
    }

    fn checksum(&self) -> Option<u32> {
        Some(self.checksum)
    }

    fn nature(&self) -> Nature {
        Nature { bearing: bearing_of(&self.actions), scope: Scope::Nested, ..USUAL }
    }
}

#[cfg(test)]
mod tests {
    use crate::{Emitted, Order, game::trial::Trial};

    #[test]
    fn it_runs_on_time() {
        let mut trial = Trial::of(r#"once: true, do: After(1, [Emit("x"), After(0, Emit("y"))])"#);
        assert_eq!([(); 5].map(|()| trial.events::<Emitted>(1).len()), [0, 0, 1, 1, 0]);
    }

    #[test]
    fn a_death_calls_it_off_but_a_corpse_stays_for_its_own() {
        let mut trial = Trial::of(r#"do: After(1, Emit("x"))), (on: Death, do: After(60, Emit("y"))"#);
        trial.run(1);
        trial.order(Order::kill(trial.monster));
        assert_eq!(Vec::from_iter(trial.events::<Emitted>(130).iter().map(|event| event.name.to_string())), ["y"]);
    }
}
