//! Casting skills.

use std::{sync::Arc, time::Duration};

use bevy_ecs::{prelude::*, system::SystemParam};
use glam::Vec2;
use smallvec::SmallVec;

use super::{
    Batch, Life,
    units::{AsDrawn, Edit, Units},
};
use crate::{
    base::{Moment, MonsterAiClock, Reason, UnitRef},
    events::{SkillUsed, WindingUp},
    index::{Duty, RosterEntry},
    rules::{Activation, Stimulus},
    tables::{AreaShape, Author, Footprint, SkillDef},
    unit::{Aim, Cast, DamageFormula, Retreat},
};

/// [`Units`], with what it takes to roll damage.
#[derive(SystemParam)]
pub(crate) struct Skills<'w, 's> {
    pub units: Units<'w, 's>,
    pub formula: Res<'w, DamageFormula>,
}

impl Edit<'_> {
    fn pay_for(&mut self, skill: &SkillDef) {
        if skill.mana > 0.0 {
            self.attrs.mp = (self.attrs.mp - skill.mana).max(0.0);
            self.wake([Duty::Effects]);
        }
        let cooldowns = &mut self.attacks.tactics_mut().casting.skills_ready_at;
        let own = cooldowns.iter().position(|(name, _)| *name == skill.name);
        let mut ready_at = own.map_or(Moment::START, |index| cooldowns.swap_remove(index).1);
        self.site.clock.take(&mut ready_at, skill.cooldown.into());
        // Even with no cooldown a skill is used at most once a step.
        cooldowns.push((skill.name.clone(), ready_at.max(self.site.clock.now + 1)));
    }

    fn begin_cast(&mut self, mut cast: Cast) {
        let (time, step) =
            (self.attrs.cast_time(cast.skill.cast_time), MonsterAiClock::step_length(self.site.settings));
        (cast.began_at, cast.lands_at) = (self.site.clock.shown(), self.now() + time);
        self.outbox.push(WindingUp {
            entity: self.who.entity,
            target: cast.target.entity,
            skill: Some(cast.skill.name.clone()),
            duration: Duration::from_millis(time),
            lands_at: (self.now() + time.next_multiple_of(step)).to_duration(),
            footprint: cast.footprint,
            follows_target: cast.follows_target(),
        });
        self.legs().halt();
        if let Some(aim) = cast.aim {
            self.movement.heading = aim.direction;
        }
        self.wake([Duty::Casts, Duty::Steer]);
        self.depend_on(cast.target);
        self.tactics().casting.casts.push(cast);
    }

    pub(super) fn interrupt_cast(&mut self, reason: Reason) {
        for cast in
            self.attacks.tactics.as_mut().map(|tactics| std::mem::take(&mut tactics.casting.casts)).unwrap_or_default()
        {
            self.report_interruption(Some(cast.skill.name.clone()), reason);
        }
    }

    /// Ends a cast or a wind-up.
    pub(super) fn interrupt(&mut self, reason: Reason) {
        self.interrupt_cast(reason);
        self.interrupt_attack(reason);
    }

    pub(super) fn interrupt_attack(&mut self, reason: Reason) {
        if self.attacks.tactics.as_mut().and_then(|tactics| tactics.stance.wind_up.take()).is_some() {
            self.report_interruption(None, reason);
        }
    }

    /// Begins or prolongs a retreat. It drops what it was about to do, unless it `finishes_its_cast` first.
    pub(crate) fn begin_retreat(&mut self, retreat: Retreat, finishes_its_cast: bool) {
        self.wake([Duty::Retreats]);
        let is_new = self.tactics().stance.retreat.replace(retreat).is_none();
        if is_new && !finishes_its_cast && !self.attrs.is_immobile() {
            self.interrupt(Reason::Fleeing);
        }
    }

    /// A skill that reaches an enemy starts a monster's fight if it has none. It is an attack too, unless it only closes in:
    /// a dash that ends at a shore must not keep the monster from giving up.
    fn count_as_attack(&mut self, enemy: UnitRef, skill: &SkillDef) {
        if self.is_driven() && !self.combat.in_combat {
            self.set_target(Some(enemy), Reason::Saw);
        }
        if self.combat.in_combat && !skill.effects.only_close_in() {
            self.attacks.struck_at = self.site.clock.now;
            self.attacks.last_victim.get_or_insert(enemy.id);
            self.timers.note_strike();
            self.wake([Duty::Timers]);
        }
    }
}

impl Units<'_, '_> {
    /// From a unit at a point. If that is where it stands, it aims at its target or else straight ahead.
    pub(crate) fn aim(&self, who: UnitRef, point: Vec2, shape: Option<AreaShape>) -> Option<Aim> {
        let (me, from) = (self.get(who)?, self.drawn_at(who)?);
        let enemy = me.combat.target.and_then(|enemy| self.drawn_at(enemy));
        let ahead = enemy.and_then(|enemy| (enemy - from).try_normalize()).unwrap_or(me.movement.heading());
        Some(Aim::new(from, ahead, point, shape.map(|shape| shape.scaled(self.kinds.scale))))
    }

