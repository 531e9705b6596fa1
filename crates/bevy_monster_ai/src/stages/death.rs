//! Death: the step's damage and healing land together, through the systems of `ops`, and then the dead and the
//! dismissed are cleared away.

use bevy_ecs::prelude::*;

use crate::{
    index::{Duty, Pass, Wake},
    ops::Units,
    reason::Reason,
    unit::{Attacks, CombatState, KeepCorpse, Summon, Unit, Who},
    zone::{MonsterAiClock, Pending},
};

pub(crate) fn find_old_corpses(
    clock: Res<MonsterAiClock>,
    mut units: Pass<(&CombatState, &Attacks, Has<KeepCorpse>)>,
) -> Vec<(Who, ())> {
    units.run(Duty::Corpse, |unit, (combat, attacks, kept), old: &mut Vec<_>| {
        if combat.is_alive() || kept || unit.def().is_none() {
            return Wake::Never;
        }
        if attacks.is_casting() || !attacks.delayed().is_empty() {
            return Wake::NextStep;
        }
        if combat.corpse_until <= clock.now {
            old.push((unit.who, ()));
        }
        Wake::At(combat.corpse_until)
    })
}

/// Takes out of the fight the monsters that a rule despawns, and the summons that have lost their master or had their
/// time. They leave at the end of the step, with the old corpses.
pub(crate) fn gather_leavers(In(corpses): In<Vec<(Who, ())>>, summons: Query<&Unit, With<Summon>>, mut units: Units) {
    let now = units.clock().now;
    for (summon, until) in units.pending().short_lived.extract_if(.., |(_, until)| *until <= now).collect::<Vec<_>>() {
        let Some(item) = units.who(summon).and_then(|who| units.get(who)) else { continue };
        if units.sites().is_still(item.unit.site) {
            units.pending().short_lived.push((summon, until));
        } else if item.combat.is_alive() {
            units.with(item.unit.who, |summon| summon.send_away(Reason::Expired));
        }
    }
    for who in units.pending().leaving.clone() {
        units.with(who, |unit| unit.dismiss(Reason::Ordered));
    }
    // In id order a master comes before its summons, so a whole chain goes in one step.
    let mut summons: Vec<_> = summons.iter().map(|unit| unit.who).collect();
    summons.sort();
    for who in summons {
        if has_lost_its_master(&units, who) {
            units.with(who, |summon| summon.send_away(Reason::Master));
        }
    }
    units.pending().leaving.extend(corpses.into_iter().map(|(who, ())| who));
}

/// A pet loses its master only when that leaves the site or is despawned; any other summon also when it dies or resets.
fn has_lost_its_master(units: &Units, who: Who) -> bool {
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
