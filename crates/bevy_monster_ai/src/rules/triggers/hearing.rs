//! From reports to the units whose rules they are for.

use bevy_platform::collections::HashSet;

use super::{ALL, Audience, Cause, Moment, Trigger, begin};
use crate::{
    index::Seen,
    ops::Units,
    rules::Others,
    unit::{Monster, Occurrence, Who},
};

/// Hands each new occurrence of a trigger to the units whose rules it is for.
pub(crate) fn raise_triggers(mut units: Units) {
    let mut heard = Vec::new();
    for report in units.outbox().hear() {
        heard.extend(ALL.iter().filter_map(|&trigger| Some((trigger, (trigger.hears)(report)?))));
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
    let mut listeners = match trigger.audience {
        Audience::Itself => {
            if trigger.moment == Moment::Birth {
                units.begin_rules(who, &begin::WORD);
            }
            return units.raise(who, &occurrence);
        }
        Audience::NewEffect => {
            if let Some(name) = name {
                units.begin_effect_rules(who, &name, &occurrence);
            }
            return;
        }
        Audience::EndedEffect => {
            if let Some(name) = name {
                units.end_effect_rules(who, &name, &occurrence);
            }
            return;
        }
        Audience::Master => {
            let master = units.details(unit).and_then(|me| me.monster).and_then(Monster::extras);
            Vec::from_iter(master.and_then(|extras| units.who(extras.summoner?)))
        }
        Audience::Allies => {
            let furthest = units.tables().map_or(0.0, |tables| tables.0.furthest_heed) * units.settings().valid_scale();
            allies(units, who, furthest, |ally| sight(units, ally.who))
        }
        Audience::GroupAndAllies => {
            let view = sight(units, who);
            let mut all = units.groups().group_of(who, |member| units.who(member));
            all.extend(allies(units, who, view, |_| view));
            all.retain(|&listener| listener != who);
            all.sort();
            all.dedup();
            occurrence.signal = name;
            all
        }
    };
    let site = units.roster().site_of(who.id);
    listeners.retain(|listener| units.roster().site_of(listener.id) == site);
    for listener in listeners {
        units.raise(listener, &occurrence);
    }
}

fn sight(units: &Units, who: Who) -> f32 {
    units.get(who).map_or(0.0, |me| me.unit.kind.sight(units.settings().valid_scale()))
}

/// The other units of its side that heed their allies, have a clear line to it, and are within their `range` of it.
fn allies(units: &Units, who: Who, furthest: f32, range: impl Fn(&Seen) -> f32) -> Vec<Who> {
    let (scene, mut found) = (units.scene_of(who), Vec::new());
    let me = scene.roster.get(who.id).filter(|me| scene.roster.zone.is_heeded(me.faction));
    let Some((me, at)) = me.zip(units.drawn_at(who)) else { return found };
    scene.roster.sample(me.allies(), at, furthest, scene.salt(me), |ally, distance_squared| {
        if ally.heeds_allies
            && ally.who != who
            && distance_squared <= range(ally).powi(2)
            && scene.sees(ally.position(), at)
        {
            found.push(ally.who);
        }
    });
    found
}
