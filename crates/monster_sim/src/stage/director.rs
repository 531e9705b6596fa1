//! Spawning a scenario's units and carrying out its script.

use std::{sync::Arc, time::Duration};

use bevy_ecs::prelude::*;
use bevy_monster_ai::{
    BattleMove, CombatState, Displaced, Hit, InSite, MonsterAiClock, Noise, Order, ResetZone, Tables, Unit, simulator,
};
use bevy_transform::components::Transform;

use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::{cast::Cast, scatter::Scatter, sites};
use crate::scenario::{
    Scenario,
    plan::Plan,
    script::{Action, Cue, UnitAction},
    units::{Area, Spawn},
};

#[derive(Resource)]
pub(crate) struct Director {
    plan: Arc<Plan>,
    next_cue: usize,
    scatter: Scatter,
}

/// A script line named a unit that is not there.
#[derive(Event)]
pub(crate) struct Skipped(pub String);

/// On a player that the script walks. It goes straight, whatever is in the way.
#[derive(Component, Clone, Serialize, Deserialize)]
pub(crate) struct Walk {
    from: [f32; 2],
    to: [f32; 2],
    speed: f32,
    since: Duration,
}

impl Walk {
    pub(crate) fn position(&self, time: Duration) -> Vec2 {
        let (from, to) = (Vec2::from(self.from), Vec2::from(self.to));
        let (walked, length) = (self.speed * time.saturating_sub(self.since).as_secs_f32(), from.distance(to));
        if walked < length { from + (to - from) / length * walked } else { to }
    }
}

impl Director {
    /// As it is after the step at `time`, given what [`Self::scatter`] said then.
    pub(super) fn after(scenario: &Scenario, time: Duration, scatter: u64) -> Self {
        let plan = scenario.plan.clone();
        Self { next_cue: plan.script.partition_point(|cue| cue.time <= time), plan, scatter: Scatter(scatter) }
    }

    /// The state of the rolls that scatter spawns.
    pub(super) fn scatter(&self) -> u64 {
        self.scatter.0
    }
    /// Adds a line to the end of the script.
    pub(crate) fn add_cue(&mut self, cue: Cue) {
        Arc::make_mut(&mut self.plan).script.push(cue);
    }

    pub(crate) fn open(scenario: &Scenario, world: &mut World) {
        let plan = &scenario.plan;
        world.insert_resource(Self { plan: plan.clone(), next_cue: 0, scatter: Scatter::new(scenario.settings.seed) });
        sites::load_sites(world, plan, |index| plan.sites[index].is_loaded);
        for group in &plan.spawns {
            spawn(world, plan, group).unwrap_or_else(|message| world.trigger(Skipped(message)));
        }
        for player in &plan.players {
            let Ok(site) = sites::entity_of(world, plan, player.site).map_err(|why| world.trigger(Skipped(why))) else {
                continue;
            };
            spawn_in(world, site).insert((
                Name::new(player.label.to_string()),
                player.player.clone(),
                player.faction.clone(),
                at(player.at),
            ));
            world.flush();
        }
    }
}

fn at(point: Vec2) -> Transform {
    Transform::from_translation(point.extend(0.0))
}

fn spawn_in(world: &mut World, site: Option<Entity>) -> EntityWorldMut<'_> {
    match site {
        Some(site) => world.spawn(InSite(site)),
        None => world.spawn_empty(),
    }
}

fn spawn(world: &mut World, plan: &Plan, group: &Spawn) -> Result<(), String> {
    let site = sites::entity_of(world, plan, group.site)?;
    for _ in 0..group.count {
        let (entry, monster) = group.roll(world.resource::<Director>().scatter.0);
        let parts = (monster, at(scatter(world, group, entry, site)));
        let name = group.label.as_ref().map(|label| match group.count {
            1 => Name::new(label.to_string()),
            _ => Name::new(world.resource_mut::<Cast>().next_label(label).to_string()),
        });
        // The unit is built as soon as it has its `Monster`, so that comes last.
        let mut entity = spawn_in(world, site);
        if let Some(name) = name {
            entity.insert(name);
        }
        match &group.faction {
            Some(faction) => entity.insert((parts, faction.clone())),
            None => entity.insert(parts),
        };
        world.flush();
    }
    Ok(())
}

/// A place in a group's area, as a spawn point would choose one.
fn scatter(world: &mut World, group: &Spawn, entry: u32, site: Option<Entity>) -> Vec2 {
    let mut director = world.resource_mut::<Director>();
    let mut rolls = director.scatter;
    // Each unit takes as many rolls, so that a change of the map moves only those whom it concerns.
    (0..12).for_each(|_| _ = director.scatter.in_square());
    let mut roll = || loop {
        match (group.area, rolls.in_square()) {
            (Area::Disc(_), offset) if offset.length_squared() > 1.0 => {}
            (Area::Disc(radius), offset) => break group.at + offset * radius,
            (Area::Rectangle(size), offset) => break group.at + offset * size / 2.0,
        }
    };
    let moves = world.get_resource::<Tables>().map(|tables| simulator::moves_of(tables, entry)).unwrap_or_default();
    match sites::map_of(world, site) {
        Some(map) => map.body(0.0, moves).place_in_area(group.at, roll),
        None => roll(),
    }
}

