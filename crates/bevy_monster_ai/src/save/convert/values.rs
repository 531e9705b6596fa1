//! Numbers, names, points, references and collections.

use std::{
    collections::{BTreeMap, BTreeSet},
    hash::Hash,
    sync::Arc,
    time::Duration,
};

use bevy_ecs::entity::Entity;
use bevy_platform::hash::FixedHasher;
use glam::{Vec2, Vec3};
use indexmap::IndexSet;
use smallvec::SmallVec;

use super::{Convert, Loaded, Loader, Saver, fields, require};
use crate::{
    base::{FOR_EVER, Moment, UnitId, UnitRef},
    save::{
        SaveError,
        format::{self, Name, Time, UnitNumber},
    },
    tables::{Faction, Rank},
    unit::Unit,
    world::SiteId,
};

const TOO_LARGE: &str = "a number is too large";

macro_rules! as_they_are {
    ($($type:ty),*) => {$(
        impl Convert<Self> for $type {
            fn save(&self, _: &mut Saver) -> Self {
                *self
            }

            fn load(saved: Self, _: &mut Loader) -> Loaded<Self> {
                Ok(saved)
            }
        }
    )*};
}

as_they_are!(bool, u32, f32, f64, Duration);

macro_rules! counts {
    ($($type:ty),*) => {$(
        impl Convert<u32> for $type {
            fn save(&self, _: &mut Saver) -> u32 {
                *self as u32
            }

            fn load(saved: u32, _: &mut Loader) -> Loaded<Self> {
                saved.try_into().map_err(|_| SaveError::Damaged(TOO_LARGE))
            }
        }
    )*};
}

counts!(u8, u16, usize);

/// None is larger than [`FOR_EVER`], so adding to one cannot overflow.
impl Convert<Self> for u64 {
    fn save(&self, _: &mut Saver) -> Self {
        *self
    }

    fn load(saved: Self, _: &mut Loader) -> Loaded<Self> {
        require(saved <= FOR_EVER, TOO_LARGE).map(|()| saved)
    }
}

impl Convert<Time> for u64 {
    fn save(&self, _: &mut Saver) -> Time {
        const { assert!(FOR_EVER == Time::NEVER.0) };
        Time(*self)
    }

    fn load(saved: Time, from: &mut Loader) -> Loaded<Self> {
        from.load(saved.0)
    }
}

impl Convert<Time> for Moment {
    fn save(&self, to: &mut Saver) -> Time {
        self.0.save(to)
    }

    fn load(saved: Time, from: &mut Loader) -> Loaded<Self> {
        from.load(saved).map(Self)
    }
}

fields! {
    Vec2 => Point { x, y }
    Vec3 => Vector { x, y, z }
}

impl Convert<Name> for Arc<str> {
    fn save(&self, to: &mut Saver) -> Name {
        to.name(self)
    }

    fn load(saved: Name, from: &mut Loader) -> Loaded<Self> {
        from.text(saved).cloned()
    }
}

macro_rules! by_name {
    ($($type:ty: $name:path, $named:path;)*) => {$(
        impl Convert<Name> for $type {
            fn save(&self, to: &mut Saver) -> Name {
                to.name($name(self))
            }

            fn load(saved: Name, from: &mut Loader) -> Loaded<Self> {
                Ok($named(&**from.text(saved)?))
            }
        }
    )*};
}

by_name! {
    String: Self::as_str, Self::from;
    Faction: Self::name, Self::named;
    Rank: Self::name, Self::named;
}

impl Convert<u32> for SiteId {
    fn save(&self, _: &mut Saver) -> u32 {
        self.0.into()
    }

    fn load(saved: u32, from: &mut Loader) -> Loaded<Self> {
        require((saved as usize) < from.site_count, "it uses a site that it does not have")?;
        from.load(saved).map(Self)
    }
}

/// It comes back with its roster row, if its unit is there.
impl Convert<UnitNumber> for UnitId {
    fn save(&self, _: &mut Saver) -> UnitNumber {
        UnitNumber(self.get() as i64)
    }

