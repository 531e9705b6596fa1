//! What a unit does about the others that have died, gone, reset or changed sides.

use bevy_ecs::prelude::*;
use smallvec::SmallVec;

use super::units::{Edit, Units};
use crate::{
    base::{Reason, UnitId, UnitRef},
    index::{Duty, RosterEntry, Scene},
    unit::{ActiveEffect, Attacks, CombatState, LedgerEntry, MonAttrs},
};

/// What has become of a unit's enemy.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Enmity {
    Enemy,
    /// An effect holds one of the two on the other's side.
    SetAside,
    Lost,
}

/// One unit, looking at the others.
struct Review<'a> {
    scene: Scene<'a>,
    me: &'a RosterEntry,
    /// The monsters that have just reset, in order.
    have_reset: &'a [UnitId],
}

impl Review<'_> {
    #[inline(always)]
    fn enmity(&self, enemy: UnitRef) -> Enmity {
        let Self { scene, me, .. } = self;
        match scene.roster.present(enemy.id) {
            Some(other) if scene.roster.zone.are_hostile(me.faction, other.faction) => {
                if other.is_open() {
                    Enmity::Enemy
                } else {
                    Enmity::Lost
                }
            }
            Some(other) if scene.is_turned(me) || scene.is_turned(other) => Enmity::SetAside,
            Some(_) | None => Enmity::Lost,
        }
    }

    /// A line's new enmity, if that has changed.
    #[inline(always)]
    fn change_of(&self, line: &LedgerEntry) -> Option<Enmity> {
        let enmity = (line.enemy || line.is_set_aside).then(|| self.enmity(line.who))?;
        ((line.enemy, line.is_set_aside) != (enmity == Enmity::Enemy, enmity == Enmity::SetAside)).then_some(enmity)
    }

    fn has_lost_aim(&self, attacks: &Attacks) -> bool {
        attacks.casts().iter().any(|cast| cast.aim.is_none() && self.scene.roster.present(cast.target.id).is_none())
    }

    fn has_lost_source(&self, effect: &ActiveEffect) -> bool {
        effect.living_source().is_some_and(|source| self.scene.roster.present(source.id).is_none())
    }

    /// Whether it has no duration, and an enemy that has just reset put it there.
    fn is_left_over(&self, effect: &ActiveEffect) -> bool {
        let source = effect.endless_source(self.me.who);
        let source = source.filter(|source| self.have_reset.binary_search(&source.id).is_ok());
        let source = source.and_then(|source| self.scene.roster.zone.get(source.id));
        source.is_some_and(|source| {
            effect.def.harms || self.scene.roster.zone.are_hostile(source.faction, self.me.faction)
        })
    }

    fn finds_anything(&self, combat: &CombatState, attrs: &MonAttrs, attacks: &Attacks) -> bool {
        combat.target.is_some_and(|target| self.enmity(target) != Enmity::Enemy)
            || combat.ledger().any(|line| self.change_of(line).is_some())
            || self.has_lost_aim(attacks)
            || attrs.active().iter().any(|effect| self.has_lost_source(effect) || self.is_left_over(effect))
    }
}

