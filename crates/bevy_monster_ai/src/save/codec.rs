//! Writing values as bytes, and reading them back. `postcard` encodes each plain value; this adds what serde has no
//! place for: entities, which differ from app to app, and names, kinds and numbers, which come again and again and are
//! written in full only once.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet, BinaryHeap},
    sync::Arc,
};

use bevy_ecs::{
    entity::{EntityAllocator, EntityHashMap},
    prelude::*,
};
use bevy_platform::collections::HashMap;
use glam::{Affine3A, Vec2, Vec3};
use serde::{Serialize, de::DeserializeOwned};

use super::{
    SaveError,
    references::{Reference, References},
};
use crate::{
    index::KindCache,
    tables::TableSet,
    unit::{Kind, Unit, UnitId, Who},
    zone::NEVER,
};

pub(super) type Loaded<T> = Result<T, SaveError>;

pub(super) trait Save: Sized {
    fn save(&self, to: &mut Writer);

    fn load(from: &mut Reader) -> Loaded<Self>;
}

pub(super) fn require(holds: bool, otherwise: &'static str) -> Loaded<()> {
    if holds { Ok(()) } else { Err(SaveError::Damaged(otherwise)) }
}

/// The bits of the floating-point numbers that came lately. Most come again at once: a unit is drawn where it stands,
/// and its threat is its damage. Such a number is written as its slot, in one byte.
struct Recent([u64; Self::SLOTS as usize]);

impl Recent {
    /// Also the byte that comes before a number that is written in full.
    const SLOTS: u8 = u8::MAX;

    fn new() -> Self {
        Self([0; _])
    }

    /// Puts a number in its slot, and gives that slot if the number was there already.
    fn note(&mut self, bits: u64) -> Option<u8> {
        let slot = ((bits.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) % u64::from(Self::SLOTS)) as u8;
        (std::mem::replace(&mut self.0[usize::from(slot)], bits) == bits).then_some(slot)
    }
}

/// Lets `postcard` add to a buffer.
struct Append<'a>(&'a mut Vec<u8>);

impl postcard::ser_flavors::Flavor for Append<'_> {
    type Output = ();

    #[inline]
    fn try_extend(&mut self, bytes: &[u8]) -> postcard::Result<()> {
        self.0.extend_from_slice(bytes);
        Ok(())
    }

    #[inline]
    fn try_push(&mut self, byte: u8) -> postcard::Result<()> {
        self.0.push(byte);
        Ok(())
    }

    fn finalize(self) -> postcard::Result<()> {
        Ok(())
    }
}

pub(super) struct Writer<'a> {
    world: &'a World,
    bytes: Vec<u8>,
    failed: bool,
    numbers: Recent,
    names: HashMap<Arc<str>, usize>,
    /// By address.
    kinds: HashMap<usize, usize>,
    others: EntityHashMap<u64>,
}

impl<'a> Writer<'a> {
    pub(super) fn new(world: &'a World) -> Self {
        let (bytes, names, kinds, others) = Default::default();
        Self { world, bytes, failed: false, numbers: Recent::new(), names, kinds, others }
    }

    pub(super) fn finish(self) -> Loaded<Vec<u8>> {
        require(!self.failed, "a value could not be written").map(|()| self.bytes)
    }

    #[inline]
    pub(super) fn plain(&mut self, value: &(impl Serialize + ?Sized)) {
        self.failed |= postcard::serialize_with_flavor(value, Append(&mut self.bytes)).is_err();
    }

    #[inline]
    fn number(&mut self, bits: u64, in_full: impl Serialize) {
        match self.numbers.note(bits) {
            Some(slot) => self.plain(&slot),
            None => self.plain(&(Recent::SLOTS, in_full)),
        }
    }

    pub(super) fn name(&mut self, name: &str) {
        let known = self.names.get(name).copied();
        self.plain(&known);
        if known.is_none() {
            self.names.insert(name.into(), self.names.len());
            self.plain(name);
        }
    }

    /// Writes a kind's number, and says whether the kind is new and must follow.
    pub(super) fn kind(&mut self, kind: &Arc<Kind>) -> bool {
        let (address, next) = (Arc::as_ptr(kind).addr(), self.kinds.len());
        let known = self.kinds.get(&address).copied();
        self.kinds.entry(address).or_insert(next);
        self.plain(&known);
        known.is_none()
    }

    pub(super) fn list<'t, T: Save + 't>(&mut self, items: impl ExactSizeIterator<Item = &'t T>) {
        self.plain(&items.len());
        items.for_each(|item| item.save(self));
    }

    fn other(&mut self, entity: Entity) -> Reference {
        let next = self.others.len() as u64;
        Reference::Other(*self.others.entry(entity).or_insert(next))
    }
}

pub(super) struct Reader<'a> {
    bytes: &'a [u8],
    pub tables: &'a TableSet,
    /// World units for each table unit.
    pub scale: f32,
    numbers: Recent,
    names: Vec<Arc<str>>,
    pub kinds: Vec<Arc<Kind>>,
    /// How many sites the save has.
    pub sites: usize,
    /// What each reference stands for in this app. One that is missing is added, with an entity that is reserved for it.
    pub references: References,
    /// In the order in which they were needed. None is spawned yet.
    pub reserved: Vec<Entity>,
    allocator: &'a EntityAllocator,
}

