//! Monsters that fly or swim.

use crate::scene::*;

/// A river three cells wide along the whole field, with a wall across it that leaves a gap at its east bank.
fn river() -> Map {
    field_of(|x, y| match (x, y) {
        (0..2, 3) => Cell::Wall,
        (0..3, _) => Cell::Water,
        _ => Cell::Free,
    })
}

fn cell_under(scene: &Scene, unit: Entity) -> Cell {
    let map = scene.app.world().resource::<Map>();
    map.get(map.cell_at(scene.at(unit)))
}

#[test]
fn a_flier_reaches_the_island_that_a_walker_gives_up_on_and_flies_home_again() {
    for (moves, reaches) in [("Walk", false), ("Fly", true)] {
        let mut scene = with_monster(&format!("moves: {moves}")).on(island());
        let (monster, player) = (scene.monster(-1.5, 0.5), scene.player(5.5, 0.5));
        scene.hit(monster, player, 1.0);
        scene.run_to(6.0);
        assert_eq!(scene.lost(player) > 0.0, reaches, "{moves}");
        scene.world().despawn(player);
        scene.run_to(30.0);
        scene.assert_reset(monster, vec2(-1.5, 0.5));
    }
}

#[test]
fn a_flier_goes_round_walls_by_way_of_the_water() {
    let cell = |x, y| {
        if x != 2 {
            Cell::Free
        } else if y == 6 {
            Cell::Water
        } else {
            Cell::Wall
        }
    };
    let mut scene = with_monster("moves: Fly").on(field_of(cell));
    let (monster, player) = (scene.monster(0.5, 0.5), scene.player(5.5, 0.5));
    scene.hit(monster, player, 1.0);
    scene.run_until(10.0, |scene| {
        scene.assert_clear(monster);
        scene.lost(player) > 0.0
    });
}

#[test]
fn a_swimmer_bites_from_the_water_and_lets_be_whoever_is_inland() {
    let mut scene = with_monster("moves: Swim").on(river());
    let (monster, player) = (scene.monster(0.5, 0.5), scene.player(-0.5, 7.5));
    scene.hit(monster, player, 1.0);
    scene.run_until(10.0, |scene| {
        scene.assert_clear(monster);
        scene.lost(player) > 0.0
    });
    scene.teleport(player, -4.5, 7.5);
    scene.run_until(30.0, |scene| {
        assert_eq!(cell_under(scene, monster), Cell::Water);
        !scene.fights(monster) && scene.at(monster) == vec2(0.5, 0.5)
    });
}

#[test]
fn a_walker_and_a_swimmer_after_one_player_each_take_their_own_way() {
    let both = r#"monsters: [(id: 1, name: "m", track_range: 40), (id: 2, name: "eel", moves: Swim)]"#;
    let cell = |x, y| match (x, y) {
        (-6..6, 3) => Cell::Wall,
        (6..8, _) | (0..6, 0 | 6) => Cell::Water,
        _ => Cell::Free,
    };
    let mut scene = with_tables(both).on(field_of(cell));
    let pair = [scene.monster(0.5, 1.5), scene.spawn(Monster::new("eel"), 0.5, 0.5)];
    let player = scene.spawn(Player::new().attr("hp_max", 1000.0), 0.5, 7.5);
    pair.into_iter().for_each(|monster| scene.hit(monster, player, 1.0));
    scene.run_until(15.0, |scene| {
        pair.into_iter().for_each(|monster| scene.assert_clear(monster));
        pair.iter().all(|&monster| !scene.victims(monster).is_empty())
    });
}

#[test]
fn swimmers_spawn_spread_over_the_water_and_one_put_on_land_comes_out_in_it() {
    let zone =
        r#"monsters: (id: 1, name: "m", moves: Swim), spawn_points: (monster: "m", count: 12, at: (1.5, -8), area: 4)"#;
    let mut scene = with_tables(zone).on(river());
    let beached = scene.monster(9.5, 9.5);
    scene.steps(2);
    assert_eq!(scene.at(beached), vec2(2.5, 9.5));
    let all = scene.living("m");
    assert!(all.iter().all(|&unit| cell_under(&scene, unit) == Cell::Water));
    assert!(all.iter().filter(|&&unit| scene.at(unit) == vec2(1.5, -8.0)).count() < 3);
}

