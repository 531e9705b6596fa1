//! A unit's fight: its enemies, what it is in the middle of, its calls, and what its rules remember.

use std::sync::Arc;

use bevy_ecs::entity::Entity;
use bilrost::Message;

use super::{Convert, Loaded, Loader, Part, Saver, fields, parts, require, words};
use crate::{
    base::{Moment, Reason},
    rules::{Activation, Stimulus, Trigger, triggers},
    save::{
        SaveError,
        format::{self, Name},
    },
    tables::{DamageKind, Slot},
    unit::*,
};

fields! {
    CombatTimers => FightTimers {
        active_at, cut_off as cut_off_for, closest, switches, struck_target as has_struck_target,
        last_seen as last_saw_target_at, is_blind as has_lost_track, has_alerted as has_alerted_allies,
        waited as waited_for, is_unanswered as has_an_attack_to_answer; has_a_new_target = true,
    }
    Search => Search { place, began as began_at, is_on_the_way, set_out as set_out_at }
    SideChange => SideChange { faction, held_by }
    Barred => Failure { at, time, map_version }
    WindUp => WindUp { victim, lands_at, attacks }
    Cast => Cast { skill, target, began_at, lands_at, ordered as is_ordered, aim, footprint, stimulus as cause }
    Aim => Aim { from, point, direction, end }
    Stimulus => Cause { found, hit as damage, is_an_answer as answers_a_hit, depth, is_an_ending as is_the_end_of_an_effect }
    Retreat => Retreat { until, refuge }
    Delayed => Delayed { due_at, checksum, description, is_of_a_fight as ends_with_the_fight, activation as run }
    Activation => ActionRun {
        who as actor, author, cause as name, target, victims, enemy, aim, stimulus as cause, runs_once, splits,
        has_a_ready_skill, is_posthumous, salt;
        has_waited = true,
    }
    Memories => RuleMemory { own, effects, has_overflowed }
    BookMemory => RuleTimes { lists_ready_at, rules_ready_at, waiting as triggers }
    EffectMemory => EffectRules { book as effect, book_memory as times, has_ended }
    Occurrence => Trigger { trigger as name, other, hit_facts as hit, signal }
    HitFacts => Hit { amount, kind, element, cause }
}

parts! {
    CombatState {
        state as life.state, since as life.since_step, resets as life.resets, grace_until as life.grace_until,
        corpse_until as life.corpse_until, in_combat as fight.is_in_combat, engaged_at as fight.began_at,
        later_phase as fight.later_phase, target as fight.target, reason as fight.reason, aggroed as fight.has_had_a_target,
        target_fixed_until as fight.target_fixed_until, awareness as fight.awareness, search as fight.search,
        damaged as ledger.is_damaged_by_an_enemy + ledger
    }
    Ledger boxed with ledger {
        entries as ledger.lines, cycle_damage as ledger.cycle_damage, any_barred as ledger.has_failed_a_chase; last = 0
    }
    Attacks { ready_at as attack.ready_at, last_victim as attack.last_victim, struck_at as attack.struck_at + tactics }
    Tactics boxed with plans, changes, grudges {
        free_summons as changes.free_summons, lost_talents as changes.lost_talents + stance + casting + allegiance + grudges
    }
    Stance {
        wind_up as plans.wind_up, retreat as plans.retreat, keep_distance as plans.keeps_distance,
        keeps_distance_since as plans.keeps_distance_since,
    }
    Casting {
        casts as plans.casts, leaves_after_cast as plans.despawns_after_cast, skills_ready_at as plans.cooldowns,
        delayed as plans.delayed,
    }
    Allegiance { is_aggressive as changes.is_aggressive, own_faction as changes.own_faction, side_changes as changes.sides }
    Grudges { shunned as grudges.given_up_on, last_enemies as grudges.last_enemies }
}

impl Part for LazyLedger {
    fn save_into(&self, saved: &mut format::Unit, to: &mut Saver) {
        self.0.save_into(saved, to);
    }

    fn load_from(saved: &mut format::Unit, from: &mut Loader) -> Loaded<Self> {
        Part::load_from(saved, from).map(Self)
    }
}

/// The start of time stands for none.
impl Convert<format::Time> for Option<Moment> {
    fn save(&self, to: &mut Saver) -> format::Time {
        self.unwrap_or_default().save(to)
    }

