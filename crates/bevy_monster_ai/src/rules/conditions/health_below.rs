//! `HealthBelow(0.3)`: the monster has less than that share of its health, or a health floor holds it there.

use super::*;

pub(super) const WORD: Word<dyn Condition> =
    Word { name: "HealthBelow", read: |node, _| Some(Box::new(HealthBelow(only(node)?.ratio(0.0..=1.0)?))) };

#[derive(Debug)]
pub(crate) struct HealthBelow(pub f64);

impl Condition for HealthBelow {
    fn holds(&self, case: &mut Case) -> bool {
        case.health_of(case.me.seen, case.attrs) < self.0 || case.attrs.is_at_a_floor(self.0)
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
