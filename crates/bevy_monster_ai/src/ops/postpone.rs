//! Moving on every [`Moment`] in a part of the state.
//!
//! A struct is listed with all of its fields, and each field is visited whatever its type. So a new field does not compile until it is
//! listed, and once it is listed it cannot be passed over.

use std::{
    cmp::Reverse,
    collections::{BTreeSet, BinaryHeap},
    sync::Arc,
};

use bevy_ecs::entity::{Entity, EntityHashSet};
use glam::{Affine3A, Vec2, Vec3};
use monster_nav::Route;

use crate::{
    base::{Millis, Moment, Reason, Step, UnitId, UnitRef},
    rules::{Activation, Stimulus},
    tables::{self, Faction, Footprint, Idle, Statuses},
    unit::*,
    world::{GroundField, RunningWave, SiteId, SpawnSlots, Waves},
};

pub(super) trait Postpone {
    fn postpone(&mut self, by: Millis);
}

impl Postpone for Moment {
    fn postpone(&mut self, by: Millis) {
        *self = (*self + by).min(Self::NEVER);
    }
}

macro_rules! field_by_field {
    ($($type:ident { $($field:tt),* $(,)? })*) => {$(
        impl Postpone for $type {
            fn postpone(&mut self, by: Millis) {
                let Self { $($field: _),* } = self;
                $(self.$field.postpone(by);)*
            }
        }
    )*};
}

field_by_field! {
    ActiveEffect { def, source, power, is_orphaned, stacks, span, since_tick, refused, absorbed }

    CombatState {
        state, since, in_combat, engaged_at, target, reason, awareness, search, ledger, damaged,
        target_fixed_until, grace_until, corpse_until, later_phase, aggroed, resets,
    }
    CombatTimers {
        active_at, cut_off, waited, is_unanswered, closest, switches, struck_target, last_seen, is_blind, has_alerted,
        has_a_new_target,
    }
    Search { place, set_out, began, is_on_the_way }
    LazyLedger { 0 }
    Ledger { entries, cycle_damage, any_barred, last }
    LedgerEntry { who, cycle, total, threat, latest, enemy, is_set_aside, barred }
    Barred { at, time, map_version }

    Attacks { ready_at, last_victim, struck_at, tactics }
    Tactics { stance, casting, allegiance, grudges, free_summons, lost_talents }
    Stance { wind_up, retreat, keep_distance, keeps_distance_since }
    Casting { casts, leaves_after_cast, skills_ready_at, delayed }
    Allegiance { is_aggressive, own_faction, side_changes }
    Grudges { shunned, last_enemies }
    WindUp { victim, lands_at, attacks }
    Retreat { until, refuge }
    Cast { skill, target, began_at, lands_at, ordered, aim, footprint, stimulus }
    Aim { from, point, direction, end }
    Delayed { due_at, checksum, description, is_of_a_fight, activation }
    SideChange { faction, held_by }

    BattleMove {
        position, home, sensed, drift, rise, heading, end, shape, motion, drawn, pursuit, pursued_at, is_settled,
        was_blocked, claim, feints, jam, itinerary, handling, walk,
    }
    Handling { parent, shift, lane, errand }
    Itinerary { path, habits }
    Pathing { asked, route, failed, nearest, side, bends }
    Habits { idle, stroll, rests_until, patrol_index, known_ways, start, facing, has_strayed, shelter }
    Walk { goal, corner, stride, full_stride, is_routed, carries_home, is_a_habit }
    Claim { offset, looks, wants_room }
    Feints { drift, is_steady, count, doubled_back }
    Jam { stuck_for, way_round, free_run, goes_left, was_crowded_out, tried_for, pushes, nearest, rivals }
    Shelter { at, left }

    RuleMemory { 0 }
    Memories { own, effects, has_overflowed }
    EffectMemory { book, book_memory, has_ended }
    BookMemory { lists_ready_at, rules_ready_at, waiting }

    SpawnSlots { live, dormant, vacated, due }
    Waves { began, requested, timed, running, checked }
    RunningWave { name, next_at, done }
    GroundField { id, owner, site, in_site, effect, footprint, until, faction, power, on, at_most }
}

macro_rules! timeless {
    ($($type:ty),*) => {$(
        impl Postpone for $type {
            fn postpone(&mut self, _: Millis) {}
        }
    )*};
}

// Numbers and spans.
timeless!(bool, u8, u16, u32, u64, usize, f32, f64, [f64; 2], Span, Step);
// Places and ways.
timeless!(Vec2, Vec3, Affine3A, Footprint, Idle, KnownWays, Lane, Route, monster_nav::Side);
// Names and references.
timeless!(Entity, EntityHashSet, UnitId, UnitRef, SiteId, Faction, BTreeSet<Arc<str>>, tables::Side);
// States, and records of what has happened.
timeless!(Awareness, LifeState, Motion, Pursuit, Reason, LegShape, Statuses, Activation, Occurrence, Stimulus);

/// What is shared comes from the tables.
impl<T: ?Sized> Postpone for Arc<T> {
    fn postpone(&mut self, _: Millis) {}
}

impl<T: Postpone> Postpone for [T] {
    fn postpone(&mut self, by: Millis) {
        self.iter_mut().for_each(|item| item.postpone(by));
    }
}

impl<T: Postpone> Postpone for Option<T> {
    fn postpone(&mut self, by: Millis) {
        self.as_mut_slice().postpone(by);
    }
}

impl<T: Postpone> Postpone for Box<T> {
    fn postpone(&mut self, by: Millis) {
        T::postpone(self, by);
    }
}

impl<A: Postpone, B: Postpone> Postpone for (A, B) {
    fn postpone(&mut self, by: Millis) {
        self.0.postpone(by);
        self.1.postpone(by);
    }
}

impl Postpone for BinaryHeap<Reverse<Moment>> {
    fn postpone(&mut self, by: Millis) {
        let mut all = std::mem::take(self).into_vec();
        all.iter_mut().for_each(|Reverse(time)| time.postpone(by));
        *self = all.into();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_moment_moves_however_deep_it_lies_and_a_span_does_not() {
        let mut movement = BattleMove::default();
        movement.itinerary_mut().path.nearest = Some((3.0, Moment(700)));
        movement.postpone(1000);
        assert_eq!(movement.itinerary_mut().path.nearest, Some((3.0, Moment(1700))));

        let mut timers = CombatTimers { active_at: Moment(700), cut_off: 500, ..CombatTimers::default() };
        timers.postpone(1000);
        assert_eq!((timers.active_at, timers.cut_off), (Moment(1700), 500));
    }

    #[test]
    fn a_rule_that_has_fired_its_once_stays_spent() {
        let mut memory = BookMemory { rules_ready_at: vec![Moment::NEVER].into(), ..BookMemory::default() };
        memory.postpone(1000);
        assert_eq!(*memory.rules_ready_at, [Moment::NEVER]);
    }
}
