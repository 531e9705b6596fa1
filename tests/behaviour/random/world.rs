//! The shipped bestiary and some random monsters on a random map, with a game that meddles at random.

use std::time::Duration;

use bevy_monster_ai::build::Value;
use fastrand::Rng;

use super::vocabulary::table_file;
use crate::scene::*;

/// Two sets of tables, between which the game reloads.
fn two_tables(seed: u64) -> [Tables; 2] {
    let mut rng = Rng::with_seed(seed);
    [2, 4].map(|count| {
        let (goes_home, respawn) = if count == 2 { (true, "Together") } else { (false, "Alone") };
        // A reload grounds the bomb, and gives the hermit wings.
        let (bomb_moves, hermit_moves) = if count == 2 { ("Fly", "Walk") } else { ("Walk", "Fly") };
        let lurker_searches = if count == 2 { 5 } else { 0 };
        let zone = format!(
            r#"skills: [
                (name: "pop", range: 0, cast_time: {count}, area: (radius: 3), effects: [Damage(9), Summon(monster: "rat")]),
                (name: "soothe", range: 8, cast_time: 1, effects: Apply("soothed")),
                (name: "hook", range: 9, cast_time: 0.5, effects: [Push(-4), Chance(0.5, Apply("dread")), After(1, Use("rain"))]),
                (name: "rain", range: 9, aim: Ground, effects: Field(effect: "dazed", length: 5, width: {count}, at_most: 2, duration: 3)),
                (name: "charm", range: 9, cooldown: 9, effects: [SetFaction("heroes"), Dispel("magic"), Mana(9)]),
            ],
            effects: [
                (name: "soothed", duration: 6, heal: (2, {count})), (name: "snared", duration: 3, statuses: Root),
                (name: "dread", duration: 2, statuses: Fear), (name: "dazed", duration: 2, statuses: [Confuse, Disarm]),
                (name: "aegis", duration: 3, statuses: Invulnerable, immune: [Root, Push], bonuses: {{"hp_regen": 2, "cast_speed": 1}}),
                (name: "fuse", duration: {count}, rules: (list: [
                    (on: Begin, do: Signal("help")), (on: End, do: [Use("pop"), Blink(Away({count}))]), (on: AllyDeath, do: Heal(9)),
                ])),
            ],
            monsters: [
                (id: 904, name: "eel", moves: Swim, skills: "hook", ai: ["call any", "answer any"]),
                (id: 905, name: "lookout", view_angle: {count}0, detect_range: 2, search_time: {count}, skills: "hook"),
                (id: 906, name: "lurker", radius: 0.7, search_time: {lurker_searches}, rules: [(list: [(on: Hurt, do: Apply("veil"))])]),
                (id: 900, name: "trickster", rules: [(list: [(cooldown: 2, target: Current, do: Custom("trick"))])]),
                (
                    id: 901, name: "bomb", moves: {bomb_moves},
                    overtakes: true, catch_up: 9, pet: true, leash: (give_up_after: {count}, heal: false, immune: false),
                    rules: [(list: [(on: Death, do: Use("pop")), (when: HealthBelow(0.5), do: [Use("pop"), Despawn])])],
                ),
                (
                    id: 903, name: "jester", moves: Fly, attack_type: "threat", skills: "hook", attack: [Damage(1, 9), Threat(0.5)],
                    rules: [(list: [
                        (on: Signal("help"), do: [Retarget, Blink(Target)]),
                        (on: AllyHurt, chance: 0.2, do: To(Found, Apply("fuse"))),
                        (on: Kill, do: [Dismiss, Blink(Home), SetAggressive(false)]),
                        (after: (1, {count}), cooldown: 5, do: Summon(monster: "wolf", cap_of_kind: 2, lifetime: 9, free: true)),
                        (when: Any([EnemiesWithin(3, 2), Behind]), cooldown: 4, target: WeakestEnemy, do: Dash),
                        (when: [HealthBelow(0.4), Not(Has(Slow))], do: After({count}, Become("boar"))),
                    ])],
                ),
                (
                    id: 902, name: "hermit", moves: {hermit_moves}, skills: ["frost bolt", "soothe"], leash: (go_home: {goes_home}),
                    rules: [(list: [(on: Aggro, do: KeepDistance(6)), (when: HealthBelow(0.5), cooldown: 9, do: Flee(2))])],
                ),
            ],
            packs: [(name: "den", respawn: {respawn}), (name: "watch", formation: true, respawn: Together)],
            spawn_points: [
                (monster: "eel", count: 2, at: (2, -2), area: 2, respawn: 5),
                (monster: "lookout", count: 2, at: (-9, -9), facing: 45, respawn: 5, pack: "post"),
                (monster: "lurker", at: (6, -5), respawn: 5),
                (monster: "trickster", at: (-6, 9), respawn: 5),
                (monster: "jester", at: (-4, 6), respawn: 5, effects: "exploding"),
                (monster: "wolf", count: {count}, at: (-8, 0), area: 5, respawn: (1, 9), grace: 1, pack: "den"),
                (monster: OneOf({{"rat": 2, "wolf": 1}}), level: (1, 3), count: 2, at: (12, 0), area: (4, 2), active_within: 9),
                (monster: "necromancer", at: (8, 8), respawn: 5),
                (monster: "goblin archer", count: {count}, at: (9, -9), area: 4),
            ],
            waves: [(name: "raid", times: 2, every: 3, monster: "goblin", at: (0, 12), area: 3)]"#
        );
        let folder = tempfile::tempdir().unwrap();
        let (index, path) =
            (concat!(env!("CARGO_MANIFEST_DIR"), "/assets/tables/index.ron"), folder.path().join("zone.ron"));
        std::fs::write(folder.path().join("words.ron"), table_file(&mut rng)).unwrap();
std::fs::write(&path, format!(r#"(include: [{index:?}, "words.ron"], {zone})"#)).unwrap();
        Tables::load(path).unwrap()
    })
}

/// `RANDOM_SEEDS=60` plays the first 60, and `RANDOM_SEEDS=20..21` only one.
pub(super) fn seeds(usual: u64) -> impl Iterator<Item = u64> {
    let wanted = std::env::var("RANDOM_SEEDS").unwrap_or(usual.to_string());
    let (first, end) = wanted.split_once("..").unwrap_or(("0", &wanted));
    (first.parse().unwrap()..end.parse().unwrap()).inspect(|seed| println!("seed {seed}"))
}

/// On a monster that may never come to rest: it wanders, patrols or marches, or is a copy of one that may.
#[derive(Component)]
pub(super) struct Restless;

/// The entities that units are made children of.
#[derive(Resource)]
struct Rafts([Entity; 2]);

/// What the game has put on a unit, and so has to save for itself.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Belongings {
    is_offstage: bool,
    raft: Option<usize>,
}

