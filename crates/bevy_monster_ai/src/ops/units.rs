//! Access to units, for the operations.

use std::sync::Arc;

use bevy_ecs::{entity_disabling::Disabled, prelude::*, query::QueryData, system::SystemParam};
use bevy_transform::components::Transform;
use glam::Vec2;

use crate::{
    base::{Millis, MonsterAiClock, MonsterAiSettings, Reason, Who},
    events::{Interrupted, Outbox},
    index::{Agenda, Candidates, Duty, GroupIndex, Groups, KindCache, Layout, Maps, OnSide, Roster, Scene, SiteRoster},
    rules::{Details, Others, Trigger},
    tables::{Faction, Spawns, Tables},
    unit::{
        Attacks, BattleMove, CombatState, CombatTimers, DesiredVelocity, GameHealth, MonAttrs, Monster, RuleMemory,
        Seat, Summon, Tactics, Unit,
    },
    world::{GroundFields, Map, Pack, Pending, PerSite, Routes, SiteId, Sites, SpawnPoints, Waves},
};

#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct Parts {
    pub unit: &'static Unit,

    pub attrs: &'static mut MonAttrs,
    pub combat: &'static mut CombatState,
    pub timers: &'static mut CombatTimers,
    pub movement: &'static mut BattleMove,
    pub attacks: &'static mut Attacks,
    transform: &'static mut Transform,
    pub(super) game_health: Has<GameHealth>,
    physics: Has<DesiredVelocity>,
}

/// What only some units have, and only rare changes need.
#[derive(QueryData)]
#[query_data(mutable)]
pub(super) struct OptionalParts {
    pub summon: Option<&'static mut Summon>,
    pub seat: Option<&'static mut Seat>,
    pub memory: Option<&'static mut RuleMemory>,
}

/// What a unit was spawned as, which no operation changes in place.
#[derive(QueryData)]
pub(super) struct Origin {
    unit: &'static Unit,
    pub monster: Option<&'static Monster>,
    pub pack: Option<&'static Pack>,
    pub faction: &'static Faction,
}

type UnitQuery<'w, 's, D> = Query<'w, 's, D, (With<Unit>, Allow<Disabled>)>;

/// Every unit, to read, or to change through the operations.
#[derive(SystemParam)]
pub(crate) struct Units<'w, 's> {
    pub(super) parts: Query<'w, 's, Parts, Allow<Disabled>>,
    pub(super) optional: UnitQuery<'w, 's, OptionalParts>,
    pub(super) origins: UnitQuery<'w, 's, Origin>,
    /// Of the entities that are no units, but may be parents of one.
    scenery: Query<'w, 's, &'static Transform, (Without<Unit>, Allow<Disabled>)>,
    pub(super) parents: Query<'w, 's, &'static ChildOf, Allow<Disabled>>,
    pub(super) roster: ResMut<'w, Roster>,
    pub(super) agenda: ResMut<'w, Agenda>,
    pub(super) pending: ResMut<'w, Pending>,
    pub(super) sites: ResMut<'w, Sites>,
    pub(super) points: ResMut<'w, PerSite<SpawnPoints>>,
    pub(super) waves: ResMut<'w, PerSite<Waves>>,
    pub(super) fields: ResMut<'w, GroundFields>,
    pub commands: Commands<'w, 's>,
    outbox: ResMut<'w, Outbox>,
    maps: Maps<'w, 's>,
    routes: Res<'w, PerSite<Routes>>,
    layouts: Res<'w, PerSite<Layout>>,
    groups: Res<'w, GroupIndex>,
    gathered: ResMut<'w, Groups>,
    pub(super) settings: Res<'w, MonsterAiSettings>,
    pub(super) clock: Res<'w, MonsterAiClock>,
    pub(super) kinds: Res<'w, KindCache>,
}

/// One unit, lent to be changed. Its operations reach no other unit's components.
pub(crate) struct Edit<'a> {
    pub(super) who: Who,
    pub(super) unit: &'a Unit,

    pub(super) attrs: Mut<'a, MonAttrs>,
    pub(super) combat: Mut<'a, CombatState>,
    pub(super) timers: Mut<'a, CombatTimers>,
    pub(super) movement: Mut<'a, BattleMove>,
    pub(super) attacks: Mut<'a, Attacks>,
    pub(super) transform: Mut<'a, Transform>,
    pub(super) optional: UnitQuery<'a, 'a, OptionalParts>,
    origins: &'a UnitQuery<'a, 'a, Origin>,
    pub(super) game_keeps_health: bool,
    pub(super) physics: bool,

    pub(super) roster: &'a mut Roster,
    pub(super) agenda: &'a mut Agenda,
    pub(super) pending: &'a mut Pending,
    /// Of its site, as are the spawns, the map and the routes.
    pub(super) points: &'a mut SpawnPoints,
    pub(super) spawns: &'a Spawns,
    pub(super) fields: Mut<'a, GroundFields>,
    pub(super) commands: Commands<'a, 'a>,
    pub(super) outbox: &'a mut Outbox,
    pub(super) map: Option<&'a Map>,
    routes: &'a Routes,
    pub(super) groups: &'a GroupIndex,
    pub(super) settings: &'a MonsterAiSettings,
    pub(super) clock: &'a MonsterAiClock,
    pub(super) kinds: &'a KindCache,
}

