//! Taking a batch's damage off its victims' health.

use bevy_ecs::prelude::*;
use smallvec::SmallVec;

use super::{Batch, PendingDamage, PendingHeal, skills::Skills, wards::Landed};
use crate::{
    base::{Moment, UnitId, UnitRef},
    events::{Damaged, EventKind, Fault, Hits, Outbox, Report, Wound},
    index::{Agenda, Duty, Pass, Presence, Roster, RosterEntry, Senses, Wake},
    tables::{AttrDef, TableSet},
    unit::{CombatState, CombatTimers, GameHealth, HitFacts, LifeState, Luck, MonAttrs, Outcome, Unit},
};

/// Far above any health, and far below where sums would overflow.
const MOST_DAMAGE: f64 = AttrDef::LIMIT * 1e3;

/// What damage does beyond its victim's own health and ledger.
pub(crate) enum Aftermath {
    /// An enemy has attacked it at peace.
    Provoked,
    /// Its allies within this range are to hear that its fight goes on.
    Alert(f32),
    /// This unit, which is no enemy of it in its site, has hurt it.
    Harmed(UnitRef),
    /// These enemies have hit it for the first time in this fight.
    NewAttackers(NewAttackers),
    /// It is one to search, has no target, and this enemy has hit it.
    Clue(UnitRef),
    /// A hit that steals life or burns.
    Lucky {
        source: UnitRef,
        dealt: f64,
        luck: Luck,
    },
    /// Its resistance has turned a hit into this.
    Heal(PendingHeal),
    ShieldBroke,
    /// It dies, unless the batch also heals it.
    OutOfHealth,
    Hits(Hits),
    Report(Report),
}

type NewAttackers = SmallVec<[UnitRef; 2]>;

pub(super) fn wake_victim(victim: UnitRef, agenda: &mut Agenda) {
    agenda.wake(victim.id, [Duty::Timers, Duty::Targets, Duty::Effects, Duty::Ledger]);
}

pub(crate) fn take_damage(
    senses: Senses,
    mut batch: ResMut<Batch>,
    outbox: Res<Outbox>,
    mut units: Pass<(&mut MonAttrs, &mut CombatState, &mut CombatTimers, Has<GameHealth>)>,
) -> Vec<(UnitRef, Aftermath)> {
    batch.group();
    for victim in batch.victims(&senses.roster) {
        wake_victim(victim.who, &mut units.agenda);
        units.agenda.wake(victim.who.id, [Duty::Damage]);
    }
    let (tables, announces, batch) = (&*senses.kinds.tables.0, outbox.observed.has(EventKind::Damaged), &*batch);
    let landing = Landing { roster: &senses.roster, tables, batch, now: senses.clock.now, announces };
    units.run(&senses, Duty::Damage, |_, unit, (attrs, combat, timers, game_health), out| {
        if batch.damage_to(unit.who.id).next().is_some() {
            let victim = Victim { unit, attrs, combat, timers, game_health };
            victim.take(&landing, out);
        }
        Wake::Never
    })
}

/// Lands the rest of the step's batch, and decides the deaths.
pub(crate) fn finish_batch(In(aftermath): In<Vec<(UnitRef, Aftermath)>>, mut batch: ResMut<Batch>, mut skills: Skills) {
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

/// What all the victims of a batch share.
pub(super) struct Landing<'a> {
    pub roster: &'a Roster,
    pub tables: &'a TableSet,
    pub batch: &'a Batch,
    pub now: Moment,
    /// Whether each hit makes an event.
    pub announces: bool,
}

impl Landing<'_> {
    /// Makes the event of a hit, and the reports that rules wait for.
    fn tell(
        &self,
        who: UnitRef,
        hit: &PendingDamage,
        landed: Landed,
        is_heeded: bool,
        out: &mut Vec<(UnitRef, Aftermath)>,
    ) {
        let Landed { amount, absorbed, outcome, .. } = landed;
        let hit_facts = || self.batch.hit_facts(hit, amount + absorbed, self.tables);
        let by = hit.source.map(|source| source.entity);
        if self.announces {
            let HitFacts { kind, element, cause, .. } = hit_facts();
            let event = Damaged { entity: who.entity, by, amount, outcome, cause, kind, element, absorbed };
            let is_added = if let Some((_, Aftermath::Hits(hits))) = out.last_mut() { hits.add(&event) } else { false };
            if !is_added {
                out.push((who, Aftermath::Hits(Hits::new(event))));
            }
        }
        let mut report = |report| out.push((who, Aftermath::Report(report)));
        let wound = || Wound { victim: who.entity, by, hit_facts: Some(hit_facts()) };
        if is_heeded && amount + absorbed > 0.0 && !hit.is_an_answer {
            report(Report::Hurt(wound()));
        }
        if hit.is_heeded && matches!(outcome, Outcome::Normal | Outcome::Critical) {
            report(Report::Struck(wound()));
        }
    }
}

