//! The step, and the order of its stages.

use std::time::Duration;

use super::{
    delivery::{deliver, finally},
    markers::observe_disablers,
    requests::carry_out_waiting,
};
use crate::{
    base::{MonsterAiClock, MonsterAiSettings},
    events::{Outbox, run},
    index::{self, Agenda, KindCache},
    ops::{self, Batch, SpareClock, put_back_resources},
    rules,
    stages::{
        StepPart, StepProgress, act, call_respond, combat_state, death,
        glide::{notice_moves, publish_velocities},
        sense, spawn, steer, target_select,
    },
    world::Pending,
};
use bevy_app::App;
use bevy_ecs::{
    prelude::*,
    schedule::{ScheduleLabel, SingleThreadedExecutor},
};

/// The schedule that runs once a step. Add your own systems to it, before or after a [`MonsterAiSet`].
#[derive(ScheduleLabel, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct MonsterAiStep;

/// The stages of a [`MonsterAiStep`], in order. To supply one yourself, give it a run condition that is false. The
/// step's events fire after the last, but for those up to [`Self::Spawn`], which fire before anybody acts.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum MonsterAiSet {
    /// Units finish their legs, and the positions that the game has set are read.
    Sense,
    /// Spawn points and waves make their monsters.
    Spawn,
    /// Alerts and noises spread, lost targets are dropped, and fights time out or are given up.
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

/// Fires once a step is whole, and its events have fired.
#[derive(Event)]
pub(crate) struct StepEnded;

fn add_stages(schedule: &mut Schedule) {
    use MonsterAiSet::*;

    // Every stage needs the one before it, so threads are used within stages rather than between them.
    schedule.set_executor(SingleThreadedExecutor::new());
    schedule.configure_sets((Sense, Spawn, CombatState, CallRespond, TargetSelect, Act, Steer, Death).chain());
    let sense = (sense::watch_maps, |world: &mut World| {
        run(world, sense::track_parents, ());
        run(world, notice_moves, Some(world.resource::<StepProgress>().began));
        run(world, sense::read_positions, ());
    });
    let spawn = (
        spawn::time_pack_respawns,
        spawn::run_spawners.pipe(spawn::send_dormant),
        spawn::place_units,
        sense::watch_maps,
    );
    let combat_state = (
        ops::drop_lost_enemies,
        ops::spread_noises,
        index::wake_followers,
        combat_state::hear_alerts
            .pipe(combat_state::run_timers)
            .pipe(combat_state::apply_changes)
            .pipe(combat_state::sum_up_groups)
            .pipe(combat_state::lead_groups),
    );
    let call_respond = call_respond::make_calls.pipe(call_respond::answer_calls).pipe(call_respond::apply_answers);
    let target_select =
        (index::wake_followers, index::wake_on_sight, target_select::select_targets.pipe(target_select::apply_choices));
    let act = (
        act::find_ended_casts.pipe(act::finish_casts),
        act::find_ended_retreats.pipe(act::end_retreats),
        rules::raise_triggers,
        rules::ask_custom_conditions.pipe(act::judge_rules).pipe(act::carry_out_rules),
        act::make_attacks.pipe(act::queue_attacks),
    );
    let steer = (
        sense::watch_maps,
        steer::form_up,
        index::wake_followers,
        (steer::plan_legs.pipe(steer::search_routes).pipe(steer::follow_new_routes))
            .pipe(steer::follow_leaders)
            .pipe(steer::place_bodies)
            .pipe(steer::keep_apart)
            .pipe(steer::queue_routes)
            .pipe(steer::apply_findings),
    );
    let death = (
        ops::targets::end_cycle,
        ops::effects::tick_effects,
        ops::land_batch,
        ops::expire_fields.pipe(ops::spread_auras),
        ops::renew_holds.pipe(ops::change_held_effects),
        spawn::place_units,
        index::wake_followers,
        death::find_leavers.pipe(death::gather_leavers),
        ops::drop_lost_enemies,
    );
    schedule.add_systems((
        sense.chain().in_set(Sense),
        spawn.chain().in_set(Spawn),
        announce_spawns.after(Spawn).before(CombatState).ambiguous_with_all(),
        combat_state.chain().in_set(CombatState),
        call_respond.in_set(CallRespond),
        target_select.chain().in_set(TargetSelect),
        act.chain().in_set(Act),
        steer.chain().in_set(Steer),
        death.chain().in_set(Death),
    ));
}

/// What the game adds to a monster in an observer of `Spawned` then holds before the monster acts.
fn announce_spawns(world: &mut World) {
    finally(world, deliver, |world| {
        put_back_resources(world);
        let triggers = world.resource::<KindCache>().triggers.clone();
        if Outbox::keep_only_wanted(world, triggers.iter().filter_map(|trigger| trigger.event)) {
            world.resource_mut::<Agenda>().wake_everyone();
        }
        world.resource_mut::<StepProgress>().part = StepPart::Deciding;
    });
}

pub(crate) fn install(app: &mut App) {
    app.edit_schedule(MonsterAiStep, add_stages).init_resource::<StepProgress>().init_resource::<StepsSinceFrame>();
}

