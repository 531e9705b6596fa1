//! Casting skills, and what they do.

use std::{ops::ControlFlow, sync::Arc, time::Duration};

use bevy_transform::components::Transform;
use glam::Vec2;

use crate::{
    dice::Purpose,
    events::{Interrupted, SkillUsed, WindingUp},
    ops::Zone,
    reason::Reason,
    scratch::{Batch, PendingDamage, PendingEffect, PendingHeal},
    tables::{Amount, Area, Faction, Side, SkillDef, SkillEffect, Status},
    unit::{Activity, Cast, Monster, Seat, Who},
    zone::Millis,
};

impl Amount {
    pub(crate) fn of(&self, [ap, map]: [f64; 2], hp_max: f64) -> f64 {
        self.flat + self.ap * ap + self.map * map + self.hp_max * hp_max
    }
}

impl Zone<'_, '_> {
    /// Why a unit cannot use a skill now, whatever its target.
    pub(crate) fn skill_fault(&self, who: Who, skill: &SkillDef) -> Option<Reason> {
        let item = self.units.get(who.entity).ok()?;
        let cooldowns = item.attacks.tactics.iter().flat_map(|tactics| &tactics.skills_ready_at);
        if item.attrs.has_status(Status::Stun) {
            Some(Reason::Stunned)
        } else if item.attrs.has_status(Status::Silence) {
            Some(Reason::Silenced)
        } else if cooldowns.into_iter().any(|(name, ready_at)| *name == skill.name && *ready_at > self.clock.now) {
            Some(Reason::NotReady)
        } else {
            (item.attrs.mp < skill.mana).then_some(Reason::NoMana)
        }
    }

    pub(crate) fn summon_count(&self, who: Who) -> u32 {
        self.pending.summons.get(&who.id).copied().unwrap_or(0)
    }

    /// Pays for a skill, and either begins to cast it or, if it is instant or `at_once`, adds it to `batch`.
    pub(crate) fn begin_skill(&mut self, who: Who, mut cast: Cast, at_once: bool, batch: &mut Batch) {
        let (Ok(mut item), skill) = (self.units.get_mut(who.entity), &cast.skill) else { return };
        if skill.mana > 0.0 {
            item.attrs.mp -= skill.mana;
            self.pending.ticking.insert(who);
        }
        let (tactics, now) = (item.attacks.tactics_mut(), self.clock.now);
        let own = tactics.skills_ready_at.iter().position(|(name, _)| *name == skill.name);
        let mut ready_at = own.map_or(0, |index| tactics.skills_ready_at.swap_remove(index).1);
        self.clock.take(&mut ready_at, skill.cooldown.into());
        // Even with no cooldown a skill is used at most once a step.
        tactics.skills_ready_at.push((skill.name.clone(), ready_at.max(now + 1)));
        if skill.cast_time == 0 || at_once {
            return self.land_skill(who, skill, cast.target, batch);
        }
        let (target, duration) = (cast.target.entity, Duration::from_millis(skill.cast_time.into()));
        let area = skill.area.map(|area| area.radius * self.kinds.scale);
        self.outbox.push(WindingUp { entity: who.entity, target, skill: Some(skill.name.clone()), duration, area });
        cast.lands_at = now + Millis::from(skill.cast_time);
        tactics.cast = Some(cast);
        self.pending.casting.insert(who);
        self.halt(who);
    }

    /// The units in an area round `centre` that have a clear line to it, in id order.
    pub(crate) fn in_area(&self, faction: u8, centre: Vec2, area: Area, found: &mut Vec<Who>) {
        let scene = self.scene();
        let factions = if area.on == Side::Allies { 1 << faction } else { scene.roster.hostile_to(faction) };
        scene.roster.within(factions, centre, area.radius * scene.scale, |seen, _| {
            if (area.on == Side::Allies || seen.is_open()) && scene.sees(centre, seen.position()) {
                found.push(seen.who);
            }
            ControlFlow::Continue(())
        });
        found.sort();
    }

