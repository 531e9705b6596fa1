//! Taking a batch's blows off their victims' health.

use bevy_ecs::prelude::*;

use super::{
    batch::Blow,
    pass::{Change, Out},
    roster::{Presence, Seen},
    scene::Scene,
};
use crate::{
    events::{Damaged, Fault, Outcome},
    formula::Rolled,
    tables::AttrDef,
    unit::{CombatState, LifeState, MonAttrs, Unit, UnitId},
};

/// The parts of a unit that blows land on.
pub(crate) struct Victim<'a> {
    pub unit: &'a Unit,
    pub attrs: Mut<'a, MonAttrs>,
    pub combat: Mut<'a, CombatState>,
    pub game_health: bool,
}

impl Victim<'_> {
    /// Health may go below zero until the whole batch has landed; the victim is marked if it does.
    #[inline]
    pub(crate) fn take<'a>(
        mut self,
        scene: &Scene,
        blows: impl Iterator<Item = &'a Blow>,
        report: bool,
        out: &mut Out,
    ) {
        let (who, roster) = (self.unit.who, scene.roster);
        let Some(me) = roster.present(who.id) else { return };
        let (ours, shielded) = (!self.unit.game_keeps_health(self.game_health), me.presence == Presence::Shielded);
        let (mut provoked, mut line) = (false, 0);
        // The game reports the death later, and may not say whose work it was.
        if !ours {
            self.combat.ledger.begin_batch();
        }
        for blow in blows {
            let Rolled { mut amount, mut outcome, steals, burns } = blow.rolled;
            if !(0.0..f64::INFINITY).contains(&amount) {
                let message = format!("damage cannot be {amount}; the hit is ignored");
                out.report(who, Fault { entity: Some(who.entity), message });
                continue;
            }
            if shielded {
                (amount, outcome) = (0.0, Outcome::Immune);
            } else {
                // Far above any health, and far below where sums would overflow.
                amount = amount.min(AttrDef::LIMIT * 1e3);
                self.combat.ledger.cycle_damage += amount;
                if ours && amount > 0.0 {
                    self.attrs.hp -= amount;
                }
                let spoils = blow.source.filter(|_| steals || burns);
                out.spoils.extend(spoils.map(|source| (source, who, Rolled { amount, ..blow.rolled })));
            }
            if let Some(source) = blow.source.filter(|by| !shielded && by.id != who.id && by.id != UnitId::STRANGER) {
                let hostile = |by: &Seen| roster.are_hostile(me.faction, by.faction);
                let attacked = self.combat.state != LifeState::Back
                    && (blow.by_enemy || roster.get(source.id).is_some_and(hostile));
                // A dead enemy's arrow still starts a fight, but gives nobody to fight.
                let enemy = attacked && (blow.by_enemy || roster.enemy(me.faction, source.id).is_some());
                self.combat.ledger.record(source, amount, enemy, &mut line);
                if attacked && !std::mem::replace(&mut provoked, true) {
                    self.combat.active_at = scene.clock.now;
                    if !self.combat.in_combat || self.unit.kind.alert > 0.0 && !self.combat.alarmed {
                        out.changes.push((who, Change::Provoked));
                    }
                }
            }
            if report {
                let (by, cause) = (blow.source.map(|source| source.entity), blow.cause.clone());
                out.report(who, Damaged { entity: who.entity, by, amount, outcome, cause });
            }
        }
        if ours && self.attrs.hp <= 0.0 {
            out.marked.push(who);
        }
    }
}
