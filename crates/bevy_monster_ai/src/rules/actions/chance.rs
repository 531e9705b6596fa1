//! `Chance(0.3, …)`: runs an action or a list by chance. Each victim has its own roll.

use super::*;
use crate::rules::activation::bearing_of;

pub(super) const WORD: Word<dyn Action> = Word { name: "Chance", read };

fn read(node: Node, set: &TableSet) -> Option<Box<dyn Action>> {
    let [chance, actions] = node.args()?;
    let (chance, actions) = (chance.ratio(0.0..=1.0), Actions::read_inner(actions, set));
    Some(Box::new(Chance(chance?, actions)))
}

#[derive(Debug)]
struct Chance(f64, Actions);

impl Action for Chance {
    fn describe(&self) -> String {
        format!("perhaps {}", self.1.describe())
    }

    fn run(&self, act: &mut Act) {
        let (needs_a_roll, mut activation) =
            (|who| act.dice(who).fork_name("chance").chance(self.0), act.inner_activation());
        // What runs once goes with the first victim, so that on a single target all of a list runs or none.
        activation.runs_once &= needs_a_roll(activation.victims.first().copied().unwrap_or(act.who));
        activation.victims.retain(|victim| needs_a_roll(*victim));
        if activation.runs_once || !activation.victims.is_empty() {
            act.perform(&self.1, activation);
        }
    }

    fn parts(&self) -> Option<&Actions> {
        Some(&self.1)
    }

    fn nature(&self) -> Nature {
        Nature { bearing: bearing_of(&self.1), scope: Scope::Nested, ..USUAL }
    }
}

#[cfg(test)]
mod tests {
    use crate::{Emitted, game::trial::Trial};

    #[test]
    fn a_list_runs_whole_about_as_often_as_it_says() {
        let mut trial = Trial::of(r#"do: Chance(0.25, [Damage(0.125), Emit("x")])"#);
        let times = trial.events::<Emitted>(400).len();
        assert!((70..130).contains(&times), "{times}");
        assert_eq!(trial.hp(trial.player), 100.0 - 0.125 * times as f64);
    }
}
