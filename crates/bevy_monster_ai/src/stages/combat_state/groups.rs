//! A group fights as one: its members share their attackers, a first target and their timers, and leave together.

use std::{collections::BTreeMap, ops::Range, sync::Arc};

use bevy_ecs::{prelude::*, query::QueryItem};

use super::{
    Fighters,
    harm::{is_armed, is_defenceless},
    timers::FightClock,
};
use crate::{
    base::{FOR_EVER, Millis, Moment, MonsterAiClock, Reason, UnitId, UnitRef},
    index::{Duty, Groups, Pass, RosterEntry, Senses},
    ops::Units,
    unit::{Attacks, BattleMove, CombatState, CombatTimers, LifeState, MonAttrs, Unit},
    world::{Pending, Victims},
};

/// The fights of the groups that have been stirred, in the order of their first members.
#[derive(Default)]
pub(crate) struct SharedFights {
    fights: Vec<SharedFight>,
    /// Those that the AI drives, group by group.
    members: Vec<Member>,
}

/// What the fighting members of a group have in common.
#[derive(Default)]
struct SharedFight {
    is_on: bool,
    /// That of the first member that has one.
    target: Option<UnitRef>,
    active_at: Moment,
    has_enemies: bool,
    /// Of the members that can do harm.
    armed: CutOff,
    /// Of the others. It is of no use to the rest that one of these can reach an enemy.
    unarmed: CutOff,
    /// Whether the search of every member that has one is over, if any has.
    has_searched: Option<bool>,
    /// Those who have newly attacked any of them.
    attackers: Vec<UnitRef>,
    /// Its part of the list of members.
    members: Range<usize>,
}

/// How long some members have been cut off.
#[derive(Default)]
struct CutOff {
    /// The shortest time of those that chase an enemy.
    of_chasers: Option<u32>,
    /// The shortest time of those that are still searching.
    of_searchers: Option<u32>,
    /// The longest time of all.
    longest: Option<u32>,
}

struct Member {
    who: UnitRef,
    has_target: bool,
    /// Whether it is in a state to fight.
    is_able: bool,
    is_unarmed: bool,
    /// If it is in combat, when it was last active and how long it has been cut off.
    timers: Option<(Moment, u32)>,
}

/// The id of its first member, and all its members.
type Group = (UnitId, Arc<[UnitRef]>);