impl Belongings {
    pub(super) fn of(scene: &Scene, unit: Entity) -> Self {
        let (unit, rafts) = (scene.app.world().entity(unit), scene.app.world().resource::<Rafts>());
        let raft = unit.get::<ChildOf>().and_then(|child| rafts.0.iter().position(|&raft| raft == child.parent()));
        Self { is_offstage: unit.contains::<Offstage>(), raft }
    }

    pub(super) fn give(self, scene: &mut Scene, unit: Entity) -> Entity {
        let rafts = scene.world().resource::<Rafts>().0;
        let mut unit = scene.world().entity_mut(unit);
        if self.is_offstage {
            unit.insert(Offstage);
        }
        if let Some(raft) = self.raft {
            unit.insert(ChildOf(rafts[raft]));
        }
        unit.id()
    }
}

pub(super) struct RandomWorld {
    pub scene: Scene,
    tables: [Tables; 2],
    seed: u64,
    rng: Rng,
}

impl RandomWorld {
    pub(super) fn new(seed: u64) -> Self {
        let tables = two_tables(seed);
        Self { scene: Self::app(seed, tables[0].clone()), tables, seed, rng: Rng::with_seed(seed) }
    }

    fn app(seed: u64, tables: Tables) -> Scene {
        // In every other world searches take several steps.
        let budget = [200_000, 60][seed as usize % 2];
        let scene = with_plugin(MonsterAiPlugin::new(tables)).set(|settings| {
            // Two worlds in three have solid bodies.
            (settings.route_budget, settings.solid) = (budget, !seed.is_multiple_of(3))
        });
        let mut scene = scene.on(walls(&mut Rng::with_seed(seed)));
        let rafts = [scene.spawn((), 0.0, 0.0), scene.spawn((), 2.0, -1.0)];
        scene.world().register_disabling_component::<Offstage>();
        scene.app.insert_resource(Rafts(rafts)).add_monster_action("trick", trick);
        scene.app.add_observer(hit_back).add_observer(reward_killer);
        SITES.into_iter().for_each(|name| load_site(&mut scene, name));
        scene.start_frames();
        scene
    }

    /// An app as this one began, but with the tables that are now in use.
    pub(super) fn fresh_app(&self) -> Scene {
        Self::app(self.seed, self.scene.app.world().resource::<Tables>().clone())
    }

    pub(super) fn play_frame(&mut self) {
        self.meddle_a_little();
        self.finish_frame();
    }

