//! Listening to the plugin's events.

use std::sync::Arc;

use bevy_app::App;
use bevy_ecs::{event::EventPattern, prelude::*};
use bevy_monster_ai::{self as ai, DamageKind, MonsterAiClock, Outcome, Reason};

use super::{
    event::{self, Cause, Name, What, Why, pair, seconds},
    tally,
};
use crate::scenario::sites::MAIN;
use crate::stage::{
    cast::{Cast, Member, Moved, Turned},
    director::Skipped,
};

#[derive(Resource, Default)]
pub(super) struct Log {
    /// Since it was last emptied.
    pub events: Vec<event::Event>,
}

type Reading<E> = fn(&E, &Cast) -> (Option<Entity>, What, Why);

/// On the observers whose events a full account has no room for.
#[derive(Component)]
pub(super) struct Narrator;

fn narrate<E: EventPattern>(app: &mut App, read: Reading<E::Event>) {
    note::<E>(app, read).insert(Narrator);
}

fn note<E: EventPattern>(app: &mut App, read: Reading<E::Event>) -> EntityWorldMut<'_> {
    app.world_mut().add_observer(move |on: On<E>, cast: Res<Cast>, clock: Res<MonsterAiClock>, mut log: ResMut<Log>| {
        log.add(&cast, &clock, read(on.event(), &cast));
    })
}

impl Log {
    fn add(&mut self, cast: &Cast, clock: &MonsterAiClock, (entity, what, why): (Option<Entity>, What, Why)) {
        let (t, event, unit) = (seconds(clock.time()), what.facets().0, who(cast, entity));
        self.events.push(event::Event { t, event, unit, what, why });
    }
}

/// Only of the monsters that can search. For any other, `combat_changed` says as much.
fn note_awareness(
    e: On<ai::AwarenessChanged>,
    units: Query<(&ai::Unit, &ai::CombatState)>,
    cast: Res<Cast>,
    clock: Res<MonsterAiClock>,
    mut log: ResMut<Log>,
) {
    if let Some((_, combat)) = units.get(e.entity).ok().filter(|(unit, _)| !unit.search_time().is_zero()) {
        let pos = combat.last_sighting().filter(|_| e.awareness == ai::Awareness::Searching).map(pair);
        let what = What::AwarenessChanged { awareness: e.awareness, pos };
        log.add(&cast, &clock, (Some(e.entity), what, reason(&cast, e.reason)));
    }
}

fn who(cast: &Cast, entity: impl Into<Option<Entity>>) -> Option<Member> {
    cast.of(entity.into()?).cloned()
}

fn name(name: &Arc<str>) -> Name {
    Name(name.clone())
}

fn because(reason: Cause) -> Why {
    Why { reason, ally: None, slot: None }
}

fn word(word: &'static str) -> Why {
    because(Cause::Word(word))
}

fn text(text: impl Into<Arc<str>>) -> Why {
    because(Cause::Text(Name(text.into())))
}

fn reason(cast: &Cast, reason: Reason) -> Why {
    let (ally, slot) = match reason {
        Reason::Alerted(ally) | Reason::Helped(ally) => (who(cast, ally), None),
        Reason::Answered(ally, slot) => (who(cast, ally), Some(slot)),
        _ => (None, None),
    };
    Why { reason: Cause::Reason(reason), ally, slot }
}

pub(super) fn listen(app: &mut App) {
    app.init_resource::<Log>();
    life(app);
    decisions(app);
    skills(app);
    tally::keep(app);
    note::<ai::Fault>(app, |e, _| (e.entity, What::Fault {}, text(&*e.message)));
    note::<Skipped>(app, |e, _| (None, What::Fault {}, text(&*e.0)));
}

/// Also notes why skills are not used, which costs time in every step.
pub(super) fn listen_for_withheld_skills(app: &mut App) {
    note::<ai::SkillWithheld>(app, |e, cast| {
        (Some(e.entity), What::SkillWithheld { skill: name(&e.skill) }, reason(cast, e.reason))
    });
}

fn life(app: &mut App) {
    narrate::<ai::Spawned>(app, |e, cast| {
        let what = What::Spawned {
            site: cast.of(e.entity).and_then(|member| member.site.as_ref()).map(name),
            monster: e.unit.name().into(),
            level: e.unit.level().get(),
            rank: e.unit.rank().to_string(),
            faction: cast.of(e.entity).map_or("", |member| member.faction.name()).into(),
            pos: pair(e.position),
            summoner: who(cast, e.summoner),
            origin: e.origin.as_ref().map(name),
        };
        let why = match e.summoner {
            Some(_) => word("summoned"),
            None => reason(cast, if e.respawned { Reason::Respawned } else { Reason::Spawned }),
        };
        (Some(e.entity), what, why)
    });
    note::<ai::Died>(app, |e, cast| {
        let damage = e.attackers.iter().map(|line| (who(cast, line.entity()), line.total_damage())).collect();
        (Some(e.entity), What::Died { killer: who(cast, e.killer), damage }, reason(cast, Reason::Killed))
    });
    narrate::<ai::StateChanged>(app, |e, cast| {
        (Some(e.entity), What::StateChanged { state: e.state }, reason(cast, e.reason))
    });
    narrate::<ai::Arrived>(app, |e, _| {
        (Some(e.entity), What::Arrived { pos: pair(e.position) }, word("reached its goal"))
    });
    narrate::<ai::Displaced>(app, |e, cast| {
        let by = if let Reason::Pushed(by) = e.reason { who(cast, by) } else { None };
        (Some(e.entity), What::Displaced { from: pair(e.from), pos: pair(e.to), by }, reason(cast, e.reason))
    });
    narrate::<Moved>(app, |e, cast| {
        let site = cast.of(e.0).and_then(|member| member.site.clone()).unwrap_or(MAIN.into());
        (Some(e.0), What::SiteChanged { site: Name(site) }, word("ordered"))
    });
    narrate::<Turned>(app, |e, _| (Some(e.0), What::FactionChanged { faction: Name(e.1.name().into()) }, word("rule")));
    narrate::<ai::Transformed>(app, |e, _| {
        let (monster, level, rank) = (Name(e.unit.name().into()), e.unit.level().get(), e.unit.rank().to_string());
        let why = word(if e.old.entry() == e.unit.entry() { "ordered" } else { "rule" });
        (Some(e.entity), What::Transformed { monster, level, rank }, why)
    });
}

