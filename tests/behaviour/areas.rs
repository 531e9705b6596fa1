//! Shapes, aims, fields, and moves that are not walks.

use std::time::Duration;

use crate::scene::*;

/// A monster at the origin that uses only the skill `"s"`.
fn zone(skill: &str) -> (Scene, Entity) {
    let mut scene = with_tables(&format!(
        r#"effects: [(name: "hot", damage: (ap: 0.1)), (name: "root", statuses: Root)],
        skills: [(name: "s", cooldown: 100, {skill})],
        monsters: [(id: 1, name: "m", move_speed: 0, view_range: 20, attack: Never, skills: "s"), (id: 2, name: "post", aggressive: false)]"#
    ));
    let monster = scene.monster(0.0, 0.0);
    (scene, monster)
}

/// Which of the players at these places a skill hurts. The first is its target.
fn hurt<const N: usize>(skill: &str, places: [(f32, f32); N]) -> [bool; N] {
    let (mut scene, monster) = zone(&format!("{skill}, effects: Damage(1)"));
    let players = places.map(|(x, y)| scene.player(x, y));
    scene.tell(Order::cast(monster, "s", players[0]));
    players.map(|player| scene.lost(player) > 0.0)
}

#[test]
fn each_shape_catches_whom_it_should() {
    let places = [(4.0, 0.0), (2.0, 0.5), (4.0, 3.0), (-1.0, 0.0), (7.5, 0.0)];
    assert_eq!(hurt("area: (radius: 6, angle: 90)", places), [true, true, true, false, false]);
    assert_eq!(hurt("area: (length: 8, width: 2)", places), [true, true, false, false, true]);
    assert_eq!(hurt("area: (length: 8, width: 2, at_most: 1)", places), [false, true, false, false, false]);
    assert_eq!(hurt("range: 5, area: (radius: 4, inner: 2.5)", places), [false, false, true, false, true]);
    assert_eq!(hurt("range: 5, area: (radius: 9, at_most: 3)", places), [true, true, true, false, false]);
    assert_eq!(hurt("range: 5, area: (radius: 3.1, chain: 2)", places), [true, true, false, true, false]);
}

#[test]
fn a_fixed_aim_lands_where_it_was_shown_whatever_the_target_does() {
    for area in
        ["area: (radius: 6, angle: 40)", "area: (length: 6, width: 1)", "range: 6, aim: Ground, area: (radius: 1)"]
    {
        for target_goes in [false, true] {
            let (mut scene, _) = zone(&format!("{area}, cast_time: 1.2, effects: Damage(1)"));
            let (target, late) = (scene.player(4.0, 0.0), scene.player(0.0, 9.0));
            scene.step();
            scene.teleport(late, 4.0, 0.2);
            if target_goes {
                _ = scene.world().despawn(target)
            } else {
                scene.teleport(target, -30.0, 0.0)
            }
            scene.steps(3);
            let (shown, used) = (scene.events::<WindingUp>().remove(0), scene.events::<SkillUsed>().remove(0));
            assert_eq!(
                (shown.footprint, shown.follows_target, &used.victims[..]),
                (used.footprint, false, &[late][..])
            );
            assert_eq!((scene.times(|_: &SkillUsed| true), shown.lands_at), (vec![1.5], Duration::from_millis(1500)));
        }
    }
}

#[test]
fn a_wall_shelters_from_a_cone_and_stops_a_push_and_a_dash() {
    let (scene, monster) = zone("area: (length: 9, width: 4), effects: [Damage(1), Push(9), Dash]");
    let mut scene = scene.on(field(|x, _| x == 5));
    let [near, far] = [2.0, 7.0].map(|x| scene.spawn((Monster::new("post"), Faction::HEROES), x, 0.0));
    scene.step();
    assert_eq!([near, far].map(|unit| scene.lost(unit)), [1.0, 0.0]);
    for unit in [near, monster] {
        assert!((4.5..=4.601).contains(&scene.at(unit).x), "{}", scene.at(unit));
        assert_eq!(scene.drawn(unit), scene.at(unit));
    }
}

#[test]
fn the_rooted_do_not_dash() {
    let (mut scene, monster) = zone("range: 9, effects: [Damage(1), Dash]");
    scene.player(5.0, 0.0);
    scene.tell(Order::add_effect(monster, "root"));
    scene.steps(3);
    assert_eq!(scene.count::<SkillUsed>(), 0);
    scene.tell(Order::remove_effect(monster, "root"));
    scene.step();
    assert_eq!(scene.events::<Displaced>()[0].reason, Reason::Dashed);
}

#[test]
fn a_unit_that_the_game_moves_is_left_where_it_is() {
    let (mut scene, _) = zone("range: 0, area: (radius: 3), effects: Push(2)");
    let post = || (Monster::new("post"), Faction::HEROES);
    let units = [
        scene.player(1.0, 0.0),
        scene.spawn((post(), Manual), 0.0, 1.0),
        scene.spawn((post(), DesiredVelocity::default()), -1.0, 0.0),
    ];
    scene.step();
    for (unit, moved) in units.into_iter().zip(scene.events::<Displaced>()) {
        assert_eq!((moved.entity, moved.is_for_the_game, moved.to), (unit, true, 3.0 * scene.drawn(unit)));
    }
    assert_eq!(scene.count::<Displaced>(), 3);
}

