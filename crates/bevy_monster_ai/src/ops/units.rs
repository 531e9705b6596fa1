//! The system parameters through which stages read and change the zone.

use bevy_ecs::{entity_disabling::Disabled, prelude::*, query::QueryData, system::SystemParam};
use bevy_transform::components::Transform;
use glam::{Affine3A, Vec2};

use crate::{
    events::Outbox,
    formula::DamageFormula,
    index::{KindCache, Presence, Roster, Routes, Scene},
    map::Map,
    settings::MonsterAiSettings,
    unit::{
        Activity, Attacks, BattleMove, CombatState, DesiredVelocity, GameHealth, KeepCorpse, LifeState, MonAttrs,
        Monster, Pack, Seat, Summon, Unit, Who,
    },
    zone::{MonsterAiClock, Pending},
};

/// Read access, for the pass in which units decide.
#[derive(SystemParam)]
pub(crate) struct Senses<'w> {
    roster: Res<'w, Roster>,
    map: Option<Res<'w, Map>>,
    routes: Res<'w, Routes>,
    settings: Res<'w, MonsterAiSettings>,
    clock: Res<'w, MonsterAiClock>,
    kinds: Res<'w, KindCache>,
}

impl Senses<'_> {
    pub(crate) fn scene(&self) -> Scene<'_> {
        let Self { roster, map, routes, settings, clock, kinds } = self;
        Scene::new(roster, map.as_deref(), routes, settings, clock, kinds)
    }
}

#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct UnitMut {
    pub unit: &'static Unit,
    pub activity: &'static mut Activity,
    pub attrs: &'static mut MonAttrs,
    pub combat: &'static mut CombatState,
    pub movement: &'static mut BattleMove,
    pub attacks: &'static mut Attacks,
    pub game_health: Has<GameHealth>,
}

impl UnitMutItem<'_, '_> {
    pub(crate) fn game_keeps_health(&self) -> bool {
        self.unit.game_keeps_health(self.game_health)
    }

    pub(crate) fn wake(&mut self, roster: &mut Roster) {
        if !self.activity.is(Activity::AWAKE) {
            roster.set_asleep(self.unit.who.id, false);
        }
        self.activity.bypass_change_detection().wake();
    }
}

/// What only some units have, and only rare changes need.
#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct OptionalParts {
    pub monster: Option<&'static Monster>,
    pub summon: Option<&'static Summon>,
    pub pack: Option<&'static Pack>,
    pub seat: Option<&'static mut Seat>,
    pub keep_corpse: Has<KeepCorpse>,
    pub physics: Has<DesiredVelocity>,
    pub disabled: Has<Disabled>,
}

/// Write access to every unit. Its methods are the only ways in which a unit's life, target, health and effects
/// change, for the AI and the game alike. Each does nothing for a unit that has gone.
#[derive(SystemParam)]
pub(crate) struct Zone<'w, 's> {
    pub roster: ResMut<'w, Roster>,
    pub pending: ResMut<'w, Pending>,
    pub outbox: ResMut<'w, Outbox>,
    pub map: Option<Res<'w, Map>>,
    pub routes: Res<'w, Routes>,
    pub settings: Res<'w, MonsterAiSettings>,
    pub clock: Res<'w, MonsterAiClock>,
    pub kinds: Res<'w, KindCache>,
    pub formula: Res<'w, DamageFormula>,
    pub units: Query<'w, 's, UnitMut, Allow<Disabled>>,
    pub optional: Query<'w, 's, OptionalParts, With<Unit>>,
    pub transforms: Query<'w, 's, &'static mut Transform, Allow<Disabled>>,
    pub parents: Query<'w, 's, &'static ChildOf, Allow<Disabled>>,
    pub commands: Commands<'w, 's>,
}