    pub(super) fn meddle_a_little(&mut self) {
        (0..self.rng.u8(..3)).for_each(|_| meddle(&mut self.scene, &self.tables, &mut self.rng));
    }

    pub(super) fn finish_frame(&mut self) {
        self.scene.frame([0, 16, 100, 333, 500, 1400][self.rng.usize(..6)]);
    }
}

const SITES: [&str; 2] = ["cellar", "hills"];

/// On a site that the game has paused.
#[derive(Component)]
pub(super) struct Paused;

/// Both have the main site's names for their packs and their wave. One has ground with slopes and a cliff.
fn load_site(scene: &mut Scene, name: &str) {
    let text = r#"(
        packs: [(name: "den", respawn: Together), (name: "watch", formation: true)],
        spawn_points: [
            (monster: "wolf", count: 2, at: (-8, 0), area: 3, respawn: (1, 9), pack: "den", rank: OneOf(["normal", "elite"])),
            (monster: "jester", at: (4, 6), respawn: 5, active_within: 25),
        ],
        waves: [(name: "raid", times: 2, every: 3, monster: "goblin", at: (0, 12), area: 3)],
    )"#;
    let mut map = Grid::clone(&walls(&mut Rng::with_seed(name.len() as u64)));
    if name == "hills" {
        map =
            map.with_heights(
                1.0,
                1.5,
                |at| if at.y < 20 { (at.x / 20 * 8) as f32 } else { (at.x - 16).clamp(0, 8) as f32 },
            );
    }
    scene.world().spawn((Site::parse(name, text, Plane::Xy).unwrap(), SiteMap(map.into())));
    scene.world().flush();
}

fn meddle_with_a_site(scene: &mut Scene, unit: Entity, place: Vec2, rng: &mut Rng) {
    let name = rng.choice(SITES).unwrap();
    let (site, roll) = (scene.site(name), rng.u8(..20));
    println!("  {roll} with {name}");
    match roll {
        0..6 => _ = scene.world().entity_mut(unit).insert(InSite(site)),
        6 => _ = scene.world().entity_mut(unit).remove::<InSite>(),
        7 | 8 => {
            let player = scene.player(place.x, place.y);
            scene.world().entity_mut(player).insert(InSite(site));
        }
        9 => {
            scene.world().entity_mut(site).insert(Paused);
            scene.tell(SiteOrder::pause(site));
        }
        10..13 => {
            scene.world().entity_mut(site).remove::<Paused>();
            scene.tell(SiteOrder::resume(site));
        }
        13 => scene.tell(SiteOrder::reset(rng.bool().then_some(site))),
        14 => {
            scene.world().despawn(site);
            load_site(scene, name);
        }
        15 => scene.tell(StartWave::new("raid").in_site(site)),
        16 => {
            let point = Value::named("nest").set("monster", "rat").set("at", place).set("respawn", 2);
            scene.tell(SiteOrder::add_spawn_point(rng.bool().then_some(site), point));
        }
        17 => scene.tell(SiteOrder::remove_spawn_point(site, rng.choice(["nest", "wolf 1"]).unwrap())),
        _ => {
            let mut map = scene.world().get_mut::<SiteMap>(site).unwrap();
            let cell = map.cell_at(place);
            map.set(cell, if rng.bool() { Cell::Wall } else { Cell::Pit });
        }
    }
}

fn walls(rng: &mut Rng) -> Map {
    let cells: Vec<_> =
        (0..100).map(|_| [Cell::Wall, Cell::Wall, Cell::Water, Cell::Smoke].get(rng.usize(..16)).copied()).collect();
    let cell = |x: i32, y: i32| cells[((x + 20) / 4 * 10 + (y + 20) / 4) as usize].filter(|_| x % 4 != 0);
    // The eels always have a pond.
    field_of(
        |x, y| if (1..4).contains(&x) && (-4..0).contains(&y) { Cell::Water } else { cell(x, y).unwrap_or(Cell::Free) },
    )
}

fn trick(In(rule): In<RuleInput>, mut commands: Commands) {
    let Some(target) = rule.target else { return };
    commands.trigger(Hit::new(target, 25.0).by(rule.entity));
    commands.trigger(Order::taunt(target, rule.entity, Duration::from_secs(1)));
}

fn hit_back(hit: On<Damaged>, mut commands: Commands) {
    if let Some(attacker) = hit.by.filter(|_| hit.amount > 20.0) {
        commands.trigger(Hit::new(attacker, 0.3 * hit.amount).by(hit.entity));
    }
}

fn reward_killer(died: On<Died>, mut commands: Commands) {
    if let Some(killer) = died.killer {
        commands.trigger(Order::heal(killer, 10.0));
    }
}

