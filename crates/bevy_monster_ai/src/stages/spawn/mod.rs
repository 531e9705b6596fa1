//! Spawn: spawn points and waves make their monsters, and every new unit is placed.

mod packs;

use std::{cmp::Reverse, sync::Arc};

use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;
use monster_nav::Moves;

pub(crate) use self::packs::time_pack_respawns;
use crate::{
    dice::{Dice, Purpose},
    index::{KindCache, Scene, Senses},
    ops::Units,
    scratch::Outbox,
    tables::{SpawnDef, SpawnPointDef},
    unit::{Monster, Seat},
    zone::{Millis, NEVER, RunningWave, Seats, SpawnPoints, Waves},
};

pub(crate) fn place_units(mut units: Units) {
    units.place_new();
}

pub(crate) fn run_spawners(
    senses: Senses,
    kinds: Res<KindCache>,
    mut waves: ResMut<Waves>,
    mut points: ResMut<SpawnPoints>,
    mut outbox: ResMut<Outbox>,
    mut commands: Commands,
) {
    let (scene, tables, now) = (senses.scene(), &kinds.tables.0, senses.scene().clock.now);
    let dice = |name: &str| spawn_dice(&scene, name);
    let mut room = scene.roster.room();
    let mut spawn = |def: &SpawnDef, origin: &Arc<str>, of_point, grace, dice: &mut Dice| {
        let fits = room > 0;
        if fits {
            room -= 1;
            let moves = kinds.tables.moves(def.monster).unwrap_or_default();
            commands.spawn((
                bundle(&scene, def, moves, grace, dice),
                Seat { origin: origin.clone(), of_point, vacated: false },
            ));
        }
        fits
    };

    for def in &tables.spawn_points {
        let point = match points.0.get_mut(&def.name) {
            Some(point) => point,
            None => points.0.entry(def.name.clone()).or_default(),
        };
        let seats = point.live + (point.vacated.len() + point.due.len()) as u32;
        if point.vacated.is_empty() && seats >= def.spawn.count && point.due.peek().is_none_or(|due| due.0 > now) {
            continue;
        }
        let mut dice = dice(&def.name);
        roll_delays(point, def, &mut dice);
        for _ in seats..def.spawn.count {
            point.live += u32::from(spawn(&def.spawn, &def.name, true, None, &mut dice));
        }
        while point.due.peek().is_some_and(|due| due.0 <= now) {
            point.due.pop();
            if point.live < def.spawn.count {
                point.live += u32::from(spawn(&def.spawn, &def.name, true, Some(def.grace), &mut dice));
            }
        }
    }

    let Waves { began, requested, timed, running } = &mut *waves;
    for def in &tables.waves {
        if let Some(next_at) = def.start.map(|start| *began + Millis::from(start)).filter(|&at| at <= now)
            && timed.insert(def.name.clone())
        {
            // A wave that new tables add after its time starts now, rather than catching up.
            let next_at = if next_at + scene.clock.length > now { next_at } else { now };
            running.push(RunningWave { name: def.name.clone(), next_at, done: 0 });
        }
    }
    running.extend(requested.drain(..).map(|name| RunningWave { name, next_at: now, done: 0 }));
    let mut serial = 0;
    running.retain_mut(|wave| {
        let Some(def) = tables.waves.iter().find(|def| def.name == wave.name) else {
            outbox.fault(None, format!("the tables have no wave `{}`", wave.name));
            return false;
        };
        while wave.done < def.times && wave.next_at <= now {
            serial += 1;
            let mut dice = dice(&def.name).fork(serial);
            let mut units = def.spawns.iter().flat_map(|group| std::iter::repeat_n(group, group.count as usize));
            if !units.all(|group| spawn(group, &def.name, false, None, &mut dice)) {
                outbox.fault(None, format!("wave `{}` is cut short: the zone is full", wave.name));
                return false;
            }
            (wave.done, wave.next_at) = (wave.done + 1, wave.next_at + Millis::from(def.every));
        }
        wave.done < def.times
    });
}

fn spawn_dice(scene: &Scene, name: &str) -> Dice {
    Dice::new(scene.settings.seed, scene.clock.step().get(), 0, Purpose::Spawn).fork_name(name)
}

/// Decides when the seats that have just been left are filled.
fn roll_delays(seats: &mut Seats, def: &SpawnPointDef, dice: &mut Dice) {
    for left_at in seats.vacated.drain(..) {
        seats.due.push(Reverse(def.respawn.map_or(NEVER, |delay| left_at + dice.between(delay))));
    }
}

fn bundle(scene: &Scene, def: &SpawnDef, moves: Moves, grace: Option<u32>, dice: &mut Dice) -> (Monster, Transform) {
    let (scale, centre) = (scene.scale, def.at * scene.scale);
    let mut monster = Monster::new(def.monster).outfit(&def.outfit, scale);
    if grace.is_some() {
        monster = monster.with(|extras| extras.grace = grace);
    }
    // A place on the same side of the walls as the centre, if a few tries find one.
    let mut tries = (0..8).map(|_| centre + dice.in_disc() * def.area * scale);
    let place = tries.find(|&place| scene.is_open(centre, place, moves)).unwrap_or(centre);
    (monster, Transform::from_translation(scene.settings.plane.lift(place, 0.0)))
}
