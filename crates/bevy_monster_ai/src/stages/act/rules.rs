//! Judging every unit's rules, and carrying out those that fire.

use bevy_ecs::prelude::*;

use crate::{
    events::RuleFired,
    index::{Duty, Pass, Senses, Wake},
    ops::Skills,
    rules::{CustomAnswers, Fired, IncomingHeals, Judge, Onlookers, Subject, Verdict},
    scratch::{Batch, Outbox},
    tables::Author,
    unit::{Attacks, CombatState, MonAttrs, RuleMemory, Who},
    zone::SiteId,
};

/// Every monster sees the others as they were when this began. Healers are judged last and one at a time, in id order,
/// so that each counts the heals that those before it have chosen, along with those that are being cast.
pub(crate) fn judge_rules(
    In(answers): In<CustomAnswers>,
    senses: Senses,

    outbox: Res<Outbox>,
    others: Onlookers,
    batch: Res<Batch>,
    mut passes: ParamSet<(Pass<(&CombatState, &MonAttrs, &Attacks, &mut RuleMemory)>, Pass<&Attacks>)>,
) -> Vec<(Who, Verdict)> {
    let mut incoming = IncomingHeals::default();
    let nothing_incoming = IncomingHeals::default();
    let judge = |site| Judge {
        scene: senses.scene(site),
        others: &others,
        answers: &answers,
        incoming: &nothing_incoming,
        explains: outbox.observed.withheld,
    };
    let (mut fired, healers) = passes.p0().run(
        Duty::Rules,
        |unit, (combat, attrs, attacks, mut memory), (fired, healers): &mut (_, Vec<_>)| {
            let subject = Subject { unit, combat, attrs, attacks };
            if unit.def().is_some_and(|def| def.rules.heals && subject.may_run(&def.rules, &memory.own)) {
                healers.push((unit.who, ()));
                return Wake::NextStep;
            }
            judge(unit.site).run_lists(subject, memory.bypass_change_detection(), fired)
        },
    );

    if healers.is_empty() {
        return fired;
    }

    incoming.extend(judge(SiteId::MAIN).heals_in(&batch));
    let being_cast = passes.p1().among(Duty::Casts, |unit, attacks, heals: &mut Vec<_>| {
        let casts = attacks.casts().iter().filter(|cast| cast.skill.heals());
        heals.extend(
            casts.map(|cast| (unit.who, judge(unit.site).heals_of(unit.who, &cast.skill, cast.target, cast.aim))),
        );
    });
    for (_, heals) in being_cast {
        incoming.extend(heals);
    }
    let mut units = passes.p0();
    for (who, ()) in healers {
        let Some((unit, (combat, attrs, attacks, mut memory))) = units.get_mut(who.entity) else { continue };
        let (first, judge) = (fired.len(), judge(unit.site));
        Judge { incoming: &incoming, ..judge }.run_lists(
            Subject { unit, combat, attrs, attacks },
            &mut memory,
            &mut fired,
        );
        for (_, verdict) in &fired[first..] {
            if let Verdict::Fired(fired) = verdict
                && let Some(skill) = fired.rule.skill()
            {
                incoming.extend(judge.heals_of(who, skill, fired.activation.target, None));
            }
        }
    }
    fired.sort_by_key(|(who, _)| who.id);
    fired
}

pub(crate) fn carry_out_rules(In(verdicts): In<Vec<(Who, Verdict)>>, mut skills: Skills, mut batch: ResMut<Batch>) {
    for (who, verdict) in verdicts {
        let Fired { rule, mut activation, phase } = match verdict {
            Verdict::Fired(fired) => *fired,
            Verdict::Withheld(withheld) => {
                skills.units.outbox().push(withheld);
                continue;
            }
        };
        let Some(me) = skills.units.get(who) else { continue };
        activation.enemy = me.combat.target.or(activation.enemy);
        let effect = if let Author::Effect(name) = &activation.author { Some(name.clone()) } else { None };
        let fired =
            RuleFired { entity: who.entity, effect, rule: rule.name.clone(), target: activation.target.entity, phase };
        skills.units.outbox().push(fired);
        skills.perform(&rule.actions, activation, &mut batch);
    }
}
