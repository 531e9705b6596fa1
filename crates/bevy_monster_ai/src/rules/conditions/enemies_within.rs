//! `EnemiesWithin(5, 3)`: at least 3 enemies are within 5 of the unit, with a clear line.

use super::*;

pub(super) const WORD: Word<dyn Condition> = Word { name: "EnemiesWithin", read };

#[derive(Debug)]
struct EnemiesWithin {
    distance: f32,
    at_least: u32,
}

fn read(node: Node, _: &TableSet) -> Option<Box<dyn Condition>> {
    let [distance, at_least] = node.args()?;
    let (distance, at_least) = distance.distance().zip(at_least.integer(1..=u32::MAX))?;
    Some(Box::new(EnemiesWithin { distance, at_least }))
}

impl Condition for EnemiesWithin {
    fn holds(&self, case: &mut Case) -> bool {
        let (scene, at, mut count) = (case.scene, case.me.position, 0);
        scene.roster.any_within(case.enemies(), at, self.distance * scene.scale, |enemy, _| {
            count += u32::from(enemy.is_open() && case.me.notices(enemy) && scene.sees(at, enemy.position()));
            count >= self.at_least
        });
        count >= self.at_least
    }
}

#[cfg(test)]
mod tests {
    use crate::{Player, game::trial::Trial};

    #[test]
    fn it_counts_only_enemies_that_are_near_enough() {
        let mut trial = Trial::with("move_speed: 0,", r#"when: EnemiesWithin(5, 2), do: Emit("x")"#);
        trial.spawn(Player::new(), 0.0, 5.1);
        trial.ally(1.0, 0.0);
        assert_eq!(trial.fires(1), []);
        trial.spawn(Player::new(), 0.0, -1.0);
        assert_eq!(trial.fires(1), [trial.monster]);
    }
}
