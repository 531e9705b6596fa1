//! `Ally(HealthBelow(0.5))`: any other ally in sight of whom that condition holds.

use super::*;
use crate::rules::conditions::read_about_others;

pub(super) const WORD: Word<dyn Target> =
    Word { name: "Ally", read: |node, set| Some(Box::new(Ally(read_about_others(only(node)?, set)?))) };

#[derive(Debug)]
struct Ally(Box<dyn Condition>);

impl Target for Ally {
    fn pick<'a>(&self, case: &Case<'a>) -> Picked<'a> {
        Picked::from_iter(case.random(case.me.seen.allies(), |ally| case.holds_of(ally, &*self.0)))
    }
}

#[cfg(test)]
mod tests {
    use crate::{Order, game::trial::Trial};

    #[test]
    fn in_time_it_is_each_that_meets_the_condition() {
        let mut trial = Trial::with("move_speed: 0,", r#"target: Ally(Has("ward")), do: Emit("x")"#);
        let [_, warded @ ..] = [1.0, 2.0, 3.0].map(|y| trial.ally(0.0, y));
        for unit in warded {
            trial.order(Order::add_effect(unit, "ward"));
        }
        let picked = trial.fires(20);
        assert!(warded.iter().all(|unit| picked.contains(unit)) && picked.iter().all(|unit| warded.contains(unit)));
    }
}
