//! Judging every monster's rules, and carrying out those that fire.

use bevy_ecs::prelude::*;

use crate::{
    events::RuleFired,
    index::{Duty, Pass, Senses, Wake},
    ops::Skills,
    rules::{Act, CustomAnswers, Fired, IncomingHeals, Judge, Subject, Verdict},
    scratch::{Batch, Outbox},
    tables::MonsterDef,
    unit::{Attacks, CombatState, MonAttrs, RuleMemory, Who},
};

/// Every monster sees the others as they were when this began. Healers are judged last and one at a time, in id order,
/// so that each counts the heals that those before it have chosen, along with those that are being cast.
pub(crate) fn judge_rules(
    In(answers): In<CustomAnswers>,
    senses: Senses,

    outbox: Res<Outbox>,
    others: Query<(&'static MonAttrs, &'static CombatState)>,
    batch: Res<Batch>,
    mut passes: ParamSet<(Pass<(&CombatState, &MonAttrs, &Attacks, &mut RuleMemory)>, Pass<&Attacks>)>,
) -> Vec<(Who, Verdict)> {
    let mut incoming = IncomingHeals::default();
    let nothing_incoming = IncomingHeals::default();
    let judge = Judge {
        scene: senses.scene(),
        others: &others,

        answers: &answers,
        incoming: &nothing_incoming,
        explains: outbox.observed.withheld,
    };
    let (mut fired, healers) = passes.p0().run(
        Duty::Rules,
        |unit, (combat, attrs, attacks, mut memory), (fired, healers): &mut (_, Vec<_>)| {
            let subject = Subject { unit, combat, attrs, attacks };
            if subject.may_run(&memory) && unit.def().is_some_and(MonsterDef::heals) {
                healers.push((unit.who, ()));
                return Wake::NextStep;
            }
            judge.run_lists(subject, memory.bypass_change_detection(), fired)
        },
    );

    if healers.is_empty() {
        return fired;
    }

    incoming.extend(judge.heals_in(&batch));
    let being_cast = passes.p1().among(Duty::Casts, |unit, attacks, heals: &mut Vec<_>| {
        let casts = attacks.casts().iter().filter(|cast| cast.skill.heals());
        heals.extend(casts.map(|cast| (unit.who, judge.heals_of(unit.who, &cast.skill, cast.target))));
    });
    being_cast.into_iter().for_each(|(_, heals)| incoming.extend(heals));
    let mut units = passes.p0();
    for (who, ()) in healers {
        let Some((unit, (combat, attrs, attacks, mut memory))) = units.get_mut(who.entity) else { continue };
        let first = fired.len();
        Judge { incoming: &incoming, ..judge }.run_lists(
            Subject { unit, combat, attrs, attacks },
            &mut memory,
            &mut fired,
        );
        for (_, verdict) in &fired[first..] {
            if let Verdict::Fired(Fired { rule, target, .. }) = verdict
                && let Some(skill) = rule.skill()
            {
                incoming.extend(judge.heals_of(who, skill, *target));
            }
        }
    }
    fired.sort_by_key(|(who, _)| who.id);
    fired
}

pub(crate) fn carry_out_rules(In(verdicts): In<Vec<(Who, Verdict)>>, mut skills: Skills, mut batch: ResMut<Batch>) {
    for (who, verdict) in verdicts {
        let Fired { rule, target, killer, phase } = match verdict {
            Verdict::Fired(fired) => fired,
            Verdict::Withheld(withheld) => {
                skills.units.outbox().push(withheld);
                continue;
            }
        };
        let Some(enemy) = skills.units.get(who).map(|me| me.combat.target.or(killer)) else { continue };
        let fired = RuleFired { entity: who.entity, rule: rule.name.clone(), target: target.entity, phase };
        skills.units.outbox().push(fired);
        let mut act =
            Act { skills: &mut skills, batch: &mut batch, who, target, enemy, uses_a_skill: rule.skill().is_some() };
        rule.actions.iter().for_each(|action| action.run(&mut act));
    }
}