pub(super) fn direct(
    world: &mut World,
    walkers: &mut QueryState<(&Walk, &CombatState, &mut Transform)>,
    movers: &mut QueryState<(&BattleMove, &mut Transform)>,
) {
    let now = world.resource::<MonsterAiClock>().time();
    let mut director = world.resource_mut::<Director>();
    let (plan, first) = (director.plan.clone(), director.next_cue);
    director.next_cue += plan.script[first..].partition_point(|cue| cue.time <= now);
    let due = &plan.script[first..director.next_cue];

    // A kill, a stun or a door ends a leg where the unit is drawn. That depends on the frames, so legs finish first.
    if !due.is_empty() {
        for (movement, mut transform) in movers.iter_mut(world) {
            if let Some(end) = movement.leg().last() {
                transform.translation = end.extend(transform.translation.z);
            }
        }
    }
    let mut walk_until = |world: &mut World, time| {
        for (walk, _, mut transform) in walkers.iter_mut(world).filter(|(_, combat, _)| combat.is_alive()) {
            transform.translation = walk.position(time).extend(transform.translation.z);
        }
    };
    for cues in due.chunk_by(|one, other| one.time == other.time) {
        walk_until(world, cues[0].time);
        for cue in cues {
            if let Err(message) = perform(world, &plan, cue) {
                world.trigger(Skipped(message));
            }
            world.flush();
        }
    }
    walk_until(world, now);
}

/// Moves a player as the plugin asks. One that was on its way somewhere walks on from its new place.
pub(super) fn displace(
    moved: On<Displaced>,
    clock: Res<MonsterAiClock>,
    mut players: Query<(&mut Transform, Option<&mut Walk>)>,
) {
    let Some((mut transform, walk)) = players.get_mut(moved.entity).ok().filter(|_| moved.is_for_the_game) else {
        return;
    };
    transform.translation = moved.to.extend(transform.translation.z);
    if let Some(mut walk) = walk {
        let to = if moved.from == Vec2::from(walk.to) { moved.to.into() } else { walk.to };
        *walk = Walk { from: moved.to.into(), to, since: clock.time(), ..*walk };
    }
}

fn find(world: &World, label: &str) -> Result<Entity, String> {
    let entity = world.resource::<Cast>().named(label).map(|member| member.entity);
    let present = entity.filter(|&entity| world.get::<Unit>(entity).is_some());
    present.ok_or_else(|| format!("a script line is skipped, because there is no unit {label:?} at this time"))
}

fn perform(world: &mut World, plan: &Plan, cue: &Cue) -> Result<(), String> {
    match &cue.action {
        Action::Unit { unit, by, deed } => {
            let (unit, by) = (find(world, unit)?, by.as_ref().map(|by| find(world, by)).transpose()?);
            return act(world, plan, unit, by, deed, cue.time);
        }
        Action::Spawn(group) => spawn(world, plan, group)?,
        Action::Site(site, action) => sites::act(world, plan, *site, action)?,
        Action::Noise { site, at, radius, by } => {
            let by = by.as_ref().map(|by| find(world, by)).transpose()?;
            let site = sites::entity_of(world, plan, *site)?;
            let noise = by.into_iter().fold(Noise::new(*at, *radius), Noise::by);
            world.trigger(site.into_iter().fold(noise, Noise::in_site));
        }
        Action::ResetZone => world.trigger(ResetZone::new()),
    }
    Ok(())
}

fn act(
    world: &mut World,
    plan: &Plan,
    unit: Entity,
    by: Option<Entity>,
    deed: &UnitAction,
    time: Duration,
) -> Result<(), String> {
    match *deed {
        UnitAction::Hit(kind, power, ref element) => {
            let hit = element.as_deref().into_iter().fold(Hit::with_power(unit, kind, power), Hit::element);
            world.trigger(by.into_iter().fold(hit, Hit::by));
        }
        UnitAction::Walk { to, speed } => {
            let from = world.get::<Transform>(unit).map_or(to, |transform| transform.translation.truncate());
            world.entity_mut(unit).insert(Walk { from: from.into(), to: to.into(), speed, since: time });
        }
        UnitAction::Teleport(to, site) => {
            match site.map(|site| sites::entity_of(world, plan, site)).transpose()? {
                Some(Some(site)) => _ = world.entity_mut(unit).insert(InSite(site)),
                Some(None) => _ = world.entity_mut(unit).remove::<InSite>(),
                None => {}
            }
            if let Some(mut transform) = world.entity_mut(unit).remove::<Walk>().get_mut::<Transform>() {
                transform.translation = to.extend(transform.translation.z);
            }
        }
        UnitAction::Despawn => {
            world.despawn(unit);
        }
        UnitAction::Order(ref order) => {
            if order.revives && world.get::<CombatState>(unit).is_some_and(|combat| !combat.is_alive()) {
                world.entity_mut(unit).remove::<Walk>();
            }
            let order = order.for_unit(unit, &|label| find(world, label))?;
            world.trigger(by.into_iter().fold(order, Order::by));
        }
    }
    Ok(())
}
