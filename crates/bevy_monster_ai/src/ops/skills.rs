//! Casting skills, and what they do.

use std::{sync::Arc, time::Duration};

use bevy_ecs::{prelude::*, system::SystemParam};

use super::{
    summons::Summoned,
    units::{Edit, Units},
};
use crate::{
    dice::Purpose,
    events::{SkillUsed, WindingUp},
    formula::DamageFormula,
    reason::Reason,
    scratch::{Batch, PendingDamage, PendingEffect, PendingHeal},
    tables::{DamageKind, SkillDef, SkillEffect},
    unit::{Cast, Flight, Who},
    zone::Millis,
};

/// [`Units`], with what it takes to roll damage and to summon.
#[derive(SystemParam)]
pub(crate) struct Skills<'w, 's> {
    pub units: Units<'w, 's>,
    pub commands: Commands<'w, 's>,

    formula: Res<'w, DamageFormula>,
}

impl Edit<'_> {
    fn pay_for(&mut self, skill: &SkillDef) {
        if skill.mana > 0.0 {
            self.attrs.mp = (self.attrs.mp - skill.mana).max(0.0);
        }
        let cooldowns = &mut self.attacks.tactics_mut().skills_ready_at;
        let own = cooldowns.iter().position(|(name, _)| *name == skill.name);
        let mut ready_at = own.map_or(0, |index| cooldowns.swap_remove(index).1);
        self.clock.take(&mut ready_at, skill.cooldown.into());
        // Even with no cooldown a skill is used at most once a step.
        cooldowns.push((skill.name.clone(), ready_at.max(self.clock.now + 1)));
    }

    fn begin_cast(&mut self, cast: Cast) {
        let skill = &cast.skill;
        self.outbox.push(WindingUp {
            entity: self.who.entity,
            target: cast.target.entity,
            skill: Some(skill.name.clone()),
            duration: Duration::from_millis(skill.cast_time.into()),
            area: skill.area.map(|area| area.radius * self.kinds.scale),
        });
        self.tactics().casts.push(cast);
        self.halt();
    }

    pub(super) fn interrupt_cast(&mut self, reason: Reason) {
        for cast in self.attacks.tactics.as_mut().map(|tactics| std::mem::take(&mut tactics.casts)).unwrap_or_default()
        {
            self.report_interruption(Some(cast.skill.name.clone()), reason);
        }
    }

    /// Ends a cast or a wind-up.
    pub(super) fn interrupt(&mut self, reason: Reason) {
        self.interrupt_cast(reason);
        if self.attacks.tactics.as_mut().and_then(|tactics| tactics.wind_up.take()).is_some() {
            self.report_interruption(None, reason);
        }
    }

    /// Begins or prolongs a flight. It drops what it was about to do, unless it `finishes_its_cast` first.
    pub(crate) fn take_flight(&mut self, flight: Flight, finishes_its_cast: bool) {
        let is_new = self.tactics().flight.replace(flight).is_none();
        if is_new && !finishes_its_cast && !self.attrs.is_held_fast() {
            self.interrupt(Reason::Fleeing);
        }
    }

    /// A skill that reaches an enemy is an attack, and starts a monster's fight if it has none.
    fn count_as_attack(&mut self, enemy: Who) {
        if self.is_driven() && !self.combat.in_combat {
            self.set_target(Some(enemy), Reason::Saw);
        }
        if self.combat.in_combat {
            self.attacks.struck_at = self.clock.now;
            self.attacks.last_victim.get_or_insert(enemy.id);
        }
    }
}

impl Skills<'_, '_> {
    /// Adds a hit that the game reports to `batch`. `salt` sets its rolls apart from those of others in this step.
    pub(crate) fn roll_hit(
        &self,
        source: Option<Who>,
        victim: Who,
        (kind, power): (DamageKind, f64),
        salt: u64,
        batch: &mut Batch,
    ) {
        let attrs = |who: Who| self.units.get(who).map(|item| item.attrs);
        if let Some(defender) = attrs(victim) {
            let dice = || self.units.scene().dice(victim.id, Purpose::ReportedHit).fork(salt);
            let rolled =
                self.formula.roll(source.and_then(attrs), (&defender.guard(), || Some(defender)), kind, power, dice);
            batch.damage.push(PendingDamage::new(source, victim.id, rolled));
        }
    }

    /// Pays for a skill, and either begins to cast it or, if it is instant or `at_once`, adds it to `batch`.
    pub(crate) fn begin_skill(&mut self, who: Who, mut cast: Cast, at_once: bool, batch: &mut Batch) {
        let Some(mut caster) = self.units.edit(who) else { return };
        caster.pay_for(&cast.skill);
        if cast.skill.cast_time == 0 || at_once {
            self.land_skill(who, &cast, batch);
        } else {
            cast.lands_at = caster.clock.now + Millis::from(cast.skill.cast_time);
            caster.begin_cast(cast);
        }
    }

