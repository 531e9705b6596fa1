//! Format 1: what is written of each type of the state, in order. Every field of those types is named here, so a new
//! one does not compile until it is saved. Once a format is released, a change here needs a new version number, and
//! the old one must still be read.

use std::{collections::BTreeSet, sync::Arc};

use bevy_platform::collections::HashMap;
use glam::Vec2;
use monster_nav::{Moves, Route, SavedRouter, Side};
use smallvec::SmallVec;

use super::{
    SaveError,
    codec::{Loaded, Reader, Save, Writer, conversions, enums, plain, require, structs},
    doors::SavedMap,
};
use crate::{
    reason::Reason,
    rules::{Activation, Heeds, Stimulus, Trigger, triggers},
    scratch::Report,
    tables::{
        AreaShape, Author, EffectDef, Faction, Footprint, How, Idle, Immunities, Level, MonsterDef, MonsterRef,
        OwnLeash, Profession, Rank, RuleBook, RuleId, Side as AreaSide, SkillDef, Slot, Statuses, Whom,
    },
    unit::*,
    zone::*,
};

/// A save is the names of its sites, the list of its units' ids in order, one of these, and a [`SavedUnit`] for each id.
pub(super) struct SavedZone {
    pub seed: [u8; 8],
    pub clock: MonsterAiClock,
    /// Whether it was saved by an observer of a step's events, so that the step has yet to be finished.
    pub step_is_unfinished: bool,
    pub last_id: LastId,
    pub sites: Vec<SavedSite>,
    pub pending: Pending,
    pub fields: GroundFields,
    pub places: Places,
    /// The game's conditions and actions whose failure has been reported.
    pub reported: BTreeSet<Arc<str>>,
    /// The events that have yet to fire. The triggers of rules have heard them.
    pub events: Vec<Report>,
}

/// A part of [`Sites`], and of each [`PerSite`] resource.
pub(super) struct SavedSite {
    pub state: SiteState,
    pub map: Option<SavedMap>,
    pub routes: SavedRoutes,
    pub points: SpawnPoints,
    pub changes: PointChanges,
    pub waves: Waves,
}

/// [`Routes`], with whether the map has changed since it was looked at in place of when that was.
pub(super) struct SavedRoutes {
    pub router: SavedRouter,
    pub map_version: u32,
    pub sensed_version: u32,
    pub new_to_steps: bool,
    pub new_to_frames: bool,
}

pub(super) struct SavedUnit {
    pub unit: Unit,
    pub monster: Option<Monster>,
    pub player: Option<Player>,
    pub faction: Faction,
    pub translation: glam::Vec3,
    pub attrs: Vitals,
    pub combat: CombatState,
    pub timers: CombatTimers,
    pub movement: BattleMove,
    pub attacks: Attacks,
    pub slots: AiSlots,
    pub call: CallBuffer,
    pub memory: Option<RuleMemory>,
    pub summon: Option<Summon>,
    pub pack: Option<Pack>,
    pub seat: Option<Seat>,
    pub markers: Markers,
}

/// Whether it has `Manual`, `GameHealth`, `GameHits`, `KeepCorpse`, `DesiredVelocity` and `Disabled`.
#[derive(Clone, Copy)]
pub(super) struct Markers {
    pub manual: bool,
    pub game_health: bool,
    pub game_hits: bool,
    pub keep_corpse: bool,
    pub physics: bool,
    pub disabled: bool,
}

// The zone.
structs! {
    SavedZone { seed, clock, step_is_unfinished, last_id, sites, pending, fields, places, reported, events }
    SavedSite { state, map, routes, points, changes, waves }
    SiteState { entity, is_paused, still_since }
    SavedRoutes { router, map_version, sensed_version, new_to_steps, new_to_frames }
    MonsterAiClock { step, now, length, seconds, cycle_ends, is_stepping, combat_timeout, waited, drawn }
    Pending { unplaced, alerts, noises, heal_threat, assaults, reset_packs, heirs, short_lived, leaving, orders }
    Unplaced { who, has_moved, reported }
    PendingAlert { who, site, faction, position, range }
    PendingNoise { site, at, radius, by }
    HealThreat { healed, healer, threat }
    GroundFields { by_owner, last_id }
    GroundField { id, owner, site, in_site, effect, footprint, until, faction, power, on, at_most }
    Footprint { shape, at, direction }
    Holder { who, offset, radius }
    Seats { dormant, vacated, due; live = Default::default() }
    Waves { began, requested, timed, running }
    RunningWave { name, next_at, done }
}
conversions! {
    Step as u64: |step| step.0, Self;
    LastId as u64: |&Self(serial)| serial, Self;
    SpawnPoints as std::collections::BTreeMap<Arc<str>, Seats>:
        |Self(points)| points.clone().into_iter().collect(),
        |points| Self(points.into_iter().collect());
    PointChanges as std::collections::BTreeMap<Arc<str>, Option<Arc<str>>>: |Self(changes)| changes.clone(), Self;
    Places as std::collections::BTreeMap<UnitId, Vec<Holder>>:
        |Self(places)| places.clone().into_iter().collect(),
        |places| Self(HashMap::from_iter(places));
}
enums! {
    AreaSide { 0 Allies, 1 Enemies }
    Victims { 0 Pack(name), 1 SummonsOf(master) }
}
plain!(SavedRouter, Route, Moves);

