//! All that the peers have in common, so that they differ only in how a monster decides.

/// Defines the players, the sensing systems and a `Contender` called `$name`, on whichever Bevy is in scope.
///
/// `$setup` adds the deciding systems to an app that has its players, and spawns the monsters that it is given. `$on` is
/// what that Bevy calls an observer's first parameter.
macro_rules! scene {
    ($name:ident, $setup:ident, $on:ident) => {
        #[derive(Component, Default)]
        struct Player {
            hits: u64,
        }

        #[derive(Event)]
        struct Attacked {
            player: Entity,
        }

        #[derive(Component, Default)]
        struct Target(Option<$crate::nearest::Seen<Entity>>);

        #[derive(Resource, Default)]
        struct Players($crate::nearest::PlayerGrid<Entity>);

        fn sense(
            mut grid: ResMut<Players>,
            players: Query<(Entity, &Transform), With<Player>>,
            mut monsters: Query<(&Transform, &mut Target)>,
        ) {
            let point = |transform: &Transform| [transform.translation.x, transform.translation.y];
            grid.0.fill(players.iter().map(|(player, transform)| (player, point(transform))));
            for (transform, mut target) in &mut monsters {
                target.0 = grid.0.nearest(point(transform));
            }
        }

        /// Walks one step towards a player, and says whether that brings it within reach.
        fn approach(transform: &mut Transform, seen: $crate::nearest::Seen<Entity>) -> bool {
            use $crate::workload::{REACH, STRIDE, TOUCHING};
            if seen.distance <= TOUCHING {
                return true;
            }
            let stride = STRIDE.min(seen.distance - TOUCHING);
            let at = &mut transform.translation;
            at.x += (seen.at[0] - at.x) * stride / seen.distance;
            at.y += (seen.at[1] - at.y) * stride / seen.distance;
            seen.distance - stride <= REACH
        }

        fn count_hit(attack: $on<Attacked>, mut players: Query<&mut Player>) {
            if let Ok(mut player) = players.get_mut(attack.player) {
                player.hits += 1;
            }
        }

        pub struct $name {
            app: App,
            players: Vec<Entity>,
        }

        impl $crate::workload::Contender for $name {
            fn new(workload: &$crate::workload::Workload) -> Self {
                let place = |&[x, y]: &[f32; 2]| Transform::from_xyz(x, y, 0.0);
                let mut app = App::new();
                app.init_resource::<Players>().add_observer(count_hit);
                let players = workload.players.iter().map(|at| (Player::default(), place(at)));
                let players = app.world_mut().spawn_batch(players).collect();
                $setup(&mut app, workload.monsters.iter().map(|at| (Target::default(), place(at))));
                $name { app, players }
            }

            fn move_players(&mut self, players: &[[f32; 2]]) {
                for (&player, &[x, y]) in self.players.iter().zip(players) {
                    self.app.world_mut().entity_mut(player).insert(Transform::from_xyz(x, y, 0.0));
                }
            }

            fn step(&mut self) {
                self.app.update();
            }

            fn attacks(&mut self) -> u64 {
                let players = self.players.iter().filter_map(|&player| self.app.world().get::<Player>(player));
                players.map(|player| player.hits).sum()
            }
        }
    };
}

pub(crate) use scene;
