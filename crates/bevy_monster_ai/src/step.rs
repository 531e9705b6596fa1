//! The step: its order, and what drives it.

use std::time::Duration;

use bevy_app::{App, RunFixedMainLoop, RunFixedMainLoopSystems};
use bevy_ecs::{
    prelude::*,
    schedule::{ScheduleLabel, SingleThreadedExecutor},
};
use bevy_time::{Real, Time, TimeUpdateStrategy, Virtual};

use crate::{
    apply_orders::carry_out_early,
    events::Outbox,
    glide::{glide, publish_velocities},
    index::KindCache,
    scratch::{Batch, Pass},
    settings::MonsterAiSettings,
    stages::{act, apply_changes, call_respond, combat_state, death, sense, spawn, steer, target_select},
    zone::{MonsterAiClock, Pending},
};

/// The schedule that runs once a step. Add your own systems to it, before or after a [`MonsterAiSet`].
#[derive(ScheduleLabel, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct MonsterAiStep;

/// The stages of a [`MonsterAiStep`], in order. To supply one yourself, give it a run condition that is false. The
/// step's events fire after the last.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum MonsterAiSet {
    /// Units finish their legs, and the positions that the game has set are read.
    Sense,
    /// Spawn points and waves make their monsters.
    Spawn,
    /// Alerts spread, lost targets are dropped, and fights time out or are given up.
    CombatState,
    /// At the end of a cycle, slots post calls and then answer them.
    CallRespond,
    /// Monsters choose their targets.
    TargetSelect,
    /// Casts land, rules fire and attacks are made. Nobody is hurt yet.
    Act,
    /// Monsters plan their next legs.
    Steer,
    /// The step's damage, healing and effects land together, and deaths are decided.
    Death,
}

fn add_stages(schedule: &mut Schedule) {
    use MonsterAiSet::*;

    // Every stage needs the one before it, so threads are used within stages rather than between them.
    schedule.set_executor(SingleThreadedExecutor::new());
    schedule.configure_sets((Sense, Spawn, CombatState, CallRespond, TargetSelect, Act, Steer, Death).chain());
    schedule.add_systems((
        (
            sense::watch_map,
            sense::track_parents,
            sense::read_positions,
            sense::rewind_glide,
            sense::update_index,
            apply_changes,
        )
            .chain()
            .in_set(Sense),
        (spawn::run_spawners, spawn::place_units, sense::watch_map).chain().in_set(Spawn),
        (combat_state::spread_news, combat_state::run_timers, apply_changes, combat_state::link_packs)
            .chain()
            .in_set(CombatState),
        (call_respond::post_calls, call_respond::answer_calls, apply_changes).chain().in_set(CallRespond),
        (target_select::select_targets, apply_changes).chain().in_set(TargetSelect),
        (act::finish_casts, act::ask_custom_conditions, act::run_rules, act::make_attacks, apply_changes)
            .chain()
            .in_set(Act),
        (
            sense::watch_map,
            steer::check_settled,
            steer::plan_legs,
            steer::search_routes,
            steer::follow_new_routes,
            steer::fall_asleep,
            apply_changes,
        )
            .chain()
            .in_set(Steer),
        (
            death::end_cycle,
            death::tick_effects,
            death::mark_victims,
            death::land_blows,
            death::settle,
            spawn::place_units,
            death::gather_leavers,
            death::drop_the_dead,
            apply_changes,
        )
            .chain()
            .in_set(Death),
    ));
}

pub(crate) fn install(app: &mut App) {
    app.edit_schedule(MonsterAiStep, add_stages)
        .init_resource::<Frames>()
        .add_systems(RunFixedMainLoop, run_frame.in_set(RunFixedMainLoopSystems::AfterFixedMainLoop));
}

/// Stepping by hand, for simulations, servers and tests.
pub trait MonsterAiWorld: crate::sealed::Sealed {
    /// Runs exactly one step, even while the game is paused. It does nothing until the tables have loaded.
    fn step_monster_ai(&mut self);
}

