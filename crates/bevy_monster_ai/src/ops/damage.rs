//! Taking a batch's blows off their victims' health.

use bevy_ecs::prelude::*;

use crate::{
    events::{Damaged, Fault, Outcome},
    index::{Presence, Scene, Seen},
    scratch::{Batch, Change, Out, PendingDamage},
    tables::AttrDef,
    unit::{CombatState, LifeState, MonAttrs, Unit, UnitId, Who},
};

/// Far above any health, and far below where sums would overflow.
const MOST_DAMAGE: f64 = AttrDef::LIMIT * 1e3;

/// The parts of a unit that blows land on.
pub(crate) struct Victim<'a> {
    pub unit: &'a Unit,
    pub attrs: Mut<'a, MonAttrs>,
    pub combat: Mut<'a, CombatState>,
    pub game_health: bool,
}

impl Victim<'_> {
    /// Health may go below zero until the whole batch has landed; the victim is marked if it does.
    #[inline(always)]
    pub(crate) fn take(mut self, scene: &Scene, batch: &Batch, report: bool, out: &mut Out) {
        let (who, roster) = (self.unit.who, scene.roster);
        let Some(me) = roster.present(who.id) else { return };
        if me.presence == Presence::Shielded || !batch.blows_on(who.id).any(|blow| is_valid(blow.amount)) {
            return shrug_off(who, batch, report, out);
        }
        let ours = !self.unit.game_keeps_health(self.game_health);
        let (combat, mut hp) = (&mut *self.combat, self.attrs.hp);
        let ledger = &mut *combat.ledger;
        // The game reports the death later, and may not say whose work it was.
        if !ours {
            ledger.begin_batch();
        }
        let fights = combat.state != LifeState::Back;
        let mut news = !combat.in_combat || self.unit.kind.alert > 0.0 && !combat.alarmed;

        for blow in batch.blows_on(who.id) {
            let Some(amount) = valid_amount(who, blow, out) else { continue };
            ledger.cycle_damage += amount;
            hp -= amount;
            if let Some(source) = blow.source {
                if blow.luck.steals || blow.luck.burns {
                    out.spoils.push((source, who, amount, blow.luck));
                }
                if blow.by_enemy || source.id != who.id && source.id != UnitId::STRANGER {
                    let hostile = |by: &Seen| roster.are_hostile(me.faction, by.faction);
                    let attacked = fights && (blow.by_enemy || roster.get(source.id).is_some_and(hostile));
                    // A dead enemy's arrow still starts a fight, but gives nobody to fight.
                    let enemy = attacked && (blow.by_enemy || roster.enemy(me.faction, source.id).is_some());
                    ledger.record(source, amount, enemy);
                    combat.damaged |= enemy && amount > 0.0;
                    if attacked {
                        combat.active_at = scene.clock.now;
                        if std::mem::take(&mut news) {
                            out.changes.push((who, Change::Provoked));
                        }
                    }
                }
            }
            if report {
                announce(who, batch, blow, amount, blow.luck.outcome, out);
            }
        }
        if ours && hp != self.attrs.hp {
            self.attrs.hp = hp;
        }
        if ours && hp <= 0.0 {
            out.marked.push(who);
        }
    }
}

fn is_valid(amount: f64) -> bool {
    (0.0..f64::INFINITY).contains(&amount)
}

/// Reports blows that change nothing.
#[cold]
fn shrug_off(who: Who, batch: &Batch, report: bool, out: &mut Out) {
    for blow in batch.blows_on(who.id) {
        if valid_amount(who, blow, out).is_some() && report {
            announce(who, batch, blow, 0.0, Outcome::Immune, out);
        }
    }
}

#[inline(always)]
fn valid_amount(who: Who, blow: &PendingDamage, out: &mut Out) -> Option<f64> {
    #[cold]
    fn unusual(who: Who, amount: f64, out: &mut Out) -> Option<f64> {
        if is_valid(amount) {
            return Some(MOST_DAMAGE);
        }
        let message = format!("damage cannot be {amount}; the hit is ignored");
        out.report(who, Fault { entity: Some(who.entity), message });
        None
    }
    let amount = blow.amount;
    if (0.0..=MOST_DAMAGE).contains(&amount) { Some(amount) } else { unusual(who, amount, out) }
}

#[inline(never)]
fn announce(who: Who, batch: &Batch, blow: &PendingDamage, amount: f64, outcome: Outcome, out: &mut Out) {
    let (by, cause) = (blow.source.map(|source| source.entity), batch.cause(blow));
    out.report(who, Damaged { entity: who.entity, by, amount, outcome, cause });
}
