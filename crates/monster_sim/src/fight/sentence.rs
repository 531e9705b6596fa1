//! The parts that sentences share.

use bevy_monster_ai::{Awareness, Reason};

use super::event::{Cause, Event, EventData, Name, Why};
use crate::stage::cast::Member;

pub(super) fn label(unit: &Option<Member>) -> &str {
    unit.as_ref().map_or("nobody", |unit| &unit.label)
}

pub(super) fn joined(word: &str, unit: &Option<Member>) -> String {
    unit.as_ref().map_or(String::new(), |unit| format!(" {word} {unit}"))
}

pub(super) fn named<'a>(name: &'a Option<Name>, plain: &'a str) -> &'a str {
    name.as_ref().map_or(plain, |name| &name.0)
}

impl Why {
    /// Whether it is a way of choosing a target.
    pub(crate) fn is_choice(&self) -> bool {
        use Reason::*;
        matches!(self.reason, Cause::Reason(Saw | MostDamage | InTurn | Nearest | LowestHealth | Threat | Enemy))
    }

    /// What follows "because". `enemy` is the unit's new target.
    pub(super) fn clause(&self, enemy: &str) -> String {
        let Cause::Reason(reason) = self.reason else { return self.reason.to_string() };
        let ally = label(&self.ally);
        match reason {
            Reason::Attacked => "it was attacked".into(),
            Reason::Alerted(_) => format!("{ally} was attacked nearby"),
            Reason::Saw => format!("it saw {enemy}"),
            Reason::MostDamage => format!("{enemy} dealt it the most damage"),
            Reason::Enemy => format!("{enemy} is an enemy in this fight, though it has dealt it no damage"),
            Reason::InTurn => "it takes its enemies in turn".into(),
            Reason::Nearest => format!("{enemy} is the nearest"),
            Reason::LowestHealth => format!("{enemy} has the lowest health"),
            Reason::Threat => format!("{enemy} has the most threat"),
            Reason::Taunted => format!("{enemy} taunted it"),
            Reason::Answered(_, slot) => format!("it answered {ally} with slot {slot}"),
            Reason::Helped(_) => format!("{ally} called for help"),
            Reason::Pack => "it does as its pack does".into(),
            Reason::Master => "it does as its summoner does".into(),
            Reason::Summon => "it does as its summons do".into(),
            Reason::Fleeing => "it is running away".into(),
            Reason::Ordered => "the script said so".into(),
            Reason::Reachable => "it could not reach its last target".into(),
            Reason::TargetGone => "its target is gone".into(),
            Reason::TimedOut => "nothing kept it fighting".into(),
            Reason::Leashed => "it could reach none of its enemies".into(),
            Reason::ArrivedHome => "it is home".into(),
            Reason::NoWayHome => "it found no way home".into(),
            Reason::GraceEnded => "its grace time is over".into(),
            Reason::ZoneReset => "the zone was reset".into(),
            Reason::OutOfReach => "its target is out of reach".into(),
            Reason::NoMana => "it lacks the mana".into(),
            Reason::NotReady => "the skill is not ready".into(),
            Reason::SkillGone => "the tables no longer have the skill".into(),
            Reason::EnoughSummons => "it has as many summons as the skill allows".into(),
            Reason::Retargeted => "a rule or a skill turned it".into(),
            Reason::Expired => "its time is up".into(),
            Reason::LostSight => "it lost sight of its target".into(),
            Reason::ChangedSite => "it moved to another site".into(),
            Reason::Heard => "it heard a noise".into(),
            Reason::FoundNothing => "its search found nothing".into(),
            Reason::Rooted => "it cannot move".into(),
            Reason::Dashed | Reason::Blinked => format!("it {reason}"),
            other => format!("it was {other}"),
        }
    }
}

impl Event {
    /// Whether it shows a choice or a turn in a unit's life, rather than one blow among many. A death is told once,
    /// not again as a change of state, combat and target.
    pub(crate) fn is_decision(&self) -> bool {
        match self.what {
            EventData::Died { .. } => true,
            // A change of combat or of target tells of the others.
            EventData::AwarenessChanged { awareness, .. } => {
                awareness == Awareness::Searching || matches!(self.why.reason, Cause::Reason(Reason::FoundNothing))
            }
            EventData::Attacked { .. }
            | EventData::Damaged { .. }
            | EventData::Healed { .. }
            | EventData::WindingUp { .. } => false,
            _ => !matches!(self.why.reason, Cause::Reason(Reason::Killed)),
        }
    }

    /// With its time, and no line ending.
    pub(crate) fn sentence(&self) -> String {
        let subject = self.unit.as_ref().map_or(String::new(), |unit| format!("{unit} "));
        let time = if self.t * 10.0 % 1.0 == 0.0 { format!("{:.1}", self.t) } else { self.t.to_string() };
        format!("{time:>6} s  {subject}{}.", self.predicate())
    }

    /// What it did, and why.
    pub(super) fn because(&self, deed: &str) -> String {
        format!("{deed}, because {}", self.why.clause("an enemy"))
    }

    pub(super) fn slot(&self) -> String {
        self.why.slot.map_or(String::new(), |slot| format!(" (slot {slot})"))
    }
}
