//! A whole unit, and the parts that say what it is and how it is.

use bevy_ecs::{entity_disabling::Disabled, prelude::*};
use bevy_transform::components::Transform;
use glam::Vec3;

use super::{
    Convert, Loaded, Loader, Part, Saver, fields,
    fights::{load_calls, save_calls},
    movement::{load_movement, save_movement},
};
use crate::{
    base::{MonsterAiSettings, UnitRef},
    ops::parent_space_in,
    save::{
        SaveError,
        format::{self, Markers, Time},
    },
    tables::{Faction, MonsterRef, Rank},
    unit::*,
    world::Pack,
};

/// The components of a unit that has been loaded.
pub(in crate::save) struct UnitParts {
    pub unit: Unit,
    pub monster: Option<Monster>,
    pub player: Option<Player>,
    pub faction: Faction,
    pub translation: Vec3,
    pub vitals: Vitals,
    pub combat: CombatState,
    pub timers: CombatTimers,
    pub movement: BattleMove,
    pub attacks: Attacks,
    pub slots: AiSlots,
    pub call: CallBuffer,
    pub memory: Option<RuleMemory>,
    pub summon: Option<Summon>,
    pub pack: Option<Pack>,
    pub spawn_slot: Option<SpawnSlot>,
    pub markers: Markers,
}

/// `None` if the entity is no whole unit.
pub(in crate::save) fn save_unit(entity: Entity, to: &mut Saver) -> Option<format::Unit> {
    let parts = to.world.get_entity(entity).ok()?;
    let Unit { who: _, kind, site } = parts.get()?;
    let mut saved = format::Unit {
        kind: kind.save(to),
        site: site.save(to),
        faction: parts.get::<Faction>()?.save(to),
        monster: parts.get().map(|monster: &Monster| monster.save(to)),
        player: parts.get().map(|player: &Player| player.save(to)),
        markers: Markers {
            manual: parts.contains::<Manual>(),
            game_health: parts.contains::<GameHealth>(),
            game_hits: parts.contains::<GameHits>(),
            keep_corpse: parts.contains::<KeepCorpse>(),
            physics: parts.contains::<DesiredVelocity>(),
            disabled: parts.contains::<Disabled>(),
        },
        origin: parts.get().map(|spawn_slot: &SpawnSlot| spawn_slot.save(to)),
        master: parts.get().map(|summon: &Summon| summon.save(to)),
        pack: parts.get().map(|pack: &Pack| pack.save(to)),
        vitals: parts.get::<MonAttrs>()?.vitals().save(to),
        calls: save_calls(parts.get()?, parts.get()?, to),
        rules: parts.get().map(|memory: &RuleMemory| memory.save(to)),
        ..format::Unit::default()
    };
    parts.get::<CombatState>()?.save_into(&mut saved, to);
    saved.fight.timers = parts.get::<CombatTimers>()?.save(to);
    parts.get::<Attacks>()?.save_into(&mut saved, to);
    let (movement, translation) = (parts.get::<BattleMove>()?, parts.get::<Transform>()?.translation);
    if parts.contains::<ChildOf>() {
        // The game saves the parent where it is now, which may be further on than the last frame saw it.
        let mut carried = movement.clone();
        carried.set_parent(parent_space_in(to.world, entity), to.world.resource::<MonsterAiSettings>().plane);
        save_movement(&carried, translation, &mut saved, to);
    } else {
        save_movement(movement, translation, &mut saved, to);
    }
    Some(saved)
}

pub(in crate::save) fn load_unit(who: UnitRef, mut saved: format::Unit, from: &mut Loader) -> Loaded<UnitParts> {
    let (translation, combat) = (from.load(saved.place.translation)?, Part::load_from(&mut saved, from)?);
    let (movement, attacks) = (load_movement(&mut saved, from)?, Part::load_from(&mut saved, from)?);
    let (slots, call) = load_calls(saved.calls, from)?;
    Ok(UnitParts {
        unit: Unit { who, kind: from.load(saved.kind)?, site: from.load(saved.site)? },
        monster: from.load(saved.monster)?,
        player: from.load(saved.player)?,
        faction: from.load(saved.faction)?,
        translation,
        vitals: from.load(saved.vitals)?,
        combat,
        timers: from.load(saved.fight.timers)?,
        movement,
        attacks,
        slots,
        call,
        memory: from.load(saved.rules)?,
        summon: from.load(saved.master)?,
        pack: from.load(saved.pack)?,
        spawn_slot: from.load(saved.origin)?,
        markers: saved.markers,
    })
}

fields! {
    Unit => Identity { who as unit, kind, site }
    Player => Player { attrs as attributes, radius }
    Extras => MonsterOptions {
        effects, idle, facing, pack, attrs as attributes, grace, summoner, is_free, by_skill as is_summoned_by_a_skill,
        masters, stands_in, home;
        rank = Rank::Normal,
    }
    SpawnSlot => Origin { origin as name, site, of_point as is_a_spawn_point, roll, vacated as is_being_replaced }
    Summon => Master { master as unit, resets }
    Pack => Pack { site, name }
    Vitals => Vitals { hp, hp_max, reported_max as is_hp_max_reported, mp, mp_max, effects }
    ActiveEffect => Effect {
        def as name, stacks, span, since_tick as since_last_period, source, is_orphaned, power, refused, absorbed,
    }
}

impl Convert<format::Monster> for Monster {
    fn save(&self, to: &mut Saver) -> format::Monster {
        let Self { entry, level, rank: _, extras } = self;
        let (id, name) = match entry {
            MonsterRef::Id(id) => (*id, None),
            MonsterRef::Name(name) => (0, Some(to.name(name))),
        };
        let (rank, options) = (self.wanted_rank().save(to), extras.first().map(|extras| extras.save(to)));
        format::Monster { name, id, level: *level, rank, options }
    }

    fn load(saved: format::Monster, from: &mut Loader) -> Loaded<Self> {
        let name: Option<_> = from.load(saved.name)?;
        let extras: Option<Extras> = from.load(saved.options)?;
        let (entry, extras) = (name.map_or(MonsterRef::Id(saved.id), MonsterRef::Name), Vec::from_iter(extras));
        Ok(Self { entry, level: saved.level, rank: None, extras }.rank(from.load(saved.rank)?))
    }
}

impl Convert<format::Span> for Span {
    fn save(&self, to: &mut Saver) -> format::Span {
        let (until, left) = match *self {
            Self::Timed(left) => ("time", left),
            Self::UntilReset => ("reset", 0),
            Self::Talent => ("removal", 0),
            Self::Aura => ("aura", 0),
            Self::Over => ("end of step", 0),
        };
        format::Span { until: to.name(until), time_left: Time(left) }
    }

    fn load(saved: format::Span, from: &mut Loader) -> Loaded<Self> {
        match &**from.text(saved.until)? {
            "time" => from.load(saved.time_left).map(Self::Timed),
            "reset" => Ok(Self::UntilReset),
            "removal" => Ok(Self::Talent),
            "aura" => Ok(Self::Aura),
            "end of step" => Ok(Self::Over),
            _ => Err(SaveError::Damaged("it has an effect that nothing ends")),
        }
    }
}
