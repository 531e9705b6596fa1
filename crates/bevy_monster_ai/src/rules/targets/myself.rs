//! `Self`: the monster.

use super::Target;

pub(crate) const WORD: Target = Target { name: "Self", is_searched_for: false, pick: |case| Some(case.me.seen) };

#[cfg(test)]
mod tests {
    use crate::rules::trial::Trial;

    #[test]
    fn it_is_the_monster_even_for_a_harmful_skill() {
        let mut trial = Trial::of(r#"target: Self, do: Use("zap")"#);
        assert_eq!(trial.fires(1), [trial.monster]);
    }
}
