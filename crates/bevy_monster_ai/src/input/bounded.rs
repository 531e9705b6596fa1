//! Refuses an overlong list on the first pass over a file, before anything is kept of it.

use std::fmt;

use serde::de::{Deserialize, Deserializer, Error, MapAccess, SeqAccess, Visitor};

const MAX_ITEMS: usize = 1_000_000;

/// Any value in which no list or map is longer than the limit.
pub(super) struct Bounded;

impl<'a> Deserialize<'a> for Bounded {
    fn deserialize<D: Deserializer<'a>>(parser: D) -> Result<Self, D::Error> {
        parser.deserialize_any(Self)
    }
}

fn skip_items<E: Error>(mut next: impl FnMut() -> Result<bool, E>) -> Result<Bounded, E> {
    for _ in 0..=MAX_ITEMS {
        if !next()? {
            return Ok(Bounded);
        }
    }
    Err(E::custom(format!("the list is longer than the limit of {MAX_ITEMS} items")))
}

macro_rules! accept {
    ($($visit:ident($($value:ty)?)),*) => {$(
        fn $visit<E>(self $(, _: $value)?) -> Result<Self, E> {
            Ok(self)
        }
    )*};
}

impl<'a> Visitor<'a> for Bounded {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a value")
    }

    accept!(visit_bool(bool), visit_i64(i64), visit_u64(u64), visit_f64(f64));
    accept!(visit_str(&str), visit_none(), visit_unit());

    fn visit_some<D: Deserializer<'a>>(self, inner: D) -> Result<Self, D::Error> {
        Self::deserialize(inner)
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut items: A) -> Result<Self, A::Error> {
        skip_items(|| Ok(items.next_element::<Self>()?.is_some()))
    }

    fn visit_map<A: MapAccess<'a>>(self, mut pairs: A) -> Result<Self, A::Error> {
        skip_items(|| Ok(pairs.next_entry::<Self, Self>()?.is_some()))
    }
}