impl<'s> Units<'_, 's> {
    pub(crate) fn scene(&self, site: SiteId) -> Scene<'_> {
        let Self { roster, sites, maps, routes, settings, clock, kinds, groups, .. } = self;
        Scene::new(roster.in_site(site), groups, maps.get(sites, site), &routes[site], settings, clock, kinds)
    }

    pub(crate) fn scene_of(&self, who: Who) -> Scene<'_> {
        self.scene(self.roster.site_of(who.id))
    }

    pub(crate) fn roster(&self) -> &Roster {
        &self.roster
    }

    pub(crate) fn clock(&self) -> &MonsterAiClock {
        &self.clock
    }

    pub(crate) fn settings(&self) -> &MonsterAiSettings {
        &self.settings
    }

    pub(crate) fn sites(&self) -> &Sites {
        &self.sites
    }

    pub(crate) fn spawns(&self, site: SiteId) -> &Spawns {
        &self.layouts[site].spawns
    }

    /// `None` until the game's tables have loaded.
    pub(crate) fn tables(&self) -> Option<&Tables> {
        self.kinds.ready.then_some(&self.kinds.tables)
    }

    pub(crate) fn triggers(&self) -> &[&'static Trigger] {
        &self.kinds.triggers
    }

    pub(crate) fn groups(&self) -> &GroupIndex {
        &self.groups
    }

    /// The members of a unit's group, in id order.
    pub(crate) fn group_of(&mut self, who: Who) -> Arc<[Who]> {
        self.gathered.of(&self.groups, &self.roster, who)
    }

    pub(crate) fn wake(&mut self, who: Who, duty: Duty) {
        self.agenda.wake(who.id, [duty]);
    }

    pub(crate) fn outbox(&mut self) -> &mut Outbox {
        &mut self.outbox
    }

    pub(crate) fn pending(&mut self) -> &mut Pending {
        &mut self.pending
    }

    pub(crate) fn who(&self, entity: Entity) -> Option<Who> {
        self.origins.get(entity).ok().map(|origin| origin.unit.who)
    }

    /// `None` if the unit has gone.
    pub(crate) fn get(&self, who: Who) -> Option<PartsReadOnlyItem<'_, 's>> {
        self.parts.get(who.entity).ok().filter(|item| item.unit.who == who)
    }

    pub(crate) fn as_summon(&self, who: Who) -> Option<&Summon> {
        self.optional.get(who.entity).ok()?.summon
    }

    pub(super) fn transform_of(&self, entity: Entity) -> Option<Transform> {
        self.parts.get(entity).map(|unit| unit.transform).or(self.scenery.get(entity)).ok().copied()
    }

    /// Where a unit's `Transform` shows it.
    pub(crate) fn drawn_at(&self, who: Who) -> Option<Vec2> {
        self.get(who).map(|unit| unit.movement.drawn_at(unit.transform, self.settings.plane))
    }

    /// As [`Self::drawn_at`], unless the game has yet to hear that it should move the unit.
    pub(crate) fn place_of(&self, who: Who) -> Option<Vec2> {
        self.drawn_at(who).map(|drawn| self.outbox.destination(who.entity).unwrap_or(drawn))
    }

    /// Wakes a unit, and lends it to be changed. `None` if it has gone.
    pub(crate) fn edit(&mut self, who: Who) -> Option<Edit<'_>> {
        self.edit_for(who, true)
    }

    /// As [`Self::edit`], for a change that may be known to sway none of its decisions.
    pub(super) fn edit_for(&mut self, who: Who, sways_decisions: bool) -> Option<Edit<'_>> {
        if sways_decisions {
            self.agenda.wake(who.id, Duty::DECISIONS);
        }
        let Ok(PartsItem { unit, attrs, combat, timers, movement, attacks, transform, game_health, physics }) =
            self.parts.get_mut(who.entity)
        else {
            return None;
        };
        if unit.who != who {
            return None;
        }
        Some(Edit {
            who,
            unit,
            attrs,
            combat,
            timers,
            movement,
            attacks,
            transform,
            optional: self.optional.reborrow(),
            origins: &self.origins,
            game_keeps_health: unit.game_keeps_health(game_health),
            physics,
            roster: &mut self.roster,
            agenda: &mut self.agenda,
            pending: &mut self.pending,
            points: &mut self.points[unit.site],
            spawns: &self.layouts[unit.site].spawns,
            fields: self.fields.reborrow(),
            commands: self.commands.reborrow(),
            outbox: &mut self.outbox,
            map: self.maps.get(&self.sites, unit.site),
            routes: &self.routes[unit.site],
            groups: &self.groups,
            settings: &self.settings,
            clock: &self.clock,
            kinds: &self.kinds,
        })
    }

    /// As [`Self::with`], for operations that wake the unit themselves for whatever they concern.
    pub(crate) fn quietly(&mut self, who: Who, change: impl FnOnce(&mut Edit)) {
        if let Some(edit) = &mut self.edit_for(who, false) {
            change(edit);
        }
    }

    /// Calls `change` if the unit is still there.
    pub(crate) fn with(&mut self, who: Who, change: impl FnOnce(&mut Edit)) {
        if let Some(edit) = &mut self.edit(who) {
            change(edit);
        }
    }
}