impl<'a> Reader<'a> {
    pub(super) fn new(bytes: &'a [u8], world: &'a World) -> Self {
        let (KindCache { tables, scale, .. }, allocator) = (world.resource(), world.entity_allocator());
        let (names, kinds, references, reserved) = Default::default();
        Self {
            bytes,
            tables: &tables.0,
            scale: *scale,
            numbers: Recent::new(),
            names,
            kinds,
            sites: 0,
            references,
            reserved,
            allocator,
        }
    }

    pub(super) fn reserve(&mut self) -> Entity {
        *self.reserved.push_mut(self.allocator.alloc())
    }

    pub(super) fn bytes_left(&self) -> usize {
        self.bytes.len()
    }

    #[inline]
    fn number<T: DeserializeOwned>(&mut self, to_bits: fn(T) -> u64) -> Loaded<u64> {
        let slot: u8 = self.plain()?;
        if let Some(&bits) = self.numbers.0.get(usize::from(slot)) {
            return Ok(bits);
        }
        let bits = to_bits(self.plain()?);
        self.numbers.note(bits);
        Ok(bits)
    }

    #[inline]
    pub(super) fn plain<T: DeserializeOwned>(&mut self) -> Loaded<T> {
        let (value, rest) =
            postcard::take_from_bytes(self.bytes).map_err(|_| SaveError::Damaged("a value cannot be read"))?;
        self.bytes = rest;
        Ok(value)
    }

    /// Little room is set aside on the word of the length, so a list takes memory only for items that are there.
    fn list<T: Save>(&mut self) -> Loaded<Vec<T>> {
        let len: usize = self.plain()?;
        let mut items = Vec::with_capacity(len.min(64));
        for _ in 0..len {
            items.push(T::load(self)?);
        }
        Ok(items)
    }
}

/// Implements [`Save`] for structs by their fields, in the order given, so that a field that is not listed fails to
/// compile. Those after a `;` are not written, and are read as the value that follows.
macro_rules! structs {
    ($($type:ty { $($field:ident),* $(,)? $(; $($derived:ident = $value:expr),*)? })*) => {$(
        impl Save for $type {
            fn save(&self, to: &mut Writer) {
                let Self { $($field,)* $($($derived: _),*)? } = self;
                $($field.save(to);)*
            }

            fn load(from: &mut Reader) -> Loaded<Self> {
                Ok(Self { $($field: Save::load(from)?,)* $($($derived: $value),*)? })
            }
        }
    )*};
}

/// Implements [`Save`] for enums. Each variant has its number for good.
macro_rules! enums {
    ($($type:ty { $($number:literal $variant:ident $(($($field:ident),*))?),* $(,)? })*) => {$(
        impl Save for $type {
            fn save(&self, to: &mut Writer) {
                match self {
                    $(Self::$variant $(($($field),*))? => {
                        to.plain(&($number as u8));
                        $($($field.save(to);)*)?
                    })*
                }
            }

            fn load(from: &mut Reader) -> Loaded<Self> {
                match from.plain::<u8>()? {
                    $($number => {
                        $($(let $field = Save::load(from)?;)*)?
                        Ok(Self::$variant $(($($field),*))?)
                    })*
                    _ => Err(SaveError::Damaged("it has a state that does not exist")),
                }
            }
        }
    )*};
}

/// Implements [`Save`] for types that are written as another: `Type as Written: to, from;`.
macro_rules! conversions {
    ($($type:ty as $written:ty: $to:expr, $from:expr;)*) => {$(
        impl Save for $type {
            fn save(&self, to: &mut Writer) {
                let convert: fn(&Self) -> $written = $to;
                convert(self).save(to);
            }

            fn load(from: &mut Reader) -> Loaded<Self> {
                let convert: fn($written) -> Self = $from;
                Save::load(from).map(convert)
            }
        }
    )*};
}

/// Implements [`Save`] for types that serde can write as they are.
macro_rules! plain {
    ($($type:ty),*) => {$(
        impl Save for $type {
            fn save(&self, to: &mut Writer) {
                to.plain(self);
            }

            fn load(from: &mut Reader) -> Loaded<Self> {
                from.plain()
            }
        }
    )*};
}

pub(super) use {conversions, enums, plain, structs};

plain!(bool, u8, u16, u32, [u8; 8], std::time::Duration);

/// Most are times. None is later than [`NEVER`], so adding a span to one cannot overflow.
impl Save for u64 {
    fn save(&self, to: &mut Writer) {
        to.plain(self);
    }

    fn load(from: &mut Reader) -> Loaded<Self> {
        from.plain().and_then(|value| require(value <= NEVER, "a number is too large").map(|()| value))
    }
}

impl Save for f64 {
    fn save(&self, to: &mut Writer) {
        to.number(self.to_bits(), self);
    }

