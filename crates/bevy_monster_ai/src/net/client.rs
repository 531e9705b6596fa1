//! Turning updates into entities, gliding `Transform`s and events.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
    time::Duration,
};

use bevy_app::{App, Plugin, RunFixedMainLoop, RunFixedMainLoopSystems};
use bevy_ecs::prelude::*;
use bevy_time::{Real, Time, TimePlugin};
use bevy_transform::components::Transform;
use glam::Vec2;

use super::{
    FieldView, Identity, UnitEvent, UnitView, UpdateError, ZoneUpdate, playback::Playback, update::Standpoint,
    view::ViewChange,
};
use crate::{
    base::{Moment, Plane, UnitId, UnitRef, millis},
    events::{FieldChanged, Transformed, run},
    game::frames::MonsterAiFrame,
    tables::{Faction, Level, LooksDef, MonsterDef, Rank, Side, Tables},
    unit::{Kind, Manual, Unit, point_along},
    world::{GroundField, Map, SiteId},
};

/// Shows a server's zone, with no tables and no AI: give [`MonsterClient`] each update that arrives. It takes the place of
/// [`MonsterAiPlugin`](crate::MonsterAiPlugin), and needs Bevy's `TimePlugin`.
///
/// Each unit in view gets an entity with a [`Unit`], a [`UnitView`], a [`Faction`] and a `Transform`, which glides unless you add
/// [`Manual`]. The plugin's events fire as on the server.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MonsterClientPlugin {
    plane: Plane,
    delay: Duration,
}

impl Default for MonsterClientPlugin {
    fn default() -> Self {
        Self { plane: Plane::default(), delay: Duration::from_millis(400) }
    }
}

impl MonsterClientPlugin {
    /// The server's plane; XY by default.
    pub fn on_plane(self, plane: Plane) -> Self {
        Self { plane, ..self }
    }

    /// How long an update waits before it is shown, and so how late one can be without anybody stopping. The default of
    /// 400 ms outlasts a lost packet, which `renet` sends again after 300.
    pub fn with_delay(self, delay: Duration) -> Self {
        Self { delay, ..self }
    }
}

impl Plugin for MonsterClientPlugin {
    fn build(&self, app: &mut App) {
        let plain = Tables::parse(r#"(monsters: [(id: 1, name: "plain")])"#).expect("these tables are valid");
        let (standpoint, units, fields, next_number) = Default::default();
        let (playback, plain) = (Playback::new(millis(self.delay) as f64), plain.0.monsters[&1].clone());
        app.insert_resource(MonsterClient {
            plane: self.plane,
            playback,
            next_number,
            standpoint,
            units,
            fields,
            plain,
        })
        .configure_sets(RunFixedMainLoop, MonsterAiFrame.in_set(RunFixedMainLoopSystems::AfterFixedMainLoop))
        .add_systems(RunFixedMainLoop, run_frame.in_set(MonsterAiFrame));
    }

    fn finish(&self, app: &mut App) {
        if app.is_plugin_added::<crate::game::plugin::MonsterAiPlugin>() {
            log::warn!("MonsterClientPlugin takes the place of MonsterAiPlugin; an app should have only one of them");
        }
        if !app.is_plugin_added::<TimePlugin>() {
            log::warn!("MonsterClientPlugin shows nothing without Bevy's TimePlugin");
        }
    }
}

/// Where a client's updates go.
#[derive(Resource, Debug)]
pub struct MonsterClient {
    plane: Plane,
    playback: Playback,
    next_number: u64,
    standpoint: Standpoint,
    units: BTreeMap<UnitId, Entity>,
    fields: BTreeMap<u64, FieldView>,
    /// An entry with every default, for what a view does not say.
    plain: Arc<MonsterDef>,
}

impl MonsterClient {
    /// Takes the next update, which is shown once its time has come. The first from a new [`Viewer`](super::Viewer), of any zone,
    /// replaces all that was there.
    pub fn receive(&mut self, update: ZoneUpdate) -> Result<(), UpdateError> {
        if update.number != 0 && update.number != self.next_number {
            return Err(UpdateError::OutOfOrder);
        }
        self.next_number = update.number + 1;
        self.playback.add(update);
        Ok(())
    }

    /// Drops every unit and field in the next frame, as when the connection is lost.
    pub fn clear(&mut self) {
        self.playback.clear();
        self.next_number = 0;
    }

