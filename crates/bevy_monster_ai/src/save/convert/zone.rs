//! The state that belongs to the zone as a whole.

use std::{collections::BTreeSet, sync::Arc};

use bevy_platform::hash::FixedHasher;
use indexmap::IndexMap;

use super::{
    Convert, Loaded, Loader, Saver, SiteParts,
    events::{load_event, save_event},
    fields,
    movement::times_of_legs,
    save_site, words,
};
use crate::{
    base::{MonsterAiClock, MonsterAiSettings, Step, UnitId},
    events::{Outbox, Report},
    rules::Registry,
    save::{SaveError, format},
    tables::{AreaShape, Footprint, RuleBook, Side},
    world::*,
};

/// All that has been loaded but the units.
pub(in crate::save) struct ZoneParts {
    pub seed: u64,
    pub clock: MonsterAiClock,
    /// Whether it was saved by an observer of a step's events, so that the step has yet to be finished.
    pub is_among_events: bool,
    pub last_id: LastId,
    pub sites: Vec<SiteParts>,
    pub pending: Pending,
    pub fields: GroundFields,
    pub places: Places,
    /// The game's conditions and actions whose failure has been reported.
    pub failed_words: BTreeSet<Arc<str>>,
    /// The events that have yet to fire. The triggers of rules have heard them.
    pub events: Vec<Report>,
}

/// It comes after the units, whose names and kinds it lists.
pub(in crate::save) fn save_zone(
    unit_ids: Vec<u64>,
    is_among_events: bool,
    mut saver: Saver,
) -> Result<format::Zone, SaveError> {
    let (world, to) = (saver.world, &mut saver);
    let (GroundFields { by_owner, last_id }, Places(places)) = (world.resource(), world.resource());
    let mut places: Vec<_> = places.iter().collect();
    places.sort_by_key(|&(target, _)| target);
    Ok(format::Zone {
        seed: world.resource::<MonsterAiSettings>().seed,
        clock: format::Clock { is_among_events, ..world.resource::<MonsterAiClock>().save(to) },
        unit_ids,
        last_unit_id: world.resource::<LastId>().0,
        sites: world.resource::<Sites>().all().map(|site| save_site(site, to)).collect::<Result<_, _>>()?,
        fields: by_owner.values().flatten().map(|field| field.save(to)).collect(),
        last_field_id: *last_id,
        places: places.into_iter().map(|(target, holders)| (target.save(to), holders.save(to))).collect(),
        pending: world.resource::<Pending>().save(to),
        events: world.resource::<Outbox>().waiting().iter().filter_map(|report| save_event(report, to)).collect(),
        failed_words: world.resource::<Registry>().reported.save(to),
        ..saver.zone
    })
}

/// It comes before the units, and readies the loader for them.
pub(in crate::save) fn load_zone(saved: format::Zone, from: &mut Loader) -> Loaded<ZoneParts> {
    from.names = saved.names.into_iter().map(Arc::from).collect();
    from.site_count = saved.sites.len();
    from.load_kinds(saved.entries, saved.kinds)?;
    for (effect, book) in saved.effect_rules {
        let book: RuleBook = from.load(book)?;
        from.effect_rules.insert(effect, Arc::new(book));
    }
    let (is_among_events, clock) = (saved.clock.is_among_events, from.load(saved.clock)?);
    from.step = times_of_legs(&clock);

    let mut fields = GroundFields { by_owner: Default::default(), last_id: from.load(saved.last_field_id)? };
    for field in from.load::<Vec<GroundField>, _>(saved.fields)? {
        fields.by_owner.entry(field.owner.id).or_default().push(field);
    }
    Ok(ZoneParts {
        seed: saved.seed,
        clock,
        is_among_events,
        last_id: LastId(saved.last_unit_id),
        sites: saved.sites.into_iter().map(|site| SiteParts::load(site, from)).collect::<Loaded<_>>()?,
        pending: from.load(saved.pending)?,
        fields,
        places: Places(from.load_all(saved.places)?),
        failed_words: from.load(saved.failed_words)?,
        events: saved.events.iter().map(|event| load_event(event, from)).collect::<Loaded<_>>()?,
    })
}