type Fighter = (&'static CombatState, &'static CombatTimers, &'static Attacks, &'static BattleMove, &'static MonAttrs);

/// The input is the members of groups whose timers have just run.
pub(crate) fn sum_up_groups(
    In(stirred): In<Vec<(UnitRef, ())>>,
    senses: Senses,
    gathered: ResMut<Groups>,
    mut pending: ResMut<Pending>,
    mut units: Pass<Fighter>,
    others: Fighters,
) -> SharedFights {
    let (roster, gathered, mut groups) =
        (&*senses.roster, gathered.into_inner(), Vec::<Group>::with_capacity(stirred.len()));
    let mut add_group_of = |member: UnitRef| {
        // Members mostly have neighbouring ids.
        if let Some((first, _)) =
            groups.last().filter(|(_, members)| members.binary_search_by_key(&member.id, |who| who.id).is_ok())
        {
            return *first;
        }
        let members = gathered.of(&senses.groups, roster, member);
        groups.push_mut((members[0].id, members)).0
    };
    stirred.into_iter().for_each(|(member, ())| _ = add_group_of(member));
    let mut attackers = BTreeMap::<_, Vec<_>>::new();
    let is_running = |victims: &Victims| !senses.sites.is_still(victims.site(|id| roster.site_of(id)));
    for (victims, new) in pending.assaults.extract_if(.., |victims, _| is_running(victims)) {
        let member = match victims {
            Victims::Pack(pack) => senses.groups.members_of(&pack).next(),
            Victims::SummonsOf(master) => roster.get(master.id).map(|_| master),
        };
        if let Some(member) = member {
            attackers.entry(add_group_of(member)).or_default().extend(new);
        }
    }
    if groups.is_empty() {
        return SharedFights::default();
    }
    groups.sort_unstable_by_key(|&(first, _)| first);
    groups.dedup_by_key(|&mut (first, _)| first);
    let (mut fights, mut members) = (Vec::with_capacity(groups.len()), Vec::with_capacity(8 * groups.len()));
    units.lend(|units, _| {
        for (first, group) in groups {
            let (mut fight, start) = (SharedFight::default(), members.len());
            for seen in group.iter().filter_map(|who| roster.present(who.id)) {
                units.with(seen.who, |unit, parts| {
                    members.extend(fight.take_in(seen, unit, parts, &others, &senses.clock))
                });
            }
            (fight.attackers, fight.members) = (attackers.remove(&first).unwrap_or_default(), start..members.len());
            fights.extend((fight.is_on || !fight.attackers.is_empty()).then_some(fight));
        }
    });
    SharedFights { fights, members }
}

pub(crate) fn lead_groups(In(SharedFights { mut fights, mut members }): In<SharedFights>, mut units: Units) {
    for fight in &mut fights {
        lead(fight, &mut members[fight.members.clone()], &mut units);
    }
}

fn lead(fight: &mut SharedFight, members: &mut [Member], units: &mut Units) {
    let (attackers, shared_cut_off) = (&fight.attackers, fight.cut_off());
    for member in &mut *members {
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
    let cut_off = shared_cut_off.unwrap_or(0);
    let patience = if cut_off > 0 { patience(members, units) } else { FOR_EVER };
    let timers = FightClock { active_at: fight.active_at, cut_off, has_enemies: fight.has_enemies };
    let leaving = timers.reason_to_leave(units.clock(), patience);
    let found_nothing = fight.target.is_none() && fight.has_searched == Some(true);
    let leaving = leaving.or(found_nothing.then_some(Reason::FoundNothing));
    for &Member { who, timers, has_target, is_unarmed, .. } in &*members {
        // One that only waits must keep in step with the others, who may rest although their fight goes on.
        if !has_target && (fight.has_enemies || fight.target.is_some()) {
            units.wake(who, Duty::Timers);
        }
        let Some((active_at, own_cut_off)) = timers else { continue };
        if active_at < fight.active_at || shared_cut_off.is_some_and(|cut_off| cut_off != own_cut_off) {
            units.quietly(who, |member| member.share_timers(fight.active_at, shared_cut_off));
        }
        let never_gives_up = || units.get(who).is_some_and(|it| is_defenceless(&it.unit.kind, it.attrs));
        if let Some(reason) = leaving.filter(|&reason| reason != Reason::Leashed || !never_gives_up()) {
            units.with(who, |member| {
                // It may be able to reach its target, and would draw the rest into the same fight again.
                if is_unarmed && reason == Reason::Leashed {
                    member.give_up_on_target();
                }
                member.leave_with_group(reason)
            });
        }
    }
}

impl SharedFight {
    /// Adds what a unit of the group has to do with the fight. `None` unless the AI drives it.
    #[inline(always)]
    fn take_in(
        &mut self,
        seen: &RosterEntry,
        unit: &Unit,
        (combat, timers, attacks, movement, attrs): QueryItem<Fighter>,
        others: &Fighters,
        clock: &MonsterAiClock,
    ) -> Option<Member> {
        unit.def()?;
        let mut member = Member {
            who: seen.who,
            has_target: combat.target.is_some(),
            is_able: combat.state == LifeState::Normal,
            is_unarmed: false,
            timers: None,
        };
        if combat.in_combat {
            self.is_on = true;
            // One that has been turned may be fighting the rest.
            self.target = self.target.or(combat.target.filter(|_| !seen.is_turned));
        }
        if combat.in_combat && seen.driven {
            let (active_at, cut_off) =
                *member.timers.insert((timers.last_active(attacks, movement, clock), timers.cut_off));
            self.active_at = self.active_at.max(active_at);
            self.has_enemies |= combat.has_enemies();
            let is_searching = combat.search.as_ref().map(|search| !search.is_over(&unit.kind, clock.now));
            if let Some(is_searching) = is_searching {
                self.has_searched = Some(!is_searching && self.has_searched != Some(false));
            }
            // The clock of one that chases nobody would stand for ever.
            if movement.lane().is_none() && !is_defenceless(&unit.kind, attrs) {
                member.is_unarmed = !is_armed(unit, (combat, attacks, movement, attrs), others, clock.now);
                let of_its_like = if member.is_unarmed { &mut self.unarmed } else { &mut self.armed };
                of_its_like.take_in(cut_off, combat.target.is_some() || timers.is_blind, is_searching == Some(true));
            }
        }
        seen.driven.then_some(member)
    }

    /// How long the group has been cut off, if any member could chase.
    fn cut_off(&self) -> Option<u32> {
        let members = if self.armed.longest.is_some() { &self.armed } else { &self.unarmed };
        // Those who see nobody wait for one who is still searching, whose clock stands meanwhile.
        let searchers = members.of_searchers.filter(|_| self.target.is_none());
        // Between targets, those who have not been attacked must not clear the clock of one who has.
        searchers.or(members.of_chasers).or(members.longest)
    }
}

impl CutOff {
    #[inline(always)]
    fn take_in(&mut self, time: u32, chases: bool, searches: bool) {
        let shorten = |shortest: &mut Option<u32>| *shortest = Some(shortest.unwrap_or(u32::MAX).min(time));
        self.longest = self.longest.max(Some(time));
        if chases {
            shorten(&mut self.of_chasers);
        }
        if searches {
            shorten(&mut self.of_searchers);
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
