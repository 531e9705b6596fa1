//! `NearestEnemy`: the nearest enemy in sight.

use super::Target;

pub(crate) const WORD: Target = Target {
    name: "NearestEnemy",
    is_searched_for: true,
    pick: |case| case.best(case.scene.enemies_of(&case.me), |_, far| Some(far)),
};

#[cfg(test)]
mod tests {
    use crate::{Player, rules::trial::Trial};

    #[test]
    fn it_need_not_be_the_current_target() {
        let mut trial = Trial::of(r#"target: NearestEnemy, do: Emit("x")"#);
        let nearer = trial.spawn(Player::new(), -2.0, 0.0);
        trial.hit(trial.monster, 1.0);
        assert_eq!(trial.fires(1), [nearer]);
    }
}
