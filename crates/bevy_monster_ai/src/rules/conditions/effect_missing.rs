//! `EffectMissing("ward")`: the rule's target lacks that effect.

use super::*;

pub(super) const WORD: Word<dyn Condition> = Word {
    name: "EffectMissing",
    read: |node, set| Some(Box::new(EffectMissing(set.read_effect(only(node)?)?.name.clone()))),
};

#[derive(Debug)]
pub(crate) struct EffectMissing(pub Arc<str>);

impl Condition for EffectMissing {
    fn holds(&self, case: &mut Case) -> bool {
        case.target.and_then(|target| case.attrs_of(target)).is_some_and(|attrs| !attrs.has_effect(&self.0))
    }

    fn is_about_target(&self) -> bool {
        true
    }
}

#[cfg(test)]
mod tests {
    use crate::{Order, game::trial::Trial};

    #[test]
    fn it_asks_about_the_rules_target() {
        let mut trial = Trial::of(r#"when: EffectMissing("ward"), target: Current, do: Emit("x")"#);
        trial.order(Order::add_effect(trial.monster, "ward"));
        assert_eq!(trial.fires(1), [trial.player]);
        trial.order(Order::add_effect(trial.player, "ward"));
        assert_eq!(trial.fires(1), []);
    }
}
