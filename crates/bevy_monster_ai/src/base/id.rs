//! Referring to a unit.

use std::{
    cmp::Ordering,
    fmt,
    hash::{Hash, Hasher},
    num::NonZeroU64,
};

use bevy_ecs::entity::Entity;

/// A unit's serial number. Ids rise in spawn order, are never reused within a zone, and break all ties.
#[derive(Clone, Copy)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
pub struct UnitId(NonZeroU64);

impl UnitId {
    /// The low bits hold the unit's row in the roster, which makes a look-up one index and one comparison. The row is
    /// no part of the id: it may differ after a restore, and an id that comes from outside has none.
    const ROW_BITS: u32 = 22;
    /// Stands for an entity that is no unit, such as a trap.
    pub(crate) const STRANGER: Self = Self(NonZeroU64::MAX);

    /// Marks a roster row that no unit has.
    pub(crate) const VACANT: Self = Self(NonZeroU64::MIN);

    pub(crate) fn new(serial: u64, row: u32) -> Self {
        NonZeroU64::new(serial << Self::ROW_BITS | u64::from(row)).map_or(Self::STRANGER, Self)
    }

    /// The serial number, from 1.
    #[inline]
    pub fn get(self) -> u64 {
        self.0.get() >> Self::ROW_BITS
    }

    /// A quicker `==`, for two ids that both have their rows.
    #[inline]
    pub(crate) fn is(self, other: Self) -> bool {
        self.0 == other.0
    }

    /// Likewise a quicker `<`.
    #[inline]
    pub(crate) fn is_before(self, other: Self) -> bool {
        self.0 < other.0
    }

    /// A key to sort such ids by.
    pub(crate) fn order(self) -> u64 {
        self.0.get()
    }

    pub(crate) fn row(self) -> usize {
        (self.0.get() & ((1 << Self::ROW_BITS) - 1)) as usize
    }

    /// The id as a number to send over a network.
    pub fn to_bits(self) -> u64 {
        self.get()
    }

    /// Undoes [`Self::to_bits`]. Any other number gives an id that [`Roster::entity`](crate::Roster::entity) does not know.
    pub fn from_bits(bits: u64) -> Self {
        if bits < Self::STRANGER.get() { Self::new(bits, 0) } else { Self::STRANGER }
    }
}

/// As [`UnitId::to_bits`].
impl serde::Serialize for UnitId {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.to_bits().serialize(serializer)
    }
}

impl<'de> serde::Deserialize<'de> for UnitId {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        u64::deserialize(deserializer).map(Self::from_bits)
    }
}

impl PartialEq for UnitId {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        (self.0.get() ^ other.0.get()) >> Self::ROW_BITS == 0
    }
}

impl Eq for UnitId {}

impl Ord for UnitId {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        self.get().cmp(&other.get())
    }
}

impl PartialOrd for UnitId {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Hash for UnitId {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.get().hash(state);
    }
}

impl fmt::Debug for UnitId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "UnitId({self})")
    }
}

impl fmt::Display for UnitId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.get().fmt(f)
    }
}

/// A reference to a unit that may have gone since. It orders by id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
pub(crate) struct UnitRef {
    pub id: UnitId,
    pub entity: Entity,
}

impl UnitRef {
    pub(crate) fn stranger(entity: Entity) -> Self {
        Self { id: UnitId::STRANGER, entity }
    }
}
