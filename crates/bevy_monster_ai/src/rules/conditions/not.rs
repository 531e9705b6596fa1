//! `Not(Damaged)`: the inner condition does not hold.

use super::*;

pub(super) const WORD: Word<dyn Condition> =
    Word { name: "Not", read: |node, set| Some(Box::new(Not(super::read(only(node)?, set)?))) };

#[derive(Debug)]
pub(crate) struct Not(pub Box<dyn Condition>);

impl Condition for Not {
    fn holds(&self, case: &mut Case) -> bool {
        !self.0.holds(case)
    }

    fn is_about_target(&self) -> bool {
        self.0.is_about_target()
    }

    fn parts(&self) -> &[Box<dyn Condition>] {
        std::slice::from_ref(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use crate::game::trial::Trial;

    #[test]
    fn it_turns_a_condition_round() {
        let mut trial = Trial::of(r#"when: Not(Damaged), do: Emit("x")"#);
        assert_eq!(trial.fires(1), [trial.monster]);
        trial.hit(trial.monster, 1.0);
        assert_eq!(trial.fires(1), []);
    }
}
