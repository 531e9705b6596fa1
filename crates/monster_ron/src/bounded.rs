//! Refuses an overlong list on the first pass over a file, before anything is kept of it.

use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};

/// The most items in any list or map.
pub const MAX_ITEMS: usize = 200_000;
/// The most monsters, skills, effects or waves.
pub const MAX_ENTRIES: usize = 50_000;

/// Any value that has at most this many items, and in which no list or map is longer than its own limit. Reading one
/// gives the limit that it would set as a key.
#[derive(Clone, Copy)]
pub(super) struct Bounded(usize);

impl Bounded {
    pub(super) const ANY: Self = Self(MAX_ITEMS);

    fn skip_items<E: Error>(self, mut next: impl FnMut() -> Result<bool, E>) -> Result<Self, E> {
        for _ in 0..=self.0 {
            if !next()? {
                return Ok(Self::ANY);
            }
        }
        Err(E::custom(format!("the list is longer than the limit of {} items", self.0)))
    }
}

impl<'a> DeserializeSeed<'a> for Bounded {
    type Value = Self;

    fn deserialize<D: Deserializer<'a>>(self, parser: D) -> Result<Self, D::Error> {
        parser.deserialize_any(self)
    }
}

macro_rules! accept {
    ($($visit:ident($($value:ty)?)),*) => {$(
        fn $visit<E>(self $(, _: $value)?) -> Result<Self, E> {
            Ok(Self::ANY)
        }
    )*};
}

impl<'a> Visitor<'a> for Bounded {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a value")
    }

    accept!(
        visit_bool(bool),
        visit_i64(i64),
        visit_u64(u64),
        visit_f64(f64),
        visit_bytes(&[u8]),
        visit_none(),
        visit_unit()
    );

    fn visit_str<E>(self, text: &str) -> Result<Self, E> {
        Ok(if matches!(text, "monsters" | "skills" | "effects" | "waves") { Self(MAX_ENTRIES) } else { Self::ANY })
    }

    fn visit_some<D: Deserializer<'a>>(self, inner: D) -> Result<Self, D::Error> {
        self.deserialize(inner)
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut items: A) -> Result<Self, A::Error> {
        self.skip_items(|| Ok(items.next_element_seed(Self::ANY)?.is_some()))
    }

    fn visit_map<A: MapAccess<'a>>(self, mut pairs: A) -> Result<Self, A::Error> {
        self.skip_items(|| {
            pairs.next_key_seed(Self::ANY)?.map_or(Ok(false), |key| pairs.next_value_seed(key).map(|_| true))
        })
    }
}
