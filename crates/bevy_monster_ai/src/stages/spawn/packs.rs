//! Packs that respawn together.

use std::{cmp::Reverse, collections::BTreeMap};

use bevy_ecs::prelude::*;

use super::{roll_delays, spawn_dice};
use crate::{
    index::{GroupIndex, KindCache, Senses},
    unit::CombatState,
    zone::{Millis, NEVER, Pending, SpawnPoints, Victims},
};

/// Moves the times at which such a pack's empty seats are filled.
pub(crate) fn time_pack_respawns(
    senses: Senses,
    kinds: Res<KindCache>,
    groups: Res<GroupIndex>,
    members: Query<&CombatState>,
    mut pending: ResMut<Pending>,
    mut points: ResMut<SpawnPoints>,
) {
    let (scene, tables, reset) = (senses.scene(), &kinds.tables.0, std::mem::take(&mut pending.reset_packs));
    // By pack, its spawn points that have an empty seat, and the latest time at which one of those is due.
    let mut waiting = BTreeMap::<_, (Vec<_>, Millis)>::new();
    for def in &tables.spawn_points {
        let Some(pack) = def.spawn.outfit.pack.as_ref().filter(|pack| tables.respawns_together(pack)) else { continue };
        let Some(seats) = points.0.get_mut(&def.name) else { continue };
        roll_delays(seats, def, &mut spawn_dice(&scene, pack).fork_name(&def.name));
        if !seats.due.is_empty() {
            let (names, last) = waiting.entry(pack).or_default();
            names.push(&def.name);
            *last = seats.due.iter().map(|due| due.0).filter(|&due| due != NEVER).fold(*last, Millis::max);
        }
    }

    for (pack, (names, last)) in waiting {
        let living = || groups.members_of(pack).filter_map(|member| members.get(member).ok()).filter(|m| m.is_alive());
        let is_attacked = pending.assaults.contains_key(&Victims::Pack(pack.clone()));
        let fights = is_attacked || living().any(|member| member.aggroed || member.has_enemies());
        let (has_reset, is_wiped_out, now) = (reset.contains(pack), living().next().is_none(), scene.clock.now);
        let retime = |Reverse(due): Reverse<Millis>| {
            if has_reset {
                now
            } else if is_wiped_out {
                due.max(last)
            } else if fights {
                due.max(now + 1)
            } else {
                due
            }
        };
        for name in names {
            if let Some(seats) = points.0.get_mut(name) {
                seats.due = seats.due.drain().map(retime).map(Reverse).collect();
            }
        }
    }
}