#[test]
fn a_swimmer_on_a_dry_map_stays_where_it_is_and_bites_what_comes_near() {
    let mut scene = with_monster("moves: Swim").on(field(|_, _| false));
    let (monster, player) = (scene.monster(0.5, 0.5), scene.player(4.5, 0.5));
    scene.run_to(3.0);
    assert_eq!((scene.at(monster), scene.lost(player)), (vec2(0.5, 0.5), 0.0));
    scene.teleport(player, 1.5, 0.5);
    scene.run_until(10.0, |scene| scene.lost(player) > 0.0);
}

#[test]
fn a_push_takes_a_flier_over_the_water_and_stops_a_walker_at_the_bank() {
    for (moves, ends_at) in [("Walk", -0.4), ("Fly", 2.0)] {
        let zone = format!(
            r#"monsters: [
                (id: 1, name: "m", moves: {moves}, move_speed: 0, attack: Never),
                (id: 2, name: "bully", faction: "heroes", move_speed: 0, attack: Push(3)),
            ]"#
        );
        let mut scene = with_tables(&zone).on(river());
        let monster = scene.monster(-1.0, -5.0);
        scene.spawn(Monster::new("bully"), -2.0, -5.0);
        scene.run_to(3.0);
        assert!((scene.at(monster).x - ends_at).abs() < 0.01, "{moves}: {}", scene.at(monster));
    }
}

#[test]
fn a_flier_that_becomes_a_walker_over_the_water_comes_down_on_land() {
    let zone = r#"monsters: [
        (id: 1, name: "m", moves: Fly, move_speed: 1, rules: (list: (after: 2, do: Become("grub")))),
        (id: 2, name: "grub"),
    ]"#;
    let mut scene = with_tables(zone).on(river());
    let (monster, player) = (scene.monster(-0.5, -5.5), scene.player(6.5, -5.5));
    scene.hit(monster, player, 1.0);
    scene.run_until(2.0, |scene| cell_under(scene, monster) == Cell::Water);
    scene.run_until(3.0, |scene| !scene.living("grub").is_empty());
    scene.assert_clear(monster);
}

#[test]
fn a_reload_that_grounds_or_widens_a_monster_moves_it_to_where_it_fits() {
    for (fields, ends_at) in [("", vec2(-0.5, 5.5)), ("moves: Fly, radius: 1.8", vec2(0.5, 5.8))] {
        let mut scene = with_monster("moves: Fly").on(river());
        let monster = scene.monster(0.5, 5.5);
        scene.steps(3);
        scene.world().insert_resource(tables(&format!(r#"monsters: (id: 1, name: "m", {fields})"#)));
        scene.step();
        assert!(scene.at(monster).abs_diff_eq(ends_at, 0.01), "{fields}: {}", scene.at(monster));
    }
}

#[test]
fn dashing_or_blinking_to_the_shore_does_not_keep_a_monster_in_a_fight_that_it_cannot_reach() {
    for effects in ["Dash", "Blink(Target)", r#"[Dash, After(0, Use("slam"))]"#] {
        let zone = format!(
            r#"skills: [
                (name: "lunge", range: 8, cooldown: 3, effects: {effects}),
                (name: "slam", range: 0, area: (radius: 1), effects: Damage(10)),
            ],
            monsters: (id: 1, name: "m", moves: Swim, skills: "lunge")"#
        );
        let mut scene = with_tables(&zone).on(river());
        let (monster, player) = (scene.monster(2.5, -5.5), scene.player(-4.5, -5.5));
        scene.run_until(7.0, |scene| {
            scene.hit(monster, player, 1.0);
            scene.state(monster) == LifeState::Back
        });
        assert!(scene.count::<SkillUsed>() > 1, "{effects}");
    }
}

#[test]
fn a_swimming_pet_waits_at_the_shore_while_its_master_is_inland() {
    let mut scene = with_monster(r#"faction: "heroes", moves: Swim, catch_up: 3"#).on(river());
    let master = scene.player(-9.5, -5.5);
    let pet = scene.spawn(Monster::new("m").summoner(master), 2.5, -15.5);
    for step in 0..20 {
        scene.teleport(master, -9.5 + 0.2 * step as f32, -5.5);
        scene.step();
    }
    assert!(scene.at(pet).distance(vec2(0.5, -5.5)) < 3.0, "{}", scene.at(pet));
    assert_eq!(scene.count::<Displaced>(), 1);
}
