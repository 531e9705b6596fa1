//! Seeded random worlds, and what must hold in all of them.

use std::{
    collections::{HashMap, HashSet},
    time::Duration,
};

use bevy_tasks::{ComputeTaskPool, TaskPoolBuilder};
use fastrand::Rng;

use crate::scene::*;

/// The shipped bestiary, with `zone` added.
fn bestiary(zone: &str) -> Tables {
    let folder = tempfile::tempdir().unwrap();
    let (index, path) =
        (concat!(env!("CARGO_MANIFEST_DIR"), "/assets/tables/index.ron"), folder.path().join("zone.ron"));
    std::fs::write(&path, format!("(include: [{index:?}], {zone})")).unwrap();
    Tables::load(path).unwrap()
}

fn walls(rng: &mut Rng) -> Map {
    let cells: Vec<_> =
        (0..100).map(|_| [Cell::Wall, Cell::Wall, Cell::Water, Cell::Smoke].get(rng.usize(..16)).copied()).collect();
    field_of(|x, y| cells[((x + 20) / 4 * 10 + (y + 20) / 4) as usize].filter(|_| x % 4 != 0).unwrap_or(Cell::Free))
}

fn units(scene: &mut Scene) -> Vec<Entity> {
    let mut units = scene.world().query::<(Entity, &Unit)>();
    let mut units: Vec<_> = units.iter(scene.app.world()).map(|(entity, unit)| (unit.id(), entity)).collect();
    units.sort();
    units.into_iter().map(|(_, entity)| entity).collect()
}

fn meddle(scene: &mut Scene, rng: &mut Rng, tables: &[Tables]) {
    let all = units(scene);
    let Some((&unit, &other)) = rng.choice(&all).zip(rng.choice(&all)) else { return };
    let (x, y) = (rng.f32() * 44.0 - 22.0, rng.f32() * 44.0 - 22.0);
    let name = |section, rng: &mut Rng| rng.choice(tables[0].names(section).collect::<Vec<_>>()).unwrap();
    match rng.u8(..40) {
        0..12 => scene.hit(unit, other, rng.f64() * 80.0),
        12 => _ = scene.world().despawn(unit),
        13..17 => scene.teleport(unit, x, y),
        17..21 => scene.set_cell(x * 0.9, y * 0.9, if rng.bool() { Cell::Wall } else { Cell::Free }),
        21 => scene.world().insert_resource(rng.choice(tables).unwrap().clone()),
        22 => scene.tell(Order::kill(unit)),
        23 | 24 => scene.tell(Order::revive(unit)),
        25 => scene.tell(Order::heal(unit, 50.0).by(other)),
        26 => scene.tell(Order::taunt(unit, other, Duration::from_secs(2))),
        27 | 28 => scene.tell(Order::cast(unit, name(Section::Skills, rng), other)),
        29 | 30 => scene.tell(Order::add_effect(unit, name(Section::Effects, rng)).by(other)),
        31 => scene.tell(Order::set_target(unit, other)),
        32 => scene.tell(Order::move_to(unit, vec2(x, y))),
        33 => _ = scene.world().entity_mut(unit).remove::<Monster>(),
        34 if rng.u8(..8) == 0 => scene.tell(ResetZone::new()),
        35 => _ = scene.player(x, y),
        _ => _ = scene.spawn(Monster::new(name(Section::Monsters, rng)).level(rng.u32(1..4)), x, y),
    }
}

