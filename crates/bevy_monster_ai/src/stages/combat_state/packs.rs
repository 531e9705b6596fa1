//! A pack leaves combat as one, shares its timers, and brings its idle members into a fight.

use std::sync::Arc;

use bevy_ecs::prelude::*;
use bevy_platform::collections::HashMap;

use crate::{
    index::{Duty, Pass},
    ops::Units,
    reason::Reason,
    unit::{BattleMove, CombatState, CombatTimers, Pack, Unit, Who},
    zone::Millis,
};

/// What the fighting members of a pack have in common.
pub(crate) struct PackFight {
    active_at: Millis,
    cut_off: u32,
    /// The target of the first member that has one.
    target: Option<Who>,
}

pub(crate) fn find_fighting_packs(
    mut members: Pass<(&Pack, &CombatState, &CombatTimers, &BattleMove)>,
) -> HashMap<Arc<str>, PackFight> {
    let fighters: Vec<_> =
        members.among(Duty::Timers, |unit, (pack, combat, timers, movement), fighters: &mut Vec<_>| {
            if combat.in_combat {
                let active_at = timers.active_at.max(movement.pursued_at);
                let cut_off = if combat.target.is_some() { timers.cut_off } else { u32::MAX };
                fighters.push((unit.who, (pack.0.clone(), PackFight { active_at, cut_off, target: combat.target })));
            }
        });
    let mut fights = HashMap::default();
    for (_, (pack, own)) in fighters {
        let fight = fights.entry(pack).or_insert(PackFight { active_at: 0, cut_off: u32::MAX, target: None });
        fight.active_at = fight.active_at.max(own.active_at);
        fight.cut_off = fight.cut_off.min(own.cut_off);
        fight.target = fight.target.or(own.target);
    }
    fights
}

pub(crate) fn link_packs(
    In(fights): In<HashMap<Arc<str>, PackFight>>,
    members: Query<(&Unit, &Pack)>,
    mut units: Units,
) {
    let broken = std::mem::take(&mut units.pending().broken_packs);
    if fights.is_empty() {
        return;
    }
    let mut linked: Vec<_> =
        members.iter().filter_map(|(unit, pack)| Some((unit.who, &pack.0, fights.get(&pack.0)?))).collect();
    linked.sort_by_key(|&(who, ..)| who);
    for (who, pack, fight) in linked {
        if broken.contains(pack) {
            units.with(who, |member| member.leave_combat(Reason::Pack));
        } else if let Some(target) = fight.target {
            units.with(who, |member| member.join_pack(target, fight.active_at, fight.cut_off));
        }
    }
}
