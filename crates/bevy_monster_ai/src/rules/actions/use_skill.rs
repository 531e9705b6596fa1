//! `Use("cleave")`: uses a skill on the rule's target.

use super::*;
use crate::{rules::Stimulus, unit::Cast};

/// How many skills can use each other at once.
const MOST_DEPTH: u8 = 8;

pub(super) const WORD: Word<dyn Action> =
    Word { name: "Use", read: |node, set| Some(Box::new(Use(set.read_skill(only(node)?)?))) };

#[derive(Debug)]
pub(crate) struct Use(pub Arc<SkillDef>);

impl Use {
    /// The skill, if the actor can use it now. No rule has judged a `Use` that is in a skill, an attack or another action.
    fn if_able(&self, act: &Act) -> Option<Arc<SkillDef>> {
        let (units, scene) = (&act.skills.units, act.scene());
        let (skill, me) = (units.tables()?.0.skills.get(&self.0.name)?, units.get(act.who)?);
        let (actor, target) = (scene.standing(me.unit)?, scene.roster.get(act.target.id)?);
        let is_in_range =
            act.target == act.who || target.is_present() && scene.in_range(&actor, target, skill.range * scene.scale);
        let is_free = matches!(act.activation.author, Author::Effect(_))
            || !me.combat.is_alive()
            || me.attrs.bar_to_skills().is_none() && !(me.attacks.is_casting() && skill.cast_time > 0);
        let is_ready = me.attacks.lack(me.attrs, skill, scene.clock.now).is_none();
        (is_in_range && is_free && is_ready).then(|| skill.clone())
    }
}

impl Action for Use {
    fn describe(&self) -> String {
        format!("use {}", self.0.name)
    }

    fn run(&self, act: &mut Act) {
        let skill = if act.activation.has_a_ready_skill { Some(self.0.clone()) } else { self.if_able(act) };
        let (Some(skill), Some(me)) = (skill, act.skills.units.get(act.who)) else { return };
        if act.activation.stimulus.depth >= MOST_DEPTH {
            let message = format!("skills have used each other {MOST_DEPTH} deep, so `{}` is left out", skill.name);
            return act.skills.units.outbox().fault(act.who.entity, message);
        }
        // The homeward bound cannot stop to cast, two triggered skills of the living must not displace each other, and
        // an effect uses its skill even if its bearer could not.
        let is_hindered = me.attacks.is_casting() || me.attrs.bar_to_skills().is_some();
        let at_once = me.combat.state == LifeState::Back || me.combat.is_alive() && is_hindered;
        let stimulus = Stimulus { depth: act.activation.stimulus.depth.saturating_add(1), ..act.activation.stimulus };
        // After a wait it is aimed anew, unless the game aimed it at a point and so gave it no target.
        let has_a_target = act.target != act.who || act.scene().roster.zone.is_driven(act.who.id);
        let keeps_its_aim = skill.fixes_its_aim() && !(act.activation.has_waited && has_a_target);
        let point = act.activation.aim.filter(|_| keeps_its_aim).map(|aim| aim.point);
        let cast = Cast { stimulus, ..Cast::new(skill, act.target) };
        act.skills.begin_skill(act.who, cast, point, at_once, act.batch);
    }

    fn nature(&self) -> Nature {
        Nature { bearing: Bearing::harms_if(self.0.is_for_an_enemy()), notes: &[Note::UsesASkill], ..USUAL }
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
    use crate::{MonAttrs, game::trial::Trial};

    #[test]
    fn it_lands_on_the_target_as_often_as_the_cooldown_allows() {
        let mut trial = Trial::of(r#"do: Use("zap")"#);
        assert_eq!(trial.fires(4), [trial.player; 2]);
        assert_eq!(trial.get::<MonAttrs>(trial.player).hp(), 86.0);
    }
}
