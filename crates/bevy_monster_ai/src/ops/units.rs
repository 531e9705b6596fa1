//! Access to units, for the operations.

use std::sync::Arc;

use bevy_ecs::{entity_disabling::Disabled, prelude::*, query::QueryData, system::SystemParam};
use bevy_transform::components::Transform;
use glam::Vec2;
use monster_nav::Grid;

use super::{Legs, Life};
use crate::{
    base::{Moment, MonsterAiClock, MonsterAiSettings, Reason, UnitRef},
    events::{Interrupted, Outbox},
    index::{Agenda, Candidates, Duty, GroupIndex, Groups, KindCache, Layout, Maps, OnSide, Roster, Scene, SiteRoster},
    rules::{Details, Others, Trigger},
    tables::{Faction, Spawns, Tables},
    unit::{
        Attacks, BattleMove, CombatState, CombatTimers, DesiredVelocity, Extras, GameHealth, MonAttrs, Monster,
        RuleMemory, SpawnSlot, Summon, Tactics, Unit,
    },
    world::{GroundFields, Pack, Pending, PerSite, Routes, SiteId, Sites, SpawnPoints, Waves},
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
    game_health: Has<GameHealth>,
    physics: Has<DesiredVelocity>,
}

/// What only some units have, and only rare changes need.
#[derive(QueryData)]
#[query_data(mutable)]
pub(super) struct OptionalParts {
    pub summon: Option<&'static mut Summon>,
    pub spawn_slot: Option<&'static mut SpawnSlot>,
    pub memory: Option<&'static mut RuleMemory>,
}

/// What a unit was spawned as, which no operation changes in place.
#[derive(QueryData)]
pub(super) struct SpawnedAs {
    unit: &'static Unit,
    pub monster: Option<&'static Monster>,
    pub pack: Option<&'static Pack>,
    pub faction: &'static Faction,
}

type UnitQuery<'w, 's, D> = Query<'w, 's, D, (With<Unit>, Allow<Disabled>)>;

/// What each site has that no operation changes.
#[derive(SystemParam)]
struct SiteLookups<'w, 's> {
    maps: Maps<'w, 's>,
    routes: Res<'w, PerSite<Routes>>,
    layouts: Res<'w, PerSite<Layout>>,
}

/// Every unit, to read, or to change through the operations.
#[derive(SystemParam)]
pub(crate) struct Units<'w, 's> {
    pub(super) parts: Query<'w, 's, Parts, Allow<Disabled>>,
    pub(super) optional: UnitQuery<'w, 's, OptionalParts>,
    pub(super) origins: UnitQuery<'w, 's, SpawnedAs>,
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
    lookups: SiteLookups<'w, 's>,
    groups: Res<'w, GroupIndex>,
    gathered: ResMut<'w, Groups>,
    pub(super) settings: Res<'w, MonsterAiSettings>,
    pub(super) clock: Res<'w, MonsterAiClock>,
    pub(super) kinds: Res<'w, KindCache>,
}

/// One unit, lent so that its fight and its effects can be changed. Its operations reach no other unit's components.
pub(crate) struct Edit<'a> {
    pub(super) who: UnitRef,
    pub(super) unit: &'a Unit,
    pub(super) attrs: Mut<'a, MonAttrs>,
    pub(super) combat: Mut<'a, CombatState>,
    pub(super) timers: &'a mut CombatTimers,
    pub(super) movement: Mut<'a, BattleMove>,
    pub(super) attacks: Mut<'a, Attacks>,
    pub(super) transform: Mut<'a, Transform>,
    pub(super) optional: UnitQuery<'a, 'a, OptionalParts>,
    origins: &'a UnitQuery<'a, 'a, SpawnedAs>,
    pub(super) game_keeps_health: bool,
    physics: bool,
    pub(super) roster: &'a mut Roster,
    pub(super) agenda: &'a mut Agenda,
    pub(super) pending: &'a mut Pending,
    pub(super) fields: Mut<'a, GroundFields>,
    pub(super) commands: Commands<'a, 'a>,
    pub(super) outbox: &'a mut Outbox,
    pub(super) site: SiteView<'a>,
}

/// What an operation only reads of the site that its unit is in.
#[derive(Clone, Copy)]
pub(super) struct SiteView<'a> {
    id: SiteId,
    sites: &'a Sites,
    lookups: &'a SiteLookups<'a, 'a>,
    pub groups: &'a GroupIndex,
    pub settings: &'a MonsterAiSettings,
    pub clock: &'a MonsterAiClock,
    pub kinds: &'a KindCache,
}

