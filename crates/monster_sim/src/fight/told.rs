//! How each event is told: its line in a trace, and its sentence. An event of the plugin that has no entry does not compile.
//!
//! An entry gives the trace's fields, each read from the event `e`. It then names the field with the `other` unit and the one with
//! a `name`, if there are any. The trace's reason is the entry's `cause` or, if it has none, the event's name. Write `reason` in place
//! of `cause` if an expectation may ask for it. `says` has the fields at hand.

use std::sync::Arc;

use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_monster_ai::{self as ai, Awareness, DamageKind, Footprint, LifeState, Outcome, Reason, in_one_list};

use super::{
    event::{Event, Ground, Name, Why, displayed, pair, seconds},
    record::{Detail, Log, Narrator, Stage, tell, text, word},
    sentence::{joined, label, named},
};
use crate::{
    scenario::sites::MAIN,
    stage::cast::{Member, Moved, Turned},
    text::{point, round},
};

/// How many victims a sentence names.
const MOST_NAMED: usize = 5;

type Other = Option<Member>;

macro_rules! require_entries {
    ($($(#[$doc:meta])* $event:ident $fields:tt)*) => {
        const _: fn(&EventData) -> bool = |data| matches!(data, $(EventData::$event { .. })|*);
    };
}

ai::with_events!(in_one_list, require_entries);

tell! { |e, stage, event|
    Spawned "spawned" from ai::Spawned, Account {
        monster: String = e.unit.name().into(),
        level: u32 = e.unit.level().get(),
        rank: String = e.unit.rank().to_string(),
        faction: String = stage.cast.of(e.entity).map_or("", |member| member.faction.name()).into(),
        pos: [f32; 2] = pair(e.position),
        summoner: Other = stage.member(e.summoner),
        origin: Option<Name> = e.origin.as_ref().map(name_of),
        #[serde(skip_serializing_if = "Option::is_none")]
        site: Option<Name> = stage.cast.of(e.entity).and_then(|member| member.site.as_ref()).map(name_of),
    }
    other: summoner;
    name: origin;
    reason: match e.summoner {
        Some(_) => word("summoned"),
        None => stage.reason(if e.respawned { Reason::Respawned } else { Reason::Spawned }),
    };
    says: {
        let (how, by, at) = (&event.why.reason, joined("by", summoner), place(pos));
        let site = site.as_ref().map_or(String::new(), |site| format!(" in {}", site.0));
        format!("is {how}{by} at {at}{site}: {monster}, level {level}, {rank}")
    };

    Died "died" from ai::Died, Always {
        killer: Other = stage.member(e.killer),
        damage: Vec<(Other, f64)> = e.attackers.iter().map(|it| (stage.member(it.entity()), it.total_damage())).collect(),
    }
    other: killer;
    cause: stage.reason(Reason::Killed);
    says: killer.as_ref().map_or("dies".into(), |killer| format!("is killed by {killer}"));

    Despawned "despawned" from Remove<ai::Unit>, Small {}
    cause: word("removed");
    says: "is gone";

    StateChanged "state_changed" from ai::StateChanged, Account {
        #[serde(serialize_with = "displayed")]
        state: LifeState = e.state,
    }
    reason: stage.reason(e.reason);
    says: match state {
        LifeState::Back => event.because("turns for home"),
        LifeState::Normal => event.because("is ready to fight again"),
        _ => event.because(&format!("is {state}")),
    };

    CombatChanged "combat_changed" from ai::CombatChanged, Account { combat: bool = e.in_combat, }
    reason: stage.reason(e.reason);
    says: match combat {
        _ if event.why.is_choice() => "enters combat, because it found a target".into(),
        true => event.because("enters combat"),
        false => event.because("leaves combat"),
    };

    AwarenessChanged "awareness_changed" from ai::AwarenessChanged, Account {
        #[serde(serialize_with = "displayed")]
        awareness: Awareness = e.awareness,
        /// Where it goes to search.
        #[serde(skip_serializing_if = "Option::is_none")]
        pos: Option<[f32; 2]> = match stage.units.get(e.entity) {
            Ok((_, combat)) if e.awareness == Awareness::Searching => combat.last_sighting().map(pair),
            _ => None,
        },
    }
    // For a monster that cannot search, `combat_changed` says as much.
    only if stage.units.get(e.entity).is_ok_and(|(unit, _)| !unit.search_time().is_zero());
    reason: stage.reason(e.reason);
    says: match pos {
        Some(pos) => event.because(&format!("goes to search at {}", place(pos))),
        None => event.because(&format!("is {awareness}")),
    };

    TargetChanged "target_changed" from ai::TargetChanged, Account { target: Other = stage.member(e.target), }
    other: target;
    reason: stage.reason(e.reason);
    says: match target {
        Some(enemy) => format!("targets {enemy}, because {}", event.why.clause(&enemy.label)),
        None => event.because("drops its target"),
    };

    Called "called" from ai::Called, Account { target: Other = stage.member(e.target), class: u8 = e.class, }
    other: target;
    cause: Why { slot: e.slot, ..word(if e.slot.is_some() { "damaged" } else { "rule" }) };
    says: match class {
        0 => format!("calls any ally{}{}", joined("against", target), event.slot()),
        _ => format!("calls class {class}{}{}", joined("against", target), event.slot()),
    };

    Answered "answered" from ai::Answered, Account {
        caller: Other = stage.member(e.caller),
        target: Other = stage.member(e.target),
    }
    other: caller;
    cause: Why { slot: e.slot, ..word("called") };
    says: format!("answers {}{}{}", label(caller), joined("against", target), event.slot());

    WindingUp "winding_up" from ai::WindingUp, Blows {
        target: Other = stage.member(e.target),
        skill: Option<Name> = e.skill.as_ref().map(name_of),
        duration: f64 = seconds(e.duration),
        #[serde(skip_serializing_if = "Option::is_none")]
        area: Option<Ground> = e.footprint.map(Into::into),
        /// The time of the step in which that area lands.
        #[serde(skip_serializing_if = "Option::is_none")]
        lands_at: Option<f64> = e.footprint.map(|_| seconds(e.lands_at)),
        #[serde(skip)]
        footprint: Option<Footprint> = e.footprint,
    }
    other: target;
    name: skill;
    cause: word(if e.skill.is_some() { "skill" } else { "attack" });
    says: format!("begins {}{}", named(skill, "an attack"), joined("on", target));

    Interrupted "interrupted" from ai::Interrupted, Account { skill: Option<Name> = e.skill.as_ref().map(name_of), }
    name: skill;
    reason: stage.reason(e.reason);
    says: event.because(&format!("breaks off {}", named(skill, "its attack")));

    SkillWithheld "skill_withheld" from ai::SkillWithheld, Withheld { skill: Name = name_of(&e.skill), }
    name: skill;
    cause: stage.reason(e.reason);
    says: event.because(&format!("does not use {}", skill.0));

    Attacked "attacked" from ai::Attacked, Blows {
        target: Other = stage.member(e.target),
        kind: &'static str = if e.kind == DamageKind::Magic { "magic" } else { "physical" },
        power: f64 = e.power,
    }
    other: target;
    cause: word("in range");
    says: format!("attacks {}", label(target));

    SkillUsed "skill_used" from ai::SkillUsed, Account {
        target: Other = stage.member(e.target),
        skill: Name = name_of(&e.skill),
        #[serde(skip_serializing_if = "Option::is_none")]
        area: Option<Ground> = e.footprint.map(Into::into),
        /// Those that the area caught.
        #[serde(skip_serializing_if = "Option::is_none")]
        victims: Option<Vec<Other>> = e.footprint.map(|_| e.victims.iter().map(|&it| stage.member(it)).collect()),
    }
    other: target;
    name: skill;
    cause: word("skill");
    says: match (area, victims, target) {
        (Some(area), Some(victims), _) => format!("uses {}, whose {} catches {}", skill.0, area.shape, listed(victims)),
        (.., Some(target)) if !event.is_of(&target.label) => format!("uses {} on {target}", skill.0),
        _ => format!("uses {}", skill.0),
    };

    Damaged "damaged" from ai::Damaged, Blows {
        by: Other = stage.member(e.by),
        amount: f64 = e.amount,
        outcome: &'static str = match e.outcome {
            Outcome::Critical => "critical",
            Outcome::Dodged => "dodged",
            Outcome::Immune => "immune",
            _ => "normal",
        },
        cause: Option<Name> = e.cause.as_ref().map(name_of),
        #[serde(skip_serializing_if = "Option::is_none")]
        element: Option<Name> = e.element.as_ref().map(name_of),
        #[serde(skip_serializing_if = "is_zero")]
        absorbed: f64 = e.absorbed,
    }
    other: by;
    name: cause;
    cause: e.cause.clone().map_or(word("attack"), text);
    says: {
        let element = element.as_ref().map_or(String::new(), |element| format!(" {}", element.0));
        let kept = if *absorbed > 0.0 { format!(", and is shielded from {}", round(*absorbed, 1)) } else { String::new() };
        format!("takes {}{element} damage{} ({}){kept}", round(*amount, 1), joined("from", by), named(cause, "attack"))
    };

    Healed "healed" from ai::Healed, Blows {
        by: Other = stage.member(e.by),
        amount: f64 = e.amount,
        cause: Option<Name> = e.cause.as_ref().map(name_of),
    }
    other: by;
    name: cause;
    cause: e.cause.clone().map_or(word("restored"), text);
    says: format!("regains {} health{}", round(*amount, 1), joined("from", by));

    EffectChanged "effect_changed" from ai::EffectChanged, Small {
        by: Other = stage.member(e.by),
        effect: Name = name_of(&e.effect),
        stacks: u32 = e.stacks,
    }
    other: by;
    name: effect;
    cause: word(if e.stacks > 0 { "applied" } else { "ended" });
    says: match stacks {
        0 => format!("loses the effect {}", effect.0),
        1 => format!("gains the effect {}{}", effect.0, joined("from", by)),
        _ => format!("has {stacks} stacks of {}", effect.0),
    };

    RuleFired "rule_fired" from ai::RuleFired, Small {
        target: Other = stage.member(e.target),
        rule: Name = name_of(&e.rule),
        phase: u8 = e.phase,
        #[serde(skip_serializing_if = "Option::is_none")]
        effect: Option<Name> = e.effect.as_ref().map(name_of),
    }
    other: target;
    name: rule;
    cause: word("rule");
    says: match effect {
        Some(effect) => format!("follows the rule \"{}\" of its effect {}", rule.0, effect.0),
        None => format!("follows its rule \"{}\", and is in phase {phase}", rule.0),
    };

    Emitted "emitted" from ai::Emitted, Always { target: Other = stage.member(e.target), name: Name = name_of(&e.name), }
    other: target;
    name: name;
    cause: word("rule");
    says: format!("signals \"{}\"", name.0);

    Arrived "arrived" from ai::Arrived, Account { pos: [f32; 2] = pair(e.position), }
    cause: word("reached its goal");
    says: format!("arrives at {}", place(pos));

    Halted "halted" from ai::Halted, Small {}
    cause: text(e.stop.to_string());
    says: format!("stops: {}", event.why.reason);

    Displaced "displaced" from ai::Displaced, Account {
        from: [f32; 2] = pair(e.from),
        pos: [f32; 2] = pair(e.to),
        /// Who pushed it.
        #[serde(skip_serializing_if = "Option::is_none")]
        by: Other = if let Reason::Pushed(by) = e.reason { stage.member(by) } else { None },
    }
    other: by;
    reason: stage.reason(e.reason);
    says: match by {
        Some(by) => format!("is pushed to {} by {by}", place(pos)),
        None => event.because(&format!("is put at {}", place(pos))),
    };

    Refused "refused" from ai::Refused, Account {
        by: Other = stage.member(e.by),
        effect: Option<Name> = e.effect.as_ref().map(name_of),
    }
    other: by;
    name: effect;
    cause: word("immune");
    says: format!("is immune to {}{}", named(effect, "a push or a taunt"), joined("from", by));

    FactionChanged "faction_changed" from Turned, Account { faction: Name = Name(e.faction.name().into()), }
    name: faction;
    cause: word("rule");
    says: format!("goes over to the {}", faction.0);

    SiteChanged "site_changed" from Moved, Account {
        site: Name = Name(stage.cast.of(e.entity).and_then(|member| member.site.clone()).unwrap_or(MAIN.into())),
    }
    name: site;
    cause: word("ordered");
    says: format!("moves to the site {}", site.0);

    Transformed "transformed" from ai::Transformed, Account {
        monster: Name = Name(e.unit.name().into()),
        level: u32 = e.unit.level().get(),
        rank: String = e.unit.rank().to_string(),
    }
    name: monster;
    cause: word(if e.old.entry() == e.unit.entry() { "ordered" } else { "rule" });
    says: format!("becomes {}, level {level}, {rank}", monster.0);

    FieldChanged "field_changed" from ai::FieldChanged, Account {
        effect: Name = Name(e.field.effect().into()),
        area: Ground = e.field.footprint().into(),
        /// `None` once it has ended.
        until: Option<f64> = e.is_there.then(|| seconds(e.field.ends_at())),
    }
    name: effect;
    reason: word(if e.is_there { "laid" } else { "ended" });
    says: match until {
        Some(_) => format!("lays a field of {} at {}", effect.0, place(&area.at)),
        None => format!("loses its field of {}", effect.0),
    };

    Fault "fault" from ai::Fault, Always {}
    cause: text(&*e.message);
    says: event.why.reason.to_string();
}

fn name_of(name: &Arc<str>) -> Name {
    Name(name.clone())
}

fn place(pos: &[f32; 2]) -> String {
    point((*pos).into())
}

fn listed(units: &[Other]) -> String {
    let first = Vec::from_iter(units.iter().take(MOST_NAMED).map(label)).join(", ");
    match units.len() {
        0 => "nobody".into(),
        1..=MOST_NAMED => first,
        _ => first + " and more",
    }
}

fn is_zero(amount: &f64) -> bool {
    *amount == 0.0
}
