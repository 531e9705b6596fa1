//! Taking a batch's damage off its victims' health.

use bevy_ecs::prelude::*;

use super::skills::Skills;
use crate::{
    events::{Damaged, Fault, Outcome},
    formula::Luck,
    index::{Activities, Duty, Pass, Presence, Roster, Seen, Wake},
    scratch::{Batch, Outbox, PendingDamage, Report},
    tables::AttrDef,
    unit::{CombatState, CombatTimers, GameHealth, LifeState, MonAttrs, Unit, UnitId, Who},
    zone::{Millis, MonsterAiClock},
};

/// Far above any health, and far below where sums would overflow.
const MOST_DAMAGE: f64 = AttrDef::LIMIT * 1e3;

/// What damage does beyond its victim's own health and ledger.
pub(crate) enum Aftermath {
    /// An enemy has attacked it.
    Provoked,
    /// This enemy has hit it for the first time in this fight.
    NewAttacker(Who),
    /// A hit that steals life or burns.
    Lucky {
        source: Who,
        dealt: f64,
        luck: Luck,
    },
    /// It dies, unless the batch also heals it.
    OutOfHealth,
    Report(Report),
}

pub(crate) fn wake_victims(roster: Res<Roster>, mut batch: ResMut<Batch>, mut activities: Activities) {
    batch.group();
    for victim in batch.victims(&roster) {
        if let Ok(mut activity) = activities.get_mut(victim.who.entity) {
            activity.bypass_change_detection().wake();
        }
    }
}

pub(crate) fn take_damage(
    roster: Res<Roster>,
    clock: Res<MonsterAiClock>,
    batch: Res<Batch>,
    outbox: Res<Outbox>,
    mut units: Pass<(&mut MonAttrs, &mut CombatState, &mut CombatTimers, Has<GameHealth>)>,
) -> Vec<(Who, Aftermath)> {
    if batch.damage.is_empty() {
        return Vec::new();
    }
    units.run(Duty::Damage, |unit, (attrs, combat, timers, game_health), out| {
        if batch.damage_to(unit.who.id).next().is_some() {
            let victim = Victim { unit, attrs, combat, timers, game_health };
            victim.take(&roster, clock.now, &batch, outbox.observed.damaged, out);
        }
        Wake::Never
    })
}

/// Lands the rest of the step's batch, and decides the deaths.
pub(crate) fn finish_batch(In(aftermath): In<Vec<(Who, Aftermath)>>, mut batch: ResMut<Batch>, mut skills: Skills) {
    skills.finish_batch(&mut batch, aftermath);
}

/// The parts of a unit that damage lands on.
pub(super) struct Victim<'a> {
    pub unit: &'a Unit,
    pub attrs: Mut<'a, MonAttrs>,
    pub combat: Mut<'a, CombatState>,
    pub timers: Mut<'a, CombatTimers>,
    pub game_health: bool,
}

impl Victim<'_> {
    /// Health may go below zero until the whole batch has landed. With `report`, each hit makes an event.
    pub(super) fn take(
        mut self,
        roster: &Roster,
        now: Millis,
        batch: &Batch,
        report: bool,
        out: &mut Vec<(Who, Aftermath)>,
    ) {
        let who = self.unit.who;
        let Some(me) = roster.present(who.id) else { return };
        let (ours, shielded) = (!self.unit.game_keeps_health(self.game_health), me.presence == Presence::Shielded);
        let mut provokes = !self.combat.in_combat || self.unit.kind.alert > 0.0 && !self.timers.alarmed;
        let mut first = true;

        for hit in batch.damage_to(who.id) {
            if !(0.0..f64::INFINITY).contains(&hit.amount) {
                let message = format!("damage cannot be {}; the hit is ignored", hit.amount);
                out.push((who, Aftermath::Report(Fault { entity: Some(who.entity), message }.into())));
                continue;
            }
            let (amount, outcome) =
                if shielded { (0.0, Outcome::Immune) } else { (hit.amount.min(MOST_DAMAGE), hit.luck.outcome) };
            if !shielded {
                // The game reports the death later, and may not say whose work it was.
                if !ours && std::mem::take(&mut first) {
                    self.combat.ledger.begin_batch();
                }
                if ours && amount > 0.0 {
                    self.attrs.hp -= amount;
                }
                if self.record(roster, me, hit, amount, out) {
                    self.timers.active_at = now;
                    out.extend(std::mem::take(&mut provokes).then_some((who, Aftermath::Provoked)));
                }
                if let Some(source) = hit.source.filter(|_| hit.luck.steals || hit.luck.burns) {
                    out.push((who, Aftermath::Lucky { source, dealt: amount, luck: hit.luck }));
                }
            }
            if report {
                let (by, cause) = (hit.source.map(|source| source.entity), batch.cause(hit));
                out.push((who, Aftermath::Report(Damaged { entity: who.entity, by, amount, outcome, cause }.into())));
            }
        }
        if ours && self.attrs.hp <= 0.0 {
            out.push((who, Aftermath::OutOfHealth));
        }
    }

    /// Writes a hit in the ledger, and says whether it counts as an enemy's attack.
    #[inline]
    fn record(
        &mut self,
        roster: &Roster,
        me: &Seen,
        hit: &PendingDamage,
        amount: f64,
        out: &mut Vec<(Who, Aftermath)>,
    ) -> bool {
        let combat = &mut *self.combat;
        combat.ledger.cycle_damage += amount;
        let Some(source) = hit.source.filter(|source| source.id != me.who.id && source.id != UnitId::STRANGER) else {
            return false;
        };
        let is_hostile = |by: &Seen| roster.are_hostile(me.faction, by.faction);
        let attacked = combat.state != LifeState::Back
            && !hit.is_orphaned
            && (hit.by_enemy || roster.get(source.id).is_some_and(is_hostile));
        // A dead enemy's arrow still starts a fight, but gives nobody to fight.
        let enemy = attacked && (hit.by_enemy || roster.enemy(me.faction, source.id).is_some());
        if combat.ledger.record(source, amount, enemy) {
            out.push((me.who, Aftermath::NewAttacker(source)));
        }
        combat.damaged |= enemy && amount > 0.0;
        attacked
    }
}
