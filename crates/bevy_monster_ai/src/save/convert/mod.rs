//! Between the plugin's state and the facts of a save.
//!
//! Each conversion names every field of the state in both directions, so a new field does not compile until it is saved.

mod entries;
mod events;
mod fights;
mod movement;
mod sites;
mod units;
mod values;
mod zone;

use std::sync::Arc;

use bevy_ecs::{
    entity::{EntityAllocator, EntityHashMap},
    prelude::*,
};
use bevy_platform::collections::HashMap;

pub(super) use self::{
    sites::{SiteParts, save_site},
    units::{UnitParts, load_unit, save_unit},
    zone::{ZoneParts, load_zone, save_zone},
};
use super::{
    SaveError,
    format::{self, Name, Time},
    references::References,
};
use crate::{
    index::KindCache,
    tables::{RuleBook, TableSet},
    unit::Kind,
};

pub(super) type Loaded<T> = Result<T, SaveError>;

/// A part of the state, which a save holds as a `Saved`.
trait Convert<Saved>: Sized {
    fn save(&self, to: &mut Saver) -> Saved;
    fn load(saved: Saved, from: &mut Loader) -> Loaded<Self>;
}

pub(super) fn require(holds: bool, otherwise: &'static str) -> Loaded<()> {
    if holds { Ok(()) } else { Err(SaveError::Damaged(otherwise)) }
}

/// Gathers what the records of a save share.
pub(super) struct Saver<'a> {
    world: &'a World,
    /// With the names, entries, kinds and rules that have been used so far.
    zone: format::Zone,
    names: HashMap<Arc<str>, Name>,
    /// The places of the entries and the kinds in the zone, by their addresses.
    places: HashMap<usize, u32>,
    /// The entities that are no units.
    others: EntityHashMap<i64>,
}

impl<'a> Saver<'a> {
    pub(super) fn new(world: &'a World) -> Self {
        let (zone, names, places, others) = Default::default();
        let mut saver = Self { world, zone, names, places, others };
        saver.name("");
        saver
    }

    fn name(&mut self, text: &str) -> Name {
        *self.names.entry_ref(text).or_insert_with(|| {
            self.zone.names.push(text.into());
            Name(self.zone.names.len() as u32 - 1)
        })
    }
}

/// Knows what the names and references of a save stand for in this app.
pub(super) struct Loader<'a> {
    tables: &'a TableSet,
    /// World units for each table unit.
    scale: f32,
    names: Vec<Arc<str>>,
    kinds: Vec<Arc<Kind>>,
    effect_rules: HashMap<Name, Arc<RuleBook>>,
    site_count: usize,
    /// When the walks of the save's latest step begin and end.
    step: (Time, Time),
    /// A reference that is missing here is added, with an entity that is reserved for it.
    pub references: References,
    /// In the order in which they were needed. None is spawned yet.
    pub reserved: Vec<Entity>,
    allocator: &'a EntityAllocator,
}

impl<'a> Loader<'a> {
    pub(super) fn new(world: &'a World) -> Self {
        let (KindCache { tables, scale, .. }, allocator) = (world.resource(), world.entity_allocator());
        let (names, kinds, effect_rules, site_count, step, references, reserved) = Default::default();
        let (tables, scale) = (&*tables.0, *scale);
        Self { tables, scale, names, kinds, effect_rules, site_count, step, references, reserved, allocator }
    }

    pub(super) fn reserve(&mut self) -> Entity {
        *self.reserved.push_mut(self.allocator.alloc())
    }

    fn text(&self, name: Name) -> Loaded<&Arc<str>> {
        self.names.get(name.0 as usize).ok_or(SaveError::Damaged("it uses a name that it does not have"))
    }

    fn load<T: Convert<Saved>, Saved>(&mut self, saved: Saved) -> Loaded<T> {
        T::load(saved, self)
    }

    fn load_all<T: Convert<Saved>, Saved, All: FromIterator<T>>(&mut self, saved: Vec<Saved>) -> Loaded<All> {
        saved.into_iter().map(|saved| self.load(saved)).collect()
    }
}

