//! What each reference of a save stands for in the app that reads it.

use bevy_platform::collections::HashMap;

use super::format::UnitNumber;
use crate::base::UnitRef;

#[derive(Clone, Debug, Default)]
pub(super) struct References {
    /// The units of the save, in rising order of id.
    pub units: Vec<UnitRef>,
    /// What the save remembers but does not hold.
    pub gone: HashMap<UnitNumber, UnitRef>,
}

impl References {
    pub(super) fn get(&self, reference: UnitNumber) -> Option<UnitRef> {
        let unit = u64::try_from(reference.0).ok().and_then(|serial| self.unit(serial));
        unit.or_else(|| self.gone.get(&reference).copied())
    }

    /// Serials rise by at least one from unit to unit, so only as many places need searching as there are gaps.
    fn unit(&self, serial: u64) -> Option<UnitRef> {
        let after_first = serial.checked_sub(self.units.first()?.id.get())?;
        let before_last = self.units.last()?.id.get().checked_sub(serial)?;
        let last_place = self.units.len() as u64 - 1;
        let (from, to) = (last_place.saturating_sub(before_last), after_first.min(last_place));
        let candidates = self.units.get(from as usize..=to as usize)?;
        candidates.binary_search_by_key(&serial, |who| who.id.get()).ok().map(|place| candidates[place])
    }
}

#[cfg(test)]
mod tests {
    use bevy_ecs::entity::Entity;

    use super::*;
    use crate::base::UnitId;

    #[test]
    fn a_unit_is_found_whichever_others_have_gone() {
        for present in 0..1_u32 << 8 {
            let unit = |serial: u64| {
                let who = UnitRef { id: UnitId::from_bits(serial), entity: Entity::PLACEHOLDER };
                (serial > 0 && present >> (serial - 1) & 1 == 1).then_some(who)
            };
            let references = References { units: (0..10).filter_map(unit).collect(), ..References::default() };
            for serial in 0..10 {
                assert_eq!(references.get(UnitNumber(serial as i64)), unit(serial), "{serial} among {present:b}");
            }
        }
    }
}