    pub(crate) fn land_skill(&mut self, who: Who, skill: &Arc<SkillDef>, target: Who, batch: &mut Batch) {
        let (Ok(caster), Some(me), Some(aim)) =
            (self.units.get(who.entity), self.roster.get(who.id), self.roster.get(target.id))
        else {
            return;
        };
        let mut touched = Vec::new();
        match skill.area {
            Some(area) => self.in_area(me.faction, aim.position(), area, &mut touched),
            None => touched.push(target),
        }
        let dice = self.scene().dice(who.id, Purpose::Skill).fork_name(&skill.name);
        let (source, cause) = (Some(who), || Some(skill.name.clone()));
        for (index, effect) in skill.effects.iter().enumerate() {
            let deed = |target| PendingEffect {
                caster: who,
                target,
                skill: skill.clone(),
                index,
                posthumous: !caster.combat.is_alive(),
            };
            if matches!(effect, SkillEffect::Summon { .. }) {
                batch.effects.push(deed(who));
                continue;
            }
            for (other, attrs) in
                touched.iter().filter_map(|&other| Some((other, self.units.get(other.entity).ok()?.attrs)))
            {
                let size = |amount: &Amount| amount.of(caster.attrs.power(), attrs.hp_max);
                match effect {
                    SkillEffect::Damage(amount, kind) => {
                        let dice = || dice.clone().fork(other.id.get()).fork(index as u64);
                        let rolled = self.formula.roll(
                            Some(caster.attrs),
                            (&attrs.guard(), || Some(attrs)),
                            *kind,
                            size(amount),
                            dice,
                        );
                        batch.deal(PendingDamage::new(source, other.id, rolled), &skill.name);
                    }
                    SkillEffect::Heal(amount) => {
                        batch.heals.push(PendingHeal { source, patient: other, amount: size(amount), cause: cause() });
                    }
                    _ => batch.effects.push(deed(other)),
                }
            }
        }

        let enemy = touched.into_iter().find(|other| self.roster.enemy(me.faction, other.id).is_some());
        let starts_a_fight = caster.activity.is(Activity::DRIVEN) && !caster.combat.in_combat;
        let area = skill.area.map(|area| area.radius * self.kinds.scale);
        self.outbox.push(SkillUsed { entity: who.entity, skill: skill.name.clone(), target: target.entity, area });
        if enemy.is_some() && starts_a_fight {
            self.set_target(who, enemy, Reason::Saw);
        }
        if let (Some(enemy), Ok(mut item)) = (enemy, self.units.get_mut(who.entity))
            && item.combat.in_combat
        {
            item.attacks.struck_at = self.clock.now;
            item.attacks.last_victim.get_or_insert(enemy.id);
        }
    }

    pub(super) fn apply_effect(
        &mut self,
        &PendingEffect { caster, target, ref skill, index, posthumous }: &PendingEffect,
    ) {
        if self.may_fight(target, caster)
            && let Ok(mut item) = self.units.get_mut(target.entity)
        {
            item.combat.ledger.enemy(caster);
            self.provoke(target);
        }
        match &skill.effects[index] {
            SkillEffect::Apply(effect) => self.add_effect(target, effect, Some(caster)),
            SkillEffect::Remove(effect) => self.strip_effects(target, |active| active.def.name == effect.name),
            // It takes hold from the next step on.
            SkillEffect::Taunt(time) => self.taunt(target, caster, self.clock.now + 1 + Millis::from(*time)),
            SkillEffect::Summon { monster, count, cap } => {
                self.summon(caster, *monster, *count, *cap, posthumous.then_some(&skill.name))
            }
            SkillEffect::Damage(..) | SkillEffect::Heal(_) => {}
        }
    }

    /// `legacy` names the skill if a death rule used it.
    fn summon(&mut self, master: Who, entry: u32, count: u32, cap: u32, legacy: Option<&Arc<str>>) {
        let (Ok(item), Some(seen)) = (self.units.get(master.entity), self.roster.get(master.id)) else { return };
        let count = count.min(cap.saturating_sub(self.summon_count(master)));
        let mut monster = Monster::new(entry).level(item.unit.level().get());
        // What a death rule summons has nobody to follow, and stays.
        match (legacy.is_some(), item.combat.is_alive()) {
            (true, _) => {}
            (false, true) => monster = monster.summoner(master.entity),
            (false, false) => return,
        }
        let faction = self.kinds.tables.0.factions.get(usize::from(seen.faction));
        let faction = faction.map_or(Faction::MONSTERS, |def| def.faction.clone());
        let (scene, centre, plane) = (self.scene(), seen.position(), self.settings.plane);
        let height =
            self.transforms.get(master.entity).map_or(0.0, |at| plane.height(item.movement.world(at.translation)));
        let mut dice = scene.dice(master.id, Purpose::Spawn).fork(self.summon_count(master).into());
        let places: Vec<_> = (0..count)
            .map(|_| centre + dice.in_disc().normalize_or(Vec2::X) * (seen.radius + scene.scale))
            .map(|place| if scene.can_walk(centre, place, 0.0) { place } else { centre })
            .collect();
        for place in places {
            let mut unit = self.commands.spawn((
                monster.clone(),
                faction.clone(),
                Transform::from_translation(plane.lift(place, height)),
            ));
            if let Some(skill) = legacy {
                unit.try_insert(Seat { origin: skill.clone(), of_point: false, vacated: false });
            }
        }
        *self.pending.summons.entry(master.id).or_default() += count;
    }

    pub(crate) fn interrupt_cast(&mut self, who: Who, reason: Reason) {
        let Ok(mut item) = self.units.get_mut(who.entity) else { return };
        if let Some(cast) = item.attacks.tactics.as_mut().and_then(|tactics| tactics.cast.take()) {
            self.outbox.push(Interrupted { entity: who.entity, skill: Some(cast.skill.name.clone()), reason });
        }
    }

    /// Ends a cast or a wind-up.
    pub(crate) fn interrupt(&mut self, who: Who, reason: Reason) {
        self.interrupt_cast(who, reason);
        let Ok(mut item) = self.units.get_mut(who.entity) else { return };
        if item.attacks.tactics.as_mut().and_then(|tactics| tactics.wind_up.take()).is_some() {
            self.outbox.push(Interrupted { entity: who.entity, skill: None, reason });
        }
    }
}
