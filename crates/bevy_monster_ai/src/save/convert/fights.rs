//! A unit's fight: its enemies, what it is in the middle of, its calls, and what its rules remember.

use std::sync::Arc;

use bevy_ecs::entity::Entity;
use bilrost::Message;

use super::{Convert, Loaded, Loader, Saver, fields, require, words};
use crate::{
    base::{Moment, Reason, Step},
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
        waited as waited_for, is_unanswered as has_an_attack_to_answer,
    }
    Search => Search { place, began as began_at, is_on_the_way, set_out as set_out_at }
    SideChange => SideChange { faction, held_by }
    Barred => Failure { at, time, map_version }
    WindUp => WindUp { victim, lands_at, attacks }
    Cast => Cast { skill, target, began_at, lands_at, ordered as is_ordered, aim, footprint, stimulus as cause }
    Aim => Aim { from, point, direction, end }
    Stimulus => Cause { found, hit as damage, is_an_answer as answers_a_hit, depth, is_an_ending as is_the_end_of_an_effect }
    Retreat => Retreat { until, refuge }
    Grudges => Grudges { shunned as given_up_on, last_enemies }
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

words! {
    LifeState { Normal "normal", Back "back", Dead "dead", Reborn "reborn" }
    Awareness { Unaware "unaware", Searching "searching", Fighting "fighting" }
    DamageKind { Physical "physical", Magic "magic", Pure "pure" }
}

pub(super) fn save_combat(combat: &CombatState, timers: &CombatTimers, saved: &mut format::Unit, to: &mut Saver) {
    #[rustfmt::skip]
    let CombatState {
        state, since, in_combat, engaged_at, target, reason, awareness, search, ledger, damaged, any_barred,
        target_fixed_until, grace_until, corpse_until, later_phase, aggroed, resets,
    } = combat;
    let Ledger { entries, cycle_damage, last: _ } = &**ledger;
    saved.life = format::Life {
        state: state.save(to),
        since_step: since.get(),
        resets: resets.save(to),
        grace_until: grace_until.unwrap_or_default().save(to),
        corpse_until: corpse_until.save(to),
    };
    saved.fight = format::Fight {
        is_in_combat: *in_combat,
        began_at: engaged_at.save(to),
        later_phase: later_phase.save(to),
        target: target.save(to),
        reason: reason.save(to),
        has_had_a_target: *aggroed,
        target_fixed_until: target_fixed_until.save(to),
        awareness: awareness.save(to),
        search: search.save(to),
        timers: timers.save(to),
    };
    saved.ledger = format::Ledger {
        lines: entries.save(to),
        cycle_damage: *cycle_damage,
        is_damaged_by_an_enemy: *damaged,
        has_failed_a_chase: *any_barred,
    };
}

pub(super) fn load_combat(
    life: format::Life,
    fight: format::Fight,
    ledger: format::Ledger,
    from: &mut Loader,
) -> Loaded<(CombatState, CombatTimers)> {
    let is_written_in = !ledger.message_is_empty();
    let lines = Ledger { entries: from.load(ledger.lines)?, cycle_damage: ledger.cycle_damage, last: 0 };
    let combat = CombatState {
        state: from.load(life.state)?,
        since: Step(from.load(life.since_step)?),
        resets: from.load(life.resets)?,
        grace_until: Some(from.load(life.grace_until)?).filter(|&until| until > Moment::START),
        corpse_until: from.load(life.corpse_until)?,
        in_combat: fight.is_in_combat,
        engaged_at: from.load(fight.began_at)?,
        later_phase: from.load(fight.later_phase)?,
        target: from.load(fight.target)?,
        reason: from.load(fight.reason)?,
        aggroed: fight.has_had_a_target,
        target_fixed_until: from.load(fight.target_fixed_until)?,
        awareness: from.load(fight.awareness)?,
        search: from.load(fight.search)?,
        ledger: LazyLedger(is_written_in.then(|| Box::new(lines))),
        damaged: ledger.is_damaged_by_an_enemy,
        any_barred: ledger.has_failed_a_chase,
    };
    Ok((combat, from.load(fight.timers)?))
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

pub(super) fn save_attacks(attacks: &Attacks, saved: &mut format::Unit, to: &mut Saver) {
    let Attacks { ready_at, last_victim, struck_at, tactics } = attacks;
    saved.attack = format::Attack {
        ready_at: ready_at.save(to),
        last_victim: last_victim.save(to),
        struck_at: struck_at.save(to),
    };
    let Some(Tactics { stance, casting, allegiance, grudges, free_summons, lost_talents }) = tactics.as_deref() else {
        return;
    };
    let Stance { wind_up, retreat, keep_distance, keeps_distance_since } = stance;
    let Casting { casts, leaves_after_cast, skills_ready_at, delayed } = casting;
    let Allegiance { is_aggressive, own_faction, side_changes } = allegiance;
    saved.plans = format::Plans {
        wind_up: wind_up.save(to),
        casts: casts.save(to),
        despawns_after_cast: *leaves_after_cast,
        cooldowns: skills_ready_at.save(to),
        retreat: retreat.save(to),
        keeps_distance: *keep_distance,
        keeps_distance_since: keeps_distance_since.save(to),
        delayed: delayed.save(to),
    };
    saved.changes = format::Changes {
        is_aggressive: *is_aggressive,
        own_faction: own_faction.save(to),
        sides: side_changes.save(to),
        lost_talents: lost_talents.save(to),
        free_summons: free_summons.save(to),
    };
    saved.grudges = grudges.save(to);
}

pub(super) fn load_attacks(
    attack: format::Attack,
    plans: format::Plans,
    changes: format::Changes,
    grudges: format::Grudges,
    from: &mut Loader,
) -> Loaded<Attacks> {
    let tactics = if plans.message_is_empty() && changes.message_is_empty() && grudges.message_is_empty() {
        None
    } else {
        Some(Box::new(Tactics {
            stance: Stance {
                wind_up: from.load(plans.wind_up)?,
                retreat: from.load(plans.retreat)?,
                keep_distance: plans.keeps_distance,
                keeps_distance_since: from.load(plans.keeps_distance_since)?,
            },
            casting: Casting {
                casts: from.load(plans.casts)?,
                leaves_after_cast: plans.despawns_after_cast,
                skills_ready_at: from.load(plans.cooldowns)?,
                delayed: from.load(plans.delayed)?,
            },
            allegiance: Allegiance {
                is_aggressive: changes.is_aggressive,
                own_faction: from.load(changes.own_faction)?,
                side_changes: from.load(changes.sides)?,
            },
            lost_talents: from.load(changes.lost_talents)?,
            free_summons: from.load(changes.free_summons)?,
            grudges: from.load(grudges)?,
        }))
    };
    Ok(Attacks {
        ready_at: from.load(attack.ready_at)?,
        last_victim: from.load(attack.last_victim)?,
        struck_at: from.load(attack.struck_at)?,
        tactics,
    })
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
