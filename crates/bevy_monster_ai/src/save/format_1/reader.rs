//! The values of format 1. `postcard` encodes each plain one. Names and floating-point numbers are written in full only
//! when they are new.

use std::{collections::HashMap, time::Duration};

use serde::de::DeserializeOwned;

use crate::save::format::{Damage, Name, Point, Time, UnitNumber, Vector, Zone};

pub(super) type Result<T> = std::result::Result<T, Damage>;

pub(super) trait Read: Sized {
    fn read(from: &mut Reader) -> Result<Self>;
}

pub(super) struct Reader<'a> {
    pub bytes: &'a [u8],
    /// All that has been read of it so far.
    pub zone: Zone,
    /// The bits of the numbers that came lately. One that comes again is written as its slot here.
    recent: [u64; 255],
    /// In the order in which the save introduces them.
    names: Vec<Name>,
    known: HashMap<String, Name>,
}

impl<'a> Reader<'a> {
    pub(super) fn new(bytes: &'a [u8]) -> Self {
        let mut reader =
            Self { bytes, zone: Zone::default(), recent: [0; _], names: Vec::new(), known: HashMap::new() };
        reader.name_for("");
        reader
    }

    pub(super) fn finish(self) -> Result<Zone> {
        if self.bytes.is_empty() { Ok(self.zone) } else { Err(Damage("it goes on after its last unit")) }
    }

    pub(super) fn name_for(&mut self, text: &str) -> Name {
        if let Some(&name) = self.known.get(text) {
            return name;
        }
        let name = Name(self.zone.names.len() as u32);
        self.zone.names.push(text.into());
        self.known.insert(text.into(), name);
        name
    }

    pub(super) fn next<T: Read>(&mut self) -> Result<T> {
        T::read(self)
    }

    pub(super) fn plain<T: DeserializeOwned>(&mut self) -> Result<T> {
        let (value, rest) = postcard::take_from_bytes(self.bytes).map_err(|_| Damage("a value cannot be read"))?;
        self.bytes = rest;
        Ok(value)
    }

    pub(super) fn byte(&mut self) -> Result<u32> {
        self.plain::<u8>().map(u32::from)
    }

    /// One of these, by its place among them.
    pub(super) fn one_of<T: Copy>(&mut self, choices: &[T]) -> Result<T> {
        choices.get(self.byte()? as usize).copied().ok_or(Damage("it has a state that does not exist"))
    }

    pub(super) fn word(&mut self, words: &[&str]) -> Result<Name> {
        self.one_of(words).map(|word| self.name_for(word))
    }

    /// A unit's id with no entity.
    pub(super) fn id(&mut self) -> Result<UnitNumber> {
        Ok(UnitNumber(self.plain::<u64>()?.try_into().map_err(|_| Damage("a number is too large"))?))
    }

    /// A point of a route, which is always written in full.
    pub(super) fn plain_point(&mut self) -> Result<Point> {
        let mut point = Point::default();
        [point.x, point.y] = self.plain()?;
        Ok(point)
    }

    pub(super) fn maybe<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<Option<T>> {
        self.plain::<bool>()?.then(|| read(self)).transpose()
    }

    /// It takes memory only for the items that are there, whatever its length says.
    pub(super) fn list<T>(&mut self, mut read: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        (0..self.plain::<usize>()?).map(|_| read(self)).collect()
    }

    fn number<T: DeserializeOwned>(&mut self, to_bits: fn(T) -> u64) -> Result<u64> {
        let slot = self.byte()? as usize;
        if let Some(&bits) = self.recent.get(slot) {
            return Ok(bits);
        }
        let bits = to_bits(self.plain()?);
        self.recent[(bits.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as usize % self.recent.len()] = bits;
        Ok(bits)
    }
}

/// Reads into each of these fields in turn: as its type, or with the method of [`Reader`] that follows a `=`.
macro_rules! fill {
    ($from:ident => $record:ident { $($($field:ident).+ $(= $method:ident $arguments:tt)?),* $(,)? }) => {
        $($record.$($field).+ = fill!(@next $from $($method $arguments)?)?;)*
    };
    (@next $from:ident) => { $from.next() };
    (@next $from:ident $method:ident $arguments:tt) => { $from.$method $arguments };
}

/// Implements [`Read`] for records that need only [`fill`].
macro_rules! records {
    ($($type:ident $fields:tt)*) => {$(
        impl Read for $type {
            fn read(from: &mut Reader) -> Result<Self> {
                let mut record = Self::default();
                fill!(from => record $fields);
                Ok(record)
            }
        }
    )*};
}

pub(super) use {fill, records};

macro_rules! plain {
    ($($type:ty),*) => {$(
        impl Read for $type {
            fn read(from: &mut Reader) -> Result<Self> {
                from.plain()
            }
        }
    )*};
}

plain!(bool, u32, u64, Duration);

records! {
    Point { x, y }
    Vector { x, y, z }
}

impl Read for f32 {
    fn read(from: &mut Reader) -> Result<Self> {
        from.number(|value: Self| value.to_bits().into()).map(|bits| Self::from_bits(bits as u32))
    }
}

impl Read for f64 {
    fn read(from: &mut Reader) -> Result<Self> {
        from.number(Self::to_bits).map(Self::from_bits)
    }
}

impl Read for Time {
    fn read(from: &mut Reader) -> Result<Self> {
        from.plain().map(Self)
    }
}

impl Read for Name {
    fn read(from: &mut Reader) -> Result<Self> {
        if let Some(number) = from.plain::<Option<usize>>()? {
            return from.names.get(number).copied().ok_or(Damage("it uses a name that it does not have"));
        }
        let text: String = from.plain()?;
        let name = from.name_for(&text);
        from.names.push(name);
        Ok(name)
    }
}

/// Entities that are no units are numbered from 0.
impl Read for UnitNumber {
    fn read(from: &mut Reader) -> Result<Self> {
        let (is_a_unit, Self(number)) = (from.one_of(&[true, false])?, from.id()?);
        Ok(Self(if is_a_unit { number } else { -1 - number }))
    }
}

impl<T: Read> Read for Option<T> {
    fn read(from: &mut Reader) -> Result<Self> {
        from.maybe(T::read)
    }
}

impl<T: Read> Read for Vec<T> {
    fn read(from: &mut Reader) -> Result<Self> {
        from.list(T::read)
    }
}

impl<A: Read, B: Read> Read for (A, B) {
    fn read(from: &mut Reader) -> Result<Self> {
        Ok((from.next()?, from.next()?))
    }
}