    /// The entity of a unit that is in view.
    pub fn entity(&self, id: UnitId) -> Option<Entity> {
        self.units.get(&id).copied()
    }

    /// The entity of the unit from which this client looks.
    pub fn own_unit(&self) -> Option<Entity> {
        self.entity(self.standpoint.unit?)
    }

    /// The name of the [`Site`](crate::Site) that is shown, or `None` for the main one.
    pub fn site(&self) -> Option<&str> {
        self.standpoint.site.as_deref()
    }

    /// The fields that are in view.
    pub fn fields(&self) -> impl Iterator<Item = &FieldView> {
        self.fields.values()
    }

    /// The moment that is shown, by the server's clock.
    pub fn time(&self) -> Duration {
        Duration::try_from_secs_f64(self.playback.now / 1000.0).unwrap_or_default()
    }

    fn unit(&self, who: UnitRef, identity: &Identity) -> (Unit, Faction) {
        let Identity { name, title, prefab, .. } = identity.clone();
        let looks = LooksDef { title, prefab, scale: identity.prefab_scale, collision_group: 0 };
        let def = |id| MonsterDef { id, name, looks, ..MonsterDef::clone(&self.plain) };
        let (def, level) = (identity.entry.map(def).map(Arc::new), Level::new(identity.level));
        let kind = Kind { def, level, rank: Rank::named(&identity.rank), radius: identity.radius, ..Kind::default() };
        (Unit { who, kind: kind.into(), site: SiteId::MAIN }, Faction::named(&identity.faction))
    }

    fn field_event(&self, view: FieldView, is_there: bool) -> FieldChanged {
        let owner = view.owner.and_then(|id| Some(UnitRef { id, entity: self.entity(id)? }));
        let field = GroundField {
            id: view.id,
            owner: owner.unwrap_or(UnitRef::stranger(Entity::PLACEHOLDER)),
            site: SiteId::MAIN,
            in_site: None,
            effect: view.effect.into(),
            footprint: view.footprint,
            until: Moment(millis(view.ends_at)),
            faction: Faction::MONSTERS,
            power: [0.0; 2],
            on: Side::Enemies,
            at_most: None,
        };
        FieldChanged { entity: field.owner(), field, is_there }
    }
}

/// The way that a unit is shown to walk. Times are the server's, in milliseconds.
#[derive(Component)]
struct Glide {
    from: Vec2,
    leg: Vec<Vec2>,
    began: f64,
    length: f64,
}

impl Glide {
    fn along(view: &UnitView, update: &ZoneUpdate) -> Self {
        let (began, length) = (update.step_began as f64, update.step_length.max(1).into());
        let leg = if view.identity.is_moved_by_the_game { Vec::new() } else { view.leg.clone() };
        Self { from: view.position, leg, began, length }
    }

