//! Taking a batch's damage off its victims' health.

use super::{Batch, PendingDamage, PendingHeal, targets::alert_from, units::Edit, wards::Landed};
use crate::{
    base::{UnitId, UnitRef},
    events::{Damaged, Report, Wound},
    index::{Duty, Presence},
    tables::{AttrDef, TargetRule},
    unit::{HitFacts, LifeState, Luck, Outcome},
};

/// Far above any health, and far below where sums would overflow.
const MOST_DAMAGE: f64 = AttrDef::LIMIT * 1e3;

/// What a batch's hits lead to once all have landed.
#[derive(Default)]
pub(super) struct Aftermath {
    pub lucky: Vec<LuckyHit>,
    /// What resistances have turned hits into.
    pub heals: Vec<PendingHeal>,
    /// Those who die, unless the batch also heals them.
    pub out_of_health: Vec<UnitRef>,
    /// What is left of each hit on the latest victim. `None` for one whose amount is not valid.
    landings: Vec<Option<Landed>>,
}

/// A hit that steals life or burns.
pub(super) struct LuckyHit {
    pub source: UnitRef,
    pub victim: UnitRef,
    pub dealt: f64,
    pub luck: Luck,
}

impl Edit<'_> {
    /// Takes the batch's hits on it, each with an event if it `announces` them. All come off its health before it feels
    /// any, so each meets the same effects.
    pub(super) fn take_hits(&mut self, batch: &Batch, announces: bool, aftermath: &mut Aftermath) {
        let Some(me) = self.roster.present(self.who.id) else { return };
        let (who, faction, shielded) = (self.who, me.faction, me.presence == Presence::Shielded);
        let is_heeded = self.unit.kind.heeds.wounds || self.attrs.heeds().wounds || self.roster.is_heeded(faction);
        let (mut provokes, mut wonders) =
            (!self.combat.in_combat, me.searches(&self.unit.kind) && self.combat.target.is_none());
        // The game reports the death later, and may not say whose work it was.
        let mut begins_a_batch = self.game_keeps_health;
        self.wake_victim();
        self.lose_health(batch, shielded, aftermath);

        for (hit, &landed) in batch.damage_to(who.id).zip(&aftermath.landings) {
            let Some(landed) = landed else {
                self.outbox.fault(who.entity, format!("damage cannot be {}; the hit is ignored", hit.amount));
                continue;
            };
            // Its rules must have ended before they could hear of this hit.
            if landed.breaks_a_shield {
                self.wake(Duty::DECISIONS);
                self.drop_broken_shields();
            }
            if !shielded {
                if std::mem::take(&mut begins_a_batch) {
                    self.combat.ledger.begin_batch();
                }
                if self.record(faction, hit, landed.amount + landed.absorbed) {
                    let clue = hit.source.filter(|_| !hit.is_a_tick && std::mem::take(&mut wonders));
                    self.feel_attack(clue, std::mem::take(&mut provokes));
                } else if landed.amount > 0.0 {
                    self.feel_harm(hit.source.filter(|_| !hit.is_orphaned));
                }
                let steals_or_burns = (hit.luck.steals || hit.luck.burns) && landed.outcome != Outcome::Immune;
                if let Some(source) = hit.source.filter(|_| steals_or_burns) {
                    aftermath.lucky.push(LuckyHit { source, victim: who, dealt: landed.amount, luck: hit.luck });
                }
            }
            if announces {
                self.announce_hit(batch, hit, landed);
            }
            if is_heeded || hit.is_heeded {
                self.tell_rules_of_hit(batch, hit, landed, is_heeded);
            }
        }
    }

    /// Its health may go below zero until the whole batch has landed.
    fn lose_health(&mut self, batch: &Batch, shielded: bool, aftermath: &mut Aftermath) {
        let mut hp = self.attrs.hp;
        aftermath.landings.clear();
        for hit in batch.damage_to(self.who.id) {
            let landed = (0.0..=f64::MAX).contains(&hit.amount).then(|| {
                if shielded {
                    return Landed::whole(0.0, Outcome::Immune);
                }
                let mut landed = Landed::whole(hit.amount.min(MOST_DAMAGE), hit.luck.outcome);
                if self.attrs.is_warded() && landed.amount > 0.0 {
                    landed = self.ward(batch, hit, landed, hp, aftermath);
                }
                hp = landed.floor.unwrap_or(hp - landed.amount);
                // The game may report its health only after further hits, which a floor must hold against too.
                let has_a_floor = || self.attrs.is_warded() && self.attrs.health_floor() > 0.0;
                if landed.amount > 0.0 && (!self.game_keeps_health || has_a_floor()) {
                    self.attrs.hp = hp;
                }
                landed
            });
            aftermath.landings.push(landed);
        }
        self.roster.show_health(self.who.id, &self.attrs);
        if !self.game_keeps_health && self.attrs.hp <= 0.0 {
            aftermath.out_of_health.push(self.who);
        }
    }

    /// Wakes it for all that a loss of health and a new line in its ledger concern.
    fn wake_victim(&mut self) {
        self.wake([Duty::Timers, Duty::Ledger]);
        let goes_by_damage =
            self.unit.def().is_some_and(|def| matches!(def.attack.whom, TargetRule::MostDamage | TargetRule::Threat));
        if goes_by_damage || self.combat.target.is_none() {
            self.wake([Duty::Targets]);
        }
        if self.site.kinds.needs_rule_memory(&self.unit.kind) {
            self.wake([Duty::Rules]);
        }
        if self.attrs.can_regenerate() {
            self.wake([Duty::Effects]);
        }
    }

    #[cold]
    fn ward(
        &mut self,
        batch: &Batch,
        hit: &PendingDamage,
        landed: Landed,
        hp: f64,
        aftermath: &mut Aftermath,
    ) -> Landed {
        let landed = landed.warded(hit.element, &mut self.attrs, hp);
        if landed.heals > 0.0 {
            let element = batch.hit_facts(hit, 0.0, &self.site.kinds.tables.0).element;
            // An enemy that heals it by mistake makes no threat among its own side.
            let heal = PendingHeal::new(hit.source, self.who, landed.heals, element);
            aftermath.heals.push(PendingHeal { is_orphaned: true, ..heal });
        }
        landed
    }

    /// Writes a hit in the ledger, and says whether it counts as an enemy's attack.
    #[inline]
    fn record(&mut self, faction: u8, hit: &PendingDamage, amount: f64) -> bool {
        let (combat, roster) = (&mut *self.combat, self.roster.in_site(self.unit.site));
        let ledger = &mut *combat.ledger;
        ledger.cycle_damage += amount;
        let Some(source) = hit.source.filter(|source| source.id != self.who.id && !source.id.is(UnitId::STRANGER))
        else {
            return false;
        };
        let is_hostile = || roster.get(source.id).is_some_and(|by| roster.zone.are_hostile(faction, by.faction));
        let attacked = combat.state != LifeState::Back && !hit.is_orphaned && (hit.by_enemy || is_hostile());
        // A dead enemy's arrow still starts a fight, but gives nobody to fight.
        let enemy = attacked && (hit.by_enemy || roster.enemy(faction, source.id).is_some());
        combat.damaged |= enemy && amount > 0.0;
        if ledger.record(source, amount, enemy) {
            self.note_attacker(source);
        }
        attacked
    }

    /// An enemy has hit it. A monster that searches may take that for a `clue`, and one at peace is provoked.
    #[inline]
    fn feel_attack(&mut self, clue: Option<UnitRef>, provokes: bool) {
        let timers = &mut *self.timers;
        (timers.active_at, timers.is_unanswered) = (self.site.clock.now, true);
        if !provokes && self.unit.kind.alert > 0.0 && !std::mem::replace(&mut timers.has_alerted, true) {
            self.pending.alerts.extend(alert_from(self.who, self.unit.kind.alert, self.roster, self.site.kinds));
        }
        if clue.is_some() || provokes {
            self.wake(Duty::DECISIONS);
            clue.into_iter().for_each(|by| self.feel_hit(by));
        }
        if provokes {
            self.provoke();
        }
    }

    /// Something that is no enemy of it in its site has hurt it.
    fn feel_harm(&mut self, by: Option<UnitRef>) {
        if !self.combat.in_combat {
            self.timers.active_at = self.now();
        }
        if let Some(by) = by {
            self.wake(Duty::DECISIONS);
            self.take_harm(by);
        }
    }

    #[inline]
    fn announce_hit(&mut self, batch: &Batch, hit: &PendingDamage, Landed { amount, absorbed, outcome, .. }: Landed) {
        let HitFacts { kind, element, cause, .. } = batch.hit_facts(hit, amount, &self.site.kinds.tables.0);
        let (entity, by) = (self.who.entity, hit.source.map(|source| source.entity));
        self.outbox.push_hit(Damaged { entity, by, amount, outcome, cause, kind, element, absorbed });
    }

    /// Makes the reports that the attacker's rules wait for and, if it `is_heeded`, those of the victim and its allies.
    #[cold]
    fn tell_rules_of_hit(&mut self, batch: &Batch, hit: &PendingDamage, landed: Landed, is_heeded: bool) {
        let whole = landed.amount + landed.absorbed;
        let (by, hit_facts) =
            (hit.source.map(|source| source.entity), batch.hit_facts(hit, whole, &self.site.kinds.tables.0));
        let wound = Wound { victim: self.who.entity, by, hit_facts: Some(hit_facts) };
        if is_heeded && whole > 0.0 && !hit.is_an_answer {
            self.outbox.push(Report::Hurt(wound.clone()));
        }
        if hit.is_heeded && matches!(landed.outcome, Outcome::Normal | Outcome::Critical) {
            self.outbox.push(Report::Struck(wound));
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::{Order, game::trial::Trial};

    #[test]
    fn the_rule_of_a_shield_does_not_answer_the_hit_that_breaks_it() {
        let mut trial = Trial::plain("");
        trial.order(Order::add_effect(trial.monster, "spikes"));
        let answers = [2.0, 20.0].map(|damage| {
            let before = trial.hp(trial.player);
            trial.hit(trial.monster, damage);
            trial.run(1);
            trial.hp(trial.player) < before
        });
        assert_eq!(answers, [true, false]);
    }

    #[test]
    fn a_hit_lowers_health_and_is_written_in_the_ledger() {
        let mut trial = Trial::plain("");
        trial.hit(trial.monster, 30.0);
        trial.hit(trial.monster, 5.0);
        let lines =
            Vec::from_iter(trial.combat(trial.monster).ledger().map(|line| (line.entity(), line.total_damage())));
        assert_eq!((trial.hp(trial.monster), lines), (65.0, vec![(trial.player, 35.0)]));
    }
}