fields! {
    MonsterAiClock => Clock {
        step, now as time_of_step, length as step_length, cycle_ends as ends_cycle, combat_timeout,
        is_stepping as is_in_step, waited as since_last_step, drawn, previous as time_of_previous_step,
    }
    GroundField => Field {
        id, owner, site, in_site as site_entity, effect, footprint, until as ends_at, faction, power, on, at_most,
    }
    Footprint => Footprint { shape, at, direction }
    Holder => HeldPlace { who as attacker, offset, radius }
    Pending => Pending {
        unplaced, alerts, noises, heal_threat as heals, assaults, reset_packs, heirs, short_lived, leaving, orders,
        crowd_work, have_reset,
    }
    Unplaced => Unplaced { who as unit, has_moved as comes_from_another_site, reported as is_fault_reported }
    PendingAlert => Alert { who as victim, site, faction, position as at, range }
    PendingNoise => Noise { site, at, radius, by }
    HealThreat => HealThreat { healed, healer, threat }
}

words! {
    Side { Allies "allies", Enemies "enemies" }
}

impl Convert<u64> for Step {
    fn save(&self, _: &mut Saver) -> u64 {
        self.0
    }

    fn load(saved: u64, from: &mut Loader) -> Loaded<Self> {
        from.load(saved).map(Self)
    }
}

impl Convert<format::Group> for Victims {
    fn save(&self, to: &mut Saver) -> format::Group {
        match self {
            Self::Pack(pack) => format::Group { pack: Some(pack.save(to)), ..format::Group::default() },
            Self::SummonsOf(master) => format::Group { pack: None, master: master.save(to) },
        }
    }

    fn load(saved: format::Group, from: &mut Loader) -> Loaded<Self> {
        match saved.pack {
            Some(pack) => from.load(pack).map(Self::Pack),
            None => from.load(saved.master).map(Self::SummonsOf),
        }
    }
}

impl Convert<format::Shape> for AreaShape {
    fn save(&self, to: &mut Saver) -> format::Shape {
        let (form, reach, size, jumps) = match *self {
            Self::Disc { radius } => ("disc", radius, 0.0, 0),
            Self::Ring { radius, inner } => ("ring", radius, inner, 0),
            Self::Cone { radius, angle } => ("cone", radius, angle, 0),
            Self::Line { length, width } => ("line", length, width, 0),
            Self::Chain { radius, jumps } => ("chain", radius, 0.0, jumps),
        };
        format::Shape { form: to.name(form), reach, size, jumps }
    }

    fn load(format::Shape { form, reach, size, jumps }: format::Shape, from: &mut Loader) -> Loaded<Self> {
        match &**from.text(form)? {
            "" | "disc" => Ok(Self::Disc { radius: reach }),
            "ring" => Ok(Self::Ring { radius: reach, inner: size }),
            "cone" => Ok(Self::Cone { radius: reach, angle: size }),
            "line" => Ok(Self::Line { length: reach, width: size }),
            "chain" => Ok(Self::Chain { radius: reach, jumps }),
            _ => Err(SaveError::Damaged("it has a shape that does not exist")),
        }
    }
}

impl Convert<Vec<format::Unplaced>> for IndexMap<UnitId, Unplaced, FixedHasher> {
    fn save(&self, to: &mut Saver) -> Vec<format::Unplaced> {
        self.values().map(|unit| unit.save(to)).collect()
    }

    fn load(saved: Vec<format::Unplaced>, from: &mut Loader) -> Loaded<Self> {
        Ok(from.load::<Vec<Unplaced>, _>(saved)?.into_iter().map(|unit| (unit.who.id, unit)).collect())
    }
}
