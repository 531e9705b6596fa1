//! A unit's life state, and what others see of it.

use super::units::Edit;
use crate::{
    base::Reason,
    events::StateChanged,
    index::{Duty, Presence},
    unit::LifeState,
};

impl Edit<'_> {
    /// Makes what others see of it agree with its life state.
    pub(super) fn show(&mut self) {
        let disabled = self.roster.get(self.who.id).is_some_and(|seen| seen.disabled);
        self.roster
            .set_presence(self.who.id, Presence::of(&self.unit.kind, &self.combat, disabled, self.site.settings));
        if !self.combat.is_alive() || self.master().is_some() {
            self.wake([Duty::Leaving]);
        }
        self.wake_for_effects();
        if self.attacks.retreat().is_some() {
            self.wake([Duty::Retreats]);
        }
    }

    pub(super) fn set_state(&mut self, state: LifeState, reason: Reason) {
        if self.combat.state != state {
            (self.combat.state, self.combat.since, self.combat.reason) = (state, self.site.clock.step(), reason);
            (self.timers.cut_off, self.timers.waited) = (0, 0);
            self.legs().forget_walk();
            self.outbox.push(StateChanged { entity: self.who.entity, state, reason });
            self.show();
        }
    }

    /// From `back` or `reborn` to `normal`.
    pub(crate) fn recover(&mut self, reason: Reason) {
        self.legs().forget_chase();
        if reason == Reason::NoWayHome {
            if self.site.settings.put_home {
                let home = self.movement.home;
                self.legs().put(home);
            } else {
                self.movement.home = self.movement.position;
            }
        }
        if reason != Reason::GraceEnded {
            self.heal_at_home();
        }
        self.set_state(LifeState::Normal, reason);
    }

    /// Whether it or any effect that it has has rules.
    pub(super) fn has_rules(&self) -> bool {
        self.unit.def().is_some_and(|def| !def.rules.lists.is_empty())
            || self
                .attrs
                .active()
                .iter()
                .any(|effect| self.site.kinds.tables.0.effect_rules.contains_key(&effect.def.name))
    }

    /// Has it leave at the end of the step.
    pub(crate) fn leave(&mut self) {
        self.pending.leaving.insert(self.who);
    }
}
