//! Which monsters are probed, where they stand, and with whom.

use std::{collections::BTreeMap, time::Duration};

use bevy_monster_ai::{Cell, Faction, Monster, Moves, Section, Status, Tables, simulator};
use glam::Vec2;

use super::player::RADIUS;
use crate::{
    Scenario,
    fight::Fight,
    scenario::{script::Action, units::Area},
    stage::scatter::Scatter,
};

/// The label of the monster that is shot.
pub(super) const PREY: &str = "prey";
/// How many of the rest of its pack come along.
const MOST_MATES: u32 = 32;
/// At how many random places of a map a monster is tried that the file spawns nowhere.
const RANDOM_PLACES: usize = 3;
/// How long a monster is given to call the guards that it keeps at peace.
pub(super) const SETTLING: Duration = Duration::from_secs(3);
/// A monster that needs more steps than this to walk a short way and give up is not worth the wait.
const MOST_STEPS: f64 = 20_000.0;

/// One monster at one place.
pub(crate) struct Subject {
    pub entry: u32,
    pub name: String,
    pub at: Vec2,
    pub(super) seed: u64,
    /// One that is hostile to it, for the player.
    pub(super) enemy: Option<Faction>,
    /// Its own line of `spawns`, and those of the rest of its pack.
    pub(super) spawns: Vec<String>,
}

/// One monster that the main site may spawn at one place.
struct Spawn {
    entry: u32,
    monster: Monster,
    faction: Option<Faction>,
    count: u32,
    at: Vec2,
    area: f32,
}

/// Each of the `wanted` entries at up to `places` of the places where the scenario spawns it.
pub(crate) fn subjects(scenario: &Scenario, wanted: &[u32], places: usize) -> Vec<Subject> {
    let (tables, spawns) = (&scenario.tables, all_spawns(scenario));
    let (mut by_entry, mut by_pack) = (BTreeMap::<_, Vec<_>>::new(), BTreeMap::<_, Vec<_>>::new());
    for spawn in &spawns {
        by_entry.entry(spawn.entry).or_default().push(spawn);
        spawn.monster.pack_name().into_iter().for_each(|pack| by_pack.entry(pack).or_default().push(spawn));
    }
    let mut subjects = Vec::new();
    for (entry, name) in wanted.iter().filter_map(|&entry| tables.identify(entry)) {
        let seed = scenario.settings.seed.wrapping_mul(1_000_003).wrapping_add(u64::from(entry) << 16);
        let made_up = made_up_spawns(scenario, entry, &mut Scatter::new(seed));
        let own = by_entry.remove(&entry).unwrap_or_else(|| made_up.iter().collect());
        // Evenly through the file, since neighbours in it tend to be neighbours on the map.
        let chosen = (0..places.min(own.len())).map(|index| own[index * own.len() / places.min(own.len())]);
        for (number, spawn) in (0..).zip(chosen) {
            let pack = spawn.monster.pack_name().and_then(|pack| by_pack.get(pack)).map_or(&[][..], Vec::as_slice);
            let (seed, enemy) = (seed.wrapping_add(number), enemy_of(tables, spawn));
            subjects.push(Subject { entry, name: name.into(), at: spawn.at, seed, enemy, spawns: lines(spawn, pack) });
        }
    }
    subjects
}

/// Those of `spawns`, the script, spawn points and waves, each with every monster that it has a choice of.
fn all_spawns(scenario: &Scenario) -> Vec<Spawn> {
    let scripted = scenario.plan.script.iter().filter_map(|cue| match &cue.action {
        Action::Spawn(spawn) => Some(&**spawn),
        _ => None,
    });
    let mut all = Vec::new();
    for spawn in scenario.plan.spawns.iter().chain(scripted).filter(|spawn| spawn.site.is_none()) {
        let area = match spawn.area {
            Area::Disc(radius) => radius,
            Area::Rectangle(size) => size.min_element() / 2.0,
        };
        let (faction, count, at) = (&spawn.faction, spawn.count, spawn.at);
        let choice = |entry| Spawn { entry, monster: spawn.roll(0).1, faction: faction.clone(), count, at, area };
        all.extend(spawn.choice.monsters().map(choice));
    }
    for origin in scenario.tables.origins() {
        let (count, area) = (origin.count, origin.area);
        all.extend(origin.monsters().map(|entry| Spawn {
            monster: Monster::from(&origin),
            count,
            area,
            ..plain_spawn(entry, origin.at)
        }));
    }
    all
}

fn plain_spawn(entry: u32, at: Vec2) -> Spawn {
    Spawn { entry, monster: Monster::new(entry), faction: None, count: 1, at, area: 0.0 }
}

