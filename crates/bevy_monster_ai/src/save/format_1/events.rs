//! The events that had yet to fire, in format 1.

use Part::*;

use super::{
    reader::{Reader, Result},
    units::{AWARENESS, DAMAGE_KINDS, LIFE_STATES, STOPS},
};
use crate::save::format::{self, Event, Value};

/// How a field of an event is written.
#[derive(Clone, Copy)]
enum Part {
    Flag,
    Byte,
    Count,
    Number,
    Distance,
    Time,
    Name,
    Word(&'static [&'static str]),
    Point,
    Unit,
    Units,
    Identity,
    Reason,
    Ledger,
    Footprint,
    Field,
    Maybe(&'static Part),
    /// Only what is no event has one, so it is read and dropped.
    Hit,
}

type Layout = (&'static str, &'static [(&'static str, Part)]);

const ENTITY: (&str, Part) = ("entity", Unit);
const REASON: (&str, Part) = ("reason", Reason);
const BY: (&str, Part) = ("by", Maybe(&Unit));
const WOUND: Layout = ("", &[ENTITY, BY, ("hit", Maybe(&Hit))]);

/// In the order of their numbers. Those with no name were only for the triggers of rules, which had heard of them.
#[rustfmt::skip]
const EVENTS: [Layout; 31] = [
    ("", &[ENTITY]),
    ("", &[ENTITY, ("target", Unit)]),
    ("Spawned", &[
        ENTITY, ("unit", Identity), ("position", Point), ("summoner", Maybe(&Unit)), ("origin", Maybe(&Name)),
        ("respawned", Flag), ("restored", Flag),
    ]),
    ("Died", &[ENTITY, ("unit", Identity), ("position", Point), ("killer", Maybe(&Unit)), ("attackers", Ledger)]),
    ("StateChanged", &[ENTITY, ("state", Word(&LIFE_STATES)), REASON]),
    ("CombatChanged", &[ENTITY, ("in_combat", Flag), REASON]),
    ("TargetChanged", &[ENTITY, ("target", Maybe(&Unit)), REASON]),
    ("Called", &[ENTITY, ("target", Maybe(&Unit)), ("class", Byte), ("slot", Maybe(&Byte))]),
    ("Answered", &[ENTITY, ("caller", Unit), ("target", Unit), ("slot", Maybe(&Byte))]),
    ("WindingUp", &[
        ENTITY, ("target", Unit), ("skill", Maybe(&Name)), ("duration", Time), ("area", Maybe(&Distance)),
        ("lands_at", Time), ("footprint", Maybe(&Footprint)), ("follows_target", Flag),
    ]),
    ("Interrupted", &[ENTITY, ("skill", Maybe(&Name)), REASON]),
    ("Attacked", &[ENTITY, ("target", Unit), ("kind", Word(&DAMAGE_KINDS)), ("power", Number)]),
    ("SkillUsed", &[
        ENTITY, ("skill", Name), ("target", Unit), ("area", Maybe(&Distance)), ("footprint", Maybe(&Footprint)),
        ("victims", Units),
    ]),
    ("Damaged", &[
        ENTITY, BY, ("amount", Number), ("outcome", Word(&["normal", "critical", "dodged", "immune"])),
        ("cause", Maybe(&Name)), ("kind", Word(&DAMAGE_KINDS)), ("element", Maybe(&Name)), ("absorbed", Number),
    ]),
    ("Healed", &[ENTITY, BY, ("amount", Number), ("cause", Maybe(&Name))]),
    ("EffectChanged", &[ENTITY, ("effect", Name), ("stacks", Count), BY]),
    ("RuleFired", &[ENTITY, ("effect", Maybe(&Name)), ("rule", Name), ("target", Unit), ("phase", Byte)]),
    ("Emitted", &[ENTITY, ("name", Name), ("target", Unit)]),
    ("Arrived", &[ENTITY, ("position", Point)]),
    ("Halted", &[ENTITY, ("stop", Word(&STOPS))]),
    ("Fault", &[("entity", Maybe(&Unit)), ("message", Name)]),
    ("SkillWithheld", &[ENTITY, ("skill", Name), REASON]),
    ("Displaced", &[ENTITY, ("from", Point), ("to", Point), REASON, ("is_for_the_game", Flag)]),
    WOUND,
    WOUND,
    WOUND,
    ("", &[ENTITY, ("signal", Name)]),
    ("FieldChanged", &[ENTITY, ("field", Field), ("is_there", Flag)]),
    ("Refused", &[ENTITY, BY, ("effect", Maybe(&Name))]),
    ("Transformed", &[ENTITY, ("old", Identity), ("unit", Identity)]),
    ("AwarenessChanged", &[ENTITY, ("awareness", Word(&AWARENESS)), REASON]),
];

impl Reader<'_> {
    /// `None` if the game would not have heard of it.
    pub(super) fn event(&mut self) -> Result<Option<Event>> {
        let (name, parts) = self.one_of(&EVENTS)?;
        let mut event = Event { name: self.name_for(name), ..Event::default() };
        for &(field, part) in parts {
            event.fields.insert(self.name_for(field), self.value(part)?);
        }
        Ok((!name.is_empty()).then_some(event))
    }

    fn value(&mut self, part: Part) -> Result<Value> {
        match part {
            Flag => self.next().map(Value::Flag),
            Byte => self.byte().map(Value::Count),
            Count => self.next().map(Value::Count),
            Number => self.next().map(Value::Number),
            Distance => self.next().map(Value::Distance),
            Time => self.next().map(Value::Time),
            Name => self.next().map(Value::Name),
            Word(words) => self.word(words).map(Value::Name),
            Point => self.next().map(Value::Point),
            Unit => self.next().map(Value::Unit),
            Units => self.next().map(Value::Units),
            Identity => self.next().map(Value::Identity),
            Reason => self.next().map(Value::Reason),
            Ledger => self.next().map(Value::Ledger),
            Footprint => self.next().map(Value::Footprint),
            Field => self.next().map(Value::Field),
            Maybe(&part) => self.maybe(|from| from.value(part)).map(Option::unwrap_or_default),
            Hit => self.next::<format::Hit>().map(|_| Value::None),
        }
    }
}