#[test]
fn some_actions_run_once_a_cast_however_many_are_caught() {
    let effects = r#"[Damage(1), Field(effect: "hot", radius: 1, duration: 9), Summon(monster: "post", cap: 9), To(Self, Emit("x"))]"#;
    for caught in [0, 3] {
        let (mut scene, _) =
            zone(&format!("range: 9, cast_time: 1, aim: Ground, area: (radius: 2), effects: {effects}"));
        let players = [(); 3].map(|()| scene.player(5.0, 0.0));
        scene.step();
        players[caught..].iter().for_each(|&player| scene.teleport(player, 5.0, 9.0));
        scene.steps(2);
        let counts = [
            scene.count::<Damaged>(),
            scene.count::<FieldChanged>(),
            scene.living("post").len(),
            scene.count::<Emitted>(),
        ];
        assert_eq!(counts, [caught, 1, 1, 1]);
        assert_eq!(scene.events::<FieldChanged>()[0].field.footprint().at, vec2(5.0, 0.0));
    }
}

#[test]
fn a_field_keeps_its_power_when_its_caster_has_gone_and_ends_at_a_reset() {
    for ending in ["time", "fight", "zone"] {
        let (mut scene, monster) = zone(r#"range: 9, effects: Field(effect: "hot", radius: 1, duration: 20)"#);
        let player = scene.player(5.0, 0.0);
        scene.step();
        match ending {
            "time" => _ = scene.world().despawn(monster),
            "fight" => scene.teleport(player, 90.0, 0.0),
            _ => scene.tell(ResetZone::new()),
        }
        let ended_at = scene.run_until(30.0, |scene| scene.events::<FieldChanged>().iter().any(|it| !it.is_there));
        assert_eq!((ending == "time", ending == "time"), (ended_at >= 20.0, scene.lost(player) == 20.0), "{ending}");
    }
}

#[test]
fn the_game_casts_at_a_point_or_in_a_direction_and_reads_how_far_the_cast_has_come() {
    for (area, aim) in
        [("range: 4, area: (radius: 1)", vec2(0.0, 4.0)), ("area: (length: 5, width: 1)", vec2(0.0, 0.1))]
    {
        for by_direction in [false, true] {
            let (mut scene, _) = zone(&format!("{area}, cast_time: 2, effects: Damage(7)"));
            let (player, post) = (scene.player(40.0, 0.0), scene.spawn(Monster::new("post"), 40.0, 4.0));
            scene.tell(if by_direction {
                Order::cast_toward(player, "s", aim)
            } else {
                Order::cast_at(player, "s", aim + Vec2::X * 40.0)
            });
            scene.steps(3);
            let (attacks, clock) = (scene.get::<Attacks>(player), scene.app.world().resource::<MonsterAiClock>());
            let cast = attacks.cast(clock).unwrap();
            assert_eq!((cast.skill, cast.target, cast.fraction, cast.time_left.as_secs()), ("s", player, 0.5, 1));
            assert!(cast.footprint.unwrap().contains(vec2(40.0, 4.0)));
            assert_eq!(attacks.cooldown("s", clock), Duration::from_millis(98_500));
            scene.steps(2);
            assert_eq!((scene.lost(post), scene.events::<SkillUsed>()[0].target), (7.0, player));
        }
    }
}

#[test]
fn a_cast_bar_moves_from_the_frame_of_the_order() {
    let (mut scene, _) = zone("range: 0, cast_time: 0.5, area: (radius: 1), effects: Damage(1)");
    let player = scene.player(40.0, 0.0);
    scene.start_frames();
    scene.frame(600);
    scene.tell(Order::cast_at(player, "s", Vec2::ZERO));
    let fractions = [(); 4].map(|()| {
        scene.frame(200);
        let cast = scene.get::<Attacks>(player).cast(scene.app.world().resource()).unwrap();
        assert_eq!(cast.footprint.unwrap().at, vec2(40.0, 0.0));
        (cast.fraction * 9.0).round()
    });
    assert_eq!(fractions, [2.0, 4.0, 6.0, 8.0]);
}

#[test]
fn a_blast_pushes_outwards_from_its_centre() {
    let (mut scene, monster) = zone("range: 9, area: (radius: 3), effects: Push(2, Outwards)");
    scene.player(4.0, 0.0);
    scene.tell(Order::cast_at(monster, "s", vec2(5.0, 0.0)));
    assert_eq!(scene.events::<Displaced>()[0].to, vec2(2.0, 0.0));
}

#[test]
fn skills_that_use_each_other_come_to_an_end() {
    let skill = |n| format!(r#"(name: "s{n}", cooldown: 0, effects: [Damage(1), Use("s{}")]),"#, (n + 1) % 20);
    let skills = String::from_iter((0..20).map(skill));
    let mut scene =
        with_tables(&format!(r#"skills: [{skills}], monsters: [(id: 1, name: "m", attack: Never, skills: "s0")]"#));
    let (_, player) = (scene.monster(0.0, 0.0), scene.player(1.0, 0.0));
    scene.step();
    assert_eq!(scene.lost(player), 8.0);
}

#[test]
fn distances_follow_the_scale() {
    let (scene, _) =
        zone(r#"area: (length: 6, width: 1), effects: [Push(2), Field(effect: "hot", radius: 1, duration: 9)]"#);
    let mut scene = scene.set(|settings| settings.scale = 32.0);
    scene.player(160.0, 0.0);
    scene.step();
    assert_eq!(scene.events::<Displaced>()[0].to, vec2(224.0, 0.0));
    assert_eq!(scene.events::<FieldChanged>()[0].field.footprint().shape, AreaShape::Disc { radius: 32.0 });
}
