//! Hundreds of units in one place, where the index searches in another way than among a few.

use fastrand::Rng;

use crate::scene::*;

fn pile(scene: &mut Scene, count: usize, side: f32) -> Vec<Entity> {
    let mut rng = Rng::with_seed(1);
    (0..count).map(|_| scene.monster(side * rng.f32(), side * rng.f32())).collect()
}

fn stacks(scene: &Scene, unit: Entity) -> usize {
    scene.get::<MonAttrs>(unit).effects_in_full().find(|it| it.name == "brave").map_or(0, |it| it.stacks as usize)
}

fn with_aura(area: &str) -> Scene {
    with_tables(&format!(
        r#"effects: [(name: "brave", stacking: Stack(4), bonuses: {{"ap": 1}}), (name: "flag", aura: ({area}, effect: "brave"))],
        monsters: [(id: 1, name: "m")]"#
    ))
}

#[test]
fn each_unit_has_a_stack_for_each_aura_that_reaches_it_up_to_the_most() {
    let mut scene = with_aura("radius: 1, on: Allies");
    let all = pile(&mut scene, 400, 10.0);
    all[..100].iter().for_each(|&owner| scene.tell(Order::add_effect(owner, "flag")));
    for owners in [100, 50] {
        all[owners..].iter().for_each(|&former| scene.tell(Order::remove_effect(former, "flag")));
        scene.steps(2);
        for &unit in &all {
            let near = all[..owners].iter().filter(|&&owner| scene.at(owner).distance(scene.at(unit)) <= 1.0);
            assert_eq!(stacks(&scene, unit), near.count().min(4));
        }
    }
}

#[test]
fn an_aura_for_a_few_takes_the_nearest() {
    let mut scene = with_aura("radius: 5, on: Allies, at_most: 2");
    let (all, mut expected) = (pile(&mut scene, 200, 6.0), Vec::new());
    for &owner in &all[..80] {
        scene.tell(Order::add_effect(owner, "flag"));
    }
    scene.steps(2);
    for &owner in &all[..80] {
        let (mut others, far) = (all.clone(), |unit| scene.at(unit).distance(scene.at(owner)));
        others.sort_by(|&one, &other| far(one).total_cmp(&far(other)));
        expected.extend_from_slice(&others[..2]);
    }
    for unit in all {
        assert_eq!(stacks(&scene, unit), expected.iter().filter(|&&other| other == unit).count().min(4));
    }
}

#[test]
fn every_hit_on_a_victim_is_an_event_of_its_own() {
    let mut scene = with_monster("attack_range: 20, view_range: 20");
    let (all, player) = (pile(&mut scene, 60, 3.0), scene.player(8.0, 0.0));
    scene.step();
    let hits = scene.events::<Damaged>();
    assert_eq!(Vec::from_iter(hits.iter().filter_map(|hit| hit.by)), all);
    assert_eq!(hits.iter().map(|hit| hit.amount).sum::<f64>(), scene.lost(player));
}

#[test]
fn a_huge_body_far_away_lends_no_sight_to_a_marcher_but_stops_one_that_meets_it() {
    let mut scene = with_tables(
        r#"monsters: [
            (id: 1, name: "m", view_range: 2, move_speed: 4),
            (id: 2, name: "hill", faction: "heroes", radius: 40, move_speed: 0, aggressive: false, attrs: {"hp_max": 1e9, "ap": 0}),
        ]"#,
    );
    let (marcher, hill) =
        (scene.spawn(Monster::new(1).march(500.0), 0.0, 0.0), scene.spawn(Monster::new(2), 200.0, 0.0));
    scene.player(5.0, 20.0);
    scene.steps(4);
    assert!(!scene.fights(marcher));
    scene.steps(100);
    assert!(scene.target(marcher) == Some(hill) && scene.at(marcher).x <= 200.0 - 40.4 + 0.01);
}
