//! Death: effects run, the step's damage and healing land together, and the dead are cleared away.

use std::sync::Arc;

use bevy_ecs::prelude::*;

use crate::{
    events::Outbox,
    formula::Luck,
    index::{Presence, Roster},
    ops::{Senses, Victim, Zone},
    reason::Reason,
    scratch::{Batch, Change, Pass, PendingDamage, PendingHeal, mask, prefetch},
    tables::{Amount, Attr, EffectDef},
    unit::{ActiveEffect, Activity, CombatState, GameHealth, MonAttrs, Span, Summon, Unit, UnitId, Who},
    zone::{Millis, MonsterAiClock, Pending},
};

/// Ledgers clear before this step's damage lands, so that it counts towards the next cycle rather than none.
pub(crate) fn end_cycle(senses: Senses, mut pass: ResMut<Pass>, mut units: Query<(&Activity, &mut CombatState)>) {
    let scene = senses.scene();
    if scene.clock.cycle_ends {
        pass.run(
            &scene,
            &mut units,
            |activity| activity.is(Activity::AWAKE),
            |(_, mut combat), _| {
                if combat.ledger.cycle_damage > 0.0 {
                    combat.end_cycle();
                }
            },
        );
    }
}

/// Adds the ticks of effects to the step's batch.
pub(crate) fn tick_effects(mut zone: Zone) {
    let (units, Pending { ticking, batch, .. }) = (&mut zone.units, &mut *zone.pending);
    for &who in &*ticking {
        if let Some(mut item) =
            units.get_mut(who.entity).ok().filter(|item| item.unit.who == who && item.combat.is_alive())
        {
            run_effects(who, &mut item.attrs, &zone.clock, batch);
        }
    }
}

/// Wakes each victim of the step's blows, and has the next pass visit it.
pub(crate) fn mark_victims(
    mut pending: ResMut<Pending>,
    mut roster: ResMut<Roster>,
    mut activities: Query<&mut Activity>,
    mut sleepers: Local<Vec<UnitId>>,
) {
    pending.batch.group();
    for victim in pending.batch.victims(&roster) {
        if let Ok(mut activity) = activities.get_mut(victim.who.entity) {
            sleepers.extend(victim.is_asleep().then_some(victim.who.id));
            let activity = activity.bypass_change_detection();
            activity.wake();
            activity.set(Activity::STRUCK, true);
        }
    }
    sleepers.drain(..).for_each(|id| roster.set_asleep(id, false));
}

pub(crate) fn land_blows(
    senses: Senses,
    pending: Res<Pending>,
    outbox: Res<Outbox>,
    mut pass: ResMut<Pass>,
    mut units: Query<(&mut Activity, &Unit, &mut MonAttrs, &mut CombatState, Has<GameHealth>)>,
) {
    let (scene, batch, report) = (senses.scene(), &pending.batch, !outbox.skip_damaged);
    pass.scan(
        &scene,
        &mut units,
        |(activities, ..), rows| mask(&activities[rows], |activity| activity.is(Activity::STRUCK)),
        |(_, units, _, combats, _), row| {
            if !scene.roster.is_large() {
                return;
            }
            scene.roster.prefetch(units[row].who.id, None);
            batch.prefetch(units[row].who.id);
            let lines = &combats[row].ledger.entries;
            (0..lines.len().min(16)).for_each(|line| prefetch(lines, line));
        },
        #[inline(always)]
        |(mut activity, unit, attrs, combat, game_health), out| {
            activity.bypass_change_detection().set(Activity::STRUCK, false);
            Victim { unit, attrs, combat, game_health }.take(&scene, batch, report, out);
        },
    );
}

/// Lands the rest of the batch, decides the deaths, renews auras and ends the effects that are over.
pub(crate) fn settle(
    mut zone: Zone,
    mut pass: ResMut<Pass>,
    mut ticking: Local<Vec<Who>>,
    mut held: Local<Vec<(Who, Arc<EffectDef>, Who)>>,
) {
    let mut batch = std::mem::take(&mut zone.pending.batch);
    zone.finish_batch(&mut batch, &mut pass.out);
    zone.pending.batch = batch;

    hold_auras(&mut zone, &mut held);
    ticking.extend(&zone.pending.ticking);
    for who in ticking.drain(..) {
        zone.strip_effects(who, |effect| effect.span == Span::Over);
        let runs = |attrs: &MonAttrs| regains_mana(attrs) || attrs.active().iter().any(needs_steps);
        if !zone
            .units
            .get(who.entity)
            .is_ok_and(|item| item.unit.who == who && item.combat.is_alive() && runs(item.attrs))
        {
            zone.pending.ticking.remove(&who);
        }
    }
}

fn regains_mana(attrs: &MonAttrs) -> bool {
    attrs.mp < attrs.mp_max() && attrs.value(Attr::MpRegen) > 0.0
}

fn needs_steps(ActiveEffect { def, span, .. }: &ActiveEffect) -> bool {
    !matches!(span, Span::Talent | Span::UntilReset) || def.damage.is_some() || def.heal.is_some() || def.aura.is_some()
}

