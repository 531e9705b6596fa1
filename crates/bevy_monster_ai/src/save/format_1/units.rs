//! A unit in format 1.

use super::reader::{Read, Reader, Result, fill, records};
use crate::save::format::*;

pub(super) const LIFE_STATES: [&str; 4] = ["normal", "back", "dead", "reborn"];
pub(super) const AWARENESS: [&str; 3] = ["unaware", "searching", "fighting"];
pub(super) const DAMAGE_KINDS: [&str; 3] = ["physical", "magic", "pure"];
pub(super) const STOPS: [&str; 9] =
    ["enemy", "ally", "block", "stuck", "unreachable", "held", "immobile", "busy", "crowd"];
#[rustfmt::skip]
const REASONS: [&str; 49] = [
    "spawned", "respawned", "grace ended", "attacked", "alerted", "saw", "most damage", "in turn", "nearest",
    "lowest health", "threat", "taunted", "answered", "helped", "pack", "master", "ordered", "reachable", "target gone",
    "timed out", "leashed", "arrived home", "no way home", "killed", "revived", "zone reset", "stunned", "silenced",
    "out of reach", "not ready", "no mana", "skill gone", "enough summons", "summon", "fleeing", "retargeted", "afraid",
    "confused", "disarmed", "rooted", "pushed", "dashed", "blinked", "recalled", "expired", "lost sight", "heard",
    "found nothing", "changed site",
];

