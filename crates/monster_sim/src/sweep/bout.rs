//! One fight between the heroes and their enemies, played until it is decided.

use std::{collections::BTreeMap, time::Duration};

use bevy_monster_ai::{Faction, Tables, simulator};

use crate::{
    Scenario,
    fight::Fight,
    scenario::{
        arrivals::arrivals,
        orders::ScriptOrder,
        script::{Action, UnitAction},
        units::Spawn,
    },
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Side {
    Heroes,
    /// Every faction that is hostile to the heroes.
    Enemies,
}

impl Side {
    pub(crate) const BOTH: [Self; 2] = [Self::Heroes, Self::Enemies];

    pub(crate) fn name(self) -> &'static str {
        ["heroes", "enemies"][self as usize]
    }

    pub(crate) fn of(tables: &Tables, faction: &Faction) -> Option<Self> {
        let hostile = || tables.are_hostile(faction, &Faction::HEROES).then_some(Self::Enemies);
        (*faction == Faction::HEROES).then_some(Self::Heroes).or_else(hostile)
    }

    pub(super) fn of_monster(tables: &Tables, monster: u32) -> Option<Self> {
        Self::of(tables, tables.faction(monster)?)
    }

    pub(super) fn of_spawn(tables: &Tables, spawn: &Spawn) -> Option<Self> {
        Self::of(tables, spawn.faction.as_ref().or(tables.faction(spawn.entry()))?)
    }

    /// The time of the last line of the script that can add to this side or revive it; `None` if it never has a unit.
    pub(crate) fn last_cue(self, scenario: &Scenario) -> Option<Duration> {
        let (tables, plan) = (&scenario.tables, &scenario.plan);
        let ours = arrivals(tables, plan).into_iter().filter(|group| Self::of(tables, group.faction) == Some(self));
        let revivals = plan.script.iter().filter(|cue| {
            matches!(
                cue.action,
                Action::ResetZone | Action::Unit { deed: UnitAction::Order(ScriptOrder { revives: true, .. }), .. }
            )
        });
        Some(revivals.map(|cue| cue.time).fold(ours.map(|group| group.cued).max()?, Duration::max))
    }
}

/// From the heroes' point of view.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Outcome {
    Win,
    /// Also if both sides fall together.
    Loss,
    TimeOut,
}

/// Who dealt damage, and with what. Numbered units are one source: `wolf` stands for `wolf#1` and `wolf#2`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Source {
    pub side: Side,
    pub unit: String,
    pub skill: String,
}

pub(crate) struct Bout {
    pub seed: u64,
    pub outcome: Outcome,
    /// When the last of the losing side fell, or the time ran out.
    pub seconds: f64,
    pub damage: BTreeMap<Source, f64>,
}

/// The label without its number.
pub(crate) fn stem(label: &str) -> &str {
    label.rsplit_once('#').map_or(label, |(stem, _)| stem)
}

/// `watch` sees the fight after each step.
pub(crate) fn play(scenario: &Scenario, mut watch: impl FnMut(&Fight)) -> Result<Bout, String> {
    let mut fight = Fight::new(scenario);
    let last_cues = Side::BOTH.map(|side| side.last_cue(scenario).unwrap_or_default());
    let (mut sides, mut empty_since, mut ending, mut is_final) = (Vec::new(), [None; 2], None, false);
    while !is_final && fight.advance()? {
        watch(&fight);
        let newcomers = &fight.cast().members[sides.len()..];
        sides.extend(newcomers.iter().map(|member| Side::of(&scenario.tables, &member.faction)));
        let [heroes_fell, enemies_fell] = Side::BOTH.map(|side| {
            let (world, is_ours) = (fight.world(), |faction: &_| Side::of(&scenario.tables, faction) == Some(side));
            let ours = |are_alive| {
                let units = fight.units().filter(move |unit| unit.combat.is_alive() == are_alive);
                let units = units.map(|unit| unit.member.entity);
                units.filter(|&unit| simulator::lasting_faction(world, unit).is_some_and(is_ours))
            };
            let since = &mut empty_since[side as usize];
            *since = ours(true).next().is_none().then(|| since.unwrap_or(fight.seconds()));
            since.filter(|_| {
                fight.time >= last_cues[side as usize]
                    && !ours(false).any(|corpse| simulator::has_last_words(world, corpse))
                    && !simulator::will_spawn(world, scenario.plan.end, is_ours)
            })
        });
        let (loss, win) = (heroes_fell.map(|at| (Outcome::Loss, at)), enemies_fell.map(|at| (Outcome::Win, at)));
        ending = if ending == win { win.or(loss) } else { loss.or(win) };
        // One of the losers that has only changed sides may yet come back.
        is_final = ending.is_some_and(|(outcome, _)| {
            let losers = Some(if outcome == Outcome::Win { Side::Enemies } else { Side::Heroes });
            let mut turned = fight.units().filter(|unit| unit.combat.is_alive() && sides[unit.member.index] == losers);
            turned.all(|unit| simulator::has_surrendered(fight.world(), unit.member.entity))
        });
    }

    let mut damage = BTreeMap::new();
    for (member, side) in fight.cast().members.iter().zip(sides) {
        let Some(side) = side else { continue };
        for (cause, amount) in fight.tally().score(member).dealt() {
            let (unit, skill) = (stem(&member.label).into(), cause.unwrap_or("attack").into());
            *damage.entry(Source { side, unit, skill }).or_default() += amount;
        }
    }
    let (outcome, seconds) = ending.unwrap_or((Outcome::TimeOut, fight.seconds()));
    Ok(Bout { seed: scenario.settings.seed, outcome, seconds, damage })
}
