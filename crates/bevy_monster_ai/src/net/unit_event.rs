//! The plugin's events with ids in place of entities, and the way there and back.

use std::{sync::Arc, time::Duration};

use bevy_app::App;
use bevy_ecs::prelude::*;
use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::server::Server;
use crate::{
    base::{Reason, UnitId, Who},
    events,
    tables::{DamageKind, Footprint},
    unit::{Awareness, LedgerEntry, LifeState, Outcome, Unit},
};

type Ids<'a> = &'a dyn Fn(Entity) -> Option<UnitId>;
type Entities<'a> = &'a dyn Fn(UnitId) -> Option<Entity>;
type Knows<'a> = &'a dyn Fn(UnitId) -> bool;

/// A field of an event that is sent as a `Form`.
trait SentAs<Form> {
    fn send(&self, ids: Ids) -> Form;

    fn receive(form: Form, entities: Entities) -> Self;
}

/// A field as it is sent.
trait Form {
    /// Drops the units that a client does not know.
    fn mask(&mut self, _knows: Knows) {}
}

macro_rules! sent_as_they_are {
    ($($type:ty),*) => {$(
        impl Form for $type {}

        impl SentAs<$type> for $type {
            fn send(&self, _: Ids) -> Self {
                *self
            }

            fn receive(form: Self, _: Entities) -> Self {
                form
            }
        }
    )*};
}

sent_as_they_are!(bool, u8, u32, f64, Option<u8>, Option<f32>, Duration);
sent_as_they_are!(Awareness, DamageKind, LifeState, Outcome, Option<Footprint>);

/// `Type as Form: there, back;`
macro_rules! sent_as {
    ($($type:ty as $form:ty: $send:expr, $receive:expr;)*) => {$(
        impl SentAs<$form> for $type {
            fn send(&self, ids: Ids) -> $form {
                let send: fn(&Self, Ids) -> $form = $send;
                send(self, ids)
            }

            fn receive(form: $form, entities: Entities) -> Self {
                let receive: fn($form, Entities) -> Self = $receive;
                receive(form, entities)
            }
        }
    )*};
}

sent_as! {
    Vec2 as [f32; 2]: |point, _| point.to_array(), |pair, _| pair.into();
    Arc<str> as String: |name, _| name.to_string(), |name, _| name.into();
    Option<Arc<str>> as Option<String>: |name, _| name.as_deref().map(Into::into), |name, _| name.map(Into::into);
    Entity as Option<UnitId>: |&entity, ids| ids(entity), |id, entities| id.and_then(entities).unwrap_or(Self::PLACEHOLDER);
    Option<Entity> as Option<UnitId>: |entity, ids| entity.and_then(ids), |id, entities| id.and_then(entities);
    Vec<Entity> as Vec<UnitId>:
        |all, ids| all.iter().copied().filter_map(ids).collect(),
        |all, entities| all.into_iter().filter_map(entities).collect();
    Vec<LedgerEntry> as Vec<(UnitId, f64)>:
        |all, _| all.iter().map(|entry| (entry.id(), entry.total_damage())).collect(),
        |all, entities| all.into_iter().filter_map(|(id, total)| Some(credit(Who { id, entity: entities(id)? }, total))).collect();
    Reason as SentReason:
        |reason, ids| {
            let (kind, unit, slot) = reason.to_parts();
            SentReason { kind, unit: unit.and_then(ids), slot }
        },
        |SentReason { kind, unit, slot }, entities| Self::from_parts(kind, SentAs::receive(unit, entities), slot);
}

fn credit(who: Who, total: f64) -> LedgerEntry {
    LedgerEntry { who, cycle: 0.0, total, threat: 0.0, latest: 0.0, enemy: true, is_set_aside: false, barred: None }
}

impl Form for [f32; 2] {}
impl Form for String {}
impl Form for Option<String> {}

impl Form for Option<UnitId> {
    fn mask(&mut self, knows: Knows) {
        self.take_if(|&mut id| !knows(id));
    }
}

impl Form for Vec<UnitId> {
    fn mask(&mut self, knows: Knows) {
        self.retain(|&id| knows(id));
    }
}

impl Form for Vec<(UnitId, f64)> {
    fn mask(&mut self, knows: Knows) {
        self.retain(|&(id, _)| knows(id));
    }
}

impl Form for SentReason {
    fn mask(&mut self, knows: Knows) {
        self.unit.mask(knows);
    }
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

/// Every field of each event is named, so a new one does not compile until it is sent. One after a `;` is the `Unit`, which the
/// client has.
macro_rules! unit_events {
    ($($name:ident { $($field:ident: $form:ty),* $(; $own:ident)? })*) => {
        /// An event as it is sent. Each has the fields of the event of its name, with `unit` for `entity` and ids for entities. A
        /// unit that the client does not know is `None`, or is left out of a list.
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[non_exhaustive]
        #[allow(missing_docs, reason = "the events say what their fields are")]
        pub enum UnitEvent {
            $(
                #[doc = concat!("[`", stringify!($name), "`](crate::", stringify!($name), ")")]
                #[non_exhaustive]
                $name { unit: UnitId, $($field: $form),* },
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
                    $(Self::$name { $($field,)* .. } => { $($field.mask(knows);)* })*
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
                            $($field: SentAs::receive($field, entities),)*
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
                let events::$name { entity, $($field,)* $($own: _,)? } = event.event();
                if let Some(unit) = ids(*entity) {
                    server.events.push(UnitEvent::$name { unit, $($field: $field.send(&ids)),* });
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

unit_events! {
    Spawned { position: [f32; 2], summoner: Option<UnitId>, origin: Option<String>, respawned: bool, restored: bool; unit }
    Died { position: [f32; 2], killer: Option<UnitId>, attackers: Vec<(UnitId, f64)>; unit }
    StateChanged { state: LifeState, reason: SentReason }
    CombatChanged { in_combat: bool, reason: SentReason }
    AwarenessChanged { awareness: Awareness, reason: SentReason }
    TargetChanged { target: Option<UnitId>, reason: SentReason }
    Called { target: Option<UnitId>, class: u8, slot: Option<u8> }
    Answered { caller: Option<UnitId>, target: Option<UnitId>, slot: Option<u8> }
    WindingUp {
        target: Option<UnitId>, skill: Option<String>, duration: Duration, area: Option<f32>, lands_at: Duration,
        footprint: Option<Footprint>, follows_target: bool
    }
    Interrupted { skill: Option<String>, reason: SentReason }
    Attacked { target: Option<UnitId>, kind: DamageKind, power: f64 }
    SkillUsed { skill: String, target: Option<UnitId>, area: Option<f32>, footprint: Option<Footprint>, victims: Vec<UnitId> }
    Damaged {
        by: Option<UnitId>, amount: f64, outcome: Outcome, cause: Option<String>, kind: DamageKind, element: Option<String>,
        absorbed: f64
    }
    Healed { by: Option<UnitId>, amount: f64, cause: Option<String> }
    EffectChanged { effect: String, stacks: u32, by: Option<UnitId> }
    Emitted { name: String, target: Option<UnitId> }
    Arrived { position: [f32; 2] }
    Displaced { from: [f32; 2], to: [f32; 2], reason: SentReason, is_for_the_game: bool }
    Refused { by: Option<UnitId>, effect: Option<String> }
}
