//! `Signal("help")`: triggers `on: Signal("help")` in the actor's group and its allies in view.

use super::*;

pub(super) const WORD: Word<dyn Action> =
    Word { name: "Signal", read: |node, _| Some(Box::new(Signal(shared_name(only(node)?)?))) };

#[derive(Debug)]
struct Signal(Arc<str>);

impl Action for Signal {
    fn describe(&self) -> String {
        format!("signal {}", self.0)
    }

    fn run(&self, act: &mut Act) {
        act.skills.units.outbox().push(Report::Signalled(act.who.entity, self.0.clone()));
    }

    fn signal(&self) -> Option<&str> {
        Some(&self.0)
    }

    fn nature(&self) -> Nature {
        Nature { notes: &[Note::IgnoresItsTarget], ..USUAL }
    }
}

#[cfg(test)]
mod tests {
    use crate::{Monster, game::trial::Trial};

    #[test]
    fn signals_that_answer_each_other_take_one_turn_a_step() {
        let mut trial = Trial::of(r#"on: Aggro, do: Signal("x")), (on: Signal("x"), do: [Signal("x"), Signal("x")]"#);
        trial.spawn(Monster::new("monster"), 0.0, 1.0);
        assert_eq!([(); 5].map(|()| trial.fires(1).len()), [2; 5]);
    }
}
