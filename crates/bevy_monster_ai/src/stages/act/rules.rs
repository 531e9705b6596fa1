//! Judging every monster's rules, and carrying out those that fire.

use bevy_ecs::prelude::*;

use crate::{
    events::RuleFired,
    index::{Duty, Pass, Senses, SummonIndex, Wake},
    ops::Skills,
    rules::{Act, CustomAnswers, Fired, Judge, Subject},
    scratch::Batch,
    unit::{Attacks, CombatState, MonAttrs, RuleMemory, Who},
};

type Ruled = (&'static CombatState, &'static MonAttrs, &'static Attacks, &'static mut RuleMemory);

pub(crate) fn run_rules(
    In(answers): In<CustomAnswers>,
    mut access: ParamSet<((Senses, Query<(&'static MonAttrs, &'static CombatState)>, Pass<Ruled>), Skills)>,
    summons: Res<SummonIndex>,
    mut batch: ResMut<Batch>,
) {
    let due: Vec<_> = access.p0().2.run(Duty::Rules, |unit, _, due: &mut Vec<_>| {
        due.push((unit.who, ()));
        Wake::NextStep
    });
    for (who, ()) in due {
        let (senses, others, mut units) = access.p0();
        let (judge, mut fired) =
            (Judge { scene: senses.scene(), others: &others, summons: &summons, answers: &answers }, Vec::new());
        if let Some((unit, (combat, attrs, attacks, mut memory))) = units.get_mut(who.entity) {
            judge.run_lists(Subject { unit, combat, attrs, attacks }, &mut memory, &mut fired);
        }
        carry_out(fired, &mut access.p1(), &mut batch);
    }
}

fn carry_out(fired: Vec<(Who, Fired)>, skills: &mut Skills, batch: &mut Batch) {
    for (who, Fired { rule, target, killer, phase }) in fired {
        let Some(enemy) = skills.units.get(who).map(|me| me.combat.target.or(killer)) else { continue };
        skills.units.outbox().push(RuleFired {
            entity: who.entity,
            rule: rule.name.clone(),
            target: target.entity,
            phase,
        });
        let mut act = Act { skills, batch, who, target, enemy };
        rule.actions.iter().for_each(|action| action.run(&mut act));
    }
}
