//! A game's own condition and action, used from a table: `cargo run --example custom_rules`.
//!
//! A thief brawls by day. Once night falls it picks its victim's pocket, and runs.

use std::error::Error;

use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_monster_ai::{RuleInput, prelude::*};
use bevy_transform::components::Transform;

const TABLES: &str = r#"(
    monsters: [(
        id: 1, name: "thief", attrs: {"ap": 1},
        rules: [(list: [(
            when: [Custom("after hour", 20), TargetInRange(1.5)],
            target: Current,
            once: true,
            do: [Custom("steal", 30), Flee(5)],
        )])],
    )],
)"#;

#[derive(Resource)]
struct Hour(f64);

#[derive(Component)]
struct Purse(f64);

/// A condition is any system that takes a `RuleInput` and returns a `bool`.
fn after_hour(In(rule): In<RuleInput>, hour: Res<Hour>) -> bool {
    rule.args.first().is_some_and(|&from| hour.0 >= from)
}

/// An action is any system that takes a `RuleInput`.
fn steal(In(rule): In<RuleInput>, mut purses: Query<&mut Purse>) {
    let (Some(victim), Some(&wanted)) = (rule.target, rule.args.first()) else { return };
    if let Ok([mut own, mut theirs]) = purses.get_many_mut([rule.entity, victim]) {
        let taken = wanted.min(theirs.0);
        (own.0, theirs.0) = (own.0 + taken, theirs.0 - taken);
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut app = App::new();
    app.add_plugins(MonsterAiPlugin::new(Tables::parse(TABLES)?))
        .add_monster_condition("after hour", after_hour)
        .add_monster_action("steal", steal);

    let world = app.world_mut();
    let player = world.spawn((Player::new(), Purse(100.0))).id();
    let thief = world.spawn((Monster::new("thief"), Purse(0.0), Transform::from_xyz(4.0, 0.0, 0.0))).id();
    for hour in 18..=21 {
        world.insert_resource(Hour(hour.into()));
        (0..4).for_each(|_| world.step_monster_ai());
        let gold = world.get::<Purse>(player).ok_or("the player is gone")?.0;
        let away = world.get::<BattleMove>(thief).ok_or("the thief is gone")?.position().length();
        println!("{hour}:00  the player has {gold:3} gold, and the thief is {away:.1} away");
    }
    Ok(())
}