impl Zone<'_, '_> {
    pub(crate) fn scene(&self) -> Scene<'_> {
        let Self { roster, map, routes, settings, clock, kinds, .. } = self;
        Scene::new(roster, map.as_deref(), routes, settings, clock, kinds)
    }

    pub(crate) fn who(&self, entity: Entity) -> Option<Who> {
        self.units.get(entity).ok().map(|item| item.unit.who)
    }

    pub(crate) fn wake(&mut self, who: Who) {
        if let Ok(mut item) = self.units.get_mut(who.entity) {
            item.wake(&mut self.roster);
        }
    }

    /// Wakes the sleepers that `find` lists.
    pub(crate) fn rouse(&mut self, find: impl FnOnce(&Roster, &mut Vec<Who>)) {
        find(&self.roster, &mut self.pending.scratch);
        while let Some(sleeper) = self.pending.scratch.pop() {
            self.wake(sleeper);
        }
    }

    /// Brings the index up to date with a unit's published position, and wakes the enemies that can now see it.
    pub(crate) fn announce_position(&mut self, who: Who) {
        self.roster.reindex(who.id);
        self.rouse(|roster, found| _ = roster.present(who.id).map(|seen| roster.watchers_of(seen, true, found)));
    }

    /// Makes what others see of a unit agree with its life state.
    pub(crate) fn show(&mut self, who: Who) {
        let Ok(item) = self.units.get(who.entity) else { return };
        let presence = match item.combat.state {
            _ if self.optional.get(who.entity).is_ok_and(|optional| optional.disabled) => Presence::Absent,
            LifeState::Dead => Presence::Absent,
            LifeState::Back if self.settings.immune_going_back => Presence::Shielded,
            LifeState::Reborn if item.combat.held_until > self.clock.now => Presence::Shielded,
            _ => Presence::Open,
        };
        self.roster.set_presence(who.id, presence);
        self.announce_position(who);
    }

    /// Ends a unit's leg where it is drawn.
    pub(crate) fn halt(&mut self, who: Who) {
        let physics = self.optional.get(who.entity).is_ok_and(|optional| optional.physics);
        if let Ok(mut item) = self.units.get_mut(who.entity)
            && item.movement.has_leg()
        {
            let (at, _) = item.movement.along_leg(if physics { 0.0 } else { self.clock.drawn });
            item.movement.end_leg(at);
        }
    }

    /// Puts a unit at the place nearest to `point` where it fits.
    pub(crate) fn put(&mut self, who: Who, point: Vec2) {
        let (Ok(mut item), Ok(mut transform)) = (self.units.get_mut(who.entity), self.transforms.get_mut(who.entity))
        else {
            return;
        };
        let map = self.map.as_ref().filter(|_| item.unit.def().is_some());
        let point = map.and_then(|map| map.nearest_fit(point, item.unit.kind.radius)).unwrap_or(point);
        if point == item.movement.locate(transform.translation, self.settings.plane) {
            item.movement.drawn = transform.translation;
        } else {
            item.movement.draw(point, &mut transform, self.settings.plane);
        }
        item.movement.end_leg(point);
        item.wake(&mut self.roster);
        if let Some(seen) = self.roster.get(who.id) {
            seen.publish(point, Vec2::ZERO, item.movement.lane_in_queue());
        }
        self.announce_position(who);
    }
}

/// An entity's parent, and the transform from its space to the world. It is read from the ancestors' own transforms,
/// since `GlobalTransform` is stale until the end of the frame.
pub(crate) fn parent_space(
    entity: Entity,
    parent_of: impl Fn(Entity) -> Option<Entity>,
    transform_of: impl Fn(Entity) -> Option<Transform>,
) -> Option<(Entity, Affine3A)> {
    // The limit only ends a hierarchy that loops.
    let ancestors = std::iter::successors(parent_of(entity), |&ancestor| parent_of(ancestor)).take(1024);
    let spaces = ancestors.map_while(transform_of).map(|transform| transform.compute_affine());
    parent_of(entity).zip(spaces.reduce(|inner, outer| outer * inner))
}