impl Reader<'_> {
    /// `index` is its place among the zone's ids.
    pub(super) fn read_unit(&mut self, index: usize) -> Result<Unit> {
        let (from, mut unit) = (self, Unit::default());
        let identity: Identity = from.next()?;
        if u64::try_from(identity.unit.0) != Ok(from.zone.unit_ids[index]) {
            return Err(Damage("its ids are out of order"));
        }
        (unit.kind, unit.site) = (identity.kind, identity.site);
        fill!(from => unit {
            monster, player, faction, place.translation, vitals, life.state = word(&LIFE_STATES), life.since_step,
            fight.is_in_combat, fight.began_at, fight.target, fight.reason,
        });
        if from.next()? {
            fill!(from => unit { ledger.lines, ledger.cycle_damage });
        }
        fill!(from => unit {
            ledger.is_damaged_by_an_enemy, ledger.has_failed_a_chase, fight.target_fixed_until, life.grace_until,
            life.corpse_until, fight.later_phase = byte(), fight.has_had_a_target, life.resets,
            fight.awareness = word(&AWARENESS), fight.search, fight.timers,
        });
        from.movement(&mut unit)?;
        fill!(from => unit { attack });
        if from.next()? {
            fill!(from => unit {
                plans.wind_up, plans.casts, plans.despawns_after_cast, plans.cooldowns, plans.retreat, plans.keeps_distance,
                plans.keeps_distance_since, grudges.given_up_on = list(|from| Ok((from.id()?, from.next()?))),
                grudges.last_enemies, plans.delayed, changes.free_summons, changes.is_aggressive, changes.own_faction,
            });
            let mut change = SideChange { faction: unit.faction, ..SideChange::default() };
            change.held_by = from.next::<Option<Name>>()?.map(|effect| (identity.unit, effect));
            unit.changes.sides.extend(unit.changes.own_faction.map(|_| change));
            fill!(from => unit { changes.lost_talents });
        }
        fill!(from => unit { calls, rules, master, pack, origin, markers });
        Ok(unit)
    }

    fn movement(&mut self, unit: &mut Unit) -> Result<()> {
        let from = self;
        fill!(from => unit { place.at, place.home });
        unit.place.seen_at = Some(from.next()?);
        fill!(from => unit { place.last_move, place.height, place.heading });
        let (end, leg) = (from.next()?, from.one_of(&[Leg::None, Leg::Straight, Leg::Bent])?);
        fill!(from => unit { place.motion = motion() });
        unit.place.last_translation = Some(from.next()?);
        fill!(from => unit { chase });
        let mut bends = Vec::new();
        if from.next()? {
            fill!(from => unit { way.route, way.asked_for, way.no_route = maybe(Self::failed_search) });
            bends = from.next()?;
            fill!(from => unit {
                way.shift, way.steers_right = one_of(&[false, true]), way.nearest, habits.idle, habits.strolls_to,
                habits.rests_until, habits.next_patrol_point, habits.lane, habits.errand, habits.start, way.parent,
                habits.facing, habits.has_strayed,
            });
        }
        unit.walk = match leg {
            Leg::None => None,
            Leg::Straight => Some(from.walk_of_one_step(vec![end])),
            Leg::Bent => Some(from.walk_of_one_step(bends)),
        };
        Ok(())
    }

    /// Every walk was planned in the latest step, and lasted until the next.
    fn walk_of_one_step(&self, points: Vec<Point>) -> Walk {
        let Clock { time_of_step: Time(time), step_length: Time(length), is_in_step, .. } = self.zone.clock;
        let mut walk = Walk { points, ..Walk::default() };
        walk.begins_at = Time(if is_in_step { time } else { time.saturating_sub(length) });
        walk.ends_at = Time(walk.begins_at.0.saturating_add(length));
        walk
    }

    fn motion(&mut self) -> Result<Name> {
        match self.one_of(&[Some("idle"), Some("moving"), None])? {
            Some(word) => Ok(self.name_for(word)),
            None => self.word(&STOPS),
        }
    }

    fn failed_search(&mut self) -> Result<Failure> {
        let (from, mut failure) = (self, Failure::default());
        fill!(from => failure { at, map_version, time });
        Ok(failure)
    }

    fn axes(&mut self) -> Result<(Vector, Vector, Vector)> {
        Ok((self.next()?, self.next()?, self.next()?))
    }

    /// The count was a cap on summons, which the tables now give.
    fn flag_after_a_count(&mut self) -> Result<bool> {
        self.next::<(u32, bool)>().map(|(_, flag)| flag)
    }

    /// It had no deadline, so the way to a search begins with the load.
    fn time_of_step(&mut self) -> Result<Time> {
        Ok(self.zone.clock.time_of_step)
    }

    fn some<T: Read>(&mut self) -> Result<Option<T>> {
        self.next().map(Some)
    }

    /// An effect's rules were written with each unit that had the effect.
    fn effect_with_rules(&mut self) -> Result<Name> {
        let book: RuleBook = self.next()?;
        let effect = book.author.name;
        self.zone.effect_rules.insert(effect, book);
        Ok(effect)
    }
}

#[derive(Clone, Copy)]
enum Leg {
    None,
    Straight,
    Bent,
}

