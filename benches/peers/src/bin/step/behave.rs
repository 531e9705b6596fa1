//! A behaviour tree with bevy_behave. Its tasks run for as long as they apply, and the tree sleeps meanwhile.

// Bevy's derives name `bevy_ecs`, which must be this module's version.
use bevy_018::ecs as bevy_ecs;
use bevy_018::prelude::*;
use bevy_behave::prelude::*;

use crate::workload::REACH;

crate::scene::scene!(BevyBehave, setup, On);

#[derive(Clone, Component)]
struct Idle;

#[derive(Clone, Component)]
struct Chase;

#[derive(Clone, Component)]
struct Attack;

fn setup(app: &mut App, monsters: impl Iterator<Item = (Target, Transform)>) {
    app.init_resource::<Time>()
        .add_plugins(BehavePlugin::new(Update).with_synchronous())
        .add_systems(Update, (sense, (idle, chase, attack)).chain().before(BehaveSet));
    let tree = behave! {
        Behave::Forever => {
            Behave::Fallback => {
                Behave::Sequence => {
                    Behave::spawn(Chase),
                    Behave::spawn(Attack),
                },
                Behave::spawn(Idle),
            }
        }
    };
    for monster in monsters {
        app.world_mut().spawn(monster).with_child(BehaveTree::new(tree.clone()));
    }
}

fn idle(tasks: Query<&BehaveCtx, With<Idle>>, targets: Query<&Target>, mut commands: Commands) {
    for task in &tasks {
        if targets.get(task.target_entity()).is_ok_and(|target| target.0.is_some()) {
            commands.trigger(task.success());
        }
    }
}

fn chase(
    tasks: Query<&BehaveCtx, With<Chase>>,
    mut monsters: Query<(&Target, &mut Transform)>,
    mut commands: Commands,
) {
    for task in &tasks {
        let Ok((&Target(Some(seen)), mut transform)) = monsters.get_mut(task.target_entity()) else {
            commands.trigger(task.failure());
            continue;
        };
        if approach(&mut transform, seen) {
            commands.trigger(task.success());
        }
    }
}

fn attack(tasks: Query<&BehaveCtx, With<Attack>>, targets: Query<&Target>, mut commands: Commands) {
    for task in &tasks {
        match targets.get(task.target_entity()).ok().and_then(|target| target.0) {
            Some(seen) if seen.distance <= REACH => commands.trigger(Attacked { player: seen.id }),
            _ => commands.trigger(task.success()),
        }
    }
}