    fn at(&self, time: f64) -> Vec2 {
        point_along(self.from, &self.leg, ((time - self.began) / self.length).clamp(0.0, 1.0) as f32).0
    }
}

fn run_frame(world: &mut World) {
    let passed = world.get_resource::<Time<Real>>().map_or(0.0, |time| time.delta_secs_f64() * 1000.0);
    with_client(world, |client| client.playback.advance(passed));
    while let Some(update) = with_client(world, |client| client.playback.next_due()).flatten() {
        show(world, update);
    }
    run(world, glide, ());
}

/// One of the game's observers may have removed the resource.
fn with_client<T>(world: &mut World, work: impl FnOnce(&mut MonsterClient) -> T) -> Option<T> {
    world.get_resource_mut().map(|mut client: Mut<MonsterClient>| work(&mut client))
}

/// Units come before the events about them, and go after.
fn show(world: &mut World, mut update: ZoneUpdate) {
    if update.number == 0 {
        let old = with_client(world, |it| {
            (Vec::from_iter(it.units.keys().copied()), Vec::from_iter(it.fields.keys().copied()))
        });
        if let Some((units, fields)) = old {
            remove(world, &units, &fields);
        }
    }
    if let Some(standpoint) = update.standpoint.clone().or((update.number == 0).then(Standpoint::default)) {
        with_client(world, |client| client.standpoint = standpoint);
    }
    for view in std::mem::take(&mut update.entered) {
        enter(world, view, &update);
    }
    let is_pushed = |event: &&UnitEvent| matches!(event, UnitEvent::Displaced { .. });
    let displaced = BTreeSet::from_iter(update.events.iter().filter(is_pushed).map(UnitEvent::unit));
    for changes in update.changed.chunk_by(|one, other| one.0 == other.0) {
        change(world, changes, &update, displaced.contains(&changes[0].0));
    }
    run(world, glide, ());
    for event in update.events {
        fire(world, event);
    }
    for field in update.fields {
        let event = with_client(world, |client| {
            client.fields.insert(field.id, field.clone());
            client.field_event(field, true)
        });
        if let Some(event) = event {
            world.trigger(event);
        }
    }
    remove(world, &update.left, &update.ended_fields);
}

fn enter(world: &mut World, view: UnitView, update: &ZoneUpdate) {
    remove(world, &[view.id], &[]);
    let who = UnitRef { id: view.id, entity: world.spawn_empty().id() };
    let parts = with_client(world, |client| {
        client.units.insert(who.id, who.entity);
        (client.unit(who, &view.identity), Transform::from_translation(client.plane.lift(view.position, 0.0)))
    });
    if let Some((parts, mut entity)) = parts.zip(world.get_entity_mut(who.entity).ok()) {
        entity.insert((parts, Glide::along(&view, update), view));
    }
}

/// The changes are those of one unit. It does nothing if the game has despawned that one's entity.
fn change(world: &mut World, changes: &[(UnitId, ViewChange)], update: &ZoneUpdate, is_displaced: bool) -> Option<()> {
    let (id, changes) = (changes.first()?.0, changes.iter().map(|(_, change)| change));
    let has = |wanted: fn(&ViewChange) -> bool| changes.clone().any(wanted);
    let has_moved = has(|it| matches!(it, ViewChange::StraightLeg(_) | ViewChange::Leg(_)));
    let is_another = has(|it| matches!(it, ViewChange::Identity(_)));
    // All that stay in view when the client changes site have come along.
    let jumps = is_displaced || update.standpoint.is_some() || has(|it| *it == ViewChange::Teleported);
    let entity = world.get_resource::<MonsterClient>()?.entity(id)?;
    let mut view = world.get_mut::<UnitView>(entity)?;
    view.apply(changes);
    let (mut next, identity) = (Glide::along(&view, update), is_another.then(|| view.identity.clone()));
    let catches_up = view.identity.is_moved_by_the_game && !jumps;
    if has_moved {
        let mut glide = world.get_mut::<Glide>(entity)?;
        if catches_up {
            // Only its places are known, so it takes a step to get to the latest.
            let began = next.began + f64::from(update.into_step);
            next = Glide { from: glide.at(began), leg: vec![next.from], began, ..next };
        }
        *glide = next;
    }
    let (unit, faction) = world.get_resource::<MonsterClient>()?.unit(UnitRef { id, entity }, &identity?);
    let old = world.get::<Unit>(entity)?.clone();
    world.get_entity_mut(entity).ok()?.insert((unit.clone(), faction));
    if (old.entry(), old.level(), old.rank()) != (unit.entry(), unit.level(), unit.rank()) {
        world.trigger(Transformed { entity, old, unit });
    }
    Some(())
}

fn fire(world: &mut World, event: UnitEvent) -> Option<()> {
    let client = world.get_resource::<MonsterClient>()?;
    let unit = world.get(client.entity(event.unit())?)?;
    let trigger = event.received(unit, &|id| client.entity(id));
    trigger(world);
    world.flush();
    Some(())
}

fn remove(world: &mut World, units: &[UnitId], fields: &[u64]) {
    for id in fields {
        let event = with_client(world, |client| client.fields.remove(id).map(|field| client.field_event(field, false)));
        if let Some(event) = event.flatten() {
            world.trigger(event);
        }
    }
    for id in units {
        if let Some(entity) = with_client(world, |client| client.units.remove(id)).flatten() {
            // The game may have despawned it already.
            _ = world.try_despawn(entity);
        }
    }
}

fn glide(
    client: Option<Res<MonsterClient>>,
    map: Option<Res<Map>>,
    mut units: Query<(&Glide, &mut Transform), Without<Manual>>,
) {
    let Some(MonsterClient { plane, playback, .. }) = client.as_deref() else { return };
    for (glide, mut transform) in &mut units {
        let at = glide.at(playback.now);
        let height = map.as_ref().and_then(|map| map.height_at(at)).unwrap_or(plane.height(transform.translation));
        transform.reborrow().map_unchanged(|it| &mut it.translation).set_if_neq(plane.lift(at, height));
    }
}
