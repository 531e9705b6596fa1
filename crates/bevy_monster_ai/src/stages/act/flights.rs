//! Flights that are put off, or over.

use bevy_ecs::prelude::*;

use crate::{
    base::Who,
    index::{Duty, Pass, Senses, Wake},
    ops::Units,
    unit::{Attacks, Flight, MonAttrs},
};

/// How near a fleeing monster comes to its refuge before it calls, in table units between their bodies.
const REFUGE_GAP: f32 = 1.0;

/// A flight that is over, and how far the monster then calls for help, if it does.
type Ended = (Who, Option<f32>);

pub(crate) fn find_ended_flights(senses: Senses, mut units: Pass<(&mut Attacks, &MonAttrs)>) -> Vec<Ended> {
    units.run(&senses, Duty::Flights, |scene, unit, (mut attacks, attrs), ended: &mut Vec<Ended>| {
        let Some(flight) = attacks.flight() else { return Wake::Never };
        let Some(me) = scene.standing(unit).filter(|me| me.seen.is_present()) else { return Wake::Never };
        // Its time runs only while the monster can.
        if attrs.is_immobile() || attacks.is_casting() {
            attacks.tactics_mut().flight = Some(Flight { until: flight.until + scene.clock.length, ..flight });
            return Wake::NextStep;
        }
        let (refuge, gap) = (flight.refuge.and_then(|ally| scene.roster.present(ally.id)), REFUGE_GAP * scene.scale);
        if flight.until <= scene.clock.now || refuge.is_some_and(|ally| scene.in_range(&me, ally, me.touch(ally) + gap))
        {
            ended.push((unit.who, refuge.map(|ally| me.kind.view.max(me.touch(ally) + 2.0 * gap))));
        }
        Wake::NextStep
    })
}

pub(crate) fn end_flights(In(ended): In<Vec<Ended>>, mut units: Units) {
    for (who, call_range) in ended {
        if let Some((enemy, range)) = units.get(who).and_then(|me| me.combat.target).zip(call_range) {
            units.call_for_help(who, enemy, range);
        }
        units.with(who, |me| {
            me.tactics().flight = None;
            me.forget_chase();
        });
    }
}
