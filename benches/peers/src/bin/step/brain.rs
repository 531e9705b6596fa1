//! Utility AI with big-brain: two scorers, and two actions that run for as long as they apply.

// Bevy's derives name `bevy_ecs`, which must be this module's version.
use bevy_015::ecs as bevy_ecs;
use bevy_015::prelude::*;
use big_brain::prelude::*;

use crate::workload::REACH;

crate::scene::scene!(BigBrain, setup, Trigger);

#[derive(Clone, Component, Debug, ScorerBuilder)]
struct InReach;

#[derive(Clone, Component, Debug, ScorerBuilder)]
struct InView;

#[derive(Clone, Component, Debug, ActionBuilder)]
struct Attack;

#[derive(Clone, Component, Debug, ActionBuilder)]
struct Chase;

fn setup(app: &mut App, monsters: impl Iterator<Item = (Target, Transform)>) {
    app.add_plugins(BigBrainPlugin::new(PreUpdate)).add_systems(
        PreUpdate,
        (
            sense.before(BigBrainSet::Scorers),
            (score_reach, score_view).in_set(BigBrainSet::Scorers),
            (attack, chase).in_set(BigBrainSet::Actions),
        ),
    );
    // An idle monster has no action at all, which is cheaper than one that does nothing.
    let thinker = || Thinker::build().picker(FirstToScore::new(0.5)).when(InReach, Attack).when(InView, Chase);
    app.world_mut().spawn_batch(monsters.map(|monster| (monster, thinker())));
}

fn score_reach(targets: Query<&Target>, mut scorers: Query<(&Actor, &mut Score), With<InReach>>) {
    for (Actor(actor), mut score) in &mut scorers {
        let seen = targets.get(*actor).ok().and_then(|target| target.0);
        score.set(seen.is_some_and(|seen| seen.distance <= REACH).into());
    }
}

fn score_view(targets: Query<&Target>, mut scorers: Query<(&Actor, &mut Score), With<InView>>) {
    for (Actor(actor), mut score) in &mut scorers {
        score.set(targets.get(*actor).is_ok_and(|target| target.0.is_some()).into());
    }
}

// Both actions start work in the step in which they are spawned, rather than waiting to be requested.

fn attack(
    targets: Query<&Target>,
    mut commands: Commands,
    mut actions: Query<(&Actor, &mut ActionState), With<Attack>>,
) {
    for (Actor(actor), mut state) in &mut actions {
        match targets.get(*actor).ok().and_then(|target| target.0) {
            Some(seen) if seen.distance <= REACH && *state != ActionState::Cancelled => {
                commands.trigger(Attacked { player: seen.id });
                *state = ActionState::Executing;
            }
            _ => *state = ActionState::Failure,
        }
    }
}

fn chase(mut monsters: Query<(&Target, &mut Transform)>, mut actions: Query<(&Actor, &mut ActionState), With<Chase>>) {
    for (Actor(actor), mut state) in &mut actions {
        *state = match monsters.get_mut(*actor) {
            Ok((&Target(Some(seen)), mut transform)) if *state != ActionState::Cancelled => {
                if approach(&mut transform, seen) { ActionState::Success } else { ActionState::Executing }
            }
            _ => ActionState::Failure,
        };
    }
}