// Who a unit is.
structs! {
    SavedUnit {
        unit, monster, player, faction, translation, attrs, combat, timers, movement, attacks, slots, call, memory,
        summon, pack, seat, markers,
    }
    Markers { manual, game_health, game_hits, keep_corpse, physics, disabled }
    Unit { who, kind, site }
    Pack { site, name }
    Monster { entry, level, rank, extras }
    Extras { rank, effects, summoner, is_free, masters, attrs, by_skill, stands_in, idle, facing, pack, grace }
    Player { attrs, radius }
    Summon { master, resets }
    Seat { origin, site, of_point, roll, vacated }
}
enums! {
    MonsterRef { 0 Id(id), 1 Name(name) }
    BuiltInRank { 0 Normal, 1 Elite, 2 Boss }
    Idle { 0 Stand, 1 Wander(radius), 2 Patrol(points), 3 March(x) }
}
conversions! {
    Faction as Arc<str>: |faction| faction.name().into(), |name| Self::named(&name);
    Rank as Arc<str>: |rank| rank.name().into(), |name| Self::named(&name);
    Level as u32: |level| level.get(), |level| Self::new(level).unwrap_or(Self::FIRST);
}

// Its health and its fight.
structs! {
    Vitals { hp, hp_max, mp, mp_max, reported_max, effects }
    ActiveEffect { def, source, is_orphaned, power, stacks, span, since_tick, refused, absorbed }
    CombatState {
        state, since, in_combat, engaged_at, target, reason, ledger, damaged, any_barred, target_fixed_until, grace_until,
        corpse_until, later_phase, aggroed, resets, awareness, search,
    }
    Search { place, began, is_on_the_way }
    CombatTimers { active_at, cut_off, closest, switches, struck_target, last_seen, is_blind, has_alerted }
    Ledger { entries, cycle_damage; last = 0 }
    LedgerEntry { who, cycle, total, threat, latest, enemy, barred }
    Barred { at, time, map_version }
    Attacks { ready_at, last_victim, struck_at, tactics }
    Tactics {
        wind_up, casts, leaves_after_cast, skills_ready_at, flight, keep_distance, keeps_distance_since, shunned,
        last_enemies, delayed, free_summons, is_aggressive, own_faction, turned_by, lost_talents,
    }
    WindUp { victim, lands_at, attacks }
    Cast { skill, target, began_at, lands_at, ordered, aim, footprint, stimulus }
    Aim { from, point, direction, end }
    Stimulus { found, hit, is_an_answer, depth }
    Delayed { due_at, checksum, description, is_of_a_fight, activation }
    Activation {
        who, author, cause, target, victims, runs_once, splits, aim, enemy, stimulus, salt, has_a_ready_skill, room,
        is_posthumous,
    }
    Flight { until, refuge }
    Memories { own, effects }
    BookMemory { lists_ready_at, rules_ready_at, waiting }
    EffectMemory { book, book_memory, has_ended }
    Occurrence { trigger, other, hit_facts, signal }
    HitFacts { amount, kind, element, cause }
    AiSlots { slots, fired, custom }
    CallBuffer { class, target }
}
enums! {
    Span { 0 Timed(left), 1 UntilReset, 2 Talent, 3 Aura, 4 Over }
    Author { 0 Monster(name), 1 Skill(name), 2 Effect(name) }
    LifeState { 0 Normal, 1 Back, 2 Dead, 3 Reborn }
    Awareness { 0 Unaware, 1 Searching, 2 Fighting }
    Slot { 0 Call(class), 1 Answer(class) }
    Reason {
        0 Spawned, 1 Respawned, 2 GraceEnded, 3 Attacked, 4 Alerted(ally), 5 Saw, 6 MostDamage, 7 InTurn, 8 Nearest,
        9 LowestHealth, 10 Threat, 11 Taunted, 12 Answered(ally, slot), 13 Helped(ally), 14 Pack, 15 Master, 16 Ordered,
        17 Reachable, 18 TargetGone, 19 TimedOut, 20 Leashed, 21 ArrivedHome, 22 NoWayHome, 23 Killed, 24 Revived,
        25 ZoneReset, 26 Stunned, 27 Silenced, 28 OutOfReach, 29 NotReady, 30 NoMana, 31 SkillGone, 32 EnoughSummons,
        33 Summon, 34 Fleeing, 35 Retargeted, 36 Afraid, 37 Confused, 38 Disarmed, 39 Rooted, 40 Pushed(by), 41 Dashed,
        42 Blinked, 43 Recalled, 44 Expired, 45 LostSight, 46 Heard, 47 FoundNothing, 48 ChangedSite,
    }
}
conversions! {
    LazyLedger as Option<Box<Ledger>>: |Self(ledger)| ledger.clone(), Self;
    RuleMemory as Option<Box<Memories>>: |Self(memories)| memories.clone(), Self;
    SmallVec<[Who; 2]> as Vec<Who>: |units| units.to_vec(), Self::from_vec;
    Statuses as u64: |statuses| statuses.0, Self;
    [f64; 2] as (f64, f64): |&power| power.into(), Self::from;
    [Option<Slot>; Slot::MAX] as Vec<Slot>:
        |slots| slots.iter().flatten().copied().collect(),
        |slots| std::array::from_fn(|index| slots.get(index).copied());
}

