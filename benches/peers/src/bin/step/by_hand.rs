//! Plain systems, with no AI toolkit: the least that the task can cost in Bevy.

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_transform::prelude::*;

use crate::workload::REACH;

crate::scene::scene!(ByHand, setup, On);

fn setup(app: &mut App, monsters: impl Iterator<Item = (Target, Transform)>) {
    app.add_systems(Update, (sense, act).chain());
    app.world_mut().spawn_batch(monsters);
}

fn act(mut monsters: Query<(&Target, &mut Transform)>, mut commands: Commands) {
    for (target, mut transform) in &mut monsters {
        let Some(seen) = target.0 else { continue };
        if seen.distance <= REACH {
            commands.trigger(Attacked { player: seen.id });
        } else {
            approach(&mut transform, seen);
        }
    }
}
