//! `SetFaction("heroes")`: the target and its summons change sides, until it resets.

use super::{Act, Action, Scope};
use crate::{
    rules::{Word, only},
    tables::Faction,
};

pub(super) const WORD: Word<dyn Action> =
    Word { name: "SetFaction", read: |node, set| Some(Box::new(SetFaction(set.read_faction(only(node)?)?))) };

#[derive(Debug)]
struct SetFaction(Faction);

impl Action for SetFaction {
    fn describe(&self) -> String {
        format!("join {}", self.0.name())
    }

    fn run(&self, act: &mut Act) {
        for who in [act.target].into_iter().chain(act.skills.units.followers(act.target)) {
            act.skills.units.with(who, |unit| unit.change_sides(&self.0, &act.activation.author));
        }
    }

    fn scope(&self) -> Scope {
        Scope::Each
    }

    fn lands_late(&self) -> bool {
        true
    }
}

#[cfg(test)]
mod tests {
    use crate::{CombatState, Faction, rules::trial::Trial};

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
