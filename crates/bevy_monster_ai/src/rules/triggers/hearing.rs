//! From reports to the units whose rules they are for.

use bevy_platform::collections::HashSet;

use super::{Audience, Cause, Timing, Trigger, begin};
use crate::{base::UnitRef, index::RosterEntry, ops::Units, rules::Others, unit::Occurrence};

/// News that concerns no more units than this costs nothing of a step's budget.
const FEW: usize = 32;
/// When all of a crowd hear of each other, the work is the square of its size. This much of it is done in a step: one for each
/// unit that is looked at, and [`TELLING`] for each that is told. After that each hears of a [`FEW`].
const BUDGET: u32 = 400_000;
const TELLING: usize = 16;

/// Hands each new occurrence of a trigger to the units whose rules it is for.
pub(crate) fn raise_triggers(mut units: Units) {
    let mut heard = Vec::new();
    let triggers = units.triggers().to_vec();
    for report in units.outbox().hear() {
        let kind = report.kind();
        for &trigger in triggers.iter().filter(|trigger| trigger.event == kind) {
            if let Some(cause) = (trigger.hears)(report) {
                heard.push((trigger, cause));
            }
        }
    }
    let mut sent = HashSet::new();
    for (trigger, cause) in heard {
        // However many of its rules send a signal, a unit is heard once.
        if trigger.audience != Audience::GroupAndAllies || sent.insert((cause.unit, cause.name.clone())) {
            raise(&mut units, trigger, cause);
        }
    }
}

fn raise(units: &mut Units, trigger: &'static Trigger, Cause { unit, other, hit_facts, name }: Cause) {
    let Some(who) = units.who(unit) else { return };
    let mut occurrence =
        Occurrence { trigger, other: other.and_then(|other| units.who(other)), hit_facts, signal: None };
    match (trigger.audience, name) {
        (Audience::Itself, _) => {
            if trigger.timing == Timing::Birth {
                units.begin_rules(who, &begin::WORD);
            }
            units.raise(who, &occurrence, None);
        }
        (Audience::NewEffect, Some(name)) => units.begin_effect_rules(who, &name, &occurrence),
        (Audience::EndedEffect, Some(name)) => units.end_effect_rules(who, &name, &occurrence),
        (Audience::NewEffect | Audience::EndedEffect, None) => {}
        (Audience::Master, _) => {
            let master = units.extras(unit).and_then(|extras| units.who(extras.summoner?));
            if let Some(master) = master.filter(|master| units.scene_of(who).roster.get(master.id).is_some()) {
                units.raise(master, &occurrence, None);
            }
        }
        (Audience::Allies, _) => tell_others(units, who, &occurrence, None),
        (Audience::GroupAndAllies, name) => {
            occurrence.signal = name;
            let group = units.group_of(who);
            tell_others(units, who, &occurrence, Some(&group));
        }
    }
}

/// Tells the allies that have a unit in view or, for a signal, its `group` and the allies that it has in view.
fn tell_others(units: &mut Units, who: UnitRef, occurrence: &Occurrence, group: Option<&[UnitRef]>) {
    let Some(&furthest) = units.tables().and_then(|tables| tables.0.furthest_heed.get(occurrence.trigger.name)) else {
        return;
    };
    let is_spent = units.pending().crowd_work >= BUDGET;
    let (mut listeners, looked_at) = match group {
        Some(_) => allies(units, who, sight(units, who), is_spent, |_| f32::INFINITY),
        None => allies(units, who, furthest * units.settings().valid_scale(), is_spent, |ally| sight(units, ally.who)),
    };
    let (group, roster) = (group.unwrap_or_default(), units.scene_of(who).roster);
    // The next few of its group, so that each of a crowd still hears of some.
    let (first, count) = (group.partition_point(|member| *member <= who), if is_spent { FEW } else { usize::MAX });
    let mates = group[first..].iter().chain(&group[..first]).take(count);
    listeners.extend(mates.filter(|&&mate| mate != who && roster.get(mate.id).is_some()));
    listeners.sort();
    listeners.dedup();

    for &listener in &listeners {
        units.raise(listener, occurrence, is_spent.then_some(FEW));
    }
    if !is_spent {
        let work = looked_at.saturating_sub(FEW) + TELLING * listeners.len().saturating_sub(FEW);
        units.pending().crowd_work += work.min(BUDGET as usize) as u32;
        if units.pending().crowd_work >= BUDGET {
            let name = occurrence.trigger.name;
            let message =
                format!("a crowd has more of `{name}` than a step can pass on, so each unit hears of only some");
            units.outbox().fault(who.entity, message);
        }
    }
}

fn sight(units: &Units, who: UnitRef) -> f32 {
    units.get(who).map_or(0.0, |me| me.unit.kind.sight(units.settings().valid_scale()))
}

/// The other units of its side that heed their allies, have a clear line to it, and are within their `range` of it. It also gives
/// how many it has looked at, which is only a sample of a crowd if the step's budget `is_spent`.
fn allies(
    units: &Units,
    who: UnitRef,
    furthest: f32,
    is_spent: bool,
    range: impl Fn(&RosterEntry) -> f32,
) -> (Vec<UnitRef>, usize) {
    let (scene, mut found, mut looked_at) = (units.scene_of(who), Vec::new(), 0);
    let me = scene.roster.get(who.id).filter(|me| scene.roster.zone.is_heeded(me.faction));
    let Some((me, at)) = me.zip(units.drawn_at(who)) else { return (found, 0) };
    let visit = |ally: &RosterEntry, distance_squared| {
        looked_at += 1;
        if ally.heeds_allies
            && ally.who != who
            && distance_squared <= range(ally).powi(2)
            && scene.sees(ally.position(), at)
        {
            found.push(ally.who);
        }
    };
    if is_spent {
        scene.roster.sample(me.allies(), at, furthest, scene.salt(me), visit);
    } else {
        scene.roster.within(me.allies(), at, furthest, visit);
    }
    (found, looked_at)
}
