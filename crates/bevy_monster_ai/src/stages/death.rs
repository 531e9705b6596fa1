//! Death: the step's damage and healing land together, through the systems of `ops`, and then the dead and the
//! dismissed are cleared away.

use std::collections::BTreeSet;

use bevy_ecs::prelude::*;

use crate::{
    base::{MonsterAiClock, Reason, UnitRef},
    index::{Duty, Pass, Roster, Wake},
    ops::Units,
    unit::{Attacks, CombatState, KeepCorpse, Summon, Unit},
    world::{Pending, Sites},
};

/// The corpses whose time is up, and the summons that may have lost their master.
type Leavers = (Vec<UnitRef>, BTreeSet<UnitRef>);

pub(crate) fn find_leavers(
    clock: Res<MonsterAiClock>,
    roster: Res<Roster>,
    sites: Res<Sites>,
    masters: Query<&CombatState>,
    mut units: Pass<(&CombatState, &Attacks, Has<KeepCorpse>, Option<&Summon>)>,
) -> Leavers {
    let (mut corpses, mut summons) = Leavers::default();
    units.each(Duty::Leaving, |unit, (combat, attacks, kept, summon), _| {
        // A pet outlives its master, whose corpse wakes nobody when it goes.
        let may_be_lost = summon.is_some_and(|&Summon { master, resets }| {
            let is_there = roster.in_site(unit.site).present(master.id).is_some();
            !(is_there && masters.get(master.entity).is_ok_and(|master| master.resets == resets))
        });
        summons.extend(may_be_lost.then_some(unit.who));
        if combat.is_alive() || kept || unit.def().is_none() || sites.is_still(unit.site) {
            return Wake::next_step_if(may_be_lost);
        }
        if attacks.is_casting() || !attacks.delayed().is_empty() {
            return Wake::NextStep;
        }
        corpses.extend((combat.corpse_until <= clock.now).then_some(unit.who));
        Wake::At(combat.corpse_until).or(Wake::next_step_if(may_be_lost))
    });
    (corpses, summons)
}

/// Takes out of the fight the monsters that a rule despawns, and the summons that have lost their master or had their
/// time. They leave at the end of the step, with the old corpses.
pub(crate) fn gather_leavers(In((corpses, mut summons)): In<Leavers>, mut units: Units) {
    let now = units.clock().now;
    for (summon, until) in units.pending().short_lived.extract_if(.., |(_, until)| *until <= now).collect::<Vec<_>>() {
        let Some(item) = units.who(summon).and_then(|who| units.get(who)) else { continue };
        if units.sites().is_still(item.unit.site) {
            units.pending().short_lived.push((summon, until));
        } else if item.combat.is_alive() {
            units.with_life(item.unit.who, |life| life.send_away(Reason::Expired));
        }
    }
    for who in units.pending().leaving.clone() {
        units.with_life(who, |life| life.dismiss(Reason::Ordered));
        summons.extend(units.groups().summons_of(who.id));
    }
    // In id order a master comes before its summons, so a whole chain goes in one step.
    while let Some(who) = summons.pop_first() {
        if has_lost_its_master(&units, who) {
            units.with_life(who, |life| life.send_away(Reason::Master));
            summons.extend(units.groups().summons_of(who.id).filter(|summon| *summon > who));
        }
    }
    units.pending().leaving.extend(corpses);
}

/// A pet loses its master only when that leaves the site or is despawned; any other summon also when it dies or resets.
fn has_lost_its_master(units: &Units, who: UnitRef) -> bool {
    let Some(&Summon { master, resets }) = units.as_summon(who) else { return false };
    let roster = units.scene_of(who).roster;
    if units.get(who).is_some_and(|it| it.unit.is_a_pet()) {
        return roster.get(master.id).is_none();
    }
    roster.present(master.id).is_none() || units.get(master).is_none_or(|master| master.combat.resets != resets)
}

/// This comes after the step's events, whose observers may still want to read these entities.
pub(crate) fn despawn_leavers(world: &mut World) {
    for who in std::mem::take(&mut world.resource_mut::<Pending>().leaving) {
        if world.get::<Unit>(who.entity).is_some_and(|unit| unit.who == who) {
            world.despawn(who.entity);
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::{KeepCorpse, Order, game::trial::Trial};

    #[test]
    fn a_corpse_goes_after_its_time_unless_the_game_keeps_it() {
        let mut trial = Trial::plain("");
        let kept = trial.spawn((crate::Monster::new("ally"), KeepCorpse), 0.0, 1.0);
        [trial.monster, kept].into_iter().for_each(|unit| trial.order(Order::kill(unit)));
        let mut are_there_after = |steps| {
            trial.run(steps);
            [trial.monster, kept].map(|unit| trial.app.world().get_entity(unit).is_ok())
        };
        assert_eq!([are_there_after(10), are_there_after(1)], [[true, true], [false, true]]);
    }
}
