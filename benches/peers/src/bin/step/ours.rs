//! The whole step of `bevy_monster_ai`: besides the task it keeps health, ledgers, leashes and places round a target.

use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_monster_ai::prelude::*;
use bevy_transform::components::Transform;

use crate::workload::{Contender, Point, REACH, SIDE, STRIDE, VIEW, Workload};

const HEALTH: f64 = 1e9;

#[derive(Component, Default)]
struct Hits(u64);

fn count_hit(attack: On<Attacked>, mut players: Query<&mut Hits>) {
    if let Ok(mut hits) = players.get_mut(attack.target) {
        hits.0 += 1;
    }
}

pub struct Ours {
    app: App,
    players: Vec<Entity>,
}

fn at([x, y]: Point) -> Transform {
    Transform::from_xyz(x, y, 0.0)
}

impl Contender for Ours {
    fn new(workload: &Workload) -> Self {
        // A step is half a second, and an attack deals 1.
        let tables = format!(
            r#"(monsters: [(id: 1, name: "monster", attrs: {{"ap": 1}}, attack_cooldown: 0.5, move_speed: {},
            view_range: {VIEW}, attack_range: {REACH}, track_range: {SIDE}, attack_type: "nearest")])"#,
            2.0 * STRIDE
        );
        let mut app = App::new();
        app.add_plugins(MonsterAiPlugin::new(Tables::parse(&tables).expect("the tables are valid")))
            .add_observer(count_hit);
        let world = app.world_mut();
        for &monster in &workload.monsters {
            world.spawn((Monster::new(1), at(monster)));
        }
        let player = |&player| world.spawn((Player::new().attr("hp_max", HEALTH), Hits::default(), at(player))).id();
        Self { players: workload.players.iter().map(player).collect(), app }
    }

    fn move_players(&mut self, players: &[Point]) {
        for (&player, &to) in self.players.iter().zip(players) {
            *self.app.world_mut().get_mut(player).expect("players stay") = at(to);
        }
    }

    fn step(&mut self) {
        self.app.step_monster_ai();
    }

    fn attacks(&mut self) -> u64 {
        self.players.iter().filter_map(|&player| self.app.world().get::<Hits>(player)).map(|hits| hits.0).sum()
    }
}