records! {
    Identity { unit, kind = kind(), site }
    Player { attributes, radius }
    Markers { manual, game_health, game_hits, keep_corpse, physics, disabled }
    Origin { name, site, is_a_spawn_point, roll, is_being_replaced }
    Master { unit, resets }
    Pack { site, name }
    MonsterOptions {
        effects, summoner, is_free, masters, attributes, is_summoned_by_a_skill, stands_in, idle, facing, pack, grace,
    }
    Vitals { hp, hp_max, mp, mp_max, is_hp_max_reported, effects }
    Effect { name, source, is_orphaned, power, stacks, span, since_last_period, refused = statuses(), absorbed }
    Search { place, began_at, is_on_the_way, set_out_at = time_of_step() }
    FightTimers {
        active_at, cut_off_for, closest, switches = byte(), has_struck_target, last_saw_target_at, has_lost_track,
        has_alerted_allies,
    }
    LedgerLine {
        unit, cycle_damage, total_damage, threat = some(), latest_damage = some(), is_an_enemy, failed_chase,
    }
    Failure { at, time, map_version }
    Chase {
        outcome = word(&["none", "reachable", "waiting", "unreachable", "cornered"]), pursued_at, was_blocked, claim,
        feints, jam,
    }
    Claim { offset, steps_in_reach = byte(), was_jostled }
    Feints { last_move, count = byte(), doubled_back }
    Jam { stuck_for, way_round, free_run, goes_left, was_crowded_out, tried_for, pushes = byte(), nearest, rivals }
    Lane { direction = word(&["left", "right"]), target_x, is_moving, bounds }
    Route { points = list(Reader::plain_point), passed, passed_before }
    Parent { entity, axes = axes(), translation }
    Attack { ready_at, last_victim = maybe(Reader::id), struck_at }
    WindUp { victim, lands_at, attacks }
    Cast { skill, target, began_at, lands_at, is_ordered, aim, footprint, cause }
    Aim { from, point, direction, end }
    Cause { found, damage, answers_a_hit, depth = byte() }
    Retreat { until, refuge }
    Delayed { due_at, checksum, description, ends_with_the_fight, run }
    ActionRun {
        actor, author, name, target, victims, runs_once, splits, aim, enemy, cause, salt, has_a_ready_skill,
        is_posthumous = flag_after_a_count(),
    }
    RuleTimes { lists_ready_at, rules_ready_at, triggers }
    EffectRules { effect = effect_with_rules(), times, has_ended }
    Trigger { name, other, hit, signal }
    Hit { amount, kind = word(&DAMAGE_KINDS), element, cause }
}

impl Read for Monster {
    fn read(from: &mut Reader) -> Result<Self> {
        let (mut monster, is_by_id) = (Self::default(), from.one_of(&[true, false])?);
        if is_by_id {
            monster.id = from.next()?;
        } else {
            monster.name = from.some()?;
        }
        monster.level = from.next()?;
        let built_in_rank = from.maybe(|from| from.word(&["Normal", "Elite", "Boss"]))?;
        let (other_rank, options) = from.next::<Vec<(Name, MonsterOptions)>>()?.into_iter().next().unzip();
        (monster.rank, monster.options) = (built_in_rank.or(other_rank).unwrap_or_default(), options);
        Ok(monster)
    }
}

impl Read for Idle {
    fn read(from: &mut Reader) -> Result<Self> {
        match from.byte()? {
            0 => Ok(Self::Stand),
            1 => from.next().map(Self::Wander),
            2 => from.next().map(Self::Patrol),
            3 => from.next().map(Self::March),
            _ => Err(Damage("it has a state that does not exist")),
        }
    }
}

impl Read for Span {
    fn read(from: &mut Reader) -> Result<Self> {
        let mut span = Self::default();
        fill!(from => span { until = word(&["time", "reset", "removal", "aura", "end of step"]) });
        if span.until == from.name_for("time") {
            span.time_left = from.next()?;
        }
        Ok(span)
    }
}

impl Read for Reason {
    fn read(from: &mut Reader) -> Result<Self> {
        let phrase = from.one_of(&REASONS)?;
        let mut reason = Self { phrase: from.name_for(phrase), ..Self::default() };
        if matches!(phrase, "alerted" | "answered" | "helped" | "pushed") {
            reason.unit = from.some()?;
        }
        if phrase == "answered" {
            reason.slot = from.byte()?;
        }
        Ok(reason)
    }
}

impl Read for Calls {
    fn read(from: &mut Reader) -> Result<Self> {
        let (mut calls, mut own_slots) = (Self::default(), OwnSlots::default());
        fill!(from => own_slots { slots });
        fill!(from => calls { fired = maybe(Reader::byte) });
        calls.own_slots = from.next::<bool>()?.then_some(own_slots);
        fill!(from => calls { class = maybe(Reader::byte), target });
        Ok(calls)
    }
}

impl Read for RuleMemory {
    fn read(from: &mut Reader) -> Result<Self> {
        let mut memory = Self::default();
        if from.next()? {
            fill!(from => memory { own, effects });
        }
        Ok(memory)
    }
}