impl Victim<'_> {
    /// Health may go below zero until the whole batch has landed.
    pub(super) fn take(mut self, landing: &Landing, out: &mut Vec<(UnitRef, Aftermath)>) {
        let (who, &Landing { roster, batch, now, .. }) = (self.unit.who, landing);
        let Some(me) = roster.present(who.id) else { return };
        let (ours, shielded) = (!self.unit.game_keeps_health(self.game_health), me.presence == Presence::Shielded);
        let is_heeded = self.unit.kind.heeds.wounds || self.attrs.heeds().wounds || roster.is_heeded(me.faction);
        let mut provokes = !self.combat.in_combat;
        let mut wonders = me.searches(&self.unit.kind) && self.combat.target.is_none();
        let (mut first, mut hp) = (true, self.attrs.hp);
        let (start, mut new_attackers) = (out.len(), NewAttackers::new());

        for hit in batch.damage_to(who.id) {
            if !(0.0..f64::INFINITY).contains(&hit.amount) {
                let message = format!("damage cannot be {}; the hit is ignored", hit.amount);
                out.push((who, Aftermath::Report(Fault { entity: Some(who.entity), message }.into())));
                continue;
            }
            let mut landed = Landed::whole(0.0, Outcome::Immune);
            if !shielded {
                landed = Landed::whole(hit.amount.min(MOST_DAMAGE), hit.luck.outcome);
                if self.attrs.is_warded() && landed.amount > 0.0 {
                    landed = self.ward(landing, hit, landed, hp, out);
                }
                hp = landed.floor.unwrap_or(hp - landed.amount);
                // The game reports the death later, and may not say whose work it was.
                if !ours && std::mem::take(&mut first) {
                    self.combat.ledger.begin_batch();
                }
                // The game may report its health only after further hits, which a floor must hold against too.
                if landed.amount > 0.0 && (ours || self.attrs.is_warded() && self.attrs.health_floor() > 0.0) {
                    self.attrs.hp = hp;
                }
                if self.record(roster, me, hit, landed.amount + landed.absorbed, &mut new_attackers) {
                    (self.timers.active_at, self.timers.is_unanswered) = (now, true);
                    if let Some(source) = hit.source.filter(|_| !hit.is_a_tick && std::mem::take(&mut wonders)) {
                        out.push((who, Aftermath::Clue(source)));
                    }
                    if std::mem::take(&mut provokes) {
                        out.push((who, Aftermath::Provoked));
                    } else if self.combat.in_combat && self.unit.kind.alert > 0.0 && !self.timers.has_alerted {
                        self.timers.has_alerted = true;
                        out.push((who, Aftermath::Alert(self.unit.kind.alert)));
                    }
                } else if landed.amount > 0.0 {
                    if !self.combat.in_combat {
                        self.timers.active_at = now;
                    }
                    out.extend(hit.source.filter(|_| !hit.is_orphaned).map(|by| (who, Aftermath::Harmed(by))));
                }
                let steals_or_burns = (hit.luck.steals || hit.luck.burns) && landed.outcome != Outcome::Immune;
                if let Some(source) = hit.source.filter(|_| steals_or_burns) {
                    out.push((who, Aftermath::Lucky { source, dealt: landed.amount, luck: hit.luck }));
                }
            }
            if landing.announces || is_heeded || hit.is_heeded {
                landing.tell(who, hit, landed, is_heeded, out);
            }
        }
        if !new_attackers.is_empty() {
            out.insert(start, (who, Aftermath::NewAttackers(new_attackers)));
        }
        if ours && self.attrs.hp <= 0.0 {
            out.push((who, Aftermath::OutOfHealth));
        }
    }

    fn ward(
        &mut self,
        landing: &Landing,
        hit: &PendingDamage,
        landed: Landed,
        hp: f64,
        out: &mut Vec<(UnitRef, Aftermath)>,
    ) -> Landed {
        let (who, landed) = (self.unit.who, landed.warded(hit.element, &mut self.attrs, hp));
        if landed.heals > 0.0 {
            // An enemy that heals it by mistake makes no threat among its own side.
            let heal = PendingHeal::new(
                hit.source,
                who,
                landed.heals,
                landing.batch.hit_facts(hit, 0.0, landing.tables).element,
            );
            out.push((who, Aftermath::Heal(PendingHeal { is_orphaned: true, ..heal })));
        }
        out.extend(landed.breaks_a_shield.then_some((who, Aftermath::ShieldBroke)));
        landed
    }

    /// Writes a hit in the ledger, and says whether it counts as an enemy's attack.
    #[inline]
    fn record(
        &mut self,
        roster: &Roster,
        me: &RosterEntry,
        hit: &PendingDamage,
        amount: f64,
        new_attackers: &mut NewAttackers,
    ) -> bool {
        let combat = &mut *self.combat;
        combat.ledger.cycle_damage += amount;
        let Some(source) = hit.source.filter(|source| source.id != me.who.id && source.id != UnitId::STRANGER) else {
            return false;
        };
        let is_hostile = |by: &RosterEntry| roster.are_hostile(me.faction, by.faction);
        let attacked = combat.state != LifeState::Back
            && !hit.is_orphaned
            && (hit.by_enemy || roster.in_site(me.site).get(source.id).is_some_and(is_hostile));
        // A dead enemy's arrow still starts a fight, but gives nobody to fight.
        let enemy = attacked && (hit.by_enemy || roster.in_site(me.site).enemy(me.faction, source.id).is_some());
        if combat.ledger.record(source, amount, enemy) {
            new_attackers.push(source);
        }
        combat.damaged |= enemy && amount > 0.0;
        attacked
    }
}

#[cfg(test)]
mod tests {
    use crate::game::trial::Trial;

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