    /// Ends a unit's cast of a skill, and adds that to `batch` unless the cast has failed.
    pub(crate) fn end_cast(&mut self, who: Who, skill: &Arc<str>, outcome: Result<(), Reason>, batch: &mut Batch) {
        let Some(mut caster) = self.units.edit(who) else { return };
        let casts = &mut caster.tactics().casts;
        let Some(index) = casts.iter().position(|cast| cast.skill.name == *skill) else { return };
        let cast = casts.remove(index);
        match outcome {
            Ok(()) => self.land_skill(who, &cast, batch),
            Err(reason) => caster.report_interruption(Some(skill.clone()), reason),
        }
    }

    fn land_skill(&mut self, who: Who, Cast { skill, target, ordered, .. }: &Cast, batch: &mut Batch) {
        let scene = self.units.scene();
        let Some(me) = scene.roster.get(who.id) else { return };
        // Only an order lands between steps.
        let touched = match skill.area.filter(|_| *ordered && skill.cast_time == 0) {
            Some(area) => self.units.in_area_as_drawn(me.faction, *target, area),
            None => scene.touched_by(who, skill, *target),
        };
        self.queue_effects(who, skill, &touched, batch);

        let enemy = touched.into_iter().find(|other| scene.roster.enemy(me.faction, other.id).is_some());
        let area = skill.area.map(|area| area.radius * scene.scale);
        self.units.outbox().push(SkillUsed {
            entity: who.entity,
            skill: skill.name.clone(),
            target: target.entity,
            area,
        });
        if let Some(enemy) = enemy {
            self.units.with(who, |caster| caster.count_as_attack(enemy));
        }
    }

    /// Adds each of a skill's effects on each of the `touched` to `batch`.
    fn queue_effects(&self, who: Who, skill: &Arc<SkillDef>, touched: &[Who], batch: &mut Batch) {
        let Some(caster) = self.units.get(who) else { return };
        let dice = self.units.scene().dice(who.id, Purpose::Skill).fork_name(&skill.name);
        let (power, posthumous) = (caster.attrs.power(), !caster.combat.is_alive());
        let with_attrs = || touched.iter().filter_map(|&other| Some((other, self.units.get(other)?.attrs)));
        for (index, effect) in skill.effects.iter().enumerate() {
            let pending = |target| PendingEffect { caster: who, target, skill: skill.clone(), index, posthumous };
            match effect {
                SkillEffect::Damage(amount, kind) => {
                    for (other, attrs) in with_attrs() {
                        let dice = || dice.clone().fork(other.id.get()).fork(index as u64);
                        let (defender, power) = ((&attrs.guard(), || Some(attrs)), amount.of(power, attrs.hp_max));
                        let rolled = self.formula.roll(Some(caster.attrs), defender, *kind, power, dice);
                        batch.deal(PendingDamage::new(Some(who), other.id, rolled), &skill.name);
                    }
                }
                SkillEffect::Heal(amount) => batch.heals.extend(with_attrs().map(|(patient, attrs)| {
                    PendingHeal::new(Some(who), patient, amount.of(power, attrs.hp_max), Some(skill.name.clone()))
                })),
                SkillEffect::Summon { .. } => batch.effects.push(pending(who)),
                SkillEffect::Apply(_) | SkillEffect::Remove(_) | SkillEffect::Taunt(_) => {
                    batch.effects.extend(touched.iter().copied().map(pending));
                }
            }
        }
    }

    pub(super) fn apply_effect(&mut self, effect: &PendingEffect, summoned: &mut Summoned) {
        let &PendingEffect { caster, target, ref skill, index, posthumous } = effect;
        let Some(mut unit) = self.units.edit(target) else { return };
        if unit.may_fight(caster) {
            unit.note_attacker(caster);
            unit.provoke();
        }
        match &skill.effects[index] {
            SkillEffect::Apply(effect) => self.units.add_effect(target, effect, Some(caster)),
            SkillEffect::Remove(effect) => unit.remove_effect(effect),
            // It takes hold from the next step on.
            SkillEffect::Taunt(time) => unit.taunt(caster, unit.clock.now + 1 + Millis::from(*time)),
            &SkillEffect::Summon { monster, count, cap } => {
                self.summon(caster, monster, (count, cap), posthumous.then_some(&skill.name), summoned)
            }
            SkillEffect::Damage(..) | SkillEffect::Heal(_) => {}
        }
    }
}
