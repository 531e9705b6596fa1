//! `Remove("chill")`: ends an effect of the target. In an effect's rule, a bare `Remove` ends that effect.

use super::*;
use crate::rules::conditions::{effect_missing::EffectMissing, not::Not};

pub(super) const WORD: Word<dyn Action> = Word { name: "Remove", read };

fn read(node: Node, set: &TableSet) -> Option<Box<dyn Action>> {
    if node.arguments()?.is_empty() {
        return Some(Box::new(RemoveItself));
    }
    Some(Box::new(Remove(set.read_effect(only(node)?)?)))
}

#[derive(Debug)]
struct Remove(Arc<EffectDef>);

impl Action for Remove {
    fn describe(&self) -> String {
        format!("remove {}", self.0.name)
    }

    fn run(&self, act: &mut Act) {
        act.edit_target(|target| target.lose_effects(|effect| effect.def.name == self.0.name));
    }

    fn ends(&self, effect: &EffectDef) -> bool {
        effect.name == self.0.name
    }

    fn need(&self) -> Option<Box<dyn Condition>> {
        Some(Box::new(Not(Box::new(EffectMissing(self.0.name.clone())))))
    }

    fn nature(&self) -> Nature {
        Nature { bearing: Bearing::harms_if(!self.0.harms), scope: Scope::Each, lands_late: true, ..USUAL }
    }
}

#[derive(Debug)]
struct RemoveItself;

impl Action for RemoveItself {
    fn describe(&self) -> String {
        "end".into()
    }

    fn run(&self, act: &mut Act) {
        if let Author::Effect(name) = &act.activation.author {
            act.edit(|me| me.lose_effects(|effect| effect.def.name == *name));
        }
    }

    fn nature(&self) -> Nature {
        Nature { lands_late: true, notes: &[Note::NeedsAnEffect], ..USUAL }
    }

    fn ends(&self, _: &EffectDef) -> bool {
        true
    }
}

#[cfg(test)]
mod tests {
    use crate::{Order, game::trial::Trial};

    #[test]
    fn an_effect_can_end_itself() {
        let mut trial = Trial::of_effect("on: Begin, do: Remove");
        trial.order(Order::add_effect(trial.player, "tried"));
        trial.run(1);
        assert!(trial.effects(trial.player).is_empty());
    }

    #[test]
    fn a_helpful_effect_is_taken_from_the_enemy() {
        let mut trial = Trial::of(r#"do: Remove("ward")"#);
        for unit in [trial.monster, trial.player] {
            trial.order(Order::add_effect(unit, "ward"));
        }
        trial.run(1);
        assert_eq!([trial.monster, trial.player].map(|unit| trial.effects(unit).len()), [1, 0]);
    }
}
