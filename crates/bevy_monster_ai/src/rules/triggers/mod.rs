//! Triggers: what a rule's `on` can wait for. Each listens to the reports that the rest of the plugin makes anyway.

use bevy_ecs::prelude::*;

use super::{bare, find, words};
use crate::{input::Node, ops::Units, scratch::Report, unit::Occurrence};

words! {
    Trigger:
    spawn,
    aggro,
    death,
    give_up,
}

#[derive(Debug)]
pub(crate) struct Trigger {
    pub name: &'static str,
    moment: Moment,
    /// Whose trigger a report is, if anyone's.
    hears: fn(&Report) -> Option<Cause>,
}

/// When in a unit's life a trigger comes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Moment {
    /// What still waits from an earlier life is dropped.
    Birth,
    Life,
    /// Only such triggers are judged on a corpse.
    Death,
}

struct Cause {
    /// Whose rules it is for.
    unit: Entity,
    by: Option<Entity>,
    amount: f64,
}

impl Cause {
    fn of(unit: Entity) -> Self {
        Self { unit, by: None, amount: 0.0 }
    }
}

pub(crate) fn read(node: Node) -> Option<&'static Trigger> {
    find(node, "trigger", ALL, |trigger| trigger.name).filter(|_| bare(node).is_some())
}

pub(crate) fn named(name: &str) -> Option<&'static Trigger> {
    ALL.iter().copied().find(|trigger| trigger.name == name)
}

pub(super) fn is_posthumous(name: &str) -> bool {
    named(name).is_some_and(|trigger| trigger.moment == Moment::Death)
}

/// Hands each new occurrence of a trigger to the unit whose rules it is for.
pub(crate) fn raise_triggers(mut units: Units) {
    let mut heard = Vec::new();
    for report in units.outbox().hear() {
        heard.extend(ALL.iter().filter_map(|trigger| Some((trigger, (trigger.hears)(report)?))));
    }
    for (trigger, Cause { unit, by, amount }) in heard {
        let occurrence = Occurrence { trigger: trigger.name, by: by.and_then(|by| units.who(by)), amount };
        units.raise(unit, occurrence, trigger.moment == Moment::Birth);
    }
}
