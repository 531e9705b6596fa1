//! A snapshot as a value, and as bytes.

use std::fmt;

use base64::{Engine, engine::general_purpose::STANDARD};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::SaveError;

/// The format that this release writes, and the newest that it reads.
pub(super) const FORMAT: u32 = 2;
const MAGIC: &[u8; 8] = b"MONSTERS";

/// The whole state of a zone at one moment: every unit, the clock, the doors, the spawn points and the waves.
///
/// Keep it in your own save as a serde value, or write [`to_bytes`](Self::to_bytes) to a file. Either way it comes back
/// bit for bit, with its version and checksum checked: in a text format such as JSON or RON it is one base64 string.
///
/// ```
/// # use {bevy_app::prelude::*, bevy_ecs::prelude::*};
/// use bevy_monster_ai::{Snapshot, prelude::*};
///
/// let tables = Tables::parse(r#"(monsters: [(id: 1, name: "wolf")])"#)?;
/// let mut app = App::new();
/// app.add_plugins(MonsterAiPlugin::new(tables));
/// let world = app.world_mut();
/// let player = world.spawn(Player::new()).id();
/// world.spawn(Monster::new("wolf"));
///
/// let id = world.get::<Unit>(player).unwrap().id();
/// let file = Snapshot::take(world)?.to_bytes();
/// world.step_monster_ai();
/// assert_eq!(world.get::<MonAttrs>(player).unwrap().hp(), 90.0);
///
/// // The player stays the game's entity. The wolf gets a new one.
/// Snapshot::from_bytes(&file)?.restore(world, [(id, player)])?;
/// assert_eq!(world.get::<MonAttrs>(player).unwrap().hp(), 100.0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, PartialEq, Eq)]
pub struct Snapshot {
    /// Of the bytes in `zone`, which are kept as they came.
    pub(super) format: u32,
    pub(super) zone: Vec<u8>,
    pub(super) attachment: Vec<u8>,
}

impl Snapshot {
    /// The same snapshot with bytes of your own, which the checksum covers too.
    pub fn with_attachment(self, attachment: Vec<u8>) -> Self {
        Self { attachment, ..self }
    }

    /// What [`Self::with_attachment`] was given, or nothing.
    pub fn attachment(&self) -> &[u8] {
        &self.attachment
    }

    /// The compact form.
    pub fn to_bytes(&self) -> Vec<u8> {
        // Every format starts like this, so that an older release can tell a newer save from a damaged one: the magic
        // word, a CRC-32 of all that follows it, the length of the whole, and the version.
        let length = MAGIC.len() + 4 + 8 + 4 + 8 + self.zone.len() + self.attachment.len();
        let (length, version, zone_length) =
            ((length as u64).to_le_bytes(), self.format.to_le_bytes(), (self.zone.len() as u64).to_le_bytes());
        let checked = [&length[..], &version, &zone_length, &self.zone, &self.attachment].concat();
        [&MAGIC[..], &crc32fast::hash(&checked).to_le_bytes(), &checked].concat()
    }

    /// Undoes [`Self::to_bytes`].
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, SaveError> {
        let Some(rest) = bytes.strip_prefix(MAGIC) else {
            return Err(if MAGIC.starts_with(bytes) { SaveError::Cut } else { SaveError::Foreign });
        };
        let (checksum, checked) = rest.split_first_chunk().ok_or(SaveError::Cut)?;
        let (length, rest) = checked.split_first_chunk().ok_or(SaveError::Cut)?;
        if u64::from_le_bytes(*length) > bytes.len() as u64 {
            return Err(SaveError::Cut);
        }
        if u32::from_le_bytes(*checksum) != crc32fast::hash(checked) {
            return Err(SaveError::Damaged("its checksum does not match"));
        }
        let (version, rest) = rest.split_first_chunk().ok_or(SaveError::Cut)?;
        let format = u32::from_le_bytes(*version);
        match format {
            0 => return Err(SaveError::Damaged("it is in format 0")),
            1..=FORMAT => {}
            newer => return Err(SaveError::Newer(newer)),
        }
        let (zone_length, rest) = rest.split_first_chunk().ok_or(SaveError::Cut)?;
        let parts = usize::try_from(u64::from_le_bytes(*zone_length)).ok().and_then(|at| rest.split_at_checked(at));
        let (zone, attachment) = parts.ok_or(SaveError::Damaged("its parts are longer than the whole"))?;
        Ok(Self { format, zone: zone.into(), attachment: attachment.into() })
    }
}

impl fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Snapshot({} bytes, and {} attached)", self.zone.len(), self.attachment.len())
    }
}

impl Serialize for Snapshot {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            serializer.serialize_str(&STANDARD.encode(self.to_bytes()))
        } else {
            serializer.serialize_bytes(&self.to_bytes())
        }
    }
}

impl<'de> Deserialize<'de> for Snapshot {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            deserializer.deserialize_string(TextOrBytes)
        } else {
            deserializer.deserialize_byte_buf(TextOrBytes)
        }
    }
}

struct TextOrBytes;

impl de::Visitor<'_> for TextOrBytes {
    type Value = Snapshot;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a snapshot of bevy_monster_ai")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Snapshot, E> {
        self.visit_bytes(&STANDARD.decode(text).map_err(|_| E::custom(SaveError::Damaged("its text is not base64")))?)
    }

    fn visit_bytes<E: de::Error>(self, bytes: &[u8]) -> Result<Snapshot, E> {
        Snapshot::from_bytes(bytes).map_err(E::custom)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_goes_through_text_and_binary_formats_and_is_checked_in_both() {
        let snapshot = Snapshot { format: FORMAT, zone: vec![0, 200, 7], attachment: b"gold: 7".into() };
        assert_eq!(ron::from_str(&ron::to_string(&snapshot).unwrap()), Ok(snapshot.clone()));
        assert_eq!(postcard::from_bytes(&postcard::to_allocvec(&snapshot).unwrap()), Ok(snapshot));
        let error = ron::from_str::<Snapshot>(r#""TU9OU1RFUlM=""#).unwrap_err();
        assert!(error.to_string().contains("cut short"), "{error}");
    }
}
