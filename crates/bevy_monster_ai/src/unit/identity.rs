//! Who a unit is, and whom it belongs with.

use std::{sync::Arc, time::Duration};

use bevy_ecs::prelude::*;

use super::stats::Stats;
use crate::{
    base::{FOR_EVER, Millis, MonsterAiSettings, UnitId, UnitRef, millis},
    rules::TriggerMask,
    tables::{EffectDef, Immunities, Level, MonsterDef, OwnLeash, Profession, Rank, direction},
    world::SiteId,
};
use monster_nav::{Body, Grid, Moves};
use monster_ron::LoadError;

/// What all units of one entry, level and rank share. Distances are in world units.
#[derive(Clone, Debug, Default)]
pub(crate) struct Kind {
    /// `None` for a player.
    pub def: Option<Arc<MonsterDef>>,
    pub level: Option<Level>,
    pub rank: Rank,
    pub base: Arc<Stats>,
    pub speed: f32,
    pub radius: f32,
    pub moves: Moves,
    pub view: f32,
    /// The cosine of half its `view_angle`; `None` if it sees all round.
    pub cone_edge: Option<f32>,
    pub detect: f32,
    pub search_time: u32,
    pub alert: f32,
    pub range: f32,
    pub track: f32,
    pub catch_up: Option<f32>,
    /// What the rules of its entry wait for.
    pub heeds: TriggerMask,
    /// Whether it is only a faction, so that the game keeps its health.
    pub bare: bool,
}

impl Kind {
    /// `scale` is the world units in a table unit.
    pub(crate) fn of_monster(def: Arc<MonsterDef>, level: Level, rank: Rank, base: Arc<Stats>, scale: f32) -> Self {
        Self {
            speed: def.body.move_speed * scale,
            radius: def.body.radius * scale,
            moves: def.body.moves,
            view: def.senses.view_range * scale,
            cone_edge: (def.senses.view_angle < 360.0).then(|| direction(def.senses.view_angle / 2.0).x),
            detect: def.senses.detect_range * scale,
            search_time: def.senses.search_time,
            alert: def.senses.alert_range * scale,
            range: def.attack.range * scale,
            track: def.track_range * scale,
            catch_up: def.catch_up.map(|limit| limit * scale),
            heeds: def.rules.heeds,
            def: Some(def),
            level: Some(level),
            rank,
            base,
            bare: false,
        }
    }

    #[inline]
    pub(crate) fn body<'a>(&self, map: &'a Grid) -> Body<'a> {
        map.body(self.radius, self.moves)
    }

    pub(crate) fn talents(&self) -> &[Arc<EffectDef>] {
        self.def.as_ref().map_or(&[], |def| &def.talents)
    }
    pub(crate) fn has_talent(&self, name: &str) -> bool {
        self.talents().iter().any(|talent| *talent.name == *name)
    }

    pub(crate) fn own_leash(&self) -> OwnLeash {
        self.def.as_ref().map(|def| def.leash).unwrap_or_default()
    }

    pub(crate) fn heals_at_home(&self, settings: &MonsterAiSettings) -> bool {
        self.own_leash().heal.unwrap_or(settings.heal_at_home)
    }

    /// How long it bears having no reachable enemy, or [`FOR_EVER`].
    pub(crate) fn give_up_after(&self, settings: &MonsterAiSettings) -> Millis {
        let own = self.own_leash().give_up_after.map(|own| own.map(Millis::from));
        own.unwrap_or(settings.give_up_after.map(millis)).unwrap_or(FOR_EVER)
    }

    /// How far its rules see.
    pub(crate) fn sight(&self, scale: f32) -> f32 {
        if self.def.is_some() { self.view } else { MonsterDef::USUAL_VIEW * scale }
    }

    pub(crate) fn immunities(&self) -> Option<&Immunities> {
        self.def.as_ref().map(|def| &def.immune)
    }
}

/// Who a unit is: its id, and what its table entry says. The plugin puts it on every unit. Distances are in world
/// units; for a unit with no entry they are 0, except the radius.
#[derive(Component, Clone, Debug)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(Component))]
#[component(clone_behavior = Ignore)]
pub struct Unit {
    pub(crate) who: UnitRef,
    #[cfg_attr(feature = "reflect", reflect(ignore))]
    pub(crate) kind: Arc<Kind>,
    #[cfg_attr(feature = "reflect", reflect(ignore))]
    pub(crate) site: SiteId,
}

impl Unit {
    /// The unit's serial id.
    pub fn id(&self) -> UnitId {
        self.who.id
    }

    /// The id of its table entry; `None` for a player.
    pub fn entry(&self) -> Option<u32> {
        self.def().map(|def| def.id)
    }

    /// The name of its table entry; `"player"` for any unit that has none.
    pub fn name(&self) -> &str {
        self.def().map_or("player", |def| &def.name)
    }

    /// The entry's `title`, a name to show; its `name` if it has none.
    pub fn title(&self) -> &str {
        self.def().and_then(|def| def.looks.title.as_deref()).unwrap_or(self.name())
    }

