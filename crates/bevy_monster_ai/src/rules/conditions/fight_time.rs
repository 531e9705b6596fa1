//! `FightTime(60)`: the unit has been in combat for that long.

use super::*;

pub(super) const WORD: Word<dyn Condition> =
    Word { name: "FightTime", read: |node, _| Some(Box::new(FightTime(only(node)?.millis()?))) };

#[derive(Debug)]
struct FightTime(u32);

impl Condition for FightTime {
    fn holds(&self, case: &mut Case) -> bool {
        case.combat.fight_began().is_some_and(|began| began + u64::from(self.0) <= case.scene.clock.now)
    }
}

#[cfg(test)]
mod tests {
    use crate::game::trial::Trial;

    #[test]
    fn it_counts_from_the_start_of_the_fight() {
        let mut trial = Trial::with("aggressive: false,", r#"when: FightTime(1), do: Emit("x")"#);
        trial.run(10);
        trial.hit(trial.monster, 1.0);
        assert_eq!([(); 4].map(|()| trial.fires(1).len()), [0, 0, 1, 1]);
    }
}