/// Runs at the end of every step.
fn check_invariants(units: Query<(&Unit, &BattleMove, &MonAttrs, &CombatState, &Transform)>, map: Res<Map>) {
    for (unit, movement, attrs, combat, transform) in &units {
        let who = format!("{} {}", unit.name(), unit.id());
        assert!((0.0..=attrs.hp_max()).contains(&attrs.hp()) && (0.0..=attrs.mp_max()).contains(&attrs.mp()), "{who}");
        assert_eq!(combat.is_alive(), attrs.hp() > 0.0, "{who}");
        let target = combat.target().map(|target| units.get(target).is_ok_and(|(.., combat, _)| combat.is_alive()));
        assert!(target.is_none_or(|alive| alive && combat.is_in_combat()), "{who} has a dead target");
        if unit.entry().is_some() && combat.is_alive() {
            let corners = [&[movement.position()], movement.leg()].concat();
            assert!(map.fits(corners[0], unit.radius()), "{who} is in a wall at {corners:?}");
            assert!(corners.windows(2).all(|leg| map.can_walk(leg[0], leg[1], unit.radius())), "{who} crosses a wall");
            assert_eq!(transform.translation.truncate(), corners[0], "{who} is not drawn where it stands");
        }
    }
}

/// Runs at the end of every step: a client that is sent only the components marked changed knows all that is public.
fn check_change_marks(
    units: Query<(&Unit, Ref<BattleMove>, Ref<MonAttrs>, Ref<CombatState>)>,
    mut sent: Local<HashMap<(UnitId, usize), String>>,
) {
    for (unit, movement, attrs, combat) in &units {
        let route: Vec<_> = movement.route().collect();
        let walk = (movement.position(), movement.home(), movement.leg(), route, movement.motion(), movement.heading());
        let sheet = (attrs.hp(), attrs.hp_max(), attrs.mp(), Vec::from_iter(attrs.effects()), attrs.get("ap"));
        let ledger = Vec::from_iter(combat.ledger().map(|line| (line.id(), line.cycle_damage(), line.threat())));
        let fight = (combat.state(), combat.is_in_combat(), combat.target(), combat.cycle_damage(), ledger);
        let parts = [
            (movement.is_changed(), format!("{walk:?}")),
            (attrs.is_changed(), format!("{sheet:?}")),
            (combat.is_changed(), format!("{fight:?}")),
        ];
        for (index, (marked, now)) in parts.into_iter().enumerate() {
            let known = sent.insert((unit.id(), index), now.clone());
            assert!(marked || known.as_ref() == Some(&now), "{known:?} became {now} unmarked");
        }
    }
}

#[test]
fn random_worlds_hold_together_and_come_to_rest() {
    let tables = [2, 4].map(|count| {
        bestiary(&format!(
            r#"spawn_points: [(monster: "wolf", count: {count}, at: (-8, 0), area: 5, respawn: (1, 9), grace: 1, pack: "den"),
            (monster: "necromancer", at: (8, 8), respawn: 5), (monster: "goblin archer", count: {count}, at: (9, -9), area: 4)]"#
        ))
    });
    let seeds = std::env::var("ABUSE_SEEDS").map_or(10, |seeds| seeds.parse().unwrap());
    for seed in 0..seeds {
        println!("seed {seed}");
        let mut rng = Rng::with_seed(seed);
        let mut scene = with_plugin(MonsterAiPlugin::new(tables[0].clone())).on(walls(&mut rng));
        scene.app.add_systems(MonsterAiStep, (check_invariants, check_change_marks).after(MonsterAiSet::Death));
        scene.start_frames();
        for _ in 0..300 {
            (0..rng.u8(..3)).for_each(|_| meddle(&mut scene, &mut rng, &tables));
            scene.frame([0, 16, 100, 333, 500, 1400][rng.usize(..6)]);
        }

        let mut dead = HashSet::new();
        for change in scene.events::<StateChanged>() {
            match change.state {
                LifeState::Dead => assert!(dead.insert(change.entity), "it died twice in one life"),
                _ => _ = dead.remove(&change.entity),
            }
        }
        assert_eq!(scene.count::<Died>(), scene.times(|change: &StateChanged| change.state == LifeState::Dead).len());

        for unit in units(&mut scene) {
            if *scene.get::<Faction>(unit) != Faction::MONSTERS {
                scene.world().despawn(unit);
            }
        }
        scene.steps(160);
        for unit in units(&mut scene) {
            let (movement, radius) = (scene.get::<BattleMove>(unit), scene.get::<Unit>(unit).radius());
            assert_eq!((scene.fights(unit), scene.target(unit), movement.leg()), (false, None, &[][..]));
            assert_ne!(scene.state(unit), LifeState::Back);
            let home = scene.app.world().resource::<Map>().nearest_fit(movement.home(), radius).unwrap();
            let free = scene.state(unit) == LifeState::Dead || scene.app.world().get::<Summon>(unit).is_some();
            assert!(free || movement.position().distance(home) < 0.01, "{:?} is not at {home}", movement.position());
        }
    }
}

