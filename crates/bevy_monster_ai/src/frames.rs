//! Running steps from the game's frames.

use std::time::Duration;

use bevy_app::{App, RunFixedMainLoop, RunFixedMainLoopSystems};
use bevy_ecs::prelude::*;
use bevy_time::{Real, Time, TimeUpdateStrategy, Virtual};

use crate::{
    glide::{glide, publish_velocities},
    scratch::run,
    settings::MonsterAiSettings,
    stages::sense,
    step::{Stepping, prepare, step},
    zone::MonsterAiClock,
};

/// Present if the app has no `TimePlugin`, so that time has to be run from here.
#[derive(Resource)]
struct KeepsTime;

pub(crate) fn install(app: &mut App) {
    app.add_systems(RunFixedMainLoop, run_frame.in_set(RunFixedMainLoopSystems::AfterFixedMainLoop));
}

/// The game's time, as it pauses and scales it.
fn frame_time(world: &mut World) -> Time<Virtual> {
    if !world.contains_resource::<Time<Real>>() {
        world.init_resource::<Time>();
        world.init_resource::<Time<Real>>();
        world.init_resource::<Time<Virtual>>();
        world.init_resource::<Time<bevy_time::Fixed>>();
        world.init_resource::<TimeUpdateStrategy>();
        world.insert_resource(KeepsTime);
    }
    if world.contains_resource::<KeepsTime>() {
        run(world, bevy_time::time_system, ());
    }
    world.get_resource().copied().unwrap_or_default()
}

fn run_frame(world: &mut World) {
    world.resource_mut::<Stepping>().steps_since_frame = 0;
    let time = frame_time(world);
    if !prepare(world) {
        return;
    }
    let settings = world.resource::<MonsterAiSettings>().clone();
    let length = Duration::from_millis(MonsterAiClock::step_length(&settings));
    let mut clock = world.resource_mut::<MonsterAiClock>();
    // Step 0 is at time 0.
    clock.waited = if clock.step().get() == 0 { length } else { clock.waited.saturating_add(time.delta()) };
    if settings.step_on_frames && !time.is_paused() {
        run_due_steps(world, length, settings.max_catch_up.max(1));
    }
    clock = world.resource_mut::<MonsterAiClock>();
    clock.waited = clock.waited.min(length);
    let drawn = clock.waited.div_duration_f32(length);
    let so_far = std::mem::replace(&mut clock.drawn, drawn);
    run(world, sense::track_parents, ());
    run(world, glide, so_far);
    run(world, publish_velocities, ());
}

/// Runs up to `most` of the steps that have been waited for, and drops the time of any more.
fn run_due_steps(world: &mut World, length: Duration, most: u32) {
    for _ in 0..most {
        let mut clock = world.resource_mut::<MonsterAiClock>();
        let Some(left) = clock.waited.checked_sub(length) else { break };
        clock.waited = left;
        step(world);
    }
    let mut clock = world.resource_mut::<MonsterAiClock>();
    clock.waited = Duration::from_nanos((clock.waited.as_nanos() % length.as_nanos()) as u64);
}
