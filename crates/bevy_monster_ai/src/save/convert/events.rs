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
    Unit(format::UnitNumber): Entity;
    Units(Vec<format::UnitNumber>): Vec<Entity>;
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
    ($($(#[$doc:meta])* $event:ident { $($(#[$field_doc:meta])* $field:ident: $type:ty,)* })*) => {
        /// `None` if it is only for the triggers of rules, which have heard of it.
        pub(super) fn save_event(report: &Report, to: &mut Saver) -> Option<format::Event> {
            match report {
                $(Report::$event($event { $($field),* }) => Some(format::Event {
                    name: to.name(stringify!($event)),
                    fields: [$((to.name(stringify!($field)), $field.save(to))),*].into(),
                }),)*
                _ => None,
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

with_events!(in_one_list, events);