/// Reduces a war of `size` units a side to one number.
fn war(size: u32, steps: usize, parallel: bool, skipping: bool) -> u64 {
    ComputeTaskPool::get_or_init(|| TaskPoolBuilder::new().num_threads(3).build());
    let area = (size as f32).sqrt() * 3.0;
    // The tables are written here, so that tuning the bestiary cannot change the hash.
    let mut scene = with_tables(&format!(
        r#"effects: [(name: "brave", bonuses: {{"ap": 2}}), (name: "banner", aura: (radius: 4, effect: "brave"))],
        skills: [(name: "raise", cooldown: 9, effects: Summon(monster: "wolf", cap: 2)), (name: "heal", range: 6, cooldown: 3, effects: Heal(20))],
        monsters: [
            (id: 1, name: "wolf", ai: [100, 110], view_range: 5, attrs: {{"critical": 0.2, "dodge": 0.1}}),
            (id: 2, name: "shaman", profession: Support, skills: ["raise", "heal"], talents: ["banner"]),
            (id: 3, name: "hero", faction: "heroes", attack_type: "threat", wind_up: 0.5, attrs: {{"hp_max": 400, "ap": 25, "burn_chance": 0.2}}),
        ],
        spawn_points: [
            (monster: "wolf", count: {size}, at: (0, 0), area: {area}, respawn: (3, 9)),
            (monster: "shaman", count: {few}, at: (0, 0), area: {area}, respawn: 9),
            (monster: "hero", count: {few}, at: (0, 0), area: {area}, wander: 9, respawn: 5),
        ]"#,
        few = size / 8
    ))
    .set(|settings| (settings.parallel, settings.skipping) = (parallel, skipping));
    let side = 2 * area as u32 + 8;
    let map = Map::from_fn(side, side, |at| if at.x % 9 == 0 && at.y % 7 < 3 { Cell::Wall } else { Cell::Free });
    scene = scene.on(map.unwrap().placed(Vec2::splat(-(side as f32) / 2.0), 1.0).unwrap());

    let mut hash = 0xcbf2_9ce4_8422_2325_u64;
    for _ in 0..steps {
        scene.step();
        for unit in units(&mut scene) {
            let target = scene.target(unit).map_or(0, |target| scene.get::<Unit>(target).id().get());
            let [x, y] = scene.at(unit).to_array().map(|value| u64::from(value.to_bits()));
            for word in [x, y, scene.hp(unit).to_bits(), target, scene.state(unit) as u64, scene.fights(unit).into()] {
                hash = (hash ^ word).wrapping_mul(0x100_0000_01b3).rotate_left(23);
            }
        }
    }
    assert!(scene.count::<Died>() > 0 && scene.count::<Answered>() > 0);
    hash
}

/// A change to these numbers is a change to what every recorded run gives. CI checks them in release too.
const LONG_FIGHT: u64 = 0x409f_a03d_a682_58ba;
const LARGE_FIGHT: u64 = 0xac8b_6968_4c67_199d;

#[test]
fn a_long_fight_has_one_hash_with_and_without_skipping() {
    assert_eq!([false, true].map(|skipping| war(48, 400, false, skipping)), [LONG_FIGHT; 2]);
}

#[test]
fn a_large_fight_has_one_hash_on_one_thread_and_on_several() {
    assert_eq!([false, true].map(|parallel| war(3000, 12, parallel, true)), [LARGE_FIGHT; 2]);
}
