//! Events wait here until the state that they describe is whole.

use std::sync::Arc;

use bevy_ecs::{entity::EntityHashMap, prelude::*};
use glam::Vec2;

use super::{hits::Hits, in_one_list, list::*, with_events};
use crate::unit::HitFacts;

/// A hit or a death, as triggers hear of it.
#[derive(Clone)]
pub(crate) struct Wound {
    pub victim: Entity,
    pub by: Option<Entity>,
    /// A death that the game decides on has none.
    pub hit_facts: Option<HitFacts>,
}

macro_rules! reports {
    ($($(#[$doc:meta])* $event:ident $fields:tt)*) => {
        /// Something that has happened. The triggers of rules hear all of these, and the game hears the events.
        #[derive(Clone)]
        pub(crate) enum Report {
            $($event($event),)*
            /// A unit has spawned, been revived, or been put back by a reset of the zone.
            LifeBegan(Entity),
            /// A unit, and the first target of its fight.
            FirstTarget(Entity, Entity),
            /// A unit has taken damage. It is made only if a rule may wait for it, as is the next.
            Hurt(Wound),
            /// An attack has landed.
            Struck(Wound),
            /// A unit has died. It comes before the end of its effects, whose rules hear of it.
            Fell(Wound),
            /// A unit, and the signal that it sends.
            Signalled(Entity, Arc<str>),
        }

        $(impl From<$event> for Report {
            fn from(event: $event) -> Self {
                Self::$event(event)
            }
        })*

        #[derive(Clone, Copy, Debug, PartialEq)]
        pub(crate) enum EventKind {
            $($event,)*
        }

        $(impl Reportable for $event {
            const KIND: Option<EventKind> = Some(EventKind::$event);
        })*

        impl EventKinds {
            fn observed_in(world: &World) -> Self {
                Self($(u64::from(is_observed::<$event>(world)) << EventKind::$event as u32)|*)
            }
        }

        impl Report {
            /// `None` if it is no event.
            pub(crate) fn kind(&self) -> Option<EventKind> {
                match self {
                    $(Self::$event(_) => Some(EventKind::$event),)*
                    _ => None,
                }
            }

            pub(crate) fn trigger(self, world: &mut World) {
                match self {
                    $(Self::$event(event) => world.trigger(event),)*
                    _ => {}
                }
            }
        }
    };
}

with_events!(in_one_list, reports);

/// An event, or any report. An event's kind is known from its type, so an unwanted one is never made into a [`Report`].
pub(crate) trait Reportable: Into<Report> {
    const KIND: Option<EventKind> = None;
}

impl Reportable for Report {}

#[derive(Clone, Copy, Default)]
pub(crate) struct EventKinds(u64);

impl EventKinds {
    pub(crate) fn has(self, kind: EventKind) -> bool {
        self.0 >> kind as u32 & 1 == 1
    }
}

enum Waiting {
    Report(Report),
    /// The next hit, and how many more follow it. No trigger listens for these.
    Hits(usize),
    /// It has been taken out to be fired.
    Gone,
}

#[derive(Resource, Default)]
pub(crate) struct Outbox {
    reports: Vec<Waiting>,
    /// How many of those, from the front, have been fired or passed over. They are all dropped with the last.
    done: usize,
    hits: Hits,
    /// How many of those follow another, and so have no place of their own among the reports.
    later_hits: usize,
    /// How many of the reports, from the front, the triggers of rules have heard.
    heard: usize,
    /// Where the events that wait tell the game to put the units that it moves.
    moves: EntityHashMap<Vec2>,
    /// As of the latest step. The events of each attack and hit are made only if they are among these.
    pub observed: EventKinds,
    /// Those that are not kept, since nobody would hear of them. It is empty except while the monsters decide.
    unwanted: EventKinds,
}

impl Outbox {
    #[inline(always)]
    pub(crate) fn push<R: Reportable>(&mut self, report: R) {
        if R::KIND.is_some_and(|kind| self.unwanted.has(kind)) {
            return;
        }
        let report = report.into();
        if let Report::Displaced(Displaced { entity, to, is_for_the_game: true, .. }) = report {
            self.moves.insert(entity, to);
        }
        self.reports.push(Waiting::Report(report));
    }

    #[inline(always)]
    pub(crate) fn push_hit(&mut self, hit: Damaged) {
        self.hits.push(hit);
        if let Some(Waiting::Hits(more)) = self.reports[self.done..].last_mut() {
            (*more, self.later_hits) = (*more + 1, self.later_hits + 1);
        } else {
            self.reports.push(Waiting::Hits(0));
        }
    }

    /// Where the game is about to be told to put a unit.
    pub(crate) fn destination(&self, entity: Entity) -> Option<Vec2> {
        self.moves.get(&entity).copied()
    }

    /// Puts events before those that wait. No trigger hears of them.
    pub(crate) fn push_first(&mut self, reports: impl Iterator<Item = Report>) {
        let mut reports = Vec::from_iter(reports.map(Waiting::Report));
        // Going backwards, the first move of a unit that is met is the one that counts.
        for report in reports.iter().rev() {
            if let Waiting::Report(Report::Displaced(Displaced { entity, to, is_for_the_game: true, .. })) = *report {
                self.moves.entry(entity).or_insert(to);
            }
        }
        self.heard = self.heard.saturating_sub(self.done) + reports.len();
        reports.extend(self.reports.drain(self.done..));
        (self.reports, self.done) = (reports, 0);
    }

    pub(crate) fn fault(&mut self, entity: impl Into<Option<Entity>>, message: impl Into<String>) {
        self.push(Fault { entity: entity.into(), message: message.into() });
    }

    pub(crate) fn len(&self) -> usize {
        self.reports.len() - self.done + self.later_hits
    }

    pub(crate) fn waiting(&self) -> Vec<Report> {
        let (mut all, mut hits) = (Vec::new(), self.hits.waiting());
        for waiting in &self.reports[self.done..] {
            match waiting {
                Waiting::Gone => {}
                Waiting::Report(report) => all.push(report.clone()),
                Waiting::Hits(more) => all.extend(hits.by_ref().take(1 + more).map(Report::from)),
            }
        }
        all
    }

    pub(crate) fn has_unheard(&self) -> bool {
        self.heard < self.reports.len()
    }

    /// The reports since the last call.
    pub(crate) fn hear(&mut self) -> impl Iterator<Item = &Report> {
        let first = std::mem::replace(&mut self.heard, self.reports.len());
        self.reports[first..]
            .iter()
            .filter_map(|waiting| if let Waiting::Report(report) = waiting { Some(report) } else { None })
    }

    /// The first event, if that is a hit. It saves moving a whole [`Report`] for each.
    #[inline(always)]
    pub(crate) fn pop_hit(&mut self) -> Option<Damaged> {
        let Waiting::Hits(more) = self.reports.get_mut(self.done)? else { return None };
        match more.checked_sub(1) {
            Some(rest) => (*more, self.later_hits) = (rest, self.later_hits - 1),
            None => self.done += 1,
        }
        self.hits.pop()
    }

    /// The first event. The reports before it are passed over.
    #[inline(always)]
    pub(crate) fn pop(&mut self) -> Option<Report> {
        while let Some(waiting) = self.reports.get_mut(self.done) {
            let Waiting::Report(report) = waiting else { return self.pop_hit().map(Report::from) };
            if let Report::Displaced(moved) = report
                && self.moves.get(&moved.entity) == Some(&moved.to)
            {
                self.moves.remove(&moved.entity);
            }
            self.done += 1;
            if report.kind().is_some()
                && let Waiting::Report(report) = std::mem::replace(waiting, Waiting::Gone)
            {
                return Some(report);
            }
        }
        self.reports.clear();
        self.hits.clear();
        (self.done, self.heard) = (0, 0);
        None
    }

    pub(crate) fn shrink(&mut self) {
        self.reports.shrink_to_fit();
        self.hits.shrink();
    }

    /// From now on it keeps only the events that are observed, or `heard` by a trigger. Says whether anybody has begun to ask why
    /// skills are not used.
    pub(crate) fn keep_only_wanted(world: &mut World, heard: impl Iterator<Item = EventKind>) -> bool {
        world.flush();
        let observed = EventKinds::observed_in(world);
        let mut outbox = world.resource_mut::<Self>();
        // A fault is logged in any case, and a move says where a unit is about to be.
        let always = [EventKind::Fault, EventKind::Displaced];
        outbox.unwanted = EventKinds(!heard.chain(always).fold(observed.0, |all, kind| all | 1 << kind as u32));
        !std::mem::replace(&mut outbox.observed, observed).has(EventKind::SkillWithheld)
            && observed.has(EventKind::SkillWithheld)
    }

    pub(crate) fn expect_an_observer(_: On<Add<Observer>>, mut outbox: ResMut<Self>) {
        outbox.keep_all();
    }

    /// For when the observers or the rules may change before the events fire.
    pub(crate) fn keep_all(&mut self) {
        self.unwanted = EventKinds::default();
    }
}

fn is_observed<E: Event>(world: &World) -> bool {
    let observers = world.event_key::<E>().and_then(|key| world.observers().try_get_observers(key));
    observers.is_some_and(|all| !all.global_observers().is_empty() || !all.entity_observers().is_empty())
}
