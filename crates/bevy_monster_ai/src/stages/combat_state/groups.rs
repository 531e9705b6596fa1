//! A group fights as one: its members share their attackers, a first target and their timers, and leave together.

use std::{collections::BTreeMap, sync::Arc};

use bevy_ecs::prelude::*;

use super::timers::{FightClock, is_defenceless};
use crate::{
    base::{FOR_EVER, Millis, Moment, Reason, UnitId, UnitRef},
    index::Duty,
    ops::Units,
    unit::LifeState,
    world::Victims,
};

/// What the fighting members of a group have in common.
#[derive(Default)]
struct SharedFight {
    is_on: bool,
    /// That of the first member that has one.
    target: Option<UnitRef>,
    active_at: Moment,
    has_enemies: bool,
    /// The shortest that a member which chases an enemy has been cut off.
    cut_off: Option<u32>,
    /// Whether the search of every member that has one is over, if any has.
    has_searched: Option<bool>,
    /// Those that the AI drives.
    members: Vec<Member>,
}

struct Member {
    who: UnitRef,
    has_target: bool,
    /// Whether it is in a state to fight.
    is_able: bool,
    /// If it is in combat, when it was last active and how long it has been cut off.
    timers: Option<(Moment, u32)>,
}

/// The id of its first member, and all its members.
type Group = (UnitId, Arc<[UnitRef]>);

/// The input is the members of groups whose timers have just run.
pub(crate) fn lead_groups(In(stirred): In<Vec<(UnitRef, ())>>, mut units: Units) {
    let mut groups = Vec::<Group>::with_capacity(stirred.len());
    for (member, ()) in stirred {
        // Members mostly have neighbouring ids.
        if groups.last().is_none_or(|(_, members)| members.binary_search_by_key(&member.id, |who| who.id).is_err()) {
            let members = units.group_of(member);
            groups.push((members[0].id, members));
        }
    }
    let mut attackers = take_assaults(&mut groups, &mut units);
    groups.sort_by_key(|&(first, _)| first);
    groups.dedup_by_key(|&mut (first, _)| first);
    let mut fight = SharedFight::default();
    for (first, members) in groups {
        let attackers = attackers.remove(&first).unwrap_or_default();
        fight.sum_up(&members, &units);
        if fight.is_on || !attackers.is_empty() {
            lead(&mut fight, &attackers, &mut units);
        }
    }
}

/// Adds the groups that have newly been attacked, and gives the attackers of each by its first member.
fn take_assaults(groups: &mut Vec<Group>, units: &mut Units) -> BTreeMap<UnitId, Vec<UnitRef>> {
    let mut by_group = BTreeMap::<_, Vec<_>>::new();
    for (victims, attackers) in std::mem::take(&mut units.pending().assaults) {
        let member = match &victims {
            Victims::Pack(pack) => units.groups().members_of(pack).next(),
            Victims::SummonsOf(master) => units.roster().get(master.id).map(|_| *master),
        };
        if units.sites().is_still(victims.site(|id| units.roster().site_of(id))) {
            units.pending().assaults.insert(victims, attackers);
        } else if let Some(member) = member {
            let group = units.group_of(member);
            by_group.entry(group[0].id).or_default().extend(attackers);
            groups.push((group[0].id, group));
        }
    }
    by_group
}