    /// Where a cast's area lies now. Only an order lands between steps, where units count as they are drawn.
    fn footprint(&self, who: UnitRef, cast: &Cast, as_drawn: bool) -> Option<Footprint> {
        let shape = cast.skill.area?.shape.scaled(self.kinds.scale);
        let at_target = || {
            let at = if as_drawn { self.drawn_at(cast.target)? } else { self.roster.get(cast.target.id)?.position() };
            self.aim(who, at, None)
        };
        Some(cast.aim.or_else(at_target)?.footprint(shape))
    }

    fn victims(
        &self,
        me: &RosterEntry,
        cast: &Cast,
        footprint: Option<Footprint>,
        as_drawn: bool,
    ) -> SmallVec<[UnitRef; 2]> {
        let Some(area) = cast.skill.area else { return SmallVec::from_iter(cast.aim.is_none().then_some(cast.target)) };
        let (scene, Some(footprint)) = (self.scene(me.site), footprint) else { return SmallVec::new() };
        let units = scene.on_side(me.faction, area.on);
        if as_drawn {
            return scene.struck(&footprint, area, cast.target, &AsDrawn(self, units)).into();
        }
        scene.struck(&footprint, area, cast.target, &units).into()
    }
}

impl Skills<'_, '_> {
    /// Pays for a skill, and either begins to cast it or, if it is instant or `at_once`, adds it to `batch`. With a
    /// `point`, it is aimed there and not at its target.
    pub(crate) fn begin_skill(
        &mut self,
        who: UnitRef,
        mut cast: Cast,
        point: Option<Vec2>,
        at_once: bool,
        batch: &mut Batch,
    ) {
        let (units, skill) = (&self.units, cast.skill.clone());
        let point = point.or_else(|| skill.fixes_its_aim().then(|| units.drawn_at(cast.target))?);
        cast.aim = point.and_then(|point| units.aim(who, point, skill.area.map(|area| area.shape)));
        let is_instant = skill.cast_time == 0 || at_once;
        cast.footprint = if is_instant { None } else { units.footprint(who, &cast, cast.ordered) };
        let Some(Life { edit: caster, .. }) = &mut self.units.lend(who, false) else { return };
        caster.pay_for(&skill);
        if is_instant { self.land_skill(who, &cast, batch) } else { caster.begin_cast(cast) }
    }

    /// Ends a unit's cast of a skill, and adds that to `batch` unless the cast has failed.
    pub(crate) fn end_cast(&mut self, who: UnitRef, skill: &Arc<str>, outcome: Result<(), Reason>, batch: &mut Batch) {
        let Some(Life { edit: caster, .. }) = &mut self.units.lend(who, false) else { return };
        caster.wake([Duty::Rules, Duty::Attacks, Duty::Steer]);
        let casts = &mut caster.tactics().casting.casts;
        let Some(index) = casts.iter().position(|cast| cast.skill.name == *skill) else { return };
        let cast = casts.remove(index);
        match outcome {
            Ok(()) => self.land_skill(who, &cast, batch),
            Err(reason) => caster.report_interruption(Some(skill.clone()), reason),
        }
    }

    fn land_skill(&mut self, who: UnitRef, cast: &Cast, batch: &mut Batch) {
        let (units, skill) = (&self.units, &cast.skill);
        let Some((me, seen)) = units.get(who).zip(units.roster.get(who.id)) else { return };
        let as_drawn = cast.ordered && skill.cast_time == 0;
        let footprint = units.footprint(who, cast, as_drawn);
        let mut victims = units.victims(seen, cast, footprint, as_drawn);
        if footprint.is_some() && !cast.ordered && skill.effects.harm() {
            let scene = units.scene(seen.site);
            let spares =
                |victim| scene.standing(me.unit).is_some_and(|me| scene.spares(&me, || Some(units.get(victim)?.attrs)));
            victims.retain(|&mut victim| !spares(victim));
        }
        let enemy = victims
            .iter()
            .copied()
            .find(|other| units.roster.in_site(seen.site).enemy(seen.faction, other.id).is_some());
        let target = if units.roster.get(cast.target.id).is_some() { cast.target } else { who };
        let used = SkillUsed {
            entity: who.entity,
            skill: skill.name.clone(),
            target: target.entity,
            footprint,
            victims: victims.iter().map(|victim| victim.entity).collect(),
        };
        let activation = Activation {
            victims,
            aim: cast.aim,
            enemy: me.combat.target.or(enemy),
            stimulus: Stimulus { found: cast.stimulus.found.or(Some(target)), ..cast.stimulus },
            is_posthumous: !me.combat.is_alive(),
            ..Activation::new(who, Author::Skill(skill.name.clone()), target)
        };
        self.units.outbox().push(used);
        self.perform(&skill.effects, activation, batch);
        if let Some(enemy) = enemy {
            self.units.quietly(who, |caster| caster.count_as_attack(enemy, skill));
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::{Order, SkillUsed, game::trial::Trial};

    #[test]
    fn a_cast_lands_after_its_time_unless_its_caster_dies() {
        let mut trial = Trial::plain("aggressive: false");
        trial.order(Order::cast(trial.player, "chant", trial.player));
        assert_eq!([2, 1].map(|steps| trial.events::<SkillUsed>(steps).len()), [0, 1]);
        trial.order(Order::cast(trial.player, "chant", trial.player));
        trial.order(Order::kill(trial.player));
        assert!(trial.events::<SkillUsed>(5).is_empty());
    }
}