    /// Whether, as a summon, it outlasts its master's death.
    pub(crate) fn is_a_pet(&self) -> bool {
        self.def().is_some_and(|def| def.pet)
    }

    /// The entry's `tags`.
    pub fn tags(&self) -> impl Iterator<Item = &str> {
        self.def().into_iter().flat_map(|def| &def.tags).map(|tag| &**tag)
    }

    /// The entry's `extra`, read into a type of the game's; `None` if it has none. It is parsed at each call.
    /// [`MonsterAiPlugin::with_extra`](crate::MonsterAiPlugin::with_extra) checks every entry when the tables load.
    pub fn extra<T: serde::de::DeserializeOwned>(&self) -> Result<Option<T>, LoadError> {
        self.def().map_or(Ok(None), MonsterDef::extra)
    }

    /// Its level.
    pub fn level(&self) -> Level {
        self.kind.level.unwrap_or(Level::FIRST)
    }

    /// Its rank.
    pub fn rank(&self) -> &Rank {
        &self.kind.rank
    }

    /// The entry's profession.
    pub fn profession(&self) -> Profession {
        self.def().map(|def| def.profession).unwrap_or_default()
    }

    /// The entry's assist class, from 0 to 255.
    pub fn class(&self) -> u8 {
        self.def().map_or(0, |def| def.class)
    }

    /// The radius of its body.
    pub fn radius(&self) -> f32 {
        self.kind.radius
    }

    /// Whether it walks, flies or swims. A player walks.
    pub fn moves(&self) -> Moves {
        self.kind.moves
    }

    /// How far it walks in a second, before its attribute `speed` changes that.
    pub fn move_speed(&self) -> f32 {
        self.kind.speed
    }

    /// How long it bears having no reachable enemy, by its entry's `leash` or else the settings; `None` is for ever.
    pub fn give_up_after(&self, settings: &MonsterAiSettings) -> Option<Duration> {
        Some(self.kind.give_up_after(settings)).filter(|&time| time != FOR_EVER).map(Duration::from_millis)
    }

    /// How far it sees and calls.
    pub fn view_range(&self) -> f32 {
        self.kind.view
    }

    /// How wide it sees at peace, in degrees, round its [heading](crate::BattleMove::heading).
    pub fn view_angle(&self) -> f32 {
        self.def().map_or(360.0, |def| def.senses.view_angle)
    }

    /// How near a [hidden](crate::Status::Hidden) unit must be for it to see that one.
    pub fn detect_range(&self) -> f32 {
        self.kind.detect
    }

    /// How long it searches for an enemy that it has lost, or looks round at a noise. With 0 it does neither.
    pub fn search_time(&self) -> Duration {
        Duration::from_millis(self.kind.search_time.into())
    }

    /// How far it attacks, centre to centre.
    pub fn attack_range(&self) -> f32 {
        self.kind.range
    }

    /// How far it goes from home.
    pub fn track_range(&self) -> f32 {
        self.kind.track
    }

    /// The entry's `prefab`: a path for the game to load.
    pub fn prefab(&self) -> Option<&str> {
        self.def()?.looks.prefab.as_deref()
    }

    /// The entry's `scale`: how large the game should draw the prefab.
    pub fn prefab_scale(&self) -> f32 {
        self.def().map_or(1.0, |def| def.looks.scale)
    }

    /// The entry's `collision_group`, for the game's physics.
    pub fn collision_group(&self) -> u32 {
        self.def().map_or(0, |def| def.looks.collision_group)
    }

    pub(crate) fn game_keeps_health(&self, has_marker: bool) -> bool {
        has_marker || self.kind.bare
    }

    pub(crate) fn def(&self) -> Option<&MonsterDef> {
        self.kind.def.as_deref()
    }
}

/// On a summoned monster. It follows its master, takes its target, and is despawned when the master dies, leaves
/// combat or is despawned. If its entry has `pet: true`, only the last of those takes it away.
#[derive(Component, Clone, Debug)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(Component))]
#[component(clone_behavior = Ignore)]
pub struct Summon {
    pub(crate) master: UnitRef,
    /// How often the master had reset when this one came.
    pub(crate) resets: u16,
}

impl Summon {
    /// Who summoned it.
    pub fn master(&self) -> Entity {
        self.master.entity
    }
}

/// On a monster that a spawn point, a wave or a death rule made.
#[derive(Component, Clone, Debug)]
#[component(clone_behavior = Ignore)]
pub(crate) struct SpawnSlot {
    /// The name of the spawn point, the wave or the skill.
    pub origin: Arc<str>,
    pub site: SiteId,
    pub of_point: bool,
    /// Decides among its spawn's choices, so that it is the same monster when it has been away.
    pub roll: u32,
    /// Whether its spawn point has been told to replace it.
    pub vacated: bool,
}

impl SpawnSlot {
    /// The spawn point that counts it among its living.
    pub(crate) fn point(&self) -> Option<&Arc<str>> {
        (self.of_point && !self.vacated).then_some(&self.origin)
    }
}