/// The units on a side, where they are drawn. The index knows only where they were at the last step, and the game may have
/// moved them any distance since, so this looks at every unit.
pub(super) struct AsDrawn<'a, 'w, 's>(pub &'a Units<'w, 's>, pub OnSide<'a>);

impl Candidates for AsDrawn<'_, '_, '_> {
    fn around(&self, centre: Vec2, distance: f32, mut visit: impl FnMut(Who, Vec2) -> f32) {
        let Self(units, side) = self;
        units.parts.iter().for_each(|PartsReadOnlyItem { unit, movement, transform, .. }| {
            let at = movement.drawn_at(transform, units.settings.plane);
            if at.distance_squared(centre) <= distance * distance
                && side.scene.roster.present(unit.who.id).is_some_and(|seen| side.includes(seen))
            {
                visit(unit.who, at);
            }
        });
    }
}

impl Others for Units<'_, '_> {
    fn vitals(&self, entity: Entity) -> Option<(&MonAttrs, &CombatState)> {
        self.parts.get(entity).ok().map(|item| (item.attrs, item.combat))
    }

    fn details(&self, entity: Entity) -> Option<Details<'_>> {
        let PartsReadOnlyItem { unit, attacks, movement, .. } = self.parts.get(entity).ok()?;
        Some(Details { unit, attacks, movement, monster: self.origins.get(entity).ok()?.monster })
    }
}

impl<'a> Edit<'a> {
    pub(super) fn monster(&self) -> Option<&'a Monster> {
        self.origins.get(self.who.entity).ok()?.monster
    }

    pub(super) fn pack(&self) -> Option<&'a Pack> {
        self.groups.pack_of(self.who)
    }

    pub(super) fn faction(&self) -> Faction {
        self.origins.get(self.who.entity).map_or(Faction::HEROES, |origin| origin.faction.clone())
    }

    pub(super) fn master(&self) -> Option<Who> {
        self.groups.master_of(self.who)
    }

    pub(super) fn seat(&mut self) -> Option<Mut<'_, Seat>> {
        self.optional.get_mut(self.who.entity).ok()?.seat
    }

    /// `None` until its rules have remembered anything.
    pub(super) fn memory(&mut self) -> Option<&mut RuleMemory> {
        self.optional.get_mut(self.who.entity).ok()?.memory.map(Mut::into_inner).filter(|memory| memory.0.is_some())
    }

    pub(crate) fn now(&self) -> Millis {
        self.clock.now
    }

    /// For duties beyond the decisions, which it is due for already.
    pub(super) fn wake<const N: usize>(&mut self, duties: [Duty; N]) {
        self.agenda.wake(self.who.id, duties);
    }

    /// Has it take note when another unit dies, goes or changes sides.
    pub(super) fn depend_on(&mut self, other: Who) {
        self.roster.depend(self.who.id, other.id);
    }

    pub(super) fn scene(&self) -> Scene<'_> {
        Scene::new(self.neighbours(), self.groups, self.map, self.routes, self.settings, self.clock, self.kinds)
    }

    /// The units of its site.
    pub(super) fn neighbours(&self) -> SiteRoster<'_> {
        self.roster.in_site(self.unit.site)
    }

    pub(super) fn is_driven(&self) -> bool {
        self.roster.is_driven(self.who.id)
    }

    pub(super) fn report_interruption(&mut self, skill: Option<Arc<str>>, reason: Reason) {
        self.outbox.push(Interrupted { entity: self.who.entity, skill, reason });
    }

    /// What it is in the middle of: a flight, a distance to keep and the like.
    pub(crate) fn tactics(&mut self) -> &mut Tactics {
        self.attacks.tactics_mut()
    }
}