// Its legs.
structs! {
    BattleMove {
        position, home, sensed, drift, rise, heading, end, shape, motion, drawn, pursuit, pursued_at, was_blocked, claim, feints, jam,
        trail,
    }
    Feints { drift, count, doubled_back }
    Claim { offset, looks, jostled }
    Trail {
        route, asked, failed, bends, shift, side, nearest, idle, stroll, rests_until, patrol_index, lane, errand, start, parent,
        facing, has_strayed,
    }
    Jam { stuck_for, way_round, free_run, goes_left, was_crowded_out, tried_for, pushes, nearest, rivals }
    Lane { direction, target_x, moving, bounds }
}
enums! {
    Shape { 0 None, 1 Straight, 2 Bent }
    Motion { 0 Idle, 1 Moving, 2 Stopped(stop) }
    Stop { 0 Enemy, 1 Ally, 2 Block, 3 Stuck, 4 Unreachable, 5 Held, 6 Immobile, 7 Busy, 8 Crowd }
    Pursuit { 0 None, 1 Reachable, 2 Waiting, 3 Unreachable, 4 Cornered }
    Side { 0 Left, 1 Right }
    LaneDirection { 0 Left, 1 Right }
}
conversions! {
    (Vec2, u32, Millis) as (Vec2, (u32, Millis)): |&(a, b, c)| (a, (b, c)), |(a, (b, c))| (a, b, c);
}

// The tables. A save refers to them by name, and keeps only what a hot reload needs of the old ones: which rule had which
// place, what was a talent, whose side an entry was on, and the numbers that a monster keeps if its entry goes.
structs! {
    MonsterDef {
        id, name, faction, profession, class, aggressive, move_speed, radius, view_range, alert_range, attack_range,
        track_range, attack_cooldown, wind_up, whom, how, steer_only, slots, talents, rules, prefab, scale,
        collision_group, leash, overtakes, catch_up, title, extra, tags, immune, attacks, moves, view_angle,
        detect_range, search_time, pet;
        attrs = Vec::new(), attack = None
    }
    RuleBook { author, ids; lists = Vec::new(), customs = Vec::new(), heeds = Heeds::default(), heals = false }
    Immunities { statuses, names, push, taunt }
    OwnLeash { give_up_after, heal, immune, go_home }
    RuleId { name, checksum, list }
}
enums! {
    Profession { 0 Warrior, 1 Remote, 2 Mage, 3 Support, 4 Assassin }
    Whom { 0 MostDamage, 1 InTurn, 2 Nearest, 3 LowestHealth, 4 Threat }
    How { 0 Strongest, 1 WeakestDefence }
}

