//! Casts that land or fail.

use bevy_ecs::prelude::*;

use crate::{
    index::{Duty, Pass, Scene, Senses, Wake},
    ops::Skills,
    reason::Reason,
    scratch::Batch,
    unit::{Attacks, Cast, Unit, Who},
};

/// A cast that is over, and why it fails if it does.
type Ended = (Who, Result<(), Reason>);

pub(crate) fn find_ended_casts(senses: Senses, mut units: Pass<&Attacks>) -> Vec<Ended> {
    let scene = senses.scene();
    units.run(Duty::Casts, |unit, attacks, ended: &mut Vec<Ended>| {
        let Some(cast) = attacks.cast() else { return Wake::Never };
        ended.extend(outcome(&scene, unit, cast).map(|outcome| (unit.who, outcome)));
        Wake::NextStep
    })
}

/// `None` while the cast goes on.
fn outcome(scene: &Scene, unit: &Unit, cast: &Cast) -> Option<Result<(), Reason>> {
    let me = scene.standing(unit).filter(|me| me.seen.is_present());
    let target = scene.roster.present(cast.target.id).filter(|seen| cast.target == unit.who || seen.is_open());
    match me.zip(target) {
        None => Some(Err(Reason::TargetGone)),
        Some(_) if cast.lands_at > scene.clock.now => None,
        Some((me, target)) if cast.ordered || scene.in_range(&me, target, cast.skill.range * scene.scale) => {
            Some(Ok(()))
        }
        Some(_) => Some(Err(Reason::OutOfReach)),
    }
}

pub(crate) fn finish_casts(In(ended): In<Vec<Ended>>, mut skills: Skills, mut batch: ResMut<Batch>) {
    for (who, outcome) in ended {
        match outcome {
            Ok(()) => skills.finish_cast(who, &mut batch),
            Err(reason) => skills.units.with(who, |caster| caster.interrupt_cast(reason)),
        }
    }
}