fn made_up_spawns(scenario: &Scenario, entry: u32, rolls: &mut Scatter) -> Vec<Spawn> {
    let Some(map) = &scenario.plan.map else { return vec![plain_spawn(entry, Vec2::ZERO)] };
    let size = map.size().as_vec2();
    let cells = (0..10_000).map(|_| map.cell_at(Vec2::new(rolls.share(), rolls.share()) * size));
    let lives_in = if simulator::moves_of(&scenario.tables, entry) == Moves::Swim { Cell::Water } else { Cell::Free };
    let free = cells.filter(|&cell| map.get(cell) == lives_in).map(|cell| map.center(cell));
    let mut places: Vec<_> = free.take(RANDOM_PLACES).collect();
    if places.is_empty() {
        places.push(size / 2.0);
    }
    places.into_iter().map(|at| plain_spawn(entry, at)).collect()
}

fn enemy_of(tables: &Tables, spawn: &Spawn) -> Option<Faction> {
    let own = spawn.faction.as_ref().or(tables.faction(spawn.entry))?;
    let mut factions = [Faction::HEROES].into_iter().chain(tables.names(Section::Factions).map(Faction::named));
    factions.find(|faction| tables.are_hostile(own, faction))
}

/// The prey at the centre of its area, and then the nearest of its pack.
fn lines(prey: &Spawn, pack: &[&Spawn]) -> Vec<String> {
    let line = |spawn: &Spawn, first: String| {
        let faction = spawn.faction.as_ref().map(|faction| format!(", faction: {:?}", faction.name()));
        let (Vec2 { x, y }, fields) = (spawn.at, simulator::write_monster(&spawn.monster));
        format!("({first}, monster: {}, at: ({x}, {y}), {fields}{})", spawn.entry, faction.unwrap_or_default())
    };
    let (mut lines, mut room, mut pack) = (vec![line(prey, format!("label: {PREY:?}"))], MOST_MATES, pack.to_vec());
    pack.sort_by(|one, other| one.at.distance(prey.at).total_cmp(&other.at.distance(prey.at)));
    for mate in pack {
        let count = room.min(mate.count - u32::from(std::ptr::eq(mate, prey)));
        if count > 0 {
            lines.push(line(mate, format!("count: {count}, area: {}", mate.area)));
            room -= count;
        }
    }
    lines
}

/// What a player can learn of the prey by watching it.
pub(super) struct Body {
    pub home: Vec2,
    pub radius: f32,
    pub moves: Moves,
    pub speed: f32,
    /// How far from its centre it strikes the player's.
    pub reach: f32,
    pub view: f32,
    /// How far from home it goes.
    pub leash: Option<f32>,
    /// The longest that it or its pack stays in a fight that it cannot reach, short of for ever.
    pub patience: f32,
    /// Whether it has a pack or summons.
    pub has_company: bool,
}

impl Body {
    /// The inner error says why the promise does not cover the monster.
    pub(super) fn measure(base: &Scenario, subject: &Subject) -> Result<Result<Self, &'static str>, String> {
        let duration = SETTLING.max(base.settings.step).as_secs_f64();
        let scenario = base.with_fields(&format!("duration: {duration}, spawns: [{}]", subject.spawns.join(", ")))?;
        let (mut fight, settings) = (Fight::new(&scenario), &scenario.settings);
        fight.advance()?;
        let Some(prey) = fight.named(PREY).filter(|prey| prey.combat.is_alive()) else {
            return Ok(Err("does not outlive its first step"));
        };
        let patience = fight.units().filter_map(|member| member.unit.give_up_after(settings)).max();
        let mut body = Self {
            home: prey.movement.position(),
            radius: prey.unit.radius(),
            moves: prey.unit.moves(),
            speed: prey.unit.move_speed() * (1.0 + prey.attrs.get("speed").unwrap_or(0.0) as f32),
            reach: prey.unit.attack_range().max(1.05 * (prey.unit.radius() + RADIUS)),
            view: prey.unit.view_range(),
            leash: settings.leash.then_some(prey.unit.track_range()),
            patience: patience.unwrap_or_default().max(settings.combat_timeout).as_secs_f32(),
            has_company: false,
        };
        let is_held = prey.attrs.has_status(Status::Root) || body.speed <= 0.0;
        let exemptions = [
            (subject.enemy.is_none(), "has no enemies"),
            (prey.movement.lane().is_some(), "marches"),
            (is_held, "cannot move"),
            (
                body.fair_time(0.0).as_secs_f64() > MOST_STEPS * settings.step.as_secs_f64(),
                "takes too long to arrive or give up",
            ),
        ];
        if let Some((_, reason)) = exemptions.into_iter().find(|&(applies, _)| applies) {
            return Ok(Err(reason));
        }
        while fight.advance()? {}
        body.has_company = fight.units().count() > 1;
        Ok(Ok(body))
    }

    /// A kill from this far off that takes longer than this is no longer a matter of being quick.
    pub(super) fn fair_time(&self, distance: f32) -> Duration {
        // From further off than this, the player is only ever outside the leash.
        let walk = (distance.min(100.0) + 10.0) / self.speed;
        Duration::from_secs((2.0 * (walk + self.patience) + 10.0).min(1e9) as u64)
    }
}
