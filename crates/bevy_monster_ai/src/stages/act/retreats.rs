//! Retreats that are put off, or over.

use bevy_ecs::prelude::*;

use crate::{
    base::UnitRef,
    index::{Duty, Pass, Senses, Wake},
    ops::Units,
    unit::{Attacks, MonAttrs, Retreat},
};

/// How near a fleeing monster comes to its refuge before it calls, in table units between their bodies.
const REFUGE_GAP: f32 = 1.0;

/// A retreat that is over, and how far the monster then calls for help, if it does.
type EndedRetreat = (UnitRef, Option<f32>);

pub(crate) fn find_ended_retreats(senses: Senses, mut units: Pass<(&mut Attacks, &MonAttrs)>) -> Vec<EndedRetreat> {
    units.run(&senses, Duty::Retreats, |scene, unit, (mut attacks, attrs), ended: &mut Vec<EndedRetreat>| {
        let Some(retreat) = attacks.retreat() else { return Wake::Never };
        let Some(me) = scene.standing(unit).filter(|me| me.seen.is_present()) else { return Wake::Never };
        // Its time runs only while the monster can.
        if attrs.is_immobile() || attacks.is_casting() {
            attacks.tactics_mut().stance.retreat =
                Some(Retreat { until: retreat.until + scene.clock.length, ..retreat });
            return Wake::NextStep;
        }
        let (refuge, gap) = (retreat.refuge.and_then(|ally| scene.roster.present(ally.id)), REFUGE_GAP * scene.scale);
        if retreat.until <= scene.clock.now
            || refuge.is_some_and(|ally| scene.in_range(&me, ally, me.touch(ally) + gap))
        {
            ended.push((unit.who, refuge.map(|ally| me.kind.view.max(me.touch(ally) + 2.0 * gap))));
        }
        Wake::NextStep
    })
}

pub(crate) fn end_retreats(In(ended): In<Vec<EndedRetreat>>, mut units: Units) {
    for (who, call_range) in ended {
        if let Some((enemy, range)) = units.get(who).and_then(|me| me.combat.target).zip(call_range) {
            units.call_for_help(who, enemy, range);
        }
        units.with(who, |me| {
            me.tactics().stance.retreat = None;
            me.legs().forget_chase();
        });
    }
}