impl<'a> SiteView<'a> {
    #[inline]
    pub(super) fn scene(&self, roster: &'a Roster) -> Scene<'a> {
        let (roster, routes) = (roster.in_site(self.id), &self.lookups.routes[self.id]);
        Scene::new(
            roster,
            self.groups,
            self.lookups.maps.get(self.sites, self.id),
            routes,
            self.settings,
            self.clock,
            self.kinds,
        )
    }

    pub(super) fn map(&self) -> Option<&'a Grid> {
        self.lookups.maps.get(self.sites, self.id).map(|map| &**map)
    }

    pub(super) fn spawns(&self) -> &'a Spawns {
        &self.lookups.layouts[self.id].spawns
    }
}

impl<'s> Units<'_, 's> {
    pub(crate) fn scene(&self, site: SiteId) -> Scene<'_> {
        let Self { roster, sites, lookups: SiteLookups { maps, routes, .. }, settings, clock, kinds, groups, .. } =
            self;
        Scene::new(roster.in_site(site), groups, maps.get(sites, site), &routes[site], settings, clock, kinds)
    }

    pub(crate) fn scene_of(&self, who: UnitRef) -> Scene<'_> {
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
        &self.lookups.layouts[site].spawns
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
    pub(crate) fn group_of(&mut self, who: UnitRef) -> Arc<[UnitRef]> {
        self.gathered.of(&self.groups, &self.roster, who)
    }

    pub(crate) fn wake(&mut self, who: UnitRef, duty: Duty) {
        self.agenda.wake(who.id, [duty]);
    }

    pub(crate) fn outbox(&mut self) -> &mut Outbox {
        &mut self.outbox
    }

    pub(crate) fn pending(&mut self) -> &mut Pending {
        &mut self.pending
    }

    pub(crate) fn who(&self, entity: Entity) -> Option<UnitRef> {
        self.origins.get(entity).ok().map(|origin| origin.unit.who)
    }

    /// `None` if the unit has gone.
    pub(crate) fn get(&self, who: UnitRef) -> Option<PartsReadOnlyItem<'_, 's>> {
        self.parts.get(who.entity).ok().filter(|item| item.unit.who == who)
    }

    pub(crate) fn as_summon(&self, who: UnitRef) -> Option<&Summon> {
        self.optional.get(who.entity).ok()?.summon
    }

    pub(super) fn transform_of(&self, entity: Entity) -> Option<Transform> {
        self.parts.get(entity).map(|unit| unit.transform).or(self.scenery.get(entity)).ok().copied()
    }

    /// Where a unit's `Transform` shows it.
    pub(crate) fn drawn_at(&self, who: UnitRef) -> Option<Vec2> {
        self.get(who).map(|unit| unit.movement.drawn_at(unit.transform, self.settings.plane))
    }

    /// As [`Self::drawn_at`], unless the game has yet to hear that it should move the unit.
    pub(crate) fn place_of(&self, who: UnitRef) -> Option<Vec2> {
        self.drawn_at(who).map(|drawn| self.outbox.destination(who.entity).unwrap_or(drawn))
    }

    /// Wakes a unit, and lends it to be changed. `None` if it has gone.
    pub(crate) fn edit(&mut self, who: UnitRef) -> Option<Edit<'_>> {
        self.life(who).map(|life| life.edit)
    }

    /// As [`Self::edit`], with its life.
    pub(super) fn life(&mut self, who: UnitRef) -> Option<Life<'_>> {
        self.lend(who, true)
    }

    /// As [`Self::life`], for a change that may be known to sway none of its decisions.
    #[inline(never)]
    pub(super) fn lend(&mut self, who: UnitRef, sways_decisions: bool) -> Option<Life<'_>> {
        // Nothing asks whether these have changed, so that is not noted for each unit that is lent.
        let (roster, agenda) = (self.roster.bypass_change_detection(), self.agenda.bypass_change_detection());
        let (pending, outbox) = (self.pending.bypass_change_detection(), self.outbox.bypass_change_detection());
        if sways_decisions {
            agenda.wake(who.id, Duty::DECISIONS);
        }
        let Ok(PartsItem { unit, attrs, combat, timers, movement, attacks, transform, game_health, physics }) =
            self.parts.get_mut(who.entity)
        else {
            return None;
        };
        if !unit.who.id.is(who.id) {
            return None;
        }
        let site = SiteView {
            id: unit.site,
            sites: &self.sites,
            lookups: &self.lookups,
            groups: &self.groups,
            settings: &self.settings,
            clock: &self.clock,
            kinds: &self.kinds,
        };
        let edit = Edit {
            who,
            unit,
            attrs,
            combat,
            timers: timers.into_inner(),
            movement,
            attacks,
            transform,
            optional: self.optional.reborrow(),
            origins: &self.origins,
            game_keeps_health: unit.game_keeps_health(game_health),
            physics,
            roster,
            agenda,
            pending,
            fields: self.fields.reborrow(),
            commands: self.commands.reborrow(),
            outbox,
            site,
        };
        Some(Life { edit, points: self.points.bypass_change_detection() })
    }

    /// As [`Self::with`], for operations that wake the unit themselves for whatever they concern.
    pub(crate) fn quietly(&mut self, who: UnitRef, change: impl FnOnce(&mut Edit)) {
        if let Some(Life { edit, .. }) = &mut self.lend(who, false) {
            change(edit);
        }
    }

    /// As [`Self::with`], to move the unit.
    pub(crate) fn with_legs(&mut self, who: UnitRef, change: impl FnOnce(&mut Legs)) {
        self.with(who, |unit| change(&mut unit.legs()));
    }

    /// As [`Self::with`], to begin or end its life.
    pub(crate) fn with_life(&mut self, who: UnitRef, change: impl FnOnce(&mut Life)) {
        if let Some(life) = &mut self.life(who) {
            change(life);
        }
    }

    /// Calls `change` if the unit is still there.
    pub(crate) fn with(&mut self, who: UnitRef, change: impl FnOnce(&mut Edit)) {
        if let Some(Life { edit, .. }) = &mut self.life(who) {
            change(edit);
        }
    }
}