impl MonsterAiWorld for World {
    fn step_monster_ai(&mut self) {
        let Some(mut frames) = self.get_resource_mut::<Frames>() else {
            return log::warn!("step_monster_ai was called on a world without MonsterAiPlugin");
        };
        frames.steps_since_last += 1;
        // Only frames clear Bevy's record of removed components, so a loop without any has to do it.
        if frames.steps_since_last.is_multiple_of(Frames::PRESUMED_ABSENT) {
            self.clear_trackers();
        }
        if step(self) {
            self.resource_mut::<MonsterAiClock>().waited = Duration::ZERO;
        }
    }
}

impl MonsterAiWorld for App {
    fn step_monster_ai(&mut self) {
        self.world_mut().step_monster_ai();
    }
}

#[derive(Resource, Default)]
struct Frames {
    steps_since_last: u64,
    stepping: bool,
    /// Whether the app has no `TimePlugin`, so that time has to be run from here.
    keeps_time: bool,
}

impl Frames {
    const PRESUMED_ABSENT: u64 = 1024;
}

/// Takes in new tables, new units and waiting orders. Returns whether there are tables.
fn prepare(world: &mut World) -> bool {
    world.flush();
    spawn::take_tables(world);
    let ready = world.resource::<KindCache>().ready;
    if ready {
        run(world, carry_out_early);
    }
    Outbox::deliver(world);
    ready
}

fn step(world: &mut World) -> bool {
    if std::mem::replace(&mut world.resource_mut::<Frames>().stepping, true) {
        world.resource_mut::<Outbox>().fault(None, "a step cannot be run from inside a step");
        return false;
    }
    let ready = prepare(world);
    if ready {
        let settings = world.resource::<MonsterAiSettings>().clone();
        world.resource_mut::<MonsterAiClock>().begin_step(&settings);
        Outbox::note_observers(world);
        world.run_schedule(MonsterAiStep);
        Outbox::deliver(world);
        run(world, death::despawn_leavers);
        run(world, publish_velocities);
        world.resource_mut::<Pending>().end_step();
        // A mass spawn or a great battle must not hold its buffers for ever.
        if world.resource::<MonsterAiClock>().step().get().is_multiple_of(64) {
            *world.resource_mut::<Pass>() = Pass::default();
            world.resource_mut::<Pending>().batch = Batch::default();
            world.resource_mut::<Outbox>().shrink();
        }
        world.resource_mut::<MonsterAiClock>().end_step();
    }
    world.resource_mut::<Frames>().stepping = false;
    ready
}

fn run<M>(world: &mut World, system: impl IntoSystem<(), (), M> + 'static) {
    if let Err(error) = world.run_system_cached(system) {
        log::error!("the monster AI could not run: {error}");
    }
}

/// The game's time, as it pauses and scales it.
fn frame_time(world: &mut World) -> Time<Virtual> {
    if !world.contains_resource::<Time<Real>>() {
        world.init_resource::<Time>();
        world.init_resource::<Time<Real>>();
        world.init_resource::<Time<Virtual>>();
        world.init_resource::<Time<bevy_time::Fixed>>();
        world.init_resource::<TimeUpdateStrategy>();
        world.resource_mut::<Frames>().keeps_time = true;
    }
    if world.resource::<Frames>().keeps_time {
        run(world, bevy_time::time_system);
    }
    world.get_resource().copied().unwrap_or_default()
}

fn run_frame(world: &mut World) {
    world.resource_mut::<Frames>().steps_since_last = 0;
    let time = frame_time(world);
    if !prepare(world) {
        return;
    }
    let settings = world.resource::<MonsterAiSettings>().clone();
    let length = Duration::from_millis(MonsterAiClock::step_length(&settings));
    let mut clock = world.resource_mut::<MonsterAiClock>();
    // Step 0 is at time 0.
    let mut waited = if clock.step().get() == 0 { length } else { clock.waited.saturating_add(time.delta()) };
    if settings.step_on_frames && !time.is_paused() {
        for _ in 0..settings.max_catch_up.max(1) {
            if waited < length || !step(world) {
                break;
            }
            waited -= length;
        }
        waited = Duration::from_nanos((waited.as_nanos() % length.as_nanos()) as u64);
    }
    clock = world.resource_mut::<MonsterAiClock>();
    clock.waited = waited.min(length);
    clock.drawn = clock.waited.div_duration_f32(length);
    run(world, sense::track_parents);
    run(world, glide);
    run(world, publish_velocities);
}
