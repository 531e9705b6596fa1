//! `Current`: the monster's own target or, for a death rule, its killer.

use super::Target;

pub(crate) const WORD: Target = Target { name: "Current", is_searched_for: false, pick: |case| case.current };

#[cfg(test)]
mod tests {
    use crate::rules::trial::Trial;

    #[test]
    fn it_is_whom_the_monster_fights() {
        let mut trial = Trial::of(r#"target: Current, do: Emit("x")"#);
        assert_eq!(trial.fires(1), [trial.player]);
    }
}
