//! A group fights as one: its members share their attackers, a first target and their timers, and leave together.

use std::collections::{BTreeMap, BTreeSet};

use bevy_ecs::{entity::EntityHashMap, prelude::*};

use super::timers::{FightClock, is_defenceless};
use crate::{
    ops::Units,
    reason::Reason,
    unit::Who,
    zone::{Millis, NEVER, Victims},
};

/// A pack, a master with its summons, or several of those that share members.
#[derive(Default)]
struct Group {
    /// In id order.
    members: Vec<Who>,
    /// Those who have newly attacked one of them.
    attackers: Vec<Who>,
}

/// What the fighting members of a group have in common.
#[derive(Default)]
struct SharedFight {
    /// That of the first member that has one.
    target: Option<Who>,
    active_at: Millis,
    has_enemies: bool,
    /// The shortest that a member which chases an enemy has been cut off.
    cut_off: Option<u32>,
    /// Whether the search of every member that has one is over, if any has.
    has_searched: Option<bool>,
}

/// The input is the monsters that fight and belong to a group.
pub(crate) fn lead_groups(In(fighters): In<Vec<(Who, ())>>, mut units: Units) {
    for group in stirred_groups(fighters.into_iter().map(|(who, ())| who), &mut units) {
        let mut fight = shared_fight(&group.members, &units);
        let mut members = group.members;
        members.retain(|who| units.roster().present(who.id).is_some_and(|seen| seen.driven));
        for &who in &members {
            // In most steps of a fight there is nothing new to tell a member.
            let has_target = units.get(who).is_some_and(|member| member.combat.target.is_some());
            if group.attackers.is_empty() && (has_target || fight.target.is_none()) {
                continue;
            }
            units.with(who, |member| {
                if member.defend_group(&group.attackers) {
                    fight.active_at = member.now();
                }
                if let Some(target) = fight.target {
                    member.join_group(target);
                }
            });
        }
        let cut_off = fight.cut_off.unwrap_or(0);
        let patience = if cut_off > 0 { patience(&members, &units) } else { NEVER };
        let timers = FightClock { active_at: fight.active_at, cut_off, has_enemies: fight.has_enemies };
        let leaving = timers.reason_to_leave(units.clock(), patience);
        let found_nothing = fight.target.is_none() && fight.has_searched == Some(true);
        let leaving = leaving.or(found_nothing.then_some(Reason::FoundNothing));
        for &who in &members {
            units.share_timers(who, fight.active_at, fight.cut_off);
            let never_gives_up = || units.get(who).is_some_and(|it| is_defenceless(&it.unit.kind, it.attrs));
            if let Some(reason) = leaving.filter(|&reason| reason != Reason::Leashed || !never_gives_up()) {
                units.with(who, |member| member.leave_with_group(reason));
            }
        }
    }
}

/// The groups that fight or have been attacked.
fn stirred_groups(fighters: impl Iterator<Item = Who>, units: &mut Units) -> Vec<Group> {
    let (waiting, assaults): (BTreeMap<_, _>, _) = std::mem::take(&mut units.pending().assaults)
        .into_iter()
        .partition(|(victims, _)| units.sites().is_still(victims.site(|id| units.roster().site_of(id))));
    units.pending().assaults = waiting;
    let attacked = assaults.into_iter().filter_map(|(victims, attackers)| {
        let member = match victims {
            Victims::Pack(pack) => units.groups().members_of(&pack).find_map(|member| units.who(member)),
            Victims::SummonsOf(master) => units.get(master).map(|_| master),
        };
        Some((member?, attackers))
    });
    let (mut groups, mut places) = (Vec::<Group>::new(), EntityHashMap::default());
    for (member, attackers) in fighters.map(|who| (who, BTreeSet::new())).chain(attacked) {
        if !places.contains_key(&member.entity) {
            let members = units.groups().group_of(member, |entity| units.who(entity));
            places.extend(members.iter().map(|member| (member.entity, groups.len())));
            groups.push(Group { members, ..Group::default() });
        }
        groups[places[&member.entity]].attackers.extend(attackers);
    }
    groups
}

fn shared_fight(members: &[Who], units: &Units) -> SharedFight {
    let (mut fight, roster, mut longest) = (SharedFight::default(), units.roster(), None);
    for member in members.iter().filter_map(|&who| units.get(who)) {
        let Some(seen) = roster.present(member.unit.who.id) else { continue };
        if !member.combat.in_combat || member.unit.def().is_none() {
            continue;
        }
        // One that has been turned may be fighting the rest.
        fight.target = fight.target.or(member.combat.target.filter(|_| !seen.is_turned));
        if seen.driven {
            fight.active_at = fight.active_at.max(member.timers.active_at);
            fight.has_enemies |= member.combat.has_enemies();
            if let Some(search) = &member.combat.search {
                let is_over = search.is_over(&member.unit.kind, units.clock().now);
                fight.has_searched = Some(is_over && fight.has_searched != Some(false));
            }
            // The clock of one that chases nobody would stand for ever.
            let chases = member.movement.lane().is_none() && !is_defenceless(&member.unit.kind, member.attrs);
            longest = longest.max(chases.then_some(member.timers.cut_off));
            if (member.combat.target.is_some() || member.timers.is_blind) && chases {
                fight.cut_off = Some(fight.cut_off.unwrap_or(u32::MAX).min(member.timers.cut_off));
            }
        }
    }
    // Between targets, those who have not been attacked must not clear the clock of one who has.
    fight.cut_off = fight.cut_off.or(longest);
    // Those who see nobody wait for one who is still searching.
    if fight.target.is_none() && fight.has_searched == Some(false) {
        fight.cut_off = fight.cut_off.map(|_| 0);
    }
    fight
}

/// How long the group bears being cut off: as long as the most patient of its fighters that would ever give up. Summons
/// have a say only if nobody else fights.
fn patience(members: &[Who], units: &Units) -> Millis {
    let fighters = members.iter().filter_map(|&who| units.get(who));
    let chasers = fighters.filter(|member| member.combat.in_combat && member.movement.lane().is_none());
    let votes = chasers.map(|member| {
        let own = member.unit.kind.give_up_after(units.settings());
        (units.as_summon(member.unit.who).is_none(), own != NEVER, own)
    });
    votes.max().map_or(NEVER, |(.., patience)| patience)
}
