//! A zone with some of everything that a save holds. Release 0.1.1 played it to write the files in `format_1/`.

use std::time::Duration;

use bevy_monster_ai::build::Value;

use crate::scene::*;

const TABLES: &str = r#"
    effects: [
        (name: "rot", duration: 30, damage: 1, stacking: Stack(3)),
        (name: "ward", duration: 20, absorb: 40, rules: (list: [(on: End, do: Emit("ward ends"))])),
        (name: "scorched", bonuses: {"def": -1}),
        (name: "rage", bonuses: {"ap": 5}),
    ],
    skills: [
        (name: "bolt", range: 9, cast_time: 6, cooldown: 20, mana: 10, effects: Damage(7)),
        (name: "blaze", range: 9, aim: Ground, cooldown: 30, effects: Field(effect: "scorched", radius: 2, duration: 15)),
    ],
    monsters: [
        (id: 1, name: "lich", attrs: {"hp_max": 500, "mp_max": 50, "mp_regen": 0}, talents: "rage", attack_range: 9, rules: [
            (list: [(once: true, do: [Emit("roar"), SetPhase(2), After(8, Emit("later"))])]),
            (list: [(do: Use("blaze")), (do: Use("bolt"))]),
        ]),
        (id: 2, name: "hound", pet: true, aggressive: false, attrs: {"ap": 0}),
        (id: 3, name: "rat", aggressive: false, track_range: 99),
    ],
    spawn_points: [
        (name: "throne", monster: "lich", at: (-10, 10), respawn: Never, pack: "court"),
        (name: "nest", monster: "rat", level: 3, rank: Elite, at: (-15, -15), respawn: 10),
    ],
    waves: [(name: "raid", start: 1, times: 2, every: 12, monster: "rat", at: (-15, -5))]"#;

const CELLAR: &str = r#"(spawn_points: [(monster: "rat", at: (3, 3))])"#;

/// The tables, the map and the site, and no units. A wall with one gap, at its far end, halves the map.
pub(super) fn empty() -> Scene {
    let mut scene = with_tables(TABLES).set(|settings| settings.route_budget = 1).on(field(|x, y| x == 0 && y < 18));
    scene.world().spawn(Site::parse("cellar", CELLAR, Plane::Xy).unwrap());
    scene
}

/// After 3 s. By their ids its units are the hero, its hound, a rat on an errand, the lich, the nest's dead rat, the cellar's
/// rat, the wave's rat and the rat of a spawn point that the game has added.
pub(super) fn in_mid_fight() -> Scene {
    let mut scene = empty();
    let hero = scene.spawn(Player::new().attr("hp_max", 1000.0), -10.0, 5.0);
    scene.spawn(Monster::new("hound").summoner(hero), -10.0, 4.0);
    let runner = scene.spawn((Monster::new("rat"), KeepCorpse), -3.0, -15.0);
    scene.run_to(1.0);
    let [lich, nest_rat, cellar_rat] = [3, 4, 5].map(|index| scene.units()[index]);
    scene.tell(SiteOrder::add_spawn_point(None, Value::named("hole").set("monster", "rat").set("at", (15, 15))));
    scene.tell(Order::add_effect(cellar_rat, "ward"));
    scene.tell(Hit::new(cellar_rat, 15.0));
    scene.tell(SiteOrder::pause(scene.site("cellar")));
    scene.tell(Order::kill(nest_rat));
    scene.hit(lich, hero, 120.0);
    scene.tell(Order::taunt(lich, hero, Duration::from_secs(60)));
    (0..2).for_each(|_| scene.tell(Order::add_effect(hero, "rot").by(lich)));
    scene.set_cell(10.0, 10.0, Cell::Wall);
    scene.run_to(2.0);
    scene.tell(Order::move_to(runner, vec2(15.0, -15.0)));
    scene.run_to(3.0);
    scene
}

/// The same fight, saved by the first observer to hear of a blow that kills the lich.
pub(super) fn among_events() -> Snapshot {
    #[derive(Resource)]
    struct Taken(Snapshot);
    let mut scene = in_mid_fight();
    scene.app.add_observer(|_: On<Damaged>, mut commands: Commands| {
        commands.queue(|world: &mut World| {
            let snapshot = Snapshot::take(world).unwrap();
            world.insert_resource(Taken(snapshot));
        });
    });
    let [hero, lich] = [0, 3].map(|index| scene.units()[index]);
    scene.hit(lich, hero, 1000.0);
    scene.world().remove_resource::<Taken>().unwrap().0
}
