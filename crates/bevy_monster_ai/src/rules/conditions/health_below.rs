//! `HealthBelow(0.3)`: the monster has less than that share of its health, or a health floor holds it there.

use super::*;
use crate::unit::MonAttrs;

pub(super) const WORD: Word<dyn Condition> =
    Word { name: "HealthBelow", read: |node, _| Some(Box::new(HealthBelow(only(node)?.ratio(0.0..=1.0)?))) };

#[derive(Debug)]
pub(crate) struct HealthBelow(pub f64);

impl Condition for HealthBelow {
    fn holds(&self, case: &mut Case) -> bool {
        case.health_of(case.me.seen, case.attrs) < self.0 || case.attrs.is_at_a_floor(self.0)
    }

    fn waits_for_harm(&self, attrs: &MonAttrs) -> bool {
        // A new maximum keeps the share, but for its rounding.
        attrs.hp_fraction() > self.0 + 1e-9
    }
}

#[cfg(test)]
mod tests {
    use crate::game::trial::Trial;

    #[test]
    fn it_holds_only_below_the_share() {
        let mut trial = Trial::of(r#"when: HealthBelow(0.5), do: Emit("x")"#);
        trial.hit(trial.monster, 50.0);
        assert_eq!(trial.fires(1), []);
        trial.hit(trial.monster, 1.0);
        assert_eq!(trial.fires(1), [trial.monster]);
    }
}
