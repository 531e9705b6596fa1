//! Kinds and entries in format 1. A kind is written in full where it is first used.

use super::reader::{Read, Reader, Result, fill, records};
use crate::save::format::*;

const STATUSES: [&str; 9] = ["Stun", "Root", "Slow", "Silence", "Fear", "Confuse", "Disarm", "Invulnerable", "Hidden"];

impl Reader<'_> {
    /// Its place in the zone's kinds.
    pub(super) fn kind(&mut self) -> Result<u32> {
        if let Some(number) = self.plain()? {
            return Ok(number);
        }
        let (from, mut kind) = (self, Kind::default());
        if let Some((entry, level)) = from.next()? {
            (kind.entry, kind.level) = (Some(from.zone.entries.len() as u32), level);
            from.zone.entries.push(entry);
        }
        fill!(from => kind { rank, is_only_a_faction, attributes });
        from.zone.kinds.push(kind);
        Ok(from.zone.kinds.len() as u32 - 1)
    }

    pub(super) fn statuses(&mut self) -> Result<Vec<Name>> {
        let bits: u64 = self.plain()?;
        let present = STATUSES.iter().enumerate().filter(|(bit, _)| bits >> bit & 1 == 1);
        Ok(present.map(|(_, status)| self.name_for(status)).collect())
    }

    fn millis_or_never(&mut self) -> Result<Time> {
        Ok(self.next::<Option<u32>>()?.map_or(Time::NEVER, |millis| Time(millis.into())))
    }
}

records! {
    Entry {
        id, name, faction, profession = word(&["warrior", "remote", "mage", "support", "assassin"]), class = byte(),
        aggressive, move_speed, radius, view_range, alert_range, attack_range, track_range, attack_cooldown, wind_up,
        target_choice = word(&["most damage", "in turn", "nearest", "lowest health", "threat"]),
        power_choice = word(&["strongest", "weakest defence"]), steer_only, slots, talents, rules, prefab, scale,
        collision_group, leash, overtakes, catch_up, title, extra, tags, immune, attacks,
        moves = word(&["walk", "fly", "swim"]), view_angle, detect_range, search_time, pet,
    }
    Immunities { statuses = statuses(), names, push, taunt }
    Leash { give_up_after = maybe(Reader::millis_or_never), heal, immune, go_home }
    Slot { answers = one_of(&[false, true]), class = byte() }
    RuleBook { author, rules }
    Author { table = word(&["monster", "skill", "effect"]), name }
    WrittenRule { name, checksum, list = byte() }
}