/// Runs one step of a unit's effects and mana.
fn run_effects(who: Who, attrs: &mut Mut<MonAttrs>, clock: &MonsterAiClock, batch: &mut Batch) {
    if regains_mana(attrs) {
        attrs.mp = attrs.mp_max().min(attrs.mp + attrs.value(Attr::MpRegen) * clock.length as f64 / 1000.0);
    }
    let hp_max = attrs.hp_max;
    for effect in attrs.bypass_change_detection().active_mut() {
        let (lasted, span) = match effect.span {
            Span::Timed(left) if left > clock.length => (clock.length, Span::Timed(left - clock.length)),
            Span::Timed(left) => (left, Span::Over),
            Span::Held => (clock.length, Span::Over),
            lasting => (clock.length, lasting),
        };
        let (period, waited) = (Millis::from(effect.def.period.max(1)), effect.since_tick + lasted);
        (effect.span, effect.since_tick) = (span, waited % period);
        let times = (waited / period) as f64 * f64::from(effect.stacks);
        let (source, name) = (effect.source, &effect.def.name);
        let size = |amount: Option<Amount>| Some(times * amount.filter(|_| times > 0.0)?.of(effect.power, hp_max));
        if let Some(amount) = size(effect.def.damage) {
            batch.deal(PendingDamage::new(source, who.id, (amount, Luck::NONE)), name);
        }
        if let Some(amount) = size(effect.def.heal) {
            batch.heals.push(PendingHeal { source, patient: who, amount, cause: Some(name.clone()) });
        }
    }
}

/// Each living owner of an aura renews its effect on those in range. `held` is room for (unit, effect, owner).
fn hold_auras(zone: &mut Zone, held: &mut Vec<(Who, Arc<EffectDef>, Who)>) {
    let mut reached = Vec::new();
    for &owner in &zone.pending.ticking {
        let (Some(seen), Ok(item)) = (zone.roster.present(owner.id), zone.units.get(owner.entity)) else { continue };
        let lasting = item.attrs.active().iter().filter(|effect| effect.span != Span::Over);
        for (area, def) in lasting.filter_map(|effect| effect.def.aura.as_ref()) {
            zone.in_area(seen.faction, seen.position(), *area, &mut reached);
            held.extend(reached.drain(..).map(|who| (who, def.clone(), owner)));
        }
    }
    held.sort_by(|one, other| (one.0, &one.1.name).cmp(&(other.0, &other.1.name)));
    for owners in held.chunk_by(|one, other| (one.0, &one.1.name) == (other.0, &other.1.name)) {
        let (who, def, first) = &owners[0];
        zone.hold_effect(*who, def, *first, owners.len());
    }
    held.clear();
}

/// Takes out of the fight the summons that have lost their master, and counts the rest. Lists them, the corpses whose
/// time is up, and the monsters that a rule despawns.
pub(crate) fn gather_leavers(summons: Query<(&Unit, &Summon)>, mut zone: Zone, mut listed: Local<Vec<(Who, Summon)>>) {
    for who in std::mem::take(&mut zone.pending.leaving) {
        dismiss(&mut zone, who, Reason::Ordered);
    }
    // In id order a master comes before its summons, so a whole chain goes in one step.
    listed.extend(summons.iter().map(|(unit, summon)| (unit.who, summon.clone())));
    listed.sort_by_key(|(who, _)| *who);
    zone.pending.summons.clear();
    for (who, Summon { master, resets }) in listed.drain(..) {
        let served = zone.roster.present(master.id).is_some()
            && zone.units.get(master.entity).is_ok_and(|master| master.combat.resets == resets);
        if !served {
            dismiss(&mut zone, who, Reason::Master);
        } else if zone.units.get(who.entity).is_ok_and(|item| item.combat.is_alive()) {
            *zone.pending.summons.entry(master.id).or_default() += 1;
        }
    }

    while let Some(&(due, who)) = zone.pending.corpses.first().filter(|(due, _)| *due <= zone.clock.now) {
        zone.pending.corpses.pop_first();
        // It may have been revived, and even have died again, since.
        let lies = |combat: &CombatState| !combat.is_alive() && combat.held_until == due;
        if zone.units.get(who.entity).is_ok_and(|item| item.unit.who == who && lies(item.combat))
            && zone.optional.get(who.entity).is_ok_and(|optional| !optional.keep_corpse)
        {
            zone.pending.leaving.push(who);
        }
    }
}

fn dismiss(zone: &mut Zone, who: Who, reason: Reason) {
    zone.end_fight(who, reason);
    zone.roster.set_presence(who.id, Presence::Absent);
    zone.pending.leaving.push(who);
}

/// Nobody ends a step with a dead target.
pub(crate) fn drop_the_dead(
    senses: Senses,
    mut pass: ResMut<Pass>,
    mut units: Query<(&Activity, &Unit, &mut CombatState)>,
) {
    let scene = senses.scene();
    if scene.roster.losses {
        pass.run(
            &scene,
            &mut units,
            |activity| activity.is(Activity::AWAKE),
            |(_, unit, mut combat), out| {
                if combat.in_combat
                    && let Some(me) = scene.roster.present(unit.who.id)
                    && scene.roster.drop_lost_enemies(me, &mut combat)
                {
                    out.changes.push((unit.who, Change::Target(None, Reason::TargetGone)));
                }
            },
        );
    }
}

/// This comes after the step's events, whose observers may still want to read these entities.
pub(crate) fn despawn_leavers(mut pending: ResMut<Pending>, mut commands: Commands) {
    for who in pending.leaving.drain(..) {
        commands.queue(move |world: &mut World| {
            if world.get::<Unit>(who.entity).is_some_and(|unit| unit.who == who) {
                world.despawn(who.entity);
            }
        });
    }
}
