//! `Current`: the unit's own target or, if it has none, the enemy in what triggered the rule.

use super::*;

pub(super) const WORD: Word<dyn Target> = Word { name: "Current", read: |node, _| plain(node, Current) };

#[derive(Debug)]
pub(crate) struct Current;

impl Target for Current {
    fn pick<'a>(&self, case: &Case<'a>) -> Picked<'a> {
        Picked::from_iter(case.current)
    }

    fn is_searched_for(&self) -> bool {
        false
    }

    fn is_current(&self) -> bool {
        true
    }
}

#[cfg(test)]
mod tests {
    use crate::game::trial::Trial;

    #[test]
    fn it_is_whom_the_monster_fights() {
        let mut trial = Trial::of(r#"target: Current, do: Emit("x")"#);
        assert_eq!(trial.fires(1), [trial.player]);
    }
}