/// It comes back as the kind that it was, and the unit is then refitted to the tables in use.
impl Save for Arc<Kind> {
    fn save(&self, to: &mut Writer) {
        if to.kind(self) {
            let Kind {
                def,
                level,
                rank,
                base,
                bare,
                radius: _,
                moves: _,
                speed: _,
                view: _,
                cone_edge: _,
                detect: _,
                search_time: _,
                alert: _,
                range: _,
                track: _,
                catch_up: _,
                heeds: _,
            } = &**self;
            (def.as_deref().cloned().zip(*level), (rank.clone(), *bare)).save(to);
            base.iter().map(|(name, value)| (Arc::<str>::from(name), value)).collect::<Vec<_>>().save(to);
        }
    }

    fn load(from: &mut Reader) -> Loaded<Self> {
        if let Some(number) = from.plain::<Option<usize>>()? {
            return from.kinds.get(number).cloned().ok_or(SaveError::Damaged("it uses a kind that it does not have"));
        }
        let (entry, (rank, bare)): (Option<(MonsterDef, Level)>, (Rank, bool)) = Save::load(from)?;
        let values: std::collections::BTreeMap<Arc<str>, f64> = Save::load(from)?;
        let base = Stats::by_name(from.tables.attributes.clone(), |name| values.get(name).copied());
        let kind = match entry {
            Some((def, level)) => {
                require(def.is_within_limits(), "a monster's numbers are past the limits of tables")?;
                Kind::of_monster(Arc::new(def), level, rank, base, from.scale)
            }
            None => Kind { base, bare, ..Kind::default() },
        };
        let kind = Arc::new(kind);
        from.kinds.push(kind.clone());
        Ok(kind)
    }
}

/// One that the tables have lost comes back as a bare name, for the refit to end.
impl Save for Arc<EffectDef> {
    fn save(&self, to: &mut Writer) {
        to.name(&self.name);
    }

    fn load(from: &mut Reader) -> Loaded<Self> {
        let name = Save::load(from)?;
        Ok(from
            .tables
            .effects
            .get(&name)
            .cloned()
            .unwrap_or_else(|| Arc::new(EffectDef { name, ..Default::default() })))
    }
}

/// As an effect.
impl Save for Arc<SkillDef> {
    fn save(&self, to: &mut Writer) {
        to.name(&self.name);
    }

    fn load(from: &mut Reader) -> Loaded<Self> {
        let name = Save::load(from)?;
        Ok(from.tables.skills.get(&name).cloned().unwrap_or_else(|| Arc::new(SkillDef { name, ..Default::default() })))
    }
}

/// It comes back with no rules, for the refit to replace.
impl Save for Arc<RuleBook> {
    fn save(&self, to: &mut Writer) {
        RuleBook::save(self, to);
    }

    fn load(from: &mut Reader) -> Loaded<Self> {
        Save::load(from).map(Self::new)
    }
}

impl Save for AreaShape {
    fn save(&self, to: &mut Writer) {
        let (number, reach, other) = match *self {
            Self::Disc { radius } => (0_u8, radius, 0.0),
            Self::Ring { radius, inner } => (1, radius, inner),
            Self::Cone { radius, angle } => (2, radius, angle),
            Self::Line { length, width } => (3, length, width),
            Self::Chain { radius, jumps } => (4, radius, jumps as f32),
        };
        (number, (reach, other)).save(to);
    }

    fn load(from: &mut Reader) -> Loaded<Self> {
        let (number, (radius, other)): (u8, (f32, f32)) = Save::load(from)?;
        Ok(match number {
            0 => Self::Disc { radius },
            1 => Self::Ring { radius, inner: other },
            2 => Self::Cone { radius, angle: other },
            3 => Self::Line { length: radius, width: other },
            4 => Self::Chain { radius, jumps: other as u32 },
            _ => return Err(SaveError::Damaged("it has a shape that does not exist")),
        })
    }
}

impl Save for SiteId {
    fn save(&self, to: &mut Writer) {
        to.plain(&self.0);
    }

    fn load(from: &mut Reader) -> Loaded<Self> {
        let number: u16 = from.plain()?;
        require(usize::from(number) < from.sites, "it uses a site that it does not have").map(|()| Self(number))
    }
}

/// By its name.
impl Save for &'static Trigger {
    fn save(&self, to: &mut Writer) {
        to.name(self.name);
    }

    fn load(from: &mut Reader) -> Loaded<Self> {
        let trigger = triggers::named(&Arc::<str>::load(from)?);
        trigger.ok_or(SaveError::Damaged("it has a trigger that does not exist"))
    }
}