    fn load(saved: format::Time, from: &mut Loader) -> Loaded<Self> {
        Ok(Some(from.load(saved)?).filter(|&time| time > Moment::START))
    }
}

words! {
    LifeState { Normal "normal", Back "back", Dead "dead", Reborn "reborn" }
    Awareness { Unaware "unaware", Searching "searching", Fighting "fighting" }
    DamageKind { Physical "physical", Magic "magic", Pure "pure" }
}

impl Convert<format::LedgerLine> for LedgerEntry {
    fn save(&self, to: &mut Saver) -> format::LedgerLine {
        let Self { who, cycle, total, threat, latest, enemy, is_set_aside, barred } = self;
        let unless_total = |amount: f64| (amount.to_bits() != total.to_bits()).then_some(amount);
        format::LedgerLine {
            unit: who.save(to),
            is_an_enemy: *enemy,
            is_set_aside: *is_set_aside,
            total_damage: *total,
            cycle_damage: *cycle,
            threat: unless_total(*threat),
            latest_damage: unless_total(*latest),
            failed_chase: barred.save(to),
        }
    }

    fn load(saved: format::LedgerLine, from: &mut Loader) -> Loaded<Self> {
        Ok(Self {
            who: from.load(saved.unit)?,
            enemy: saved.is_an_enemy,
            is_set_aside: saved.is_set_aside,
            total: saved.total_damage,
            cycle: saved.cycle_damage,
            threat: saved.threat.unwrap_or(saved.total_damage),
            latest: saved.latest_damage.unwrap_or(saved.total_damage),
            barred: from.load(saved.failed_chase)?,
        })
    }
}

impl Convert<format::Reason> for Reason {
    fn save(&self, to: &mut Saver) -> format::Reason {
        let (kind, unit, slot) = self.to_parts();
        format::Reason { phrase: to.name(Self::PHRASES[usize::from(kind)]), unit: unit.save(to), slot: slot.into() }
    }

    fn load(saved: format::Reason, from: &mut Loader) -> Loaded<Self> {
        let phrase = from.text(saved.phrase)?;
        let kind = Self::PHRASES.iter().position(|known| *known == &**phrase || phrase.is_empty());
        let kind = kind.ok_or(SaveError::Damaged("it has a reason that does not exist"))?;
        let unit: Option<Entity> = from.load(saved.unit)?;
        Ok(Self::from_parts(kind as u8, unit.unwrap_or(Entity::PLACEHOLDER), from.load(saved.slot)?))
    }
}

/// The slots of its entry are left out, since the refit fills them in.
pub(super) fn save_calls(slots: &AiSlots, CallBuffer { class, target }: &CallBuffer, to: &mut Saver) -> format::Calls {
    let AiSlots { slots: _, fired, custom } = slots;
    format::Calls {
        own_slots: custom.then(|| format::OwnSlots { slots: slots.iter().map(|slot| slot.save(to)).collect() }),
        fired: fired.save(to),
        class: class.save(to),
        target: target.save(to),
    }
}

pub(super) fn load_calls(saved: format::Calls, from: &mut Loader) -> Loaded<(AiSlots, CallBuffer)> {
    let mut slots = AiSlots { slots: [None; _], fired: from.load(saved.fired)?, custom: false };
    if let Some(own) = saved.own_slots {
        require(slots.set(&from.load::<Vec<Slot>, _>(own.slots)?), "a monster has too many slots")?;
    }
    Ok((slots, CallBuffer { class: from.load(saved.class)?, target: from.load(saved.target)? }))
}

impl Convert<format::RuleMemory> for RuleMemory {
    fn save(&self, to: &mut Saver) -> format::RuleMemory {
        Memories::save(self, to)
    }

    fn load(saved: format::RuleMemory, from: &mut Loader) -> Loaded<Self> {
        from.load((!saved.message_is_empty()).then_some(saved)).map(Self)
    }
}

impl Convert<Name> for &'static Trigger {
    fn save(&self, to: &mut Saver) -> Name {
        to.name(self.name)
    }

    fn load(saved: Name, from: &mut Loader) -> Loaded<Self> {
        let name: &Arc<str> = from.text(saved)?;
        triggers::named(name).ok_or(SaveError::Damaged("it has a trigger that does not exist"))
    }
}
