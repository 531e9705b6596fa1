//! `Found`: the unit that a condition of the rule found, or else the other unit in its trigger.

use super::*;

pub(super) const WORD: Word<dyn Target> = Word { name: "Found", read: |node, _| plain(node, Found) };

#[derive(Debug)]
pub(crate) struct Found;

impl Target for Found {
    fn pick<'a>(&self, case: &Case<'a>) -> Picked<'a> {
        Picked::from_iter(case.found())
    }

    fn needs_found(&self) -> bool {
        true
    }
}

#[cfg(test)]
mod tests {
    use crate::game::trial::Trial;

    #[test]
    fn it_is_the_unit_that_a_condition_found() {
        let mut trial = Trial::of(r#"when: Damaged, target: Found, do: Emit("x")"#);
        trial.hit(trial.monster, 1.0);
        assert_eq!(trial.fires(1), [trial.player]);
    }
}