/// The units on a side, where they are drawn. The index knows only where they were at the last step, and the game may have
/// moved them any distance since, so this looks at every unit.
pub(super) struct AsDrawn<'a, 'w, 's>(pub &'a Units<'w, 's>, pub OnSide<'a>);

impl Candidates for AsDrawn<'_, '_, '_> {
    fn around(&self, centre: Vec2, distance: f32, mut visit: impl FnMut(UnitRef, Vec2) -> f32) {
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
        Some(Details { unit, attacks, movement })
    }

    fn extras(&self, entity: Entity) -> Option<&Extras> {
        self.origins.get(entity).ok()?.monster?.extras()
    }
}

impl<'a> Edit<'a> {
    #[inline(always)]
    pub(crate) fn legs(&mut self) -> Legs<'_> {
        let &mut Self { who, unit, physics, site, .. } = self;
        let (movement, transform) = (self.movement.reborrow(), self.transform.reborrow());
        Legs {
            who,
            unit,
            movement,
            transform,
            physics,
            roster: self.roster,
            agenda: self.agenda,
            outbox: self.outbox,
            site,
        }
    }

    pub(super) fn monster(&self) -> Option<&'a Monster> {
        self.origins.get(self.who.entity).ok()?.monster
    }

    pub(super) fn pack(&self) -> Option<&'a Pack> {
        self.site.groups.pack_of(self.who)
    }

    pub(super) fn faction(&self) -> Faction {
        self.origins.get(self.who.entity).map_or(Faction::HEROES, |origin| origin.faction.clone())
    }

    pub(super) fn master(&self) -> Option<UnitRef> {
        self.site.groups.master_of(self.who)
    }

    /// `None` until its rules have remembered anything.
    pub(super) fn memory(&mut self) -> Option<&mut RuleMemory> {
        self.optional.get_mut(self.who.entity).ok()?.memory.map(Mut::into_inner).filter(|memory| memory.0.is_some())
    }

    pub(crate) fn now(&self) -> Moment {
        self.site.clock.now
    }

    /// For duties beyond the decisions, which it is due for already.
    pub(super) fn wake<const N: usize>(&mut self, duties: [Duty; N]) {
        self.agenda.wake(self.who.id, duties);
    }

    /// Has it take note when another unit dies, goes or changes sides.
    pub(super) fn depend_on(&mut self, other: UnitRef) {
        self.roster.depend(self.who.id, other.id);
    }

    pub(super) fn scene(&self) -> Scene<'_> {
        self.site.scene(self.roster)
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

    /// What it is in the middle of: a retreat, a distance to keep and the like.
    pub(crate) fn tactics(&mut self) -> &mut Tactics {
        self.attacks.tactics_mut()
    }
}
