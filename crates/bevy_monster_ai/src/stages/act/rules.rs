//! Judging every unit's rules, and carrying out those that fire.

use bevy_ecs::prelude::*;

use crate::{
    base::UnitRef,
    events::{EventKind, Outbox, RuleFired},
    index::{Duty, Pass, Senses, Wake},
    ops::{Batch, Skills},
    rules::{CustomAnswers, Fired, IncomingHeals, Judge, Onlookers, Subject, Verdict},
    tables::Author,
    unit::{Attacks, CombatState, MonAttrs, RuleMemory},
    world::SiteId,
};

type Judged = (&'static CombatState, &'static MonAttrs, &'static Attacks, &'static mut RuleMemory);

/// Every monster sees the others as they were when this began. Healers are judged last and one at a time, in id order,
/// so that each counts the heals that those before it have chosen, along with those that are being cast.
pub(crate) fn judge_rules(
    In(answers): In<CustomAnswers>,
    senses: Senses,
    outbox: Res<Outbox>,
    others: Onlookers,
    batch: Res<Batch>,
    mut passes: ParamSet<(Pass<Judged>, Pass<&'static Attacks>)>,
) -> Vec<(UnitRef, Verdict)> {
    let mut incoming = IncomingHeals::default();
    let nothing_incoming = IncomingHeals::default();
    let main_scene = senses.scene(SiteId::MAIN);
    let main = Judge {
        scene: &main_scene,
        others: &others,
        answers: &answers,
        incoming: &nothing_incoming,
        explains: outbox.observed.has(EventKind::SkillWithheld),
    };
    let (mut fired, healers) = passes.p0().run(
        &senses,
        Duty::Rules,
        |scene, unit, (combat, attrs, attacks, mut memory), (fired, healers): &mut (_, Vec<_>)| {
            let subject = Subject { unit, combat, attrs, attacks };
            let book = subject.own_book(&memory);
            if let Some(time) = book.and_then(|book| subject.rests_until(book, &memory, scene.clock)) {
                return Wake::At(time);
            }
            if book.is_some_and(|book| book.heals) {
                healers.push((unit.who, ()));
                return Wake::NextStep;
            }
            Judge { scene, ..main }.run_lists(subject, memory.bypass_change_detection(), fired)
        },
    );

    if healers.is_empty() {
        return fired;
    }

    incoming.extend(main.heals_in(&batch));
    passes.p1().each(Duty::Casts, |unit, attacks, _| {
        for cast in attacks.casts().iter().filter(|cast| cast.skill.heals()) {
            incoming.extend(Judge { scene: &senses.scene(unit.site), ..main }.heals_of(
                unit.who,
                &cast.skill,
                cast.target,
                cast.aim,
            ));
        }
        Wake::NextStep
    });

    let mut units = passes.p0();
    for (who, ()) in healers {
        let Some((unit, (combat, attrs, attacks, mut memory))) = units.get_mut(who.entity) else { continue };
        let (first, scene) = (fired.len(), senses.scene(unit.site));
        let judge = Judge { scene: &scene, ..main };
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

pub(crate) fn carry_out_rules(In(verdicts): In<Vec<(UnitRef, Verdict)>>, mut skills: Skills, mut batch: ResMut<Batch>) {
    for (who, verdict) in verdicts {
        let Fired { rule, mut activation, phase } = match verdict {
            Verdict::Fired(fired) => fired,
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
