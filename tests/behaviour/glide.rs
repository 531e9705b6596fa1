use glam::{Quat, Vec3};

use crate::scene::*;

const RUNNER: &str = "move_speed: 4, view_range: 30, track_range: 99";

#[test]
fn a_transform_glides_at_constant_speed_on_any_plane_scale_and_parent() {
    let tilted = Transform::from_xyz(5.0, -3.0, 2.0).with_rotation(Quat::from_euler(Default::default(), 0.7, 0.3, 1.1));
    for plane in [Plane::Xy, Plane::Xz] {
        for (scale, parent) in
            [(1.0, None), (32.0, None), (1.0, Some(tilted)), (32.0, Some(tilted.with_scale(Vec3::splat(2.0))))]
        {
            let mut scene = with_monster(RUNNER).set(|settings| (settings.plane, settings.scale) = (plane, scale));
            let space = parent.unwrap_or_default().compute_affine();
            let start = Transform::from_translation(space.inverse().transform_point3(plane.lift(Vec2::ZERO, 7.0)));
            let monster = scene.world().spawn((Monster::new("m"), start)).id();
            if let Some(parent) = parent {
                let root = scene.world().spawn(parent).id();
                scene.world().spawn((Transform::IDENTITY, ChildOf(root))).add_child(monster);
            }
            scene.player(12.0 * scale, 16.0 * scale);
            scene.start_frames();
            for frame in 1..=30 {
                scene.frame(70);
                let drawn = space.transform_point3(scene.get::<Transform>(monster).translation);
                let expected = plane.lift(vec2(0.6, 0.8) * 4.0 * scale * 0.07 * frame as f32, 7.0);
                assert!(drawn.distance(expected) < 1e-3 * scale, "{plane:?} × {scale}: {drawn} is not {expected}");
            }
        }
    }
}

#[test]
fn gliding_follows_the_corners_of_a_leg() {
    let mut scene = with_monster("move_speed: 12").on(field(|x, y| x == 1 && y < 2));
    let (monster, player) = (scene.monster(0.5, -2.5), scene.player(2.5, -6.5));
    scene.hit(monster, player, 1.0);
    scene.start_frames();
    let mut walked = 0.0;
    for _ in 0..100 {
        let before = scene.drawn(monster);
        scene.frame(10);
        assert!(scene.app.world().resource::<Map>().fits(scene.drawn(monster), 0.4));
        walked += scene.drawn(monster).distance(before);
    }
    assert!((11.7..12.01).contains(&walked), "{walked}");
}

