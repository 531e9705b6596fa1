//! What a save must satisfy beyond being readable. A checksum catches accidents; this keeps a save that has been edited,
//! and given a new checksum, from breaking a later step.

use super::convert::{Loaded, UnitParts, ZoneParts, require};
use crate::{
    base::{Moment, MonsterAiClock},
    tables::Tables,
    unit::Vitals,
};

/// Half of the ids that there are, so that a restored zone cannot run out.
const LAST_ID: u64 = 1 << 41;
/// In the longest step, at the shortest cooldown.
const MOST_ATTACKS: u32 = 360_001;

pub(super) fn check_ids(ids: &[u64]) -> Loaded<()> {
    require(ids.len() <= Tables::MAX_UNITS as usize, "it has more units than a zone holds")?;
    let are_ids = ids.iter().all(|id| (1..LAST_ID).contains(id));
    require(are_ids && ids.is_sorted_by(|one, next| one < next), "its ids are out of order")
}

impl ZoneParts {
    /// `ids` are those of its units.
    pub(super) fn check(&self, ids: &[u64]) -> Loaded<()> {
        let MonsterAiClock { now, length, drawn, .. } = self.clock;
        let runs =
            now.0 < Moment::NEVER.0 / 4 && length <= MonsterAiClock::LONGEST_STEP && (0.0..=1.0).contains(&drawn);
        require(runs && (length > 0 || !self.is_among_events), "its clock is impossible")?;
        for site in &self.sites {
            let its_time = site.state.still_since.unwrap_or(now);
            require(its_time <= now, "its clock is impossible")?;
            require(site.waves.running.iter().all(|wave| wave.next_at + length >= its_time), "a wave is overdue")?;
        }

        let newest = ids.last().copied().unwrap_or(0);
        require((newest..LAST_ID).contains(&self.last_id.0), "its ids are out of order")
    }
}

impl UnitParts {
    pub(super) fn check(&self) -> Loaded<()> {
        let Vitals { hp, hp_max, mp, mp_max, .. } = self.vitals;
        let within = |value: f64, most: f64| most.is_finite() && (0.0..=most).contains(&value);
        require(hp_max > 0.0 && within(hp, hp_max) && within(mp, mp_max), "a unit's health or mana is impossible")?;

        let movement = &self.movement;
        let shift = movement.handling.as_ref().map(|handling| handling.shift).unwrap_or_default();
        let places = [movement.position, movement.sensed, movement.home, movement.end + shift];
        require(places.iter().chain(movement.leg()).all(|place| place.is_finite()), "a unit is nowhere")?;
        let shelter =
            movement.itinerary.as_ref().and_then(|itinerary| itinerary.habits.shelter).map(|shelter| shelter.at);
        let home = self.monster.as_ref().and_then(|monster| monster.extras()?.home);
        require(shelter.iter().chain(&home).all(|place| place.is_finite()), "a unit belongs nowhere")?;
        let sightings = [self.timers.last_seen, self.combat.last_sighting().unwrap_or_default()];
        require(sightings.iter().all(|place| place.is_finite()), "a unit searches nowhere")?;

        let wind_up = self.attacks.tactics.as_ref().and_then(|tactics| tactics.stance.wind_up);
        require(wind_up.is_none_or(|wind_up| wind_up.attacks <= MOST_ATTACKS), "a unit has too many attacks ready")?;
        require(self.monster.is_some() == self.unit.def().is_some(), "a monster has no entry")
    }
}