fn decisions(app: &mut App) {
    app.world_mut().add_observer(note_awareness).insert(Narrator);
    narrate::<ai::CombatChanged>(app, |e, cast| {
        (Some(e.entity), What::CombatChanged { combat: e.in_combat }, reason(cast, e.reason))
    });
    narrate::<ai::TargetChanged>(app, |e, cast| {
        (Some(e.entity), What::TargetChanged { target: who(cast, e.target) }, reason(cast, e.reason))
    });
    narrate::<ai::Called>(app, |e, cast| {
        let why = Why { slot: e.slot, ..word(if e.slot.is_some() { "damaged" } else { "rule" }) };
        (Some(e.entity), What::Called { target: who(cast, e.target), class: e.class }, why)
    });
    narrate::<ai::Answered>(app, |e, cast| {
        let what = What::Answered { caller: who(cast, e.caller), target: who(cast, e.target) };
        (Some(e.entity), what, Why { slot: e.slot, ..word("called") })
    });
    note::<ai::Emitted>(app, |e, cast| {
        (Some(e.entity), What::Emitted { target: who(cast, e.target), name: name(&e.name) }, word("rule"))
    });
}

fn skills(app: &mut App) {
    narrate::<ai::Interrupted>(app, |e, cast| {
        (Some(e.entity), What::Interrupted { skill: e.skill.as_ref().map(name) }, reason(cast, e.reason))
    });
    narrate::<ai::SkillUsed>(app, |e, cast| {
        let victims = || e.victims.iter().map(|&victim| who(cast, victim)).collect();
        let (area, victims) = e.footprint.map(|footprint| (footprint.into(), victims())).unzip();
        (
            Some(e.entity),
            What::SkillUsed { target: who(cast, e.target), skill: name(&e.skill), area, victims },
            word("skill"),
        )
    });
    narrate::<ai::Refused>(app, |e, cast| {
        (Some(e.entity), What::Refused { by: who(cast, e.by), effect: e.effect.as_ref().map(name) }, word("immune"))
    });
    narrate::<ai::FieldChanged>(app, |e, _| {
        let (effect, until) = (Name(e.field.effect().into()), e.is_there.then(|| seconds(e.field.ends_at())));
        let what = What::FieldChanged { effect, area: e.field.footprint().into(), until };
        (Some(e.entity), what, word(if e.is_there { "laid" } else { "ended" }))
    });
}

/// Also notes the small changes that the account of a whole fight leaves out.
pub(super) fn listen_for_details(app: &mut App) {
    note::<Remove<ai::Unit>>(app, |e, _| (Some(e.entity), What::Despawned {}, word("removed")));
    note::<ai::Halted>(app, |e, _| (Some(e.entity), What::Halted {}, text(e.stop.to_string())));
    note::<ai::RuleFired>(app, |e, cast| {
        let (target, effect) = (who(cast, e.target), e.effect.as_ref().map(name));
        (Some(e.entity), What::RuleFired { target, rule: name(&e.rule), phase: e.phase, effect }, word("rule"))
    });
    note::<ai::EffectChanged>(app, |e, cast| {
        let what = What::EffectChanged { by: who(cast, e.by), effect: name(&e.effect), stacks: e.stacks };
        (Some(e.entity), what, word(if e.stacks > 0 { "applied" } else { "ended" }))
    });
}

/// Also notes every wind-up, attack, hit and heal. A step of a great battle has millions.
pub(super) fn listen_for_blows(app: &mut App) {
    note::<ai::WindingUp>(app, |e, cast| {
        let (target, skill) = (who(cast, e.target), e.skill.as_ref().map(name));
        let why = word(if skill.is_some() { "skill" } else { "attack" });
        let (footprint, duration) = (e.footprint, seconds(e.duration));
        let (area, lands_at) = footprint.map(|footprint| (footprint.into(), seconds(e.lands_at))).unzip();
        (Some(e.entity), What::WindingUp { target, skill, duration, area, lands_at, footprint }, why)
    });
    note::<ai::Attacked>(app, |e, cast| {
        let kind = if e.kind == DamageKind::Magic { "magic" } else { "physical" };
        (Some(e.entity), What::Attacked { target: who(cast, e.target), kind, power: e.power }, word("in range"))
    });
    note::<ai::Damaged>(app, |e, cast| {
        let outcome = match e.outcome {
            Outcome::Critical => "critical",
            Outcome::Dodged => "dodged",
            Outcome::Immune => "immune",
            _ => "normal",
        };
        let [cause, element] = [&e.cause, &e.element].map(|text| text.as_ref().map(name));
        let what =
            What::Damaged { by: who(cast, e.by), amount: e.amount, outcome, cause, element, absorbed: e.absorbed };
        (Some(e.entity), what, e.cause.clone().map_or(word("attack"), text))
    });
    note::<ai::Healed>(app, |e, cast| {
        let what = What::Healed { by: who(cast, e.by), amount: e.amount, cause: e.cause.as_ref().map(name) };
        (Some(e.entity), what, e.cause.clone().map_or(word("restored"), text))
    });
}