    fn load(saved: UnitNumber, from: &mut Loader) -> Loaded<Self> {
        Ok(from.references.get(saved).map_or(Self::from_bits(saved.0 as u64), |who| who.id))
    }
}

impl Convert<UnitNumber> for UnitRef {
    fn save(&self, to: &mut Saver) -> UnitNumber {
        if self.id != UnitId::STRANGER {
            return self.id.save(to);
        }
        let next = -1 - to.others.len() as i64;
        UnitNumber(*to.others.entry(self.entity).or_insert(next))
    }

    fn load(saved: UnitNumber, from: &mut Loader) -> Loaded<Self> {
        if let Some(who) = from.references.get(saved) {
            return Ok(who);
        }
        let id = u64::try_from(saved.0).map_or(UnitId::STRANGER, UnitId::from_bits);
        let gone = Self { id, entity: from.reserve() };
        from.references.gone.insert(saved, gone);
        Ok(gone)
    }
}

impl Convert<UnitNumber> for Entity {
    fn save(&self, to: &mut Saver) -> UnitNumber {
        to.world.get::<Unit>(*self).map_or(UnitRef::stranger(*self), |unit| unit.who).save(to)
    }

    fn load(saved: UnitNumber, from: &mut Loader) -> Loaded<Self> {
        UnitRef::load(saved, from).map(|who| who.entity)
    }
}

impl<T: Convert<Saved>, Saved> Convert<Option<Saved>> for Option<T> {
    fn save(&self, to: &mut Saver) -> Option<Saved> {
        self.as_ref().map(|value| value.save(to))
    }

    fn load(saved: Option<Saved>, from: &mut Loader) -> Loaded<Self> {
        saved.map(|saved| from.load(saved)).transpose()
    }
}

impl<T: Convert<Saved>, Saved> Convert<Saved> for Box<T> {
    fn save(&self, to: &mut Saver) -> Saved {
        T::save(self, to)
    }

    fn load(saved: Saved, from: &mut Loader) -> Loaded<Self> {
        from.load(saved).map(Self::new)
    }
}

impl<A: Convert<SavedA>, B: Convert<SavedB>, SavedA, SavedB> Convert<(SavedA, SavedB)> for (A, B) {
    fn save(&self, to: &mut Saver) -> (SavedA, SavedB) {
        (self.0.save(to), self.1.save(to))
    }

    fn load((a, b): (SavedA, SavedB), from: &mut Loader) -> Loaded<Self> {
        Ok((from.load(a)?, from.load(b)?))
    }
}

impl Convert<(f64, f64)> for [f64; 2] {
    fn save(&self, _: &mut Saver) -> (f64, f64) {
        (*self).into()
    }

    fn load(saved: (f64, f64), _: &mut Loader) -> Loaded<Self> {
        Ok(saved.into())
    }
}

macro_rules! lists {
    ($($type:ty $(where T: $($bound:ident)|+)?),*) => {$(
        impl<T: Convert<Saved> $($(+ $bound)+)?, Saved> Convert<Vec<Saved>> for $type {
            fn save(&self, to: &mut Saver) -> Vec<Saved> {
                self.iter().map(|item| item.save(to)).collect()
            }

            fn load(saved: Vec<Saved>, from: &mut Loader) -> Loaded<Self> {
                from.load_all(saved)
            }
        }
    )*};
}

lists!(Vec<T>, SmallVec<[T; 1]>, SmallVec<[T; 2]>, BTreeSet<T> where T: Ord, IndexSet<T, FixedHasher> where T: Eq | Hash);

impl<K: Convert<SavedK> + Ord, V: Convert<SavedV>, SavedK, SavedV> Convert<Vec<(SavedK, SavedV)>> for BTreeMap<K, V> {
    fn save(&self, to: &mut Saver) -> Vec<(SavedK, SavedV)> {
        self.iter().map(|(key, value)| (key.save(to), value.save(to))).collect()
    }

    fn load(saved: Vec<(SavedK, SavedV)>, from: &mut Loader) -> Loaded<Self> {
        from.load_all::<(K, V), _, _>(saved)
    }
}
