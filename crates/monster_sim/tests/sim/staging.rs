use std::time::Duration;

use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_monster_ai::{
    BattleMove, CombatState, MonAttrs, MonsterAiClock, MonsterAiSet, MonsterAiStep, MonsterAiWorld, Unit,
};
use bevy_time::TimeUpdateStrategy;
use bevy_transform::components::Transform;
use monster_sim::Scenario;

use crate::workshop::{fixture, wolf_and_hunter};

#[derive(Resource, Default)]
struct Film(Vec<String>);

fn film(units: Query<(&Unit, &Name, &Transform, &BattleMove, &MonAttrs, &CombatState)>, mut film: ResMut<Film>) {
    let mut units: Vec<_> = units.iter().collect();
    units.sort_by_key(|unit| unit.0.id());
    let lines = units.into_iter().map(|(_, name, transform, movement, attrs, combat)| {
        format!("{name} {} {:?} {} {}\n", transform.translation, movement.leg(), attrs.hp(), combat.reason())
    });
    film.0.push(lines.collect());
}

/// Every unit after each of the first 80 steps, driven by frames of this length or else by hand.
fn play(scenario: &Scenario, frame: Option<u64>) -> Vec<String> {
    let mut app = App::new();
    scenario.install(&mut app);
    app.init_resource::<Film>().add_systems(MonsterAiStep, film.after(MonsterAiSet::Death));
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(frame.unwrap_or(0))));
    while app.world().resource::<MonsterAiClock>().step().get() < 80 {
        if frame.is_some() { app.update() } else { app.step_monster_ai() }
    }
    app.world().resource::<Film>().0[..80].to_vec()
}

#[test]
fn frames_play_the_same_fight_as_steps_by_hand() {
    let cut_short = r#"(
        duration: 9,
        map: Rows(["....................", "...................."]),
        effects: [(name: "stun", duration: 1, statuses: Stun)],
        monsters: [(id: 1, name: "wolf")],
        spawns: [(monster: 1, at: (0.5, 0.5), march: 19), (monster: 1, at: (0.5, 1.5), march: 19)],
        script: [
            (time: 1, action: AddEffect(unit: "wolf#1", effect: "stun")),
            (time: 2, action: SetCell(cell: (6, 1), to: Wall)),
            (time: 3, action: Kill(unit: "wolf#1")),
            (time: 4, action: Revive(unit: "wolf#1")),
        ],
    )"#;
    let scenarios = [Scenario::load(fixture("scenario.ron")), Scenario::parse(cut_short), Ok(Scenario::demo())];
    for scenario in scenarios.map(Result::unwrap) {
        let by_hand = play(&scenario, None);
        for frame in [70, 250] {
            for (step, (framed, by_hand)) in play(&scenario, Some(frame)).iter().zip(&by_hand).enumerate() {
                assert_eq!(framed, by_hand, "step {step}, with frames of {frame} ms");
            }
        }
    }
}

#[test]
fn units_carry_their_labels_and_the_rest_are_numbered_by_monster() {
    let more = r#"spawn_points: [(monster: "wolf", count: 2, at: (30, 0))]"#;
    let first_step = &play(&Scenario::parse(&wolf_and_hunter(more)).unwrap(), None)[0];
    let names: Vec<_> = first_step.lines().filter_map(|line| line.split(' ').next()).collect();
    assert_eq!(names, ["wolf", "hunter", "wolf#1", "wolf#2"]);
}

#[test]
fn every_field_and_action_of_format_1_still_works() {
    let scenario = Scenario::load(fixture("scenario.ron")).unwrap();
    assert_eq!(scenario.verify(), Ok(31));
    assert_eq!(scenario.tables().warnings(), []);
    assert_eq!(scenario.duration(), Duration::from_secs(20));
}

#[test]
fn an_action_lands_before_the_first_step_at_or_after_its_time() {
    let more = r#"
        script: [
            (time: 1.1, action: Hit(by: "hunter", target: "wolf", damage: 7)),
            (time: 1, action: Hit(by: "hunter", target: "wolf", damage: 3)),
            (time: 2.25, action: Walk(unit: "hunter", to: (1, 2), speed: 2)),
        ],
        expect: [
            (time: 0.5, unit: "wolf", hp: 100), (time: 1, unit: "wolf", hp: 97), (time: 1.5, unit: "wolf", hp: 90),
            (time: 2.5, unit: "hunter", at: (1, 0.5)), (throughout: (3.5, 4), unit: "hunter", at: (1, 2)),
        ]"#;
    assert_eq!(Scenario::parse(&wolf_and_hunter(more)).unwrap().verify(), Ok(5));
}