impl Edit<'_> {
    fn review(&mut self, have_reset: &[UnitId]) {
        let scene = self.scene();
        let Some(review) = scene.roster.get(self.who.id).map(|me| Review { scene, me, have_reset }) else { return };
        let target = self.combat.target.map(|target| (target, review.enmity(target)));
        let target = target.filter(|&(_, enmity)| enmity != Enmity::Enemy);
        let mut changes = SmallVec::<[_; 8]>::new();
        for line in self.combat.ledger() {
            if let Some(enmity) = review.change_of(line) {
                changes.push((line.who, enmity));
            }
        }
        changes.extend(target.filter(|&(_, enmity)| enmity == Enmity::SetAside));
        let (mut orphaned, mut left_over) = (Vec::new(), Vec::new());
        for (index, effect) in self.attrs.active().iter().enumerate() {
            orphaned.extend(review.has_lost_source(effect).then_some(index));
            left_over.extend(review.is_left_over(effect).then(|| effect.def.name.clone()));
        }
        let has_lost_aim = review.has_lost_aim(&self.attacks);

        for index in orphaned {
            self.attrs.bypass_change_detection().active_mut()[index].is_orphaned = true;
            self.wake([Duty::Holds]);
        }
        for (who, enmity) in changes {
            let line = self.combat.ledger.entry(who);
            (line.enemy, line.is_set_aside) = (enmity == Enmity::Enemy, enmity == Enmity::SetAside);
            (line.cycle, line.barred) = (0.0, None);
            match enmity {
                Enmity::Lost => line.threat = 0.0,
                Enmity::Enemy => self.depend_on(who),
                Enmity::SetAside => self.roster.review_later(self.who.id),
            }
        }
        if target.is_some() {
            self.set_target(None, Reason::TargetGone);
        }
        if has_lost_aim {
            self.interrupt_cast(Reason::TargetGone);
        }
        self.strip_effects(|effect| left_over.contains(&effect.def.name));
    }

    /// Has the effects with no duration that it has put on its enemies end.
    pub(super) fn end_leftovers(&mut self) {
        self.pending.have_reset.push(self.who.id);
        self.roster.review(self.who.id);
    }

    /// For a unit that has been where no review reached it.
    pub(super) fn catch_up_on_losses(&mut self) {
        self.roster.depend_on_all(self.who.id, &self.combat, &self.attrs, &self.attacks);
    }

    /// Makes a unit an enemy in its ledger.
    pub(super) fn enemy_line(&mut self, enemy: UnitRef) -> &mut LedgerEntry {
        let is_its_target = self.combat.target == Some(enemy);
        let line = self.combat.ledger.entry(enemy);
        if !std::mem::replace(&mut line.enemy, true) && !is_its_target {
            self.roster.depend(self.who.id, enemy.id);
            self.agenda.wake(self.who.id, [Duty::Timers, Duty::Targets]);
        }
        line
    }
}

impl Units<'_, '_> {
    /// Has everyone forget the units that have died, gone or become shielded, and follow those that have changed sides.
    pub(crate) fn drop_lost_enemies(&mut self) {
        let listed = self.roster.take_reviews();
        let due = if self.settings.skipping { listed } else { self.roster.units().collect() };
        let mut have_reset = std::mem::take(&mut self.pending.have_reset);
        have_reset.sort();
        for who in due {
            let (scene, Some(unit)) = (self.scene_of(who), self.get(who)) else { continue };
            let Some(me) = scene.roster.present(who.id).filter(|me| !self.sites.is_still(me.site)) else { continue };
            let has_lost =
                Review { scene, me, have_reset: &have_reset }.finds_anything(unit.combat, unit.attrs, unit.attacks);
            // What is set aside, and what ends at a reset, hangs on more than whether one unit is there.
            let is_watchful = unit.combat.ledger().any(|line| line.is_set_aside)
                || unit.attrs.active().iter().any(|effect| effect.endless_source(who).is_some());
            if has_lost {
                self.with(who, |unit| unit.review(&have_reset));
            }
            if is_watchful {
                self.roster.review_later(who.id);
            }
        }
    }
}

pub(crate) fn drop_lost_enemies(mut units: Units) {
    units.drop_lost_enemies();
}

#[cfg(test)]
mod tests {
    use crate::{Order, game::trial::Trial};

    #[test]
    fn a_dead_enemy_is_dropped_but_keeps_its_credit() {
        let mut trial = Trial::plain("");
        trial.hit(trial.monster, 30.0);
        trial.run(1);
        trial.order(Order::kill(trial.player));
        trial.run(1);
        let combat = trial.combat(trial.monster);
        let line = combat.ledger().next().unwrap();
        assert_eq!((combat.target(), line.threat(), line.total_damage()), (None, 0.0, 30.0));
    }
}
