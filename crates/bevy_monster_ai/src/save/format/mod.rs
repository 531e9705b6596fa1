//! Format 2: the facts that a save holds. These types know nothing of the components, and `bilrost` derives their bytes.
//!
//! A save is a [`Zone`] and then a [`Unit`] for each of its ids, each after its length. A field that is empty (zero, false,
//! `None` or an empty list) is not written, and a field that is missing is read as empty. So:
//!
//! - To add a field, give it the next number, and choose its meaning so that an older save is right with it empty.
//! - To retire a field, delete it and never use its number again. It is skipped when an older save is read.
//! - A released number keeps its type and its meaning. Its name is free to change.
//!
//! A choice among several, such as a state, is saved as a word. Distances are in world units unless a field says otherwise.

mod entries;
mod fights;
mod units;
mod zone;

use bilrost::{
    DecodeErrorKind, Message, OwnedMessage,
    buf::ReverseBuffer,
    encoding::{Proxiable, prepend_varint},
};

pub(super) use self::{entries::*, fights::*, units::*, zone::*};

/// What is wrong with the bytes of a save.
pub(super) struct Damage(pub &'static str);

/// Declares structs whose fields are numbered.
macro_rules! records {
    ($($(#[$meta:meta])* $name:ident { $($(#[$field_meta:meta])* $number:literal $field:ident: $type:ty,)* })*) => {$(
        $(#[$meta])*
        #[derive(Clone, Debug, Default, PartialEq, bilrost::Message)]
        pub(in crate::save) struct $name {
            $($(#[$field_meta])* #[bilrost($number)] pub $field: $type,)*
        }
    )*};
}
use records;

/// Declares types that are written as the number that they hold.
macro_rules! numbers {
    ($($(#[$meta:meta])* $name:ident($number:ty);)*) => {$(
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub(super) struct $name(pub $number);

        impl Proxiable for $name {
            type Proxy = $number;

            fn encode_proxy(&self) -> $number {
                self.0
            }

            fn decode_proxy(&mut self, number: $number) -> Result<(), DecodeErrorKind> {
                self.0 = number;
                Ok(())
            }
        }

        bilrost::empty_state_via_default!($name);
        bilrost::delegate_proxied_encoding!(
            use encoding (bilrost::encoding::Varint) to encode proxied type ($name) with general encodings
        );
    )*};
}

numbers! {
    /// A name, a word or any other text, by its place in [`Zone::names`]. The first of those is the empty text.
    Name(u32);
    /// Milliseconds: a span, or a time on the zone's clock, which need not be that of a step.
    Time(u64);
    /// A unit by its id, even if it has gone. Any other entity, such as a trap, has a negative number of its own.
    UnitNumber(i64);
}

impl Time {
    pub(super) const NEVER: Self = Self(1 << 61);
}

records! {
    /// A place or a direction on the plane. It is a record, so that a place can be given a floor.
    #[derive(Copy)]
    Point {
        1 x: f32,
        2 y: f32,
    }

    /// A place or a direction in a `Transform`.
    #[derive(Copy)]
    Vector {
        1 x: f32,
        2 y: f32,
        3 z: f32,
    }
}

/// A save that is being written, from its last record to its first.
#[derive(Default)]
pub(super) struct Writer(ReverseBuffer);

impl Writer {
    pub(super) fn prepend(&mut self, record: &impl Message) {
        let before = self.0.len();
        record.prepend(&mut self.0);
        prepend_varint((self.0.len() - before) as u64, &mut self.0);
    }

    pub(super) fn finish(self) -> Vec<u8> {
        self.0.into_vec()
    }
}

/// Takes the next record off the front of a save.
pub(super) fn read<T: OwnedMessage>(bytes: &mut &[u8]) -> Result<T, Damage> {
    T::decode_length_delimited(bytes).map_err(|_| Damage("a value cannot be read"))
}