fn lead(fight: &mut SharedFight, attackers: &[UnitRef], units: &mut Units) {
    for member in &mut fight.members {
        // In most steps of a fight there is nothing new to tell a member.
        if !member.is_able || attackers.is_empty() && (member.has_target || fight.target.is_none()) {
            continue;
        }
        units.quietly(member.who, |unit| {
            if unit.defend_group(attackers) {
                fight.active_at = unit.now();
                unit.share_timers(fight.active_at, None);
            }
            if let Some(target) = fight.target {
                unit.join_group(target);
            }
            // It may have entered combat.
            member.timers = unit.timers_of_its_fight();
        });
    }
    let cut_off = fight.cut_off.unwrap_or(0);
    let patience = if cut_off > 0 { patience(&fight.members, units) } else { FOR_EVER };
    let timers = FightClock { active_at: fight.active_at, cut_off, has_enemies: fight.has_enemies };
    let leaving = timers.reason_to_leave(units.clock(), patience);
    let found_nothing = fight.target.is_none() && fight.has_searched == Some(true);
    let leaving = leaving.or(found_nothing.then_some(Reason::FoundNothing));
    for &Member { who, timers, has_target, .. } in &fight.members {
        let Some((active_at, own_cut_off)) = timers else { continue };
        // One that only waits must keep in step with the others, who may rest although their fight goes on.
        if fight.has_enemies && !has_target {
            units.wake(who, Duty::Timers);
        }
        if active_at < fight.active_at || fight.cut_off.is_some_and(|cut_off| cut_off != own_cut_off) {
            units.quietly(who, |member| member.share_timers(fight.active_at, fight.cut_off));
        }
        let never_gives_up = || units.get(who).is_some_and(|it| is_defenceless(&it.unit.kind, it.attrs));
        if let Some(reason) = leaving.filter(|&reason| reason != Reason::Leashed || !never_gives_up()) {
            units.with(who, |member| member.leave_with_group(reason));
        }
    }
}

impl SharedFight {
    fn sum_up(&mut self, members: &[UnitRef], units: &Units) {
        self.members.clear();
        *self = Self { members: std::mem::take(&mut self.members), ..Self::default() };
        let mut longest = None;
        for seen in members.iter().filter_map(|who| units.roster().present(who.id)) {
            let Some(member) = units.get(seen.who).filter(|member| member.unit.def().is_some()) else { continue };
            let (combat, cut_off) = (member.combat, member.timers.cut_off);
            let active_at = member.timers.last_active(member.attacks, member.movement, units.clock());
            if seen.driven {
                self.members.push(Member {
                    who: seen.who,
                    has_target: combat.target.is_some(),
                    is_able: combat.state == LifeState::Normal,
                    timers: combat.in_combat.then_some((active_at, cut_off)),
                });
            }
            if !combat.in_combat {
                continue;
            }
            self.is_on = true;
            // One that has been turned may be fighting the rest.
            self.target = self.target.or(combat.target.filter(|_| !seen.is_turned));
            if seen.driven {
                self.active_at = self.active_at.max(active_at);
                self.has_enemies |= combat.has_enemies();
                if let Some(search) = &combat.search {
                    let is_over = search.is_over(&member.unit.kind, units.clock().now);
                    self.has_searched = Some(is_over && self.has_searched != Some(false));
                }
                // The clock of one that chases nobody would stand for ever.
                let chases = member.movement.lane().is_none() && !is_defenceless(&member.unit.kind, member.attrs);
                longest = longest.max(chases.then_some(cut_off));
                if (combat.target.is_some() || member.timers.is_blind) && chases {
                    self.cut_off = Some(self.cut_off.unwrap_or(u32::MAX).min(cut_off));
                }
            }
        }
        // Between targets, those who have not been attacked must not clear the clock of one who has.
        self.cut_off = self.cut_off.or(longest);
        // Those who see nobody wait for one who is still searching.
        if self.target.is_none() && self.has_searched == Some(false) {
            self.cut_off = self.cut_off.map(|_| 0);
        }
    }
}

/// How long the group bears being cut off: as long as the most patient of its fighters that would ever give up. Summons
/// have a say only if nobody else fights.
fn patience(members: &[Member], units: &Units) -> Millis {
    let fighters = members.iter().filter_map(|member| units.get(member.who));
    let chasers = fighters.filter(|member| member.combat.in_combat && member.movement.lane().is_none());
    let votes = chasers.map(|member| {
        let own = member.unit.kind.give_up_after(units.settings());
        (units.as_summon(member.unit.who).is_none(), own != FOR_EVER, own)
    });
    votes.max().map_or(FOR_EVER, |(.., patience)| patience)
}

#[cfg(test)]
mod tests {
    use crate::{Monster, game::trial::Trial};

    #[test]
    fn a_pack_takes_on_the_attacker_of_one_member() {
        let mut trial = Trial::plain("aggressive: false");
        let [struck, mate] = [1.0, 9.0].map(|y| trial.spawn(Monster::new("ally").pack("den"), 5.0, y));
        trial.hit(struck, 1.0);
        trial.run(1);
        assert_eq!([mate, trial.monster].map(|unit| trial.combat(unit).target()), [Some(trial.player), None]);
    }
}
