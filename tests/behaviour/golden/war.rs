//! A fight that is reduced to one number. `tests/wasm` plays it too.

use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_monster_ai::*;
use bevy_transform::components::Transform;
use glam::Vec2;

/// A change to these numbers is a change to what every recorded run gives. CI checks them in release and in wasm too.
pub(crate) const LONG_FIGHT: u64 = 0x96bf_9a99_6979_ca3a;
pub(crate) const LARGE_FIGHT: u64 = 0x9229_c331_576a_85b9;
pub(crate) const SOLID_FIGHT: u64 = 0x5c04_c593_15e2_391a;

/// How many have died, and how many have answered a call.
#[derive(Resource, Default)]
struct Seen(u32, u32);

/// Reduces a war of `size` units a side to one number.
pub(crate) fn war(size: u32, steps: usize, set: impl FnOnce(&mut MonsterAiSettings)) -> u64 {
    let area = (size as f32).sqrt() * 3.0;
    // The tables are written here, so that tuning the bestiary cannot change the hash.
    let tables = Tables::parse(&format!(
        r#"(effects: [(name: "brave", bonuses: {{"ap": 2}}), (name: "banner", aura: (radius: 4, effect: "brave"))],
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
        ])"#,
        few = size / 8
    ));
    let side = 2 * area as u32 + 8;
    let map = Map::from_fn(side, side, |at| if at.x % 9 == 0 && at.y % 7 < 3 { Cell::Wall } else { Cell::Free });
    let mut app = App::new();
    app.add_plugins(MonsterAiPlugin::new(tables.unwrap()).configure(set))
        .insert_resource(map.unwrap().placed(Vec2::splat(-(side as f32) / 2.0), 1.0).unwrap())
        .init_resource::<Seen>()
        .add_observer(|_: On<Died>, mut seen: ResMut<Seen>| seen.0 += 1)
        .add_observer(|_: On<Answered>, mut seen: ResMut<Seen>| seen.1 += 1);

    let mut hash = 0xcbf2_9ce4_8422_2325_u64;
    let mut query = app.world_mut().query::<(&Unit, &Transform, &MonAttrs, &CombatState)>();
    for _ in 0..steps {
        app.step_monster_ai();
        let mut units = Vec::from_iter(query.iter(app.world()));
        units.sort_by_key(|(unit, ..)| unit.id());
        for (_, transform, attrs, combat) in units {
            let target = combat.target().map_or(0, |target| app.world().get::<Unit>(target).unwrap().id().get());
            let [x, y, _] = transform.translation.to_array().map(|value| u64::from(value.to_bits()));
            for word in [x, y, attrs.hp().to_bits(), target, combat.state() as u64, combat.is_in_combat().into()] {
                hash = (hash ^ word).wrapping_mul(0x100_0000_01b3).rotate_left(23);
            }
        }
    }
    assert!(matches!(app.world().resource(), Seen(1.., 1..)));
    hash
}