/// Converts structs field by field. `old as new` gives a field another name in the save. A group after a `+` has its fields
/// in the same record. The fields after a `;` are not saved, and are loaded as the value that follows.
macro_rules! fields {
    ($($type:ident => $saved:ident {
        $($field:ident $(as $name:ident)?),* $(,)?
        $(+ $group:ident: $Group:ident { $($inner:ident $(as $inner_name:ident)?),* $(; $unsaved:ident = $default:expr)? })*
        $(; $($derived:ident = $value:expr),* $(,)?)?
    })*) => {$(
        impl Convert<format::$saved> for $type {
            fn save(&self, to: &mut Saver) -> format::$saved {
                let Self { $($field,)* $($group: $Group { $($inner,)* $($unsaved: _)? },)* $($($derived: _),*)? } = self;
                let mut saved = format::$saved::default();
                $(fields!(@in saved $field $($name)?) = $field.save(to);)*
                $($(fields!(@in saved $inner $($inner_name)?) = $inner.save(to);)*)*
                saved
            }

            fn load(saved: format::$saved, from: &mut Loader) -> Loaded<Self> {
                Ok(Self {
                    $($field: from.load(fields!(@in saved $field $($name)?))?,)*
                    $($group: $Group { $($inner: from.load(fields!(@in saved $inner $($inner_name)?))?,)* $($unsaved: $default)? },)*
                    $($($derived: $value),*)?
                })
            }
        }
    )*};
    (@in $saved:ident $field:ident) => { $saved.$field };
    (@in $saved:ident $field:ident $name:ident) => { $saved.$name };
}

/// A part of a unit's state whose fields lie in several of a saved unit's records.
trait Part: Sized {
    fn save_into(&self, saved: &mut format::Unit, to: &mut Saver);

    /// Takes its fields out of `saved`.
    fn load_from(saved: &mut format::Unit, from: &mut Loader) -> Loaded<Self>;
}

/// As [`fields!`], for [`Part`]s: `field as record.field`. A field after a `+` is itself a part. A part that is `boxed with` some
/// records is loaded only if one of those has anything in it.
macro_rules! parts {
    ($($type:ident $(boxed with $($record:ident),*)? {
        $($field:ident as $($path:ident).+),* $(,)? $(+ $part:ident)* $(; $($derived:ident = $value:expr),*)?
    })*) => {$(
        impl Part for $type {
            fn save_into(&self, saved: &mut format::Unit, to: &mut Saver) {
                let Self { $($field,)* $($part,)* $($($derived: _),*)? } = self;
                $($part.save_into(saved, to);)*
                $(saved.$($path).+ = $field.save(to);)*
            }

            fn load_from(saved: &mut format::Unit, from: &mut Loader) -> Loaded<Self> {
                Ok(Self {
                    $($part: Part::load_from(saved, from)?,)*
                    $($field: from.load(std::mem::take(&mut saved.$($path).+))?,)*
                    $($($derived: $value),*)?
                })
            }
        }

        parts!(@boxed $type $($($record)*)?);
    )*};
    (@boxed $type:ident) => {};
    (@boxed $type:ident $($record:ident)+) => {
        impl Part for Option<Box<$type>> {
            fn save_into(&self, saved: &mut format::Unit, to: &mut Saver) {
                self.iter().for_each(|part| part.save_into(saved, to));
            }

            fn load_from(saved: &mut format::Unit, from: &mut Loader) -> Loaded<Self> {
                let is_empty = $(bilrost::Message::message_is_empty(&saved.$record))&&+;
                if is_empty { Ok(None) } else { Ok(Some(Box::new($type::load_from(saved, from)?))) }
            }
        }
    };
}

/// Converts enums to words, which a release must keep. A save that has no word gets the first.
macro_rules! words {
    ($($type:ident { $($variant:ident $word:literal),* $(,)? $(; $others:pat)? })*) => {$(
        impl Convert<format::Name> for $type {
            fn save(&self, to: &mut Saver) -> format::Name {
                to.name(match self { $(Self::$variant => $word,)* $($others => "",)? })
            }

            fn load(saved: format::Name, from: &mut Loader) -> Loaded<Self> {
                match &**from.text(saved)? {
                    $($word => Ok(Self::$variant),)*
                    "" => Ok([$(Self::$variant),*][0]),
                    _ => Err(crate::save::SaveError::Damaged("it has a state that does not exist")),
                }
            }
        }
    )*};
}

use {fields, parts, words};
