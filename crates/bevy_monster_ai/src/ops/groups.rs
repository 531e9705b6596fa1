//! What packs, masters and summons do for each other.

use super::units::Edit;
use crate::{
    base::{Moment, Reason, UnitRef},
    index::Duty,
    unit::LifeState,
    world::Victims,
};

/// A member with this many enemies takes on no more from its group, so that two armies do not each remember the other.
const MOST_SHARED_ENEMIES: usize = 32;

impl Edit<'_> {
    /// If it is in combat, when it was last active and how long it has been cut off.
    pub(crate) fn timers_of_its_fight(&self) -> Option<(Moment, u32)> {
        let active_at = self.timers.last_active(&self.attacks, &self.movement, self.site.clock);
        self.combat.in_combat.then_some((active_at, self.timers.cut_off))
    }

    /// Takes the timers of its group, if it is in combat.
    pub(crate) fn share_timers(&mut self, active_at: Moment, cut_off: Option<u32>) {
        if !self.combat.in_combat {
            return;
        }
        if self.timers.last_active(&self.attacks, &self.movement, self.site.clock) < active_at {
            self.timers.active_at = active_at;
        }
        if let Some(cut_off) = cut_off.filter(|&it| it != self.timers.cut_off && self.movement.lane().is_none()) {
            self.timers.cut_off = cut_off;
            self.wake([Duty::Timers]);
        }
    }

    /// Makes a unit one of its enemies, and so that one's masters too.
    pub(super) fn add_enemy(&mut self, enemy: UnitRef) {
        self.enemy_line(enemy);
        self.blame_masters_of(enemy);
    }

    #[inline(always)]
    pub(super) fn blame_masters_of(&mut self, enemy: UnitRef) {
        for master in self.site.groups.masters_of(enemy) {
            if self.may_attack(master) {
                self.enemy_line(master);
            }
        }
    }

    /// Takes note of an enemy that attacks it, and has its group told, whatever becomes of it.
    pub(super) fn note_attacker(&mut self, by: UnitRef) {
        // The hit has made it an enemy in the ledger already.
        if self.combat.target != Some(by) {
            self.depend_on(by);
        }
        self.combat.ledger.enemy(by);
        self.blame_masters_of(by);
        let (pack, master) = (self.pack(), self.master());
        let mut tell = |victims| _ = self.pending.assaults.entry(victims).or_default().insert(by);
        pack.into_iter().for_each(|pack| tell(Victims::Pack(pack.clone())));
        master.into_iter().for_each(|master| tell(Victims::SummonsOf(master)));
        if self.site.groups.has_summons(self.who.id) {
            tell(Victims::SummonsOf(self.who));
        }
    }

    /// Takes what an enemy has done to it for an attack, even if that did no damage.
    pub(crate) fn take_offence(&mut self, by: UnitRef) {
        if self.may_fight(by) {
            self.note_attacker(by);
            self.provoke();
            self.feel_hit(by);
        }
    }

    /// Takes note of harm that a unit has done to it, whether or not it can fight that one.
    pub(crate) fn take_harm(&mut self, by: UnitRef) {
        let is_a_monster_at_ease = self.is_driven() && self.combat.state == LifeState::Normal;
        let sides = self.roster.present(self.who.id).zip(self.roster.get(by.id));
        if self.may_fight(by) {
            self.take_offence(by);
        } else if is_a_monster_at_ease && sides.is_some_and(|(me, other)| me.faction != other.faction) {
            // With no enemy to reach it soon gives up, and so resets.
            self.engage(Reason::Attacked);
            self.combat.ledger.entry(by);
            self.timers.is_unanswered = true;
        }
    }

    /// Makes enemies of those who have attacked its group, and says whether it could fight any of them.
    pub(crate) fn defend_group(&mut self, attackers: &[UnitRef]) -> bool {
        let Some(&first) = attackers.iter().find(|&&attacker| self.may_fight(attacker)) else { return false };
        if !self.combat.has_enemies() {
            self.join_group(first);
        }
        let mut room = MOST_SHARED_ENEMIES.saturating_sub(self.combat.ledger.enemies().count());
        for &attacker in attackers {
            if room == 0 {
                break;
            }
            if self.may_fight(attacker) && !self.combat.ledger.has_enemy(attacker.id) {
                self.add_enemy(attacker);
                room -= 1;
            }
        }
        true
    }

    /// Takes its group's target if it has none.
    pub(crate) fn join_group(&mut self, target: UnitRef) {
        if self.combat.target.is_none() {
            self.set_target(Some(target), self.group_reason());
        }
    }

    /// A marcher has no leash of its own to blame.
    pub(crate) fn leave_with_group(&mut self, reason: Reason) {
        let marches = self.movement.lane().is_some();
        self.leave_combat(if marches && reason == Reason::Leashed { self.group_reason() } else { reason });
    }

    fn group_reason(&self) -> Reason {
        match (self.master(), self.pack()) {
            (Some(_), _) => Reason::Master,
            (None, Some(_)) => Reason::Pack,
            (None, None) => Reason::Summon,
        }
    }

    /// Takes over the fight of the monster that summoned it.
    pub(super) fn inherit(&mut self, enemies: &[(UnitRef, f64)]) {
        for &(enemy, threat) in enemies {
            if self.may_fight(enemy) {
                self.add_threat(enemy, threat);
                if self.combat.target.is_none() {
                    self.set_target(Some(enemy), Reason::Master);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::{Monster, game::trial::Trial};

    #[test]
    fn a_hit_by_a_summon_makes_an_enemy_of_its_master() {
        let mut trial = Trial::plain("aggressive: false");
        let pet = trial.spawn(Monster::new("ally").summoner(trial.player), 5.0, 1.0);
        trial.app.world_mut().trigger(crate::Hit::new(trial.monster, 1.0).by(pet));
        trial.run(1);
        assert!(trial.combat(trial.monster).ledger().any(|line| line.entity() == trial.player && line.enemy));
    }
}
