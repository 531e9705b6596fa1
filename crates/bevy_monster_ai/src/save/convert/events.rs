//! The events that had yet to fire when an observer of an earlier one took the snapshot.

use std::{sync::Arc, time::Duration};

use bevy_ecs::entity::Entity;
use glam::Vec2;

use super::{Convert, Loaded, Loader, Saver, words};
use crate::{
    base::Reason,
    events::{Report, *},
    save::{
        SaveError,
        format::{self, Value},
    },
    tables::{DamageKind, Footprint},
    unit::{Awareness, LedgerEntry, LifeState, Outcome, Stop, Unit},
    world::GroundField,
};

words! {
    Outcome { Normal "normal", Critical "critical", Dodged "dodged", Immune "immune" }
}

/// Says which [`Value`] holds each type of an event's field. A field that the save lacks is loaded from an empty one.
macro_rules! values {
    ($($variant:ident($saved:ty): $($type:ty),*;)*) => {$($(
        impl Convert<Value> for $type {
            fn save(&self, to: &mut Saver) -> Value {
                Value::$variant(Convert::<$saved>::save(self, to))
            }

            fn load(saved: Value, from: &mut Loader) -> Loaded<Self> {
                match saved {
                    Value::$variant(saved) => from.load::<Self, $saved>(saved),
                    Value::None => from.load(<$saved>::default()),
                    _ => Err(SaveError::Damaged("an event has a field of the wrong type")),
                }
            }
        }
    )*)*};
}

values! {
    Flag(bool): bool;
    Count(u32): u8, u32;
    Number(f64): f64;
    Distance(f32): f32;
    Time(Duration): Duration;
    Name(format::Name): Arc<str>, String, LifeState, Awareness, Stop, DamageKind, Outcome;
    Point(format::Point): Vec2;
    Unit(format::UnitRef): Entity;
    Units(Vec<format::UnitRef>): Vec<Entity>;
    Identity(format::Identity): Unit;
    Reason(format::Reason): Reason;
    Ledger(Vec<format::LedgerLine>): Vec<LedgerEntry>;
    Footprint(format::Footprint): Footprint;
    Field(format::Field): GroundField;
}

impl<T: Convert<Value>> Convert<Value> for Option<T> {
    fn save(&self, to: &mut Saver) -> Value {
        self.as_ref().map_or(Value::None, |value| value.save(to))
    }

    fn load(saved: Value, from: &mut Loader) -> Loaded<Self> {
        (saved != Value::None).then(|| from.load(saved)).transpose()
    }
}

impl Loader<'_> {
    fn field_of<T: Convert<Value>>(&mut self, event: &format::Event, name: &str) -> Loaded<T> {
        let found = event.fields.iter().find(|(key, _)| self.text(**key).is_ok_and(|key| **key == *name));
        self.load(found.map(|(_, value)| value.clone()).unwrap_or_default())
    }
}

macro_rules! events {
    ($($event:ident { $($field:ident),* })*) => {
        /// `None` if it is only for the triggers of rules, which have heard of it.
        pub(super) fn save_event(report: &Report, to: &mut Saver) -> Option<format::Event> {
            match report {
                $(Report::$event(event) => Some(format::Event {
                    name: to.name(stringify!($event)),
                    fields: {
                        let $event { $($field),* } = std::borrow::Borrow::<$event>::borrow(event);
                        [$((to.name(stringify!($field)), $field.save(to))),*].into()
                    },
                }),)*
                Report::LifeBegan(_) | Report::FirstTarget(..) | Report::Signalled(..) => None,
                Report::Hurt(_) | Report::Struck(_) | Report::Fell(_) => None,
            }
        }

        pub(super) fn load_event(saved: &format::Event, from: &mut Loader) -> Loaded<Report> {
            match &**from.text(saved.name)? {
                $(stringify!($event) => Ok($event { $($field: from.field_of(saved, stringify!($field))?),* }.into()),)*
                _ => Err(SaveError::Damaged("it has an event that does not exist")),
            }
        }
    };
}

events! {
    Spawned { entity, unit, position, summoner, origin, respawned, restored }
    Died { entity, unit, position, killer, attackers }
    StateChanged { entity, state, reason }
    CombatChanged { entity, in_combat, reason }
    AwarenessChanged { entity, awareness, reason }
    TargetChanged { entity, target, reason }
    Called { entity, target, class, slot }
    Answered { entity, caller, target, slot }
    WindingUp { entity, target, skill, duration, area, lands_at, footprint, follows_target }
    Interrupted { entity, skill, reason }
    Attacked { entity, target, kind, power }
    SkillUsed { entity, skill, target, area, footprint, victims }
    Damaged { entity, by, amount, outcome, cause, kind, element, absorbed }
    Healed { entity, by, amount, cause }
    EffectChanged { entity, effect, stacks, by }
    RuleFired { entity, effect, rule, target, phase }
    Emitted { entity, name, target }
    Arrived { entity, position }
    Halted { entity, stop }
    Displaced { entity, from, to, reason, is_for_the_game }
    FieldChanged { entity, field, is_there }
    Refused { entity, by, effect }
    Transformed { entity, old, unit }
    Fault { entity, message }
    SkillWithheld { entity, skill, reason }
}
