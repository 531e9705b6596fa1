//! Handing the occurrences of triggers to a unit's rules, and to those of its effects.

use bevy_ecs::prelude::*;

use super::{put_back_resources, units::Units};
use crate::{
    base::UnitRef,
    events::{Outbox, run},
    index::Duty,
    rules::{self, Trigger},
    tables::RuleBook,
    unit::{BookMemory, EffectMemory, Occurrence, RuleMemory},
};

/// How many occurrences can wait for one unit, and how many of its effects can have ended since its rules were judged.
const MOST_WAITING: usize = 4096;
const MOST_ENDED: usize = 256;

fn waits_for(book: &RuleBook, occurrence: &Occurrence) -> bool {
    book.rules().any(|rule| rule.on.as_ref().is_some_and(|on| on.is_for(occurrence)))
}

fn tell(effect: &mut EffectMemory, occurrence: &Occurrence) {
    if !effect.has_ended && waits_for(&effect.book, occurrence) {
        effect.book_memory.waiting.push(occurrence.clone());
    }
}

impl Units<'_, '_> {
    fn memory(&self, who: UnitRef) -> Option<&RuleMemory> {
        self.optional.get(who.entity).ok()?.memory
    }

    fn remember(&mut self, who: UnitRef, change: impl FnOnce(&mut RuleMemory)) {
        if let Some(mut memory) = self.optional.get_mut(who.entity).ok().and_then(|parts| parts.memory) {
            self.agenda.wake(who.id, [Duty::Rules]);
            change(&mut memory);
        }
    }

    /// Tells the game of the first trigger in a fight that a unit has no room for.
    fn report_overflow(&mut self, who: UnitRef, trigger: &Trigger) {
        if self.memory(who).is_some_and(|memory| !memory.has_overflowed) {
            self.remember(who, |memory| memory.has_overflowed = true);
            let message = format!(
                "a unit has more triggers than the {MOST_WAITING}, or the {MOST_ENDED} ends of effects, that can wait for it, \
                 so `{}` is left out; look for rules that set each other off",
                trigger.name
            );
            self.outbox().fault(who.entity, message);
        }
    }

    /// Has each book of a unit's rules judge an occurrence, if any of its rules is for that. With `most_alike`, a book
    /// ignores it if so many of its kind already wait.
    pub(crate) fn raise(&mut self, who: UnitRef, occurrence: &Occurrence, most_alike: Option<usize>) {
        let (Some(memory), Some(item)) = (self.memory(who), self.get(who)) else { return };
        let has_room = |book: &BookMemory| most_alike.is_none_or(|most| book.count_alike(occurrence, most) < most);
        let is_its_own = item.unit.def().is_some_and(|def| waits_for(&def.rules, occurrence)) && has_room(&memory.own);
        if !is_its_own && !memory.effects.iter().any(|effect| waits_for(&effect.book, occurrence)) {
            return;
        }
        if memory.waiting() >= MOST_WAITING && !occurrence.trigger.is_last() {
            return self.report_overflow(who, occurrence.trigger);
        }
        let driven = self.roster.is_driven(who.id);
        self.remember(who, |memory| {
            if is_its_own {
                // Nothing is judged under `Manual`, which may last for ever, so only the latest of each trigger waits.
                if !driven {
                    let kind = (occurrence.trigger.name, &occurrence.signal);
                    memory.own.waiting.retain(|old| (old.trigger.name, &old.signal) != kind);
                }
                memory.own.waiting.push(occurrence.clone());
            }
            memory.effects.iter_mut().filter(|it| has_room(&it.book_memory)).for_each(|it| tell(it, occurrence));
        });
    }

    /// Drops what still waits from a unit's last life, and has the effects that it is born with `begin`.
    pub(crate) fn begin_rules(&mut self, who: UnitRef, begin: &'static Trigger) {
        let (Some(memory), Some(item)) = (self.memory(who), self.get(who)) else { return };
        let effects: Vec<_> =
            item.attrs.active().iter().map(|effect| (effect.def.name.clone(), effect.source)).collect();
        if memory.0.is_some() {
            self.remember(who, |memory| {
                memory.own = BookMemory { waiting: Vec::new(), ..std::mem::take(&mut memory.own) };
                memory.effects.clear();
            });
        }
        for (name, other) in effects {
            self.begin_effect_rules(who, &name, &Occurrence { trigger: begin, other, hit_facts: None, signal: None });
        }
    }

    /// Starts the rules of an effect, if it has any and they are not running yet.
    pub(crate) fn begin_effect_rules(&mut self, who: UnitRef, name: &str, begin: &Occurrence) {
        let Some(mut effect) = self.kinds.tables.0.effect_rules.get(name).map(EffectMemory::new) else { return };
        if self.memory(who).is_some_and(|memory| !memory.effects.iter().any(|old| old.is_of(name))) {
            tell(&mut effect, begin);
            self.remember(who, |memory| memory.effects.push(effect));
        }
    }

    pub(crate) fn end_effect_rules(&mut self, who: UnitRef, name: &str, end: &Occurrence) {
        let Some(place) = self.memory(who).and_then(|memory| memory.effects.iter().position(|it| it.is_of(name)))
        else {
            return;
        };
        let mut is_dropped = false;
        self.remember(who, |memory| {
            tell(&mut memory.effects[place], end);
            let waits = !memory.effects[place].book_memory.waiting.is_empty();
            is_dropped = waits && memory.effects.iter().filter(|effect| effect.has_ended).count() >= MOST_ENDED;
            memory.effects[place].has_ended = true;
            if is_dropped || !waits {
                memory.effects.remove(place);
            }
        });
        if is_dropped {
            self.report_overflow(who, end.trigger);
        }
    }
}

/// Has the triggers of rules hear of all that has happened so far.
pub(crate) fn tell_triggers(world: &mut World) {
    if world.resource::<Outbox>().has_unheard() {
        put_back_resources(world);
        run(world, rules::raise_triggers, ());
    }
}
