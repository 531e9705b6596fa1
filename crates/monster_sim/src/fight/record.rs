//! Listening to the plugin's events.

use std::sync::Arc;

use bevy_app::App;
use bevy_ecs::{prelude::*, system::SystemParam};
use bevy_monster_ai::{CombatState, MonsterAiClock, Reason, Unit};

use super::{
    event::{self, Cause, EventData, Name, Why, seconds},
    tally, told,
};
use crate::stage::{
    cast::{Cast, Member},
    director::Skipped,
};

#[derive(Resource, Default)]
pub(super) struct Log {
    /// Since it was last emptied.
    pub events: Vec<event::Event>,
}

/// When an event is recorded.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Detail {
    Always,
    /// Until the account of the fight is full.
    Account,
    /// With the small changes that the account of a whole fight leaves out.
    Small,
    /// With every wind-up, attack, hit and heal. A step of a great battle has millions.
    Blows,
    /// When it is asked why skills are not used, which costs time in every step.
    Withheld,
}

/// On the observers of [`Detail::Account`].
#[derive(Component)]
pub(super) struct Narrator;

/// What the reading of an event can look up.
#[derive(SystemParam)]
pub(super) struct Stage<'w, 's> {
    pub cast: Res<'w, Cast>,
    pub units: Query<'w, 's, (&'static Unit, &'static CombatState)>,
    clock: Res<'w, MonsterAiClock>,
}

impl Stage<'_, '_> {
    pub(super) fn member(&self, entity: impl Into<Option<Entity>>) -> Option<Member> {
        self.cast.of(entity.into()?).cloned()
    }

    pub(super) fn reason(&self, reason: Reason) -> Why {
        let (ally, slot) = match reason {
            Reason::Alerted(ally) | Reason::Helped(ally) => (self.member(ally), None),
            Reason::Answered(ally, slot) => (self.member(ally), Some(slot)),
            _ => (None, None),
        };
        Why { reason: Cause::Reason(reason), ally, slot }
    }
}

impl Log {
    pub(super) fn add(&mut self, stage: &Stage, entity: Option<Entity>, what: EventData, why: Why) {
        let (t, event, unit) = (seconds(stage.clock.time()), what.facets().0, stage.member(entity));
        self.events.push(event::Event { t, event, unit, what, why });
    }
}

pub(super) fn word(word: &'static str) -> Why {
    Why { reason: Cause::Word(word), ally: None, slot: None }
}

pub(super) fn text(text: impl Into<Arc<str>>) -> Why {
    Why { reason: Cause::Text(Name(text.into())), ally: None, slot: None }
}

pub(super) fn listen(app: &mut App) {
    app.init_resource::<Log>().add_observer(|skipped: On<Skipped>, stage: Stage, mut log: ResMut<Log>| {
        log.add(&stage, None, EventData::Fault {}, text(&*skipped.0));
    });
    told::listen(app, Detail::Always);
    told::listen(app, Detail::Account);
    tally::keep(app);
}

/// Makes, of one entry for each event: its data, its observer, what expectations can say of it, and its sentence.
macro_rules! tell {
    (|$e:ident, $stage:ident, $event:ident| $(
        $kind:ident $word:literal from $source:ty, $detail:ident {
            $($(#[$attribute:meta])* $field:ident: $type:ty = $value:expr,)*
        }
        $(only if $condition:expr;)?
        $(other: $other:ident;)?
        $(name: $name:ident;)?
        $(reason: $reason:expr;)?
        $(cause: $cause:expr;)?
        says: $sentence:expr;
    )*) => {
        #[derive(Clone, Debug, serde::Serialize)]
        #[serde(untagged)]
        pub(crate) enum EventData {
            $($kind { $($(#[$attribute])* $field: $type,)* },)*
        }

        /// Each event's name in a trace, and which of `other`, `name` and `reason` an expectation can tell it by.
        pub(crate) const EVENTS: &[(&str, &[&str])] = &[$(
            ($word, &[$(tell!(@word "other" $other),)? $(tell!(@word "name" $name),)? $(tell!(@word "reason" $reason),)?]),
        )*];

        /// Has the events of one level of detail recorded from now on.
        pub(super) fn listen(app: &mut App, detail: Detail) {$(
            if detail == Detail::$detail {
                let record = |$e: On<$source>, $stage: Stage, mut log: ResMut<Log>| {
                    $(if !$condition { return; })?
                    let why = tell!(@first $($reason,)? $($cause,)? word($word));
                    log.add(&$stage, $e.entity.into(), EventData::$kind { $($field: $value,)* }, why);
                };
                let mut observer = app.world_mut().add_observer(record);
                if detail == Detail::Account {
                    observer.insert(Narrator);
                }
            }
        )*}

        #[allow(unused_variables, reason = "each entry uses what it needs")]
        impl EventData {
            /// Its name in a trace, the other unit that it concerns, and the thing that it names.
            pub(super) fn facets(&self) -> (&'static str, &Other, Option<&Name>) {
                let (other, name): (&Other, Option<&Name>) = (&None, None);
                match self {$(
                    Self::$kind { $($field),* } => {
                        $(let other = $other;)?
                        $(let name = $name.into();)?
                        ($word, other, name)
                    }
                )*}
            }
        }

        #[allow(unused_variables, reason = "each entry uses what it needs")]
        impl Event {
            /// Its sentence, without the time and the subject.
            pub(crate) fn predicate(&self) -> String {
                let $event = self;
                match &self.what {
                    $(EventData::$kind { $($field),* } => $sentence.into(),)*
                }
            }
        }
    };
    (@word $word:literal $unused:expr) => { $word };
    (@first $first:expr $(, $unused:expr)*) => { $first };
}
pub(super) use tell;