/// A monster that is drawn 0.8 along its first leg towards a far player.
fn mid_leg(tables: &str) -> (Scene, Entity) {
    let mut scene =
        with_tables(&format!(r#"{tables} monsters: [(id: 1, name: "m", {RUNNER})]"#)).on(field(|_, _| false));
    let (monster, _) = (scene.monster(0.5, 0.5), scene.player(18.5, 0.5));
    scene.start_frames();
    scene.frame(200);
    assert!(scene.drawn(monster).abs_diff_eq(vec2(1.3, 0.5), 1e-5));
    (scene, monster)
}

#[test]
fn knockback_by_the_game_stands_and_ends_the_leg() {
    let (mut scene, monster) = mid_leg("");
    scene.teleport(monster, -3.0, 2.0);
    scene.frame(100);
    assert_eq!(scene.drawn(monster), vec2(-3.0, 2.0));
    scene.frame(200);
    assert_eq!(
        (scene.drawn(monster), scene.at(monster), scene.motion(monster)),
        (vec2(-3.0, 2.0), vec2(-3.0, 2.0), Motion::Moving)
    );
}

#[test]
fn knockback_into_a_wall_ends_beside_it() {
    let (mut scene, monster) = mid_leg("");
    scene.set_cell(-2.5, 0.5, Cell::Wall);
    scene.frame(10);
    scene.teleport(monster, -2.2, 0.5);
    scene.frame(10);
    scene.frame(280);
    scene.assert_clear(monster);
    assert!(scene.drawn(monster).distance(vec2(-1.55, 0.5)) < 0.1);
}

#[test]
fn a_change_of_height_does_not_end_the_leg() {
    let (mut scene, monster) = mid_leg("");
    scene.world().get_mut::<Transform>(monster).unwrap().translation.z = 9.0;
    scene.frame(300);
    assert_eq!(scene.get::<Transform>(monster).translation, Vec3::new(2.5, 0.5, 9.0));
}

#[test]
fn death_a_stun_and_a_closing_door_end_the_leg_where_it_is_drawn() {
    let ends: [fn(&mut Scene, Entity); 3] = [
        |scene, monster| scene.tell(Order::kill(monster)),
        |scene, monster| scene.tell(Order::add_effect(monster, "stun")),
        |scene, _| scene.set_cell(2.5, 0.5, Cell::Wall),
    ];
    for end in ends {
        let (mut scene, monster) = mid_leg(r#"effects: [(name: "stun", duration: 9, statuses: Stun)],"#);
        let drawn = scene.drawn(monster);
        end(&mut scene, monster);
        for _ in 0..3 {
            scene.frame(100);
            assert_eq!((scene.drawn(monster), scene.at(monster)), (drawn, drawn));
        }
    }
}

#[test]
fn a_standing_monster_rides_along_with_its_parent() {
    let mut scene = with_monster("");
    let raft = scene.world().spawn(Transform::IDENTITY).id();
    let (monster, player) = (scene.spawn((Monster::new("m"), ChildOf(raft)), 1.0, 0.0), scene.player(12.0, 0.0));
    scene.steps(4);
    scene.teleport(raft, 5.0, 0.0);
    scene.step();
    assert_eq!(
        (scene.at(monster), scene.drawn(monster), scene.target(monster)),
        (vec2(6.0, 0.0), vec2(1.0, 0.0), Some(player))
    );
    assert_eq!(scene.get::<BattleMove>(monster).home(), vec2(6.0, 0.0));
}

#[test]
fn with_physics_it_publishes_a_velocity_and_reads_its_position_back() {
    let mut scene = with_monster(RUNNER).on(field(|x, y| x == 3 && y.abs() < 4));
    let monster = scene.spawn((Monster::new("m"), DesiredVelocity::default()), 0.5, 0.5);
    let player = scene.player(6.5, 0.5);
    scene.hit(monster, player, 1.0);
    scene.run_until(9.0, |scene| {
        let velocity = scene.get::<DesiredVelocity>(monster).get();
        assert!(velocity.length() <= 4.001);
        assert_eq!(scene.drawn(monster), scene.at(monster));
        scene.assert_clear(monster);
        // A body with some drag.
        let moved = scene.drawn(monster) + velocity * 0.5 * 0.95;
        scene.teleport(monster, moved.x, moved.y);
        scene.lost(player) > 0.0
    });
    scene.steps(4);
    assert_eq!(scene.get::<DesiredVelocity>(monster).get(), Vec2::ZERO);
}

#[test]
fn a_body_that_physics_never_moves_says_why_it_stands_and_gives_up() {
    let mut scene = with_monster("aggressive: false");
    let monster = scene.spawn((Monster::new("m"), DesiredVelocity::default()), 0.0, 0.0);
    let player = scene.player(6.0, 0.0);
    scene.hit(monster, player, 1.0);
    scene.start_frames();
    (0..10).for_each(|_| scene.frame(100));
    assert_eq!((scene.drawn(monster), scene.motion(monster)), (Vec2::ZERO, Motion::Stopped(Stop::Held)));
    assert_eq!(scene.times(|halted: &Halted| halted.stop == Stop::Held), [0.5]);
    scene.run_until(7.0, |scene| !scene.fights(monster));
}

#[test]
fn a_monster_that_the_game_shifts_in_every_frame_walks_on() {
    for shift in [Vec3::Y * 0.001, Vec3::NEG_X * 0.02] {
        let (mut scene, monster) = mid_leg("");
        for _ in 0..100 {
            scene.world().get_mut::<Transform>(monster).unwrap().translation += shift;
            scene.frame(20);
        }
        let expected = vec2(9.3, 0.5) + 100.0 * shift.truncate();
        assert!(scene.drawn(monster).abs_diff_eq(expected, 0.1), "{}", scene.drawn(monster));
    }
}

#[test]
fn a_monster_that_is_shoved_into_a_wall_comes_out_on_its_own_side() {
    for (side, depth) in [(-1.0, 0.1), (-1.0, 0.9), (1.0, 0.9), (1.0, 1.3)] {
        let mut scene = with_monster("").on(field(|x, _| x == 0));
        let monster = scene.monster(0.5 + 2.0 * side, 0.5);
        scene.step();
        scene.teleport(monster, 0.5 + (0.5 - depth) * side, 0.5);
        scene.step();
        scene.assert_clear(monster);
        assert!((0.89..1.1).contains(&((scene.at(monster).x - 0.5) * side)), "{}", scene.at(monster));
    }
}

#[test]
fn a_conveyor_carries_no_walker_through_a_wall() {
    let mut scene = with_monster(RUNNER).on(field(|_, y| y == 1));
    let (monster, player) = (scene.monster(-15.0, 0.5), scene.player(15.0, 0.5));
    scene.start_frames();
    for _ in 0..600 {
        scene.world().get_mut::<Transform>(monster).unwrap().translation.y += 0.01;
        scene.frame(20);
        assert!(scene.at(monster).y < 0.61, "{}", scene.at(monster));
    }
    assert!(scene.lost(player) > 0.0);
}

#[test]
fn short_steps_move_a_monster_far_from_the_origin() {
    let mut scene = with_monster("move_speed: 1").set(|settings| settings.step = std::time::Duration::from_millis(16));
    let (monster, player) = (scene.monster(999_000.0, 0.0), scene.player(999_006.0, 0.0));
    let arrival = scene.run_until(9.0, |scene| scene.lost(player) > 0.0);
    assert!((3.5..5.5).contains(&arrival), "{arrival} s, at {}", scene.at(monster));
}

#[test]
fn no_number_of_small_shoves_pushes_a_standing_monster_through_a_wall() {
    let mut scene = with_monster("").on(field(|x, _| x == 1));
    let monster = scene.monster(0.0, 0.0);
    scene.start_frames();
    for _ in 0..100 {
        let to = scene.drawn(monster) + vec2(0.3, 0.1);
        scene.teleport(monster, to.x, to.y);
        scene.frame(20);
    }
    assert!(scene.drawn(monster).distance(vec2(0.6, 10.0)) < 0.01, "{}", scene.drawn(monster));
}

#[test]
fn a_monster_that_is_moved_and_then_hit_or_revived_before_the_next_step_has_its_new_home() {
    for was_dead in [false, true] {
        let mut scene = with_monster("");
        let (monster, player) = (scene.monster(0.0, 0.0), scene.player(42.0, 0.0));
        scene.step();
        if was_dead {
            scene.tell(Order::kill(monster));
        }
        scene.teleport(monster, 40.0, 0.0);
        scene.tell(Order::revive(monster));
        scene.hit(monster, player, 1.0);
        scene.steps(3);
        assert_eq!((scene.get::<BattleMove>(monster).home(), scene.victims(monster)), (vec2(40.0, 0.0), vec![player]));
    }
}
