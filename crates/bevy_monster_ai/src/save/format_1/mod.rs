//! Reads format 1, which release 0.1.1 wrote, as format 2. It is frozen: it uses nothing of the plugin but the types of
//! format 2, and leaves empty any field that is added to those.
//!
//! Format 1 has no field numbers, so each list of fields here is in the order of the bytes. A save is the names of its
//! sites, the ids of its units, the zone, and then each unit.

mod entries;
mod events;
mod reader;
mod units;
mod zone;

use self::reader::Reader;
use super::format::{Damage, Unit, Zone};

pub(super) fn read(bytes: &[u8]) -> Result<(Zone, Vec<Unit>), Damage> {
    let mut reader = Reader::new(bytes);
    reader.read_zone()?;
    let units = (0..reader.zone.unit_ids.len()).map(|index| reader.read_unit(index)).collect::<Result<_, _>>()?;
    Ok((reader.finish()?, units))
}
