//! `Use("cleave")`: uses a skill on the rule's target.

use std::sync::Arc;

use super::{Act, Action};
use crate::{
    rules::{Outlook, Word, only},
    tables::SkillDef,
    unit::{Cast, LifeState},
};

pub(super) const WORD: Word<dyn Action> =
    Word { name: "Use", read: |node, set| Some(Box::new(Use(set.read_skill(only(node)?)?))) };

#[derive(Debug)]
pub(crate) struct Use(pub Arc<SkillDef>);

impl Action for Use {
    fn describe(&self) -> String {
        format!("use {}", self.0.name)
    }

    fn run(&self, act: &mut Act) {
        let Some(me) = act.skills.units.get(act.who) else { return };
        // The homeward bound cannot stop to cast, and two triggered skills of the living must not displace each other.
        let at_once = me.combat.state == LifeState::Back || me.combat.is_alive() && me.attacks.is_casting();
        let cast = Cast { skill: self.0.clone(), target: act.target, lands_at: 0, ordered: false };
        act.skills.begin_skill(act.who, cast, at_once, act.batch);
    }

    fn foresee(&self, outlook: &mut Outlook) {
        outlook.mana -= self.0.mana;
        outlook.casting |= self.0.cast_time > 0 && outlook.may_cast;
        outlook.used.push(self.0.name.clone());
    }

    fn skill(&self) -> Option<&Arc<SkillDef>> {
        Some(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use crate::{MonAttrs, rules::trial::Trial};

    #[test]
    fn it_lands_on_the_target_as_often_as_the_cooldown_allows() {
        let mut trial = Trial::of(r#"do: Use("zap")"#);
        assert_eq!(trial.fires(4), [trial.player; 2]);
        assert_eq!(trial.get::<MonAttrs>(trial.player).hp(), 86.0);
    }
}
