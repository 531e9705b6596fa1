//! Events in plain sentences.

use bevy_monster_ai::{Awareness, LifeState, Reason};

use super::event::{Cause, Event, Name, What, Why};
use crate::{
    stage::cast::Member,
    text::{point, round},
};

/// How many victims a sentence names.
const MOST_NAMED: usize = 5;

fn label(unit: &Option<Member>) -> &str {
    unit.as_ref().map_or("nobody", |unit| &unit.label)
}

fn joined(word: &str, unit: &Option<Member>) -> String {
    unit.as_ref().map_or(String::new(), |unit| format!(" {word} {unit}"))
}

fn named<'a>(name: &'a Option<Name>, plain: &'a str) -> &'a str {
    name.as_ref().map_or(plain, |name| &name.0)
}

impl Why {
    /// Whether it is a way of choosing a target.
    pub(crate) fn is_choice(&self) -> bool {
        use Reason::*;
        matches!(self.reason, Cause::Reason(Saw | MostDamage | InTurn | Nearest | LowestHealth | Threat | Enemy))
    }

    /// What follows "because". `enemy` is the unit's new target.
    fn clause(&self, enemy: &str) -> String {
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
            What::Died { .. } => true,
            // A change of combat or of target tells of the others.
            What::AwarenessChanged { awareness, .. } => {
                awareness == Awareness::Searching || matches!(self.why.reason, Cause::Reason(Reason::FoundNothing))
            }
            What::Attacked { .. } | What::Damaged { .. } | What::Healed { .. } | What::WindingUp { .. } => false,
            _ => !matches!(self.why.reason, Cause::Reason(Reason::Killed)),
        }
    }

    /// With its time, and no line ending.
    pub(crate) fn sentence(&self) -> String {
        let subject = self.unit.as_ref().map_or(String::new(), |unit| format!("{unit} "));
        let time = if self.t * 10.0 % 1.0 == 0.0 { format!("{:.1}", self.t) } else { self.t.to_string() };
        format!("{time:>6} s  {subject}{}.", self.predicate())
    }

    pub(crate) fn predicate(&self) -> String {
        let because = |deed: &str| format!("{deed}, because {}", self.why.clause("an enemy"));
        let slot = self.why.slot.map_or(String::new(), |slot| format!(" (slot {slot})"));
        match &self.what {
            What::Spawned { monster, level, rank, pos, summoner, site, .. } => {
                let (how, by, at) = (&self.why.reason, joined("by", summoner), point((*pos).into()));
                let site = site.iter().map(|site| format!(" in {}", site.0)).collect::<String>();
                format!("is {how}{by} at {at}{site}: {monster}, level {level}, {rank}")
            }
            What::Died { killer: Some(killer), .. } => format!("is killed by {killer}"),
            What::Died { .. } => "dies".into(),
            What::Despawned {} => "is gone".into(),
            What::StateChanged { state: LifeState::Back } => because("turns for home"),
            What::StateChanged { state: LifeState::Normal } => because("is ready to fight again"),
            What::StateChanged { state } => because(&format!("is {state}")),
            What::AwarenessChanged { pos: Some(pos), .. } => {
                because(&format!("goes to search at {}", point((*pos).into())))
            }
            What::AwarenessChanged { awareness, .. } => because(&format!("is {awareness}")),
            What::CombatChanged { .. } if self.why.is_choice() => "enters combat, because it found a target".into(),
            What::CombatChanged { combat: true } => because("enters combat"),
            What::CombatChanged { combat: false } => because("leaves combat"),
            What::TargetChanged { target: None } => because("drops its target"),
            What::TargetChanged { target } => {
                format!("targets {}, because {}", label(target), self.why.clause(label(target)))
            }
            What::Called { target, class: 0 } => format!("calls any ally{}{slot}", joined("against", target)),
            What::Called { target, class } => format!("calls class {class}{}{slot}", joined("against", target)),
            What::Answered { caller, target } => {
                format!("answers {}{}{slot}", label(caller), joined("against", target))
            }
            What::WindingUp { target, skill, .. } => {
                format!("begins {}{}", named(skill, "an attack"), joined("on", target))
            }
            What::Interrupted { skill } => because(&format!("breaks off {}", named(skill, "its attack"))),
            What::SkillWithheld { skill } => because(&format!("does not use {}", skill.0)),
            What::Attacked { target, .. } => format!("attacks {}", label(target)),
            What::SkillUsed { skill, area: Some(area), victims: Some(victims), .. } => {
                let caught: Vec<_> = victims.iter().take(MOST_NAMED).map(label).collect();
                let more = if victims.len() > MOST_NAMED { " and more" } else { "" };
                let caught = if caught.is_empty() { "nobody".into() } else { caught.join(", ") };
                format!("uses {}, whose {} catches {caught}{more}", skill.0, area.shape)
            }
            What::SkillUsed { target: Some(target), skill, .. } if !self.is_of(&target.label) => {
                format!("uses {} on {target}", skill.0)
            }
            What::SkillUsed { skill, .. } => format!("uses {}", skill.0),
            What::Damaged { by, amount, cause, element, absorbed, .. } => {
                let element = element.as_ref().map_or(String::new(), |element| format!(" {}", element.0));
                let kept = if *absorbed > 0.0 {
                    format!(", and is shielded from {}", round(*absorbed, 1))
                } else {
                    String::new()
                };
                format!(
                    "takes {}{element} damage{} ({}){kept}",
                    round(*amount, 1),
                    joined("from", by),
                    named(cause, "attack")
                )
            }
            What::Healed { by, amount, .. } => format!("regains {} health{}", round(*amount, 1), joined("from", by)),
            What::EffectChanged { effect, stacks: 0, .. } => format!("loses the effect {}", effect.0),
            What::EffectChanged { effect, by, stacks: 1 } => {
                format!("gains the effect {}{}", effect.0, joined("from", by))
            }
            What::EffectChanged { effect, stacks, .. } => format!("has {stacks} stacks of {}", effect.0),
            What::RuleFired { rule, effect: Some(effect), .. } => {
                format!("follows the rule \"{}\" of its effect {}", rule.0, effect.0)
            }
            What::RuleFired { rule, phase, .. } => format!("follows its rule \"{}\", and is in phase {phase}", rule.0),
            What::Emitted { name, .. } => format!("signals \"{}\"", name.0),
            What::Arrived { pos } => format!("arrives at {}", point((*pos).into())),
            What::Displaced { pos, by: Some(by), .. } => format!("is pushed to {} by {by}", point((*pos).into())),
            What::SiteChanged { site } => format!("moves to the site {}", site.0),
            What::FactionChanged { faction } => format!("goes over to the {}", faction.0),
            What::Refused { by, effect } => {
                format!("is immune to {}{}", named(effect, "a push or a taunt"), joined("from", by))
            }
            What::Transformed { monster, level, rank } => format!("becomes {}, level {level}, {rank}", monster.0),
            What::FieldChanged { effect, until: None, .. } => format!("loses its field of {}", effect.0),
            What::FieldChanged { effect, area, .. } => {
                format!("lays a field of {} at {}", effect.0, point(area.at.into()))
            }
            What::Displaced { pos, .. } => because(&format!("is put at {}", point((*pos).into()))),
            What::Halted {} => format!("stops: {}", self.why.reason),
            What::Fault {} => self.why.reason.to_string(),
        }
    }
}
