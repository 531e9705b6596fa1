//! Packs that respawn together.

use std::{cmp::Reverse, collections::BTreeMap};

use bevy_ecs::prelude::*;

use super::{points::roll_delays, spawn_dice};
use crate::{
    base::Moment,
    index::{Layout, Scene, Senses},
    unit::{Attacks, CombatState, RuleMemory},
    world::{Pack, Pending, PerSite, SpawnPoints, Victims},
};

type PackMembers<'w, 's> = Query<'w, 's, (&'static CombatState, &'static Attacks, Option<&'static RuleMemory>)>;

/// Moves the times at which such a pack's empty spawn slots are filled.
pub(crate) fn time_pack_respawns(
    senses: Senses,
    layouts: Res<PerSite<Layout>>,
    members: PackMembers,
    mut pending: ResMut<Pending>,
    mut points: ResMut<PerSite<SpawnPoints>>,
) {
    for site in senses.sites.running().filter(|&site| !layouts[site].spawns.packs.is_empty()) {
        time_respawns(senses.scene(site), &layouts[site], &members, &pending, &mut points[site]);
    }
    pending.reset_packs.retain(|pack| senses.sites.is_still(pack.site));
}

fn time_respawns(scene: Scene, layout: &Layout, members: &PackMembers, pending: &Pending, points: &mut SpawnPoints) {
    // By pack, its spawn points that have an empty spawn slot, and the latest time at which one of those is due.
    let mut waiting = BTreeMap::<_, (Vec<_>, Moment)>::new();
    for place in points.take_due(scene.clock.now, layout.names()) {
        // Its spawn slots have yet to be filled.
        points.look_at(place, Moment::START);
        let Some((def, spawn_slots)) =
            points.in_place(place).and_then(|(name, spawn_slots)| Some((layout.point(name)?, spawn_slots)))
        else {
            continue;
        };
        let Some(pack) = layout.pack_that_respawns(def) else { continue };
        roll_delays(spawn_slots, def, &mut spawn_dice(&scene, pack).fork_name(&def.name));
        if !spawn_slots.due.is_empty() {
            let (defs, last) = waiting.entry(pack).or_default();
            defs.push(def);
            *last =
                spawn_slots.due.iter().map(|due| due.0).filter(|&due| due != Moment::NEVER).fold(*last, Moment::max);
        }
    }

    for (name, (defs, last)) in waiting {
        let pack = &Pack { site: scene.roster.site, name: name.clone() };
        let (mut lives, mut fights) = (false, pending.assaults.contains_key(&Victims::Pack(pack.clone())));
        for (combat, attacks, memory) in
            scene.groups.members_of(pack).filter_map(|member| members.get(member.entity).ok())
        {
            // Its death rules may yet bring more into the fight.
            let has_more_to_do = attacks.is_casting() || !attacks.delayed().is_empty();
            let lingers = !combat.is_alive() && (has_more_to_do || memory.is_some_and(|memory| memory.waiting() > 0));
            lives |= combat.is_alive() || lingers;
            fights |= combat.aggroed || combat.has_enemies() || lingers;
        }
        for def in defs {
            let Some(spawn_slots) = points.get_mut(&def.name) else { continue };
            // A member's delay runs from the end of the fight, so that none returns in the step of the last kill.
            let after_the_fight = scene.clock.now + def.respawn.map_or(1, |(least, _)| least.max(1).into());
            let retime = |Reverse(due): Reverse<Moment>| match (pending.reset_packs.contains(pack), lives, fights) {
                (true, ..) => scene.clock.now,
                (_, false, _) => due.max(last),
                (_, _, true) => due.max(after_the_fight),
                (_, _, false) => due,
            };
            spawn_slots.due = spawn_slots.due.drain().map(retime).map(Reverse).collect();
        }
    }
}
