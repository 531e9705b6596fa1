//! `Self`: the unit whose rule it is.

use super::*;

pub(super) const WORD: Word<dyn Target> = Word { name: "Self", read: |node, _| plain(node, Myself) };

#[derive(Debug)]
pub(crate) struct Myself;

impl Target for Myself {
    fn pick<'a>(&self, case: &Case<'a>) -> Picked<'a> {
        Picked::from_iter([case.me.seen])
    }

    fn is_itself(&self) -> bool {
        true
    }

    fn is_searched_for(&self) -> bool {
        false
    }
}

#[cfg(test)]
mod tests {
    use crate::game::trial::Trial;

    #[test]
    fn it_is_the_monster_even_for_a_harmful_skill() {
        let mut trial = Trial::of(r#"target: Self, do: Use("zap")"#);
        assert_eq!(trial.fires(1), [trial.monster]);
    }
}
