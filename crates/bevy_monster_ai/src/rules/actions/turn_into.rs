//! `Become("moth")`: the monster takes another entry, and keeps its entity, id, share of health and enemies.

use super::*;

pub(super) const WORD: Word<dyn Action> = Word { name: "Become", read };

fn read(node: Node, set: &TableSet) -> Option<Box<dyn Action>> {
    Some(Box::new(Become(set.monsters.get(&set.read_monster(only(node)?)?)?.name.clone())))
}

#[derive(Debug)]
struct Become(String);

impl Action for Become {
    fn describe(&self) -> String {
        format!("become {}", self.0)
    }

    fn run(&self, act: &mut Act) {
        act.skills.units.turn_into(act.who, &self.0);
    }

    fn nature(&self) -> Nature {
        Nature { lands_late: true, notes: &[Note::NeedsALivingActor, Note::IgnoresItsTarget], ..USUAL }
    }
}

#[cfg(test)]
mod tests {
    use crate::{CombatState, Unit, game::trial::Trial};

    #[test]
    fn it_is_the_same_unit_in_the_same_fight() {
        let mut trial = Trial::of(r#"do: Become("ally")"#);
        let id = trial.get::<Unit>(trial.monster).id();
        trial.hit(trial.monster, 30.0);
        trial.run(2);
        assert_eq!((trial.living("ally"), trial.get::<Unit>(trial.monster).id()), (vec![trial.monster], id));
        assert_eq!(
            (trial.hp(trial.monster), trial.get::<CombatState>(trial.monster).target()),
            (70.0, Some(trial.player))
        );
    }
}
