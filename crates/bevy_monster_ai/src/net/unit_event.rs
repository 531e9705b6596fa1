//! The plugin's events with ids in place of entities, and the way there and back.

use std::{sync::Arc, time::Duration};

use bevy_app::App;
use bevy_ecs::prelude::*;
use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::server::Server;
use crate::{
    base::{Reason, UnitId, UnitRef},
    events,
    tables::{DamageKind, Footprint},
    unit::{Awareness, LedgerEntry, LifeState, Outcome, Unit},
};

type Ids<'a> = &'a dyn Fn(Entity) -> Option<UnitId>;
type Entities<'a> = &'a dyn Fn(UnitId) -> Option<Entity>;
type Knows<'a> = &'a dyn Fn(UnitId) -> bool;

/// A type that the field of an event can have.
pub trait Sent {
    /// What is sent for it.
    type Form;

    fn send(&self, ids: Ids) -> Self::Form;

    fn receive(form: Self::Form, entities: Entities) -> Self;

    /// Drops the units that a client does not know.
    fn mask(_form: &mut Self::Form, _knows: Knows) {}
}

/// `Type as Form: send, receive, mask;`, of which the last may be left out.
macro_rules! sent_as {
    ($($type:ty as $form:ty: $send:expr, $receive:expr $(, $mask:expr)?;)*) => {$(
        impl Sent for $type {
            type Form = $form;

            fn send(&self, ids: Ids) -> $form {
                let send: fn(&Self, Ids) -> $form = $send;
                send(self, ids)
            }

            fn receive(form: $form, entities: Entities) -> Self {
                let receive: fn($form, Entities) -> Self = $receive;
                receive(form, entities)
            }

            $(fn mask(form: &mut $form, knows: Knows) {
                let mask: fn(&mut $form, Knows) = $mask;
                mask(form, knows)
            })?
        }
    )*};
}

macro_rules! sent_as_they_are {
    ($($type:ty),*) => { sent_as! { $($type as $type: |&value, _| value, |value, _| value;)* } };
}

sent_as_they_are!(bool, u8, u32, f32, f64, Option<u8>, Duration);
sent_as_they_are!(Awareness, DamageKind, LifeState, Outcome, Option<Footprint>);

sent_as! {
    Vec2 as [f32; 2]: |point, _| point.to_array(), |pair, _| pair.into();
    Arc<str> as String: |name, _| name.to_string(), |name, _| name.into();
    Option<Arc<str>> as Option<String>: |name, _| name.as_deref().map(Into::into), |name, _| name.map(Into::into);
    Option<Entity> as Option<UnitId>:
        |entity, ids| entity.and_then(ids),
        |id, entities| id.and_then(entities),
        |id, knows| *id = id.filter(|&id| knows(id));
    Entity as Option<UnitId>:
        |&entity, ids| ids(entity),
        |id, entities| id.and_then(entities).unwrap_or(Self::PLACEHOLDER),
        Option::<Entity>::mask;
    Vec<Entity> as Vec<UnitId>:
        |all, ids| all.iter().copied().filter_map(ids).collect(),
        |all, entities| all.into_iter().filter_map(entities).collect(),
        |all, knows| all.retain(|&id| knows(id));
    Vec<LedgerEntry> as Vec<(UnitId, f64)>:
        |all, _| all.iter().map(|entry| (entry.id(), entry.total_damage())).collect(),
        |all, entities| all.into_iter().filter_map(|(id, total)| Some(credit(UnitRef { id, entity: entities(id)? }, total))).collect(),
        |all, knows| all.retain(|&(id, _)| knows(id));
    Reason as SentReason:
        |reason, ids| {
            let (kind, unit, slot) = reason.to_parts();
            SentReason { kind, unit: unit.and_then(ids), slot }
        },
        |SentReason { kind, unit, slot }, entities| Self::from_parts(kind, Entity::receive(unit, entities), slot),
        |reason, knows| Entity::mask(&mut reason.unit, knows);
}

fn credit(who: UnitRef, total: f64) -> LedgerEntry {
    LedgerEntry { who, cycle: 0.0, total, threat: 0.0, latest: 0.0, enemy: true, is_set_aside: false, barred: None }
}

/// A [`Reason`] with an id in place of any entity. `Display` gives the same phrase.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SentReason {
    kind: u8,
    unit: Option<UnitId>,
    slot: u8,
}

impl std::fmt::Display for SentReason {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        Reason::from_parts(self.kind, Entity::PLACEHOLDER, self.slot).fmt(f)
    }
}

macro_rules! unit_events {
    (
        sent_to_clients {$(
            $(#[$doc:meta])*
            $name:ident { $(#[$entity_doc:meta])* entity: Entity, $($(#[$field_doc:meta])* $field:ident: $type:ty,)* }
            $(+ { $(#[$own_doc:meta])* $own:ident: Unit, })?
        )*}
        kept_on_the_server $others:tt
    ) => {
        /// An event as it is sent. Each has the fields of the event of its name, with `unit` for `entity`. An entity is sent as
        /// an `Option<UnitId>`, a point as `[f32; 2]`, a name as a `String` and a reason as a [`SentReason`]. A unit that the
        /// client does not know is `None`, or is left out of a list.
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[non_exhaustive]
        #[allow(missing_docs, reason = "the events say what their fields are")]
        pub enum UnitEvent {
            $(
                #[doc = concat!("[`", stringify!($name), "`](crate::", stringify!($name), ")")]
                #[non_exhaustive]
                $name { unit: UnitId, $($field: <$type as Sent>::Form),* },
            )*
        }

        impl UnitEvent {
            /// The unit that it is about.
            pub fn unit(&self) -> UnitId {
                match self {
                    $(Self::$name { unit, .. })|* => *unit,
                }
            }

            pub(super) fn masked(&self, knows: Knows) -> Self {
                let mut masked = self.clone();
                match &mut masked {
                    $(Self::$name { $($field,)* .. } => { $(<$type>::mask($field, knows);)* })*
                }
                masked.drop_telltale_area();
                masked
            }

            /// The command that fires it on a client.
            pub(super) fn received(self, subject: &Unit, entities: Entities) -> Box<dyn FnOnce(&mut World)> {
                match self {
                    $(Self::$name { $($field,)* .. } => {
                        let event = events::$name {
                            entity: subject.who.entity,
                            $($field: Sent::receive($field, entities),)*
                            $($own: subject.clone(),)?
                        };
                        Box::new(move |world| world.trigger(event))
                    })*
                }
            }
        }

        /// Has the server keep every event until it next makes updates.
        pub(super) fn record_events(app: &mut App) {
            $(app.add_observer(|event: On<events::$name>, units: Query<&Unit>, mut server: ResMut<Server>| {
                let ids = |entity| units.get(entity).ok().map(Unit::id);
                if let Some(unit) = ids(event.entity) {
                    server.events.push(UnitEvent::$name { unit, $($field: event.$field.send(&ids)),* });
                }
            });)*
        }
    };
}

impl UnitEvent {
    /// An area round a unit that the client does not know would show where that one stands.
    fn drop_telltale_area(&mut self) {
        match self {
            Self::WindingUp { target: None, follows_target: true, footprint, .. } => *footprint = None,
            Self::SkillUsed { target: None, victims, footprint, .. } if victims.is_empty() => *footprint = None,
            _ => {}
        }
    }
}

events::with_events!(unit_events);
