//! `SetFaction("heroes")`: the target and its summons change sides, until it resets or, in an effect's rule, until that ends.

use super::*;
use crate::tables::Faction;

pub(super) const WORD: Word<dyn Action> =
    Word { name: "SetFaction", read: |node, set| Some(Box::new(SetFaction(set.read_faction(only(node)?)?))) };

#[derive(Debug)]
struct SetFaction(Faction);

impl Action for SetFaction {
    fn describe(&self) -> String {
        format!("join {}", self.0.name())
    }

    fn run(&self, act: &mut Act) {
        let Some(actor) = act.skills.units.get(act.who) else { return };
        let held_by = match &act.activation.author {
            // An entry's own talent never ends.
            Author::Effect(name) if actor.unit.kind.talents().iter().any(|talent| talent.name == *name) => None,
            Author::Effect(name) if !act.activation.stimulus.is_an_ending => {
                if !actor.attrs.has_effect(name) {
                    return;
                }
                Some((act.who, name.clone()))
            }
            Author::Effect(_) | Author::Monster(_) | Author::Skill(_) => None,
        };
        act.edit_target(|target| target.change_sides(&self.0, held_by));
    }

    fn nature(&self) -> Nature {
        Nature { scope: Scope::Each, lands_late: true, notes: &[Note::ChangesSides], ..USUAL }
    }
}

#[cfg(test)]
mod tests {
    use crate::{CombatState, Faction, game::trial::Trial};

    #[test]
    fn it_is_back_on_its_own_side_once_the_fight_is_over() {
        let mut trial = Trial::of(r#"when: HealthBelow(0.5), do: SetFaction("heroes")"#);
        trial.hit(trial.monster, 60.0);
        trial.run(2);
        assert_eq!(trial.get::<Faction>(trial.monster), &Faction::HEROES);
        assert_eq!(trial.get::<CombatState>(trial.monster).target(), None);
        trial.run(12);
        assert_eq!(trial.get::<Faction>(trial.monster), &Faction::MONSTERS);
    }
}
