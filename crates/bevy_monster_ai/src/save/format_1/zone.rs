//! The zone and its sites in format 1.

use super::reader::{Read, Reader, Result, fill, records};
use crate::save::format::*;

const CELLS: [&str; 5] = ["free", "wall", "water", "smoke", "pit"];

/// The route searches, in the first layout of `monster_nav`. They are read only to find where they end.
type Searches = [(Vec<Request>, Option<Party>); 2];
type Request = (u64, Trip, bool, bool, Option<[f32; 2]>);
type Party = (Vec<u64>, u32, Trip, f64, Option<Vec<[u16; 2]>>, Option<History>);
type Trip = ([f32; 5], u32, f32, Option<f32>, Option<[f32; 3]>);
type History = (Vec<(u64, [i32; 4])>, Vec<u64>, u64);

impl Reader<'_> {
    pub(super) fn read_zone(&mut self) -> Result<()> {
        let from = self;
        let names = from.list(|from| from.plain::<Option<(String, bool)>>())?;
        from.zone.unit_ids = from.next()?;
        from.zone.seed = u64::from_le_bytes(from.plain()?);
        from.zone.clock = from.next()?;
        from.zone.last_unit_id = from.next()?;
        from.zone.sites = from.next()?;
        from.zone.pending = from.next()?;
        from.zone.fields = from.list(|from| from.id().and_then(|_| from.next::<Vec<_>>()))?.concat();
        from.zone.last_field_id = from.next()?;
        from.zone.places = from.list(|from| Ok((from.id()?, from.next()?)))?;
        from.zone.failed_words = from.next()?;
        from.zone.events = from.list(Self::event)?.into_iter().flatten().collect();

        if names.len() != from.zone.sites.len() {
            return Err(Damage("its sites do not match their names"));
        }
        for (index, (name, has_loaded)) in names.into_iter().enumerate().filter_map(|(index, it)| Some((index, it?))) {
            from.zone.sites[index].name = Some(from.name_for(&name));
            from.zone.sites[index].has_loaded = has_loaded;
        }
        Ok(())
    }

    fn searches(&mut self) -> Result<bilrost::Blob> {
        let start = self.bytes;
        self.plain::<Searches>()?;
        Ok(start[..start.len() - self.bytes.len()].to_vec().into())
    }
}

records! {
    Site { entity, is_paused, still_since, map, routes, spawn_points, changed_points, waves }
    Map { checksum, doors }
    Door { x, y, was = word(&CELLS), is = word(&CELLS) }
    SpawnPoint { name, dormant, went_at, respawns_at }
    Waves { began_at, requested, started, running }
    RunningWave { name, next_at, times_done }
    Field {
        id, owner, site, site_entity, effect, footprint, ends_at, faction, power, on = word(&["allies", "enemies"]), at_most,
    }
    Footprint { shape, at, direction }
    HeldPlace { attacker, offset, radius }
    Pending { unplaced, alerts, noises, heals, assaults, reset_packs, heirs, short_lived, leaving, orders }
    Unplaced { unit, comes_from_another_site, is_fault_reported }
    Alert { victim, site, faction, at, range }
    Noise { site, at, radius, by }
    HealThreat { healed = id(), healer, threat }
}

impl Read for Clock {
    fn read(from: &mut Reader) -> Result<Self> {
        let mut clock = Self::default();
        fill!(from => clock { step, time_of_step, step_length });
        let _length_in_seconds: f32 = from.next()?;
        fill!(from => clock { ends_cycle, is_in_step, combat_timeout, since_last_step, drawn, is_among_events });
        Ok(clock)
    }
}

impl Read for Routes {
    fn read(from: &mut Reader) -> Result<Self> {
        let mut routes = Self { searches_layout: 1, ..Self::default() };
        fill!(from => routes { searches = searches(), map_version, sensed_version, is_new_to_steps, is_new_to_frames });
        Ok(routes)
    }
}

impl Read for Shape {
    fn read(from: &mut Reader) -> Result<Self> {
        let mut shape = Self::default();
        fill!(from => shape { form = word(&["disc", "ring", "cone", "line", "chain"]), reach, size });
        if shape.form == from.name_for("chain") {
            shape.jumps = std::mem::take(&mut shape.size) as u32;
        }
        Ok(shape)
    }
}

impl Read for Group {
    fn read(from: &mut Reader) -> Result<Self> {
        let (mut group, is_a_pack) = (Self::default(), from.one_of(&[true, false])?);
        if is_a_pack {
            group.pack = Some(from.next()?);
        } else {
            group.master = from.next()?;
        }
        Ok(group)
    }
}
