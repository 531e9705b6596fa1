//! Casts that land or fail, and delayed actions that are due.

use std::sync::Arc;

use bevy_ecs::prelude::*;

use crate::{
    base::{Reason, UnitRef},
    index::{Duty, Pass, Scene, Senses, Wake},
    ops::{Batch, Skills},
    unit::{Attacks, Cast, MonAttrs, Unit},
};

pub(crate) enum Ended {
    /// The cast of this skill, and why it fails if it does.
    Cast(Arc<str>, Result<(), Reason>),
    /// The wait of a monster that is to despawn after its cast.
    Wait,
    /// That of an `After`.
    Delay,
}

pub(crate) fn find_ended_casts(
    senses: Senses,
    mut units: Pass<&Attacks>,
    targets: Query<&MonAttrs>,
) -> Vec<(UnitRef, Ended)> {
    units.run(&senses, Duty::Casts, |scene, unit, attacks, ended: &mut Vec<_>| {
        let mut goes_on = false;
        for cast in attacks.casts() {
            let target = || targets.get(cast.target.entity).ok().filter(|_| cast.skill.effects.harm() && !cast.ordered);
            let holds_off = scene.standing(unit).is_some_and(|me| scene.spares(&me, target));
            match if holds_off { Some(Err(Reason::TargetGone)) } else { outcome(scene, unit, cast) } {
                Some(outcome) => ended.push((unit.who, Ended::Cast(cast.skill.name.clone(), outcome))),
                None => goes_on = true,
            }
        }
        if attacks.leaves_after_cast() && !goes_on {
            ended.push((unit.who, Ended::Wait));
        }
        let next_due = attacks.delayed().iter().map(|delayed| delayed.due_at).min();
        if next_due.is_some_and(|due_at| due_at <= scene.clock.now) {
            ended.push((unit.who, Ended::Delay));
        }
        Wake::next_step_if(goes_on).or(next_due.map_or(Wake::Never, Wake::At))
    })
}

/// `None` while the cast goes on. The caster may be a corpse.
fn outcome(scene: &Scene, unit: &Unit, cast: &Cast) -> Option<Result<(), Reason>> {
    if cast.aim.is_some() {
        return (cast.lands_at <= scene.clock.now).then_some(Ok(()));
    }
    let me = scene.standing(unit);
    let target = scene.roster.get(cast.target.id).filter(|seen| cast.target == unit.who || seen.is_open());
    match me.zip(target) {
        None => Some(Err(Reason::TargetGone)),
        Some((me, target)) if !cast.ordered && !me.detects(target) => Some(Err(Reason::LostSight)),
        Some(_) if cast.lands_at > scene.clock.now => None,
        Some((me, target))
            if cast.ordered
                || cast.target == unit.who
                || scene.in_range(&me, target, cast.skill.range * scene.scale) =>
        {
            Some(Ok(()))
        }
        Some(_) => Some(Err(Reason::OutOfReach)),
    }
}

pub(crate) fn finish_casts(In(ended): In<Vec<(UnitRef, Ended)>>, mut skills: Skills, mut batch: ResMut<Batch>) {
    for (who, ended) in ended {
        match ended {
            Ended::Cast(skill, outcome) => skills.end_cast(who, &skill, outcome, &mut batch),
            Ended::Delay => skills.run_delayed(who, &mut batch),
            Ended::Wait => skills.units.with(who, |unit| unit.leave()),
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::{Interrupted, Order, Reason, game::trial::Trial};

    #[test]
    fn a_cast_fails_when_its_target_dies() {
        let mut trial = Trial::plain("aggressive: false");
        trial.order(Order::cast(trial.monster, "chant", trial.player));
        trial.order(Order::kill(trial.player));
        assert_eq!(Vec::from_iter(trial.events::<Interrupted>(3).iter().map(|it| it.reason)), [Reason::TargetGone]);
    }
}