    fn load(from: &mut Reader) -> Loaded<Self> {
        from.number(Self::to_bits).map(Self::from_bits)
    }
}

impl Save for f32 {
    fn save(&self, to: &mut Writer) {
        to.number(self.to_bits().into(), self);
    }

    fn load(from: &mut Reader) -> Loaded<Self> {
        from.number(|value: Self| value.to_bits().into()).map(|bits| Self::from_bits(bits as u32))
    }
}

conversions! {
    usize as u32: |&value| value as u32, |value| value as Self;
    Vec2 as [f32; 2]: Self::to_array, Self::from;
    Vec3 as [f32; 3]: Self::to_array, Self::from;
    Affine3A as [f32; 12]: Self::to_cols_array, |columns| Self::from_cols_array(&columns);
    String as Arc<str>: |text| text.as_str().into(), |name| name.to_string();
    BinaryHeap<Reverse<u64>> as Vec<u64>:
        |heap| heap.clone().into_sorted_vec().into_iter().map(|time| time.0).collect(),
        |times| times.into_iter().map(Reverse).collect();
}

impl<const N: usize> Save for [f32; N] {
    fn save(&self, to: &mut Writer) {
        self.iter().for_each(|value| value.save(to));
    }

    fn load(from: &mut Reader) -> Loaded<Self> {
        let mut values = [0.0; N];
        values.iter_mut().try_for_each(|value| f32::load(from).map(|read| *value = read))?;
        Ok(values)
    }
}

impl Save for Arc<str> {
    fn save(&self, to: &mut Writer) {
        to.name(self);
    }

    fn load(from: &mut Reader) -> Loaded<Self> {
        if let Some(number) = from.plain::<Option<usize>>()? {
            return from.names.get(number).cloned().ok_or(SaveError::Damaged("it uses a name that it does not have"));
        }
        let name = Arc::<str>::from(from.plain::<String>()?);
        from.names.push(name.clone());
        Ok(name)
    }
}

impl Save for Who {
    fn save(&self, to: &mut Writer) {
        let reference =
            if self.id == UnitId::STRANGER { to.other(self.entity) } else { Reference::Unit(self.id.get()) };
        to.plain(&reference);
    }

    fn load(from: &mut Reader) -> Loaded<Self> {
        let reference = from.plain()?;
        if let Some(who) = from.references.get(reference) {
            return Ok(who);
        }
        let id = if let Reference::Unit(serial) = reference { UnitId::from_bits(serial) } else { UnitId::STRANGER };
        let gone = Who { id, entity: from.reserve() };
        from.references.gone.insert(reference, gone);
        Ok(gone)
    }
}

impl Save for Entity {
    fn save(&self, to: &mut Writer) {
        Who { id: to.world.get::<Unit>(*self).map_or(UnitId::STRANGER, Unit::id), entity: *self }.save(to);
    }

    fn load(from: &mut Reader) -> Loaded<Self> {
        Who::load(from).map(|who| who.entity)
    }
}

/// It comes back with its roster row, if its unit is there.
impl Save for UnitId {
    fn save(&self, to: &mut Writer) {
        to.plain(&self.get());
    }

    fn load(from: &mut Reader) -> Loaded<Self> {
        let serial = from.plain()?;
        Ok(from.references.get(Reference::Unit(serial)).map_or(Self::from_bits(serial), |who| who.id))
    }
}

impl<T: Save> Save for Option<T> {
    fn save(&self, to: &mut Writer) {
        to.plain(&self.is_some());
        self.iter().for_each(|value| value.save(to));
    }

    fn load(from: &mut Reader) -> Loaded<Self> {
        from.plain::<bool>()?.then(|| T::load(from)).transpose()
    }
}

impl<T: Save> Save for Box<T> {
    fn save(&self, to: &mut Writer) {
        T::save(self, to);
    }

    fn load(from: &mut Reader) -> Loaded<Self> {
        T::load(from).map(Box::new)
    }
}

impl<T: Save> Save for Vec<T> {
    fn save(&self, to: &mut Writer) {
        to.list(self.iter());
    }

    fn load(from: &mut Reader) -> Loaded<Self> {
        from.list()
    }
}

impl<T: Save + Ord> Save for BTreeSet<T> {
    fn save(&self, to: &mut Writer) {
        to.list(self.iter());
    }

    fn load(from: &mut Reader) -> Loaded<Self> {
        from.list().map(Self::from_iter)
    }
}

impl<K: Save + Ord, V: Save> Save for BTreeMap<K, V> {
    fn save(&self, to: &mut Writer) {
        to.plain(&self.len());
        for (key, value) in self {
            key.save(to);
            value.save(to);
        }
    }

    fn load(from: &mut Reader) -> Loaded<Self> {
        from.list().map(Self::from_iter::<Vec<(K, V)>>)
    }
}

impl<A: Save, B: Save> Save for (A, B) {
    fn save(&self, to: &mut Writer) {
        self.0.save(to);
        self.1.save(to);
    }

    fn load(from: &mut Reader) -> Loaded<Self> {
        Ok((A::load(from)?, B::load(from)?))
    }
}
