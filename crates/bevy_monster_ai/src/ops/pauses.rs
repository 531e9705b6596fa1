//! Sites that stand still. They share the zone's clock, so their timers are moved on by the time that they have missed.

use std::cmp::Reverse;

use bevy_ecs::prelude::*;

use super::units::{Edit, Units};
use crate::{
    base::{Millis, NEVER},
    unit::{Barred, BookMemory},
    world::SiteId,
};

impl Units<'_, '_> {
    pub(super) fn set_still(&mut self, site: SiteId, is_still: bool) {
        if self.sites.is_still(site) == is_still {
            return;
        }
        self.skip_missed_time(site);
        self.sites.states[site].still_since = is_still.then_some(self.clock.now);
        for who in self.roster.units_in(site) {
            self.agenda.wake_fully(who.id);
            self.with(who, |unit| {
                unit.hold_its_leg(is_still);
                unit.catch_up_on_losses();
                if !is_still && unit.movement.has_leg() {
                    unit.read_position_again();
                }
            });
        }
    }

    /// If a site stands still, makes its timers count from now. Whatever sets one of them calls this first.
    pub(crate) fn skip_missed_time(&mut self, site: SiteId) {
        let now = self.clock.now;
        let Some(since) = self.sites.states[site].still_since.filter(|&since| since < now) else { return };
        self.sites.states[site].still_since = Some(now);
        let postpone = |time: &mut Millis| *time = (*time + (now - since)).min(NEVER);

        for who in self.roster.units_in(site) {
            self.with(who, |unit| unit.each_time(postpone));
        }
        for seats in self.points[site].all_mut().values_mut() {
            seats.vacated.iter_mut().for_each(postpone);
            let mut due = std::mem::take(&mut seats.due).into_vec();
            due.iter_mut().for_each(|Reverse(time)| postpone(time));
            seats.due = due.into();
        }
        let waves = &mut self.waves[site];
        waves.running.iter_mut().map(|wave| &mut wave.next_at).chain([&mut waves.began]).for_each(postpone);
        let fields = self.fields.bypass_change_detection().by_owner.values_mut().flatten();
        fields.filter(|field| field.site == site).for_each(|field| postpone(&mut field.until));
        for (summon, until) in &mut self.pending.short_lived {
            if self.parts.get(*summon).is_ok_and(|summon| summon.unit.site == site) {
                postpone(until);
            }
        }
    }
}

impl Edit<'_> {
    /// A leg is drawn by the zone's clock, so it can wait through a pause only if that begins and ends before any of it is
    /// drawn. Otherwise it ends where the unit was stopped.
    fn hold_its_leg(&mut self, begins: bool) {
        if begins && (self.physics || self.clock.drawn > 0.0) {
            self.halt();
        } else if self.clock.drawn > 0.0 && self.movement.has_leg() {
            let start = self.movement.position;
            self.movement.end_leg(start);
        }
    }

    /// Visits every time on the zone's clock that it keeps.
    fn each_time(&mut self, visit: impl Fn(&mut Millis) + Copy) {
        let combat = self.combat.bypass_change_detection();
        [&mut combat.engaged_at, &mut combat.target_fixed_until, &mut combat.corpse_until].into_iter().for_each(visit);
        if combat.grace_until > 0 {
            visit(&mut combat.grace_until);
        }
        combat
            .search
            .iter_mut()
            .flat_map(|search| search.began.iter_mut().chain([&mut search.set_out]))
            .for_each(visit);
        let visit_barred = |barred: &mut Barred| visit(&mut barred.time);
        if combat.any_barred {
            combat.ledger.entries.iter_mut().filter_map(|line| line.barred.as_deref_mut()).for_each(visit_barred);
        }

        let (attacks, movement) = (self.attacks.bypass_change_detection(), self.movement.bypass_change_detection());
        [&mut self.timers.active_at, &mut attacks.ready_at, &mut attacks.struck_at, &mut movement.pursued_at]
            .into_iter()
            .for_each(visit);
        if let Some(tactics) = &mut attacks.tactics {
            tactics.wind_up.iter_mut().for_each(|wind_up| visit(&mut wind_up.lands_at));
            tactics.casts.iter_mut().flat_map(|cast| [&mut cast.began_at, &mut cast.lands_at]).for_each(visit);
            tactics.skills_ready_at.iter_mut().for_each(|(_, time)| visit(time));
            tactics.flight.iter_mut().for_each(|flight| visit(&mut flight.until));
            visit(&mut tactics.keeps_distance_since);
            tactics.shunned.iter_mut().for_each(|(_, barred)| visit_barred(barred));
            tactics.delayed.iter_mut().for_each(|delayed| visit(&mut delayed.due_at));
        }
        if let Some(trail) = &mut movement.trail {
            visit(&mut trail.rests_until);
            trail.nearest.iter_mut().for_each(|(_, time)| visit(time));
            trail.failed.iter_mut().for_each(|(.., time)| visit(time));
        }
        if let Some(memory) = self.memory().and_then(|memory| memory.0.as_deref_mut()) {
            let recalls = memory.effects.iter_mut().map(|effect| &mut effect.book_memory).chain([&mut memory.own]);
            for BookMemory { lists_ready_at, rules_ready_at, .. } in recalls {
                lists_ready_at.iter_mut().chain(rules_ready_at).for_each(visit);
            }
        }
    }
}
