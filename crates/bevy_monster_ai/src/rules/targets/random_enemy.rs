//! `RandomEnemy`: any enemy in sight.

use super::Target;

pub(crate) const WORD: Target = Target {
    name: "RandomEnemy",
    is_searched_for: true,
    pick: |case| {
        // Each enemy draws its own lot, so the order in which the index lists them does not matter.
        case.best(case.scene.enemies_of(&case.me), |enemy, _| {
            Some(case.dice.clone().fork(enemy.who.id.get()).fraction())
        })
    },
};

#[cfg(test)]
mod tests {
    use crate::{Player, rules::trial::Trial};

    #[test]
    fn in_time_it_is_each_of_them() {
        let mut trial = Trial::of(r#"target: RandomEnemy, do: Emit("x")"#);
        let other = trial.spawn(Player::new(), 5.0, 3.0);
        let picked = trial.fires(20);
        assert!(picked.contains(&trial.player) && picked.contains(&other));
    }
}
