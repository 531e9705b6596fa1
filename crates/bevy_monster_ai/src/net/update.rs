//! The message from a server to one client.

use std::{error::Error, fmt};

use serde::{Deserialize, Serialize};

use super::{FieldView, UnitEvent, UnitView, view::ViewChange};
use crate::base::{Millis, UnitId};

/// What has changed for one client since its last update. Send each one, in order, over a reliable channel. Both ends must have
/// the same version of this crate.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ZoneUpdate {
    /// With 0, the client forgets all that it knew.
    pub(super) number: u64,
    /// When the latest step began, and with it every leg; how long it is; and how far into it this was made.
    pub(super) step_began: Millis,
    pub(super) step_length: u32,
    pub(super) into_step: u32,
    /// How many milliseconds pass on the server in a second; 0 while it is paused.
    pub(super) pace: u32,
    /// If it has changed.
    pub(super) standpoint: Option<Standpoint>,
    pub(super) entered: Vec<UnitView>,
    /// Those of one unit come together.
    pub(super) changed: Vec<(UnitId, ViewChange)>,
    pub(super) events: Vec<UnitEvent>,
    pub(super) left: Vec<UnitId>,
    pub(super) fields: Vec<FieldView>,
    pub(super) ended_fields: Vec<u64>,
}

/// The unit from which a client looks, and the name of the site that it is in.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Standpoint {
    pub unit: Option<UnitId>,
    pub site: Option<String>,
}

impl ZoneUpdate {
    /// What both ends must agree on. Compare it in your own handshake to turn a client away before its first update.
    pub const VERSION: &str = concat!(env!("CARGO_PKG_VERSION"), "+updates.3");

    /// A compact form with a checksum, for any transport. That of a first update begins with the version.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = postcard::to_allocvec(&((self.number == 0).then_some(Self::VERSION), self))
            .expect("every list knows its length, and no value refuses to be written");
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        bytes
    }

    /// Undoes [`Self::to_bytes`].
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, UpdateError> {
        let whole = bytes.split_last_chunk().filter(|(body, sum)| crc32fast::hash(body).to_le_bytes() == **sum);
        let (version, body) = whole
            .and_then(|(body, _)| postcard::take_from_bytes::<Option<&str>>(body).ok())
            .ok_or(UpdateError::Unreadable)?;
        match postcard::take_from_bytes::<Self>(body) {
            _ if version.is_some_and(|version| version != Self::VERSION) => Err(UpdateError::OtherVersion),
            Ok((update, [])) if version.is_some() == (update.number == 0) => Ok(update),
            // The checksum holds, so the bytes are as they were written.
            _ => Err(UpdateError::OtherVersion),
        }
    }

    /// The units that have come into view.
    pub fn entered(&self) -> &[UnitView] {
        &self.entered
    }

    /// What has happened to those in view, in order.
    pub fn events(&self) -> &[UnitEvent] {
        &self.events
    }

    /// The units that have gone, or gone out of view.
    pub fn left(&self) -> &[UnitId] {
        &self.left
    }

    pub(super) fn has_news(&self) -> bool {
        let Self { standpoint, entered, changed, events, left, fields, ended_fields, .. } = self;
        standpoint.is_some()
            || entered.len() + changed.len() + events.len() + left.len() + fields.len() + ended_fields.len() > 0
    }
}

/// Why a client cannot take an update. To recover, have its viewer [start afresh](super::Viewer::start_afresh).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum UpdateError {
    /// The bytes are damaged.
    Unreadable,
    /// The server has another [version](ZoneUpdate::VERSION) of this crate, so starting afresh will not help.
    OtherVersion,
    /// One before it is missing, or it has come twice.
    OutOfOrder,
}

impl fmt::Display for UpdateError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Unreadable => "the update is damaged",
            Self::OtherVersion => "the server has another version of bevy_monster_ai than this client",
            Self::OutOfOrder => "the update is not the next one; send them over a reliable, ordered channel",
        })
    }
}

impl Error for UpdateError {}
