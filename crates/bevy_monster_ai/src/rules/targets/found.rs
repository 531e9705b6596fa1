//! `Found`: the unit that a condition of the rule found.

use super::Target;

pub(crate) const WORD: Target = Target { name: "Found", is_searched_for: true, pick: |case| case.found };

#[cfg(test)]
mod tests {
    use crate::rules::trial::Trial;

    #[test]
    fn it_is_the_unit_that_a_condition_found() {
        let mut trial = Trial::of(r#"when: Damaged, target: Found, do: Emit("x")"#);
        trial.hit(trial.monster, 1.0);
        assert_eq!(trial.fires(1), [trial.player]);
    }
}
