//! `AllyHealthBelow(0.7)`: another ally in sight has less than that share of its health. It finds the most hurt.

use super::*;

pub(super) const WORD: Word<dyn Condition> =
    Word { name: "AllyHealthBelow", read: |node, _| Some(Box::new(AllyHealthBelow(only(node)?.ratio(0.0..=1.0)?))) };

#[derive(Debug)]
pub(crate) struct AllyHealthBelow(pub f64);

impl Condition for AllyHealthBelow {
    fn holds(&self, case: &mut Case) -> bool {
        let health = |ally: &RosterEntry, _| {
            // Healing on its way only adds, so it need not be counted for one who has enough without it.
            let may_be_hurt = Some(ally).filter(|ally| case.scene.may_be_hurt(ally));
            let hurt = case.attrs_of(may_be_hurt?).filter(|attrs| attrs.hp_fraction() < self.0);
            hurt.map(|attrs| case.health_of(ally, attrs)).filter(|&share| share < self.0)
        };
        let ally = case.best(case.me.seen.allies(), health);
        case.found = ally.or(case.found);
        ally.is_some()
    }

    fn finds(&self) -> Finds {
        Finds::TheTarget
    }
}

#[cfg(test)]
mod tests {
    use crate::game::trial::Trial;

    #[test]
    fn it_finds_the_most_hurt_ally() {
        let mut trial = Trial::of(r#"when: AllyHealthBelow(0.7), do: Emit("x")"#);
        let (hurt, worse) = (trial.ally(0.0, 2.0), trial.ally(0.0, -3.0));
        trial.hit(trial.monster, 90.0);
        assert_eq!(trial.fires(1), []);
        trial.hit(hurt, 40.0);
        trial.hit(worse, 50.0);
        assert_eq!(trial.fires(1), [worse]);
    }
}
