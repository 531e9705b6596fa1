//! `Remove("chill")`: ends an effect of the target.

use std::sync::Arc;

use super::{Act, Action, Bearing, Scope};
use crate::{
    rules::{
        Condition, Word,
        conditions::{effect_missing::EffectMissing, not::Not},
        only,
    },
    tables::EffectDef,
};

pub(super) const WORD: Word<dyn Action> =
    Word { name: "Remove", read: |node, set| Some(Box::new(Remove(set.read_effect(only(node)?)?))) };

#[derive(Debug)]
struct Remove(Arc<EffectDef>);

impl Action for Remove {
    fn describe(&self) -> String {
        format!("remove {}", self.0.name)
    }

    fn run(&self, act: &mut Act) {
        act.edit_target(|target| target.remove_effect(&self.0));
    }

    fn need(&self) -> Option<Box<dyn Condition>> {
        Some(Box::new(Not(Box::new(EffectMissing(self.0.name.clone())))))
    }

    fn bearing(&self) -> Bearing {
        Bearing::harms_if(!self.0.harms)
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
    use crate::{Order, rules::trial::Trial};

    #[test]
    fn a_helpful_effect_is_taken_from_the_enemy() {
        let mut trial = Trial::of(r#"do: Remove("ward")"#);
        [trial.monster, trial.player].into_iter().for_each(|unit| trial.order(Order::add_effect(unit, "ward")));
        trial.run(1);
        assert_eq!([trial.monster, trial.player].map(|unit| trial.effects(unit).len()), [1, 0]);
    }
}