/// Stepping by hand, for simulations, servers and tests.
pub trait MonsterAiWorld: crate::base::Sealed {
    /// Runs exactly one step, even while the game is paused. It does nothing until the tables have loaded.
    fn step_monster_ai(&mut self);
}

impl MonsterAiWorld for World {
    fn step_monster_ai(&mut self) {
        let Some(mut steps) = self.get_resource_mut::<StepsSinceFrame>() else {
            return log::warn!("step_monster_ai was called on a world without MonsterAiPlugin");
        };
        steps.0 += 1;
        // Only frames clear Bevy's record of removed components, so a loop without any has to do it. The game's own
        // idea of what has changed since it last looked must stay as it is.
        if steps.0.is_multiple_of(StepsSinceFrame::MOST) {
            self.last_change_tick_scope(self.last_change_tick(), World::clear_trackers);
        }
        put_back_resources(self);
        self.resource_mut::<MonsterAiClock>().waited = Duration::ZERO;
        step(self);
    }
}

impl MonsterAiWorld for App {
    fn step_monster_ai(&mut self) {
        self.world_mut().step_monster_ai();
    }
}

#[derive(Resource, Default)]
pub(crate) struct StepsSinceFrame(pub u64);

impl StepsSinceFrame {
    /// After this many steps by hand, the app is taken to run no frames.
    const MOST: u64 = 1024;
}

/// Takes in new tables and settings, new units and waiting orders. Returns whether there are tables.
pub(crate) fn prepare(world: &mut World) -> bool {
    let ready = take_in_changes(world);
    if ready {
        run(world, carry_out_waiting, ());
    }
    deliver(world);
    put_back_resources(world);
    ready
}

/// Follows what the game has done to the plugin's resources. Returns whether there are tables.
pub(crate) fn take_in_changes(world: &mut World) -> bool {
    world.flush();
    put_back_resources(world);
    observe_disablers(world);
    ops::take_tables(world);
    let ready = world.resource::<KindCache>().ready;
    if ready {
        index::follow_settings(world);
        ops::follow_layouts(world);
        ops::follow_level(world);
        ops::find_masters(world);
        world.flush();
    }
    ready
}

pub(crate) fn step(world: &mut World) {
    if world.resource::<StepProgress>().part != StepPart::None {
        return world.resource_mut::<Outbox>().fault(None, "a step cannot be run from inside a step");
    }
    if !prepare(world) {
        return;
    }
    let (began, steered) = (world.increment_change_tick(), !world.resource::<StepProgress>().has_skipped_steering);
    *world.resource_mut() =
        StepProgress { part: StepPart::Opening, began, news_was_read: false, has_skipped_steering: true };
    let (settings, level) = (world.resource::<MonsterAiSettings>().clone(), ops::CurrentLevel::of(world));
    world.resource_mut::<MonsterAiClock>().begin_step(&settings);
    *world.resource_mut() = level;
    finally(world, |world| run_stages_and_fire_events(world, steered), finish_step);
    world.trigger(StepEnded);
    world.flush();
}

/// Fires the events of a restored save and, if it was taken among a step's events, finishes that step.
pub(crate) fn deliver_and_finish(world: &mut World) {
    finally(world, deliver, finish_step);
}

/// `has_steered` says whether the steer stage ran in the step before.
fn run_stages_and_fire_events(world: &mut World, has_steered: bool) {
    let (now, skipping) = (world.resource::<MonsterAiClock>().now, world.resource::<MonsterAiSettings>().skipping);
    let mut agenda = world.resource_mut::<Agenda>();
    agenda.advance_to(now);
    if !skipping {
        agenda.wake_everyone();
    }
    if world.try_run_schedule(MonsterAiStep).is_err() {
        world
            .resource_mut::<Outbox>()
            .fault(None, "the schedule `MonsterAiStep` is missing, so the monsters stand still");
    }
    // A stage that the game has turned off leaves its input lying.
    world.resource_mut::<Batch>().clear();
    if !world.resource::<StepProgress>().news_was_read {
        world.resource_mut::<Pending>().forget_news();
    }
    if has_steered && world.resource::<StepProgress>().has_skipped_steering {
        run(world, steer::drop_plans, ());
    }
    world.resource_mut::<Outbox>().keep_all();
    world.resource_mut::<StepProgress>().part = StepPart::Events;
    deliver(world);
}

/// What is left of a step once its events have fired.
fn finish_step(world: &mut World) {
    // An observer may have restored a save, which ends the step.
    if std::mem::take(&mut world.resource_mut::<StepProgress>().part) == StepPart::None {
        return;
    }
    put_back_resources(world);
    death::despawn_leavers(world);
    run(world, publish_velocities, ());
    let mut pending = world.resource_mut::<Pending>();
    (pending.orders, pending.crowd_work) = (0, 0);
    // A mass spawn or a great battle must not hold its buffers for ever.
    if world.resource::<MonsterAiClock>().step().get().is_multiple_of(64) {
        *world.resource_mut::<Batch>() = Batch::default();
        world.resource_mut::<Outbox>().shrink();
    }
    world.resource_mut::<MonsterAiClock>().end_step();
    world.resource_mut::<SpareClock>().0 = world.resource::<MonsterAiClock>().clone();
}