fn toggle<C: Component>(scene: &mut Scene, unit: Entity, marker: C) {
    let mut unit = scene.world().entity_mut(unit);
    if unit.take::<C>().is_none() {
        unit.insert(marker);
    }
}

fn meddle(scene: &mut Scene, tables: &[Tables; 2], rng: &mut Rng) {
    let all = scene.units();
    let Some((&unit, &other)) = rng.choice(&all).zip(rng.choice(&all)) else { return };
    let point = |rng: &mut Rng| vec2(rng.f32(), rng.f32()) * 44.0 - 22.0;
    let Vec2 { x, y } = point(rng);
    let name = |section, rng: &mut Rng| rng.choice(tables[0].names(section).collect::<Vec<_>>()).unwrap();
    let monster = Monster::new(name(Section::Monsters, rng)).level(rng.u32(1..4));
    let roll = rng.u8(..100);
    println!("at {} s, meddling {roll} with {}", scene.now(), scene.get::<Unit>(unit).id());
    match roll {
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
        36 => scene.tell(Order::remove_effect(unit, name(Section::Effects, rng))),
        37 if rng.u8(..4) == 0 => scene.tell(StartWave::new("raid")),
        38 => toggle(scene, unit, Manual),
        39 => toggle(scene, unit, KeepCorpse),
        40 => toggle(scene, unit, Disabled),
        41 => _ = scene.spawn((monster.wander(5.0), Restless), x, y),
        42 => _ = scene.spawn((monster.patrol([point(rng), point(rng)]), Restless), x, y),
        43 => {
            // A column, whose head is so near its goal that a push may take it there.
            let goal = x + rng.f32() * 8.0;
            (0..3).for_each(|place| _ = scene.spawn((monster.clone().march(goal), Restless), x - place as f32, y));
        }
        44 => toggle(scene, unit, Offstage),
        45 => toggle(scene, unit, GameHits),
        46 => toggle(scene, unit, GameHealth),
        47 => toggle(scene, unit, DesiredVelocity::default()),
        48 | 49 => {
            let raft = scene.world().resource::<Rafts>().0[rng.usize(..2)];
            toggle(scene, unit, ChildOf(raft));
        }
        50 => {
            let copy = scene.world().entity_mut(unit).clone_and_spawn();
            scene.world().entity_mut(copy).insert(Restless);
        }
        51 => {
            let copy = scene.load(scene.reflect(unit));
            scene.world().entity_mut(copy).insert(Restless);
        }
        52 | 53 => scene.world().get_mut::<Transform>(unit).unwrap().translation += vec2(x, y).extend(0.0) / 100.0,
        54 | 55 => _ = scene.spawn((monster.pack("watch").patrol([point(rng), point(rng)]), Restless), x, y),
        56 => _ = scene.spawn((monster.pack("watch"), Restless), x, y),
        57 => _ = scene.spawn((Monster::new("bomb").summoner(unit), Restless), x, y),
        58 => _ = scene.spawn(Monster::new(rng.choice(["bomb", "hermit"]).unwrap()), x, y),
        59 | 60 => scene.tell(Order::cast_at(unit, name(Section::Skills, rng), vec2(x, y))),
        61 if scene.get::<Unit>(unit).entry().is_some() => scene.tell(Order::set_level(unit, rng.u32(1..4))),
        62 if scene.get::<Unit>(unit).entry().is_some() => {
            scene.tell(Order::set_attribute(unit, "damage_taken", rng.f64() - 0.5))
        }
        63 => scene.tell(Order::add_lasting_effect(unit, rng.choice(["thorns", "vampiric", "fuse"]).unwrap())),
        64 => scene.tell(Hit::new(unit, 30.0).element(name(Section::Elements, rng)).by(other)),
        65 => _ = scene.spawn((monster, Faction::HEROES), x, y),
        66 => _ = scene.spawn((monster.pack("den"), Faction::HEROES), x, y),
        67..70 => scene.tell(Noise::new(vec2(x, y), rng.f32() * 30.0)),
        70 => scene.tell(Order::add_effect(unit, "veil")),
        71..83 => meddle_with_a_site(scene, unit, vec2(x, y), rng),
        83..86 => {
            let player = scene.player(x, y);
            scene.spawn((Monster::new(format!("w{}", rng.u8(..4))).summoner(player), Restless), x, y);
        }
        86..90 => {
            let effect = rng.choice(["charmed", "turncoat", "asleep", "e0"]).unwrap();
            scene.tell(Order::add_effect(unit, effect).by(other));
        }
        90..94 => {
            let near = scene.at(unit) + vec2(x, y) / 4.0;
            let player = scene.player(near.x, near.y);
            scene.hit(unit, player, 20.0);
        }
        _ => _ = scene.spawn(monster, x, y),
    }
}
