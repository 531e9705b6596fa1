use glam::{Vec3, vec3};

use crate::scene::*;

/// From one corner to the other, rising along x from the first height to the second.
fn slab(from: Vec3, to: Vec3) -> [[Vec3; 3]; 2] {
    [[from, to.with_z(from.z), to], [from, to, from.with_z(to.z)]]
}

/// A yard with a terrace 3 high from x = 10 on, a ramp up to it along z = 0 to 4, and a pit from (2, 8) to (6, 12).
fn ground() -> Vec<[Vec3; 3]> {
    let yard = [(0.0, 0.0, 10.0, 8.0), (0.0, 8.0, 2.0, 12.0), (6.0, 8.0, 20.0, 12.0), (0.0, 12.0, 20.0, 16.0)];
    let yard = yard.map(|(x, z, far_x, far_z)| slab(vec3(x, 0.0, z), vec3(far_x, 0.0, far_z)));
    let (terrace, ramp) =
        (slab(vec3(10.0, 3.0, 0.0), vec3(20.0, 3.0, 16.0)), slab(vec3(4.0, 0.0, 0.0), vec3(10.0, 3.0, 4.0)));
    yard.into_iter().chain([terrace, ramp]).flatten().collect()
}

fn on_terrain(terrain: Terrain) -> Scene {
    let sections = r#"skills: [(name: "stomp", range: 0, area: (radius: 2.5), effects: Damage(5))], monsters: [
        (id: 1, name: "m", view_range: 30, track_range: 60), (id: 2, name: "archer", like: "m", attack_range: 20, move_speed: 0),
    ]"#;
    with_tables(sections).set(|settings| settings.plane = Plane::Xz).on(terrain.build(Plane::Xz).unwrap())
}

fn yard() -> Scene {
    on_terrain(Terrain::new(0.5).walkable(ground()).solids(ground()))
}

impl Scene {
    fn player_at(&mut self, at: Vec3) -> Entity {
        self.world().spawn((Player::new().attr("hp_max", 1e6), Transform::from_translation(at))).id()
    }

    fn height(&self, unit: Entity) -> f32 {
        self.get::<Transform>(unit).translation.y
    }
}

#[test]
fn a_monster_at_the_foot_of_a_cliff_goes_up_the_ramp_and_keeps_to_the_ground() {
    // The origin of a player's body may be its feet or its middle.
    for origin in [0.0, 0.9] {
        let mut scene = yard();
        let (monster, player) =
            (scene.spawn(Monster::new("m"), 9.5, 13.0), scene.player_at(vec3(10.2, 3.0 + origin, 13.0)));
        scene.hit(monster, player, 1.0);
        scene.start_frames();
        for _ in 0..300 {
            let before = scene.height(monster);
            scene.frame(50);
            let Vec2 { x, y: z } = scene.drawn(monster);
            let ground = if x >= 10.0 {
                3.0
            } else if z < 4.0 {
                (x - 4.0).max(0.0) / 2.0
            } else {
                0.0
            };
            assert!(
                (scene.height(monster) - ground).abs() < 0.2 && (scene.height(monster) - before).abs() < 0.2,
                "at {x}, {z}"
            );
            assert!(scene.victims(monster).is_empty() || ground == 3.0, "it strikes from below");
        }
        assert!(!scene.victims(monster).is_empty());
    }
}

#[test]
fn a_player_under_the_edge_of_a_cliff_is_fought_from_below() {
    let mut scene = yard();
    let (above, below) = (scene.spawn(Monster::new("m"), 11.0, 13.0), scene.spawn(Monster::new("m"), 7.0, 14.0));
    let player = scene.player_at(vec3(10.05, 0.0, 13.0));
    scene.hit(above, player, 1.0);
    scene.run_until(4.0, |scene| !scene.victims(below).is_empty());
    scene.run_until(20.0, |scene| !scene.victims(above).is_empty());
    assert_eq!(scene.height(above), 0.0);
}

#[test]
fn nobody_strikes_a_player_on_the_floor_above_and_the_monster_gives_up() {
    let mut scene = yard();
    let (monster, player) = (scene.spawn(Monster::new("m"), 4.0, 14.0), scene.player_at(vec3(4.5, 3.0, 14.0)));
    scene.hit(monster, player, 1.0);
    scene.tell(Order::cast(monster, "stomp", monster));
    scene.run_until(12.0, |scene| scene.lost(monster) == 0.0);
    assert_eq!(scene.lost(player), 0.0);
}

#[test]
fn monsters_go_round_a_pit_and_shoot_across_it_if_the_terrain_knows_that_it_is_no_wall() {
    let wall = [[vec3(2.0, 0.0, 10.1), vec3(6.0, 2.0, 10.1), vec3(2.0, 2.0, 10.1)]];
    for (solids, sees) in [(ground(), true), (Vec::new(), false), (wall.into(), false)] {
        let mut scene = on_terrain(Terrain::new(0.5).walkable(ground()).solids(solids));
        let (archer, chaser) =
            (scene.spawn(Monster::new("archer"), 4.0, 7.0), scene.spawn(Monster::new("m"), 3.0, 7.0));
        let player = scene.player_at(vec3(4.0, 0.0, 13.0));
        scene.hit(chaser, player, 1.0);
        scene.run_until(10.0, |scene| {
            scene.assert_clear(chaser);
            !scene.victims(chaser).is_empty()
        });
        assert_eq!(!scene.victims(archer).is_empty(), sees);
    }
}

#[test]
fn an_archer_below_shoots_at_the_edge_of_a_terrace_but_not_through_its_floor() {
    for (x, is_shot) in [(10.6, true), (18.0, false)] {
        let mut scene = yard();
        let (_, player) = (scene.spawn(Monster::new("archer"), 8.5, 14.0), scene.player_at(vec3(x, 3.0, 14.0)));
        scene.steps(6);
        assert_eq!(scene.lost(player) > 0.0, is_shot, "at {x}");
    }
}

#[test]
fn a_band_of_heights_picks_one_floor() {
    let floors = [0.0, 4.0].map(|y| slab(vec3(-4.0, y, -4.0), vec3(4.0, y, 4.0)));
    let terrain = Terrain::new(1.0).walkable(floors.into_iter().flatten());
    assert_eq!(terrain.build(Plane::Xz).unwrap().height_at(Vec2::ZERO), Some(4.0));
    assert_eq!(terrain.between(-1.0, 2.0).build(Plane::Xz).unwrap().height_at(Vec2::ZERO), Some(0.0));
}

#[test]
fn a_terrain_that_makes_no_map_says_why() {
    for (terrain, why) in [
        (Terrain::new(0.5), "no walkable triangle"),
        (Terrain::new(0.0).walkable(ground()), "cell size"),
        (Terrain::new(f32::NAN).walkable(ground()), "cell size"),
        (Terrain::new(0.001).walkable(ground()), "the limit is 4096"),
        (Terrain::new(0.5).walkable([[Vec3::NAN; 3]]), "corner at"),
        (Terrain::new(0.5).walkable(ground()).between(7.0, 9.0), "holds the middle"),
        (Terrain::new(0.01).walkable(ground().repeat(999)), "use larger cells"),
    ] {
        let error = terrain.build(Plane::Xz).unwrap_err().to_string();
        assert!(error.contains(why), "{error}");
    }
}
