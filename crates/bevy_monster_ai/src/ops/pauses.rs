//! Sites that stand still. They share the zone's clock, so their timers are moved on by the time that they have missed.

use bevy_ecs::prelude::*;

use super::{postpone::Postpone, units::Units};
use crate::world::{Pending, SiteId};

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
                unit.legs().hold_its_leg(is_still);
                unit.catch_up_on_losses();
                if !is_still && unit.movement.has_leg() {
                    unit.legs().read_position_again();
                }
            });
        }
    }

    /// If a site stands still, makes its timers count from now. Whatever sets one of them calls this first.
    pub(crate) fn skip_missed_time(&mut self, site: SiteId) {
        let now = self.clock.now;
        let Some(since) = self.sites.states[site].still_since.filter(|&since| since < now) else { return };
        self.sites.states[site].still_since = Some(now);
        let missed = now.since(since);
        for who in self.roster.units_in(site) {
            self.with(who, |unit| {
                unit.attrs.bypass_change_detection().active_mut().postpone(missed);
                unit.combat.bypass_change_detection().postpone(missed);
                unit.attacks.bypass_change_detection().postpone(missed);
                unit.movement.bypass_change_detection().postpone(missed);
                unit.timers.postpone(missed);
                unit.memory().into_iter().for_each(|memory| memory.postpone(missed));
            });
        }
        self.points[site].all_mut().values_mut().for_each(|spawn_slots| spawn_slots.postpone(missed));
        self.waves[site].postpone(missed);
        let fields = self.fields.bypass_change_detection().by_owner.values_mut().flatten();
        fields.filter(|field| field.site == site).for_each(|field| field.postpone(missed));
        #[rustfmt::skip]
        let Pending {
            short_lived, unplaced: _, alerts: _, noises: _, heal_threat: _, assaults: _, reset_packs: _, heirs: _, leaving: _,
            orders: _, crowd_work: _, have_reset: _,
        } = &mut *self.pending;
        for (summon, until) in short_lived {
            if self.parts.get(*summon).is_ok_and(|summon| summon.unit.site == site) {
                until.postpone(missed);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::{Order, SiteOrder, SkillUsed, game::trial::Trial};

    #[test]
    fn a_cast_has_as_long_to_go_after_a_pause_as_before_it() {
        let mut trial = Trial::plain("aggressive: false");
        trial.order(Order::cast(trial.player, "chant", trial.player));
        trial.app.world_mut().trigger(SiteOrder::pause(None));
        assert!(trial.events::<SkillUsed>(9).is_empty());
        trial.app.world_mut().trigger(SiteOrder::resume(None));
        assert_eq!([2, 1].map(|steps| trial.events::<SkillUsed>(steps).len()), [0, 1]);
    }
}
