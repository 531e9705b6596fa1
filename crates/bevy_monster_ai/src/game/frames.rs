//! Running steps from the game's frames.

use std::time::Duration;

use bevy_app::{App, RunFixedMainLoop, RunFixedMainLoopSystems};
use bevy_ecs::prelude::*;
use bevy_time::{Real, Time, TimeUpdateStrategy, Virtual};

use super::step::{StepsSinceFrame, prepare, step};
use crate::{
    base::{MonsterAiClock, MonsterAiSettings},
    events::{Outbox, run},
    stages::{
        glide::{glide, notice_moves, publish_velocities},
        sense,
    },
};

/// The plugin's work in each frame: it runs the steps that are due, and moves each `Transform` along its leg. It is in
/// the schedule `RunFixedMainLoop`, after the fixed steps and before `Update`. Order against it whatever else writes
/// transforms there, such as a physics engine's interpolation.
#[derive(SystemSet, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct MonsterAiFrame;

/// After this many frames in a row that drop time, the game is told.
const SLOW_FRAMES: u32 = 3;

/// Present if the app has no `TimePlugin`, so that time has to be run from here.
#[derive(Resource)]
struct KeepsTime;

pub(crate) fn install(app: &mut App) {
    app.configure_sets(RunFixedMainLoop, MonsterAiFrame.in_set(RunFixedMainLoopSystems::AfterFixedMainLoop))
        .add_systems(RunFixedMainLoop, run_frame.in_set(MonsterAiFrame));
}

/// The game's time since the last frame, as it scales it; `None` while it is paused.
fn frame_time(world: &mut World) -> Option<Duration> {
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
    let time = world.get_resource::<Time<Virtual>>().filter(|time| !time.is_paused())?;
    if time.delta() < time.max_delta() {
        return Some(time.delta());
    }
    // Bevy has capped the frame, by default at half a step. The plugin's own cap is `max_catch_up`.
    let uncapped = world.resource::<Time<Real>>().delta().as_secs_f64() * time.relative_speed_f64();
    Some(Duration::try_from_secs_f64(uncapped).unwrap_or(Duration::MAX).max(time.delta()))
}

fn run_frame(world: &mut World, mut slow_frames: Local<u32>) {
    world.resource_mut::<StepsSinceFrame>().0 = 0;
    let time = frame_time(world);
    if !prepare(world) {
        return;
    }
    let settings = world.resource::<MonsterAiSettings>().clone();
    let length = Duration::from_millis(MonsterAiClock::step_length(&settings));
    let mut clock = world.resource_mut::<MonsterAiClock>();
    // Step 0 is at time 0.
    clock.waited = if clock.step().get() == 0 { length } else { clock.waited.saturating_add(time.unwrap_or_default()) };
    if settings.step_on_frames && time.is_some() {
        let dropped_time = run_due_steps(world, length, settings.max_catch_up.max(1));
        note_pace(world, dropped_time, &mut slow_frames);
    }
    run(world, sense::track_parents, ());
    run(world, notice_moves, None);
    clock = world.resource_mut::<MonsterAiClock>();
    clock.waited = clock.waited.min(length);
    let drawn = clock.waited.div_duration_f32(length);
    let so_far = std::mem::replace(&mut clock.drawn, drawn);
    run(world, glide, so_far);
    run(world, publish_velocities, ());
}

/// One long frame is a hitch. Several in a row mean that the monsters run slow, which is reported once.
fn note_pace(world: &mut World, dropped_time: bool, slow_frames: &mut u32) {
    if *slow_frames < SLOW_FRAMES {
        *slow_frames = if dropped_time { *slow_frames + 1 } else { 0 };
        if *slow_frames == SLOW_FRAMES {
            let message = "frames hold more steps than `MonsterAiSettings::max_catch_up` allows, so the monsters run \
                slow; raise it, or lengthen `step`";
            world.resource_mut::<Outbox>().fault(None, message);
        }
    }
}

/// Runs up to `most` of the steps that have been waited for, and says whether it dropped the time of any more.
fn run_due_steps(world: &mut World, length: Duration, most: u32) -> bool {
    for _ in 0..most {
        let mut clock = world.resource_mut::<MonsterAiClock>();
        let Some(left) = clock.waited.checked_sub(length) else { break };
        clock.waited = left;
        step(world);
    }
    let mut clock = world.resource_mut::<MonsterAiClock>();
    let left = Duration::from_nanos((clock.waited.as_nanos() % length.as_nanos()) as u64);
    std::mem::replace(&mut clock.waited, left) != left
}
