//! Carrying out the game's hits and orders, and following its changes to a unit's markers.

use bevy_app::App;
use bevy_ecs::{entity_disabling::Disabled, prelude::*};

use crate::{
    dice::Purpose,
    events::{Interrupted, Outbox},
    index::Presence,
    ops::Zone,
    orders::{Hit, Order, ResetZone, StartWave, What},
    reason::Reason,
    scratch::{Batch, PendingDamage, PendingHeal},
    stages::{spawn::Spawner, spawn::place_new},
    tables::Trigger,
    unit::{Activity, Cast, LifeState, Manual, Motion, Span, Who},
    zone::{Millis, millis},
};

/// Hits and orders that came before the tables had loaded.
#[derive(Resource, Default)]
pub(crate) struct Early(Vec<Request>);

enum Request {
    Hit(Hit),
    Order(Order),
}

pub(crate) fn listen(app: &mut App) {
    app.init_resource::<Early>()
        .add_observer(|hit: On<Hit>, early: ResMut<Early>, zone: Zone| receive(Request::Hit(hit.clone()), early, zone))
        .add_observer(|order: On<Order>, early: ResMut<Early>, zone: Zone| {
            receive(Request::Order(order.clone()), early, zone)
        })
        .add_observer(|wave: On<StartWave>, mut spawner: ResMut<Spawner>| spawner.requested.push(wave.0.clone()))
        .add_observer(reset_zone)
        .add_observer(|added: On<Add<Manual>>, zone: Zone| set_driven(zone, added.entity, false))
        .add_observer(|removed: On<Remove<Manual>>, zone: Zone| set_driven(zone, removed.entity, true))
        .add_observer(|added: On<Add<Disabled>>, commands: Commands| show_later(commands, added.entity))
        .add_observer(|removed: On<Remove<Disabled>>, commands: Commands| show_later(commands, removed.entity));
}

fn receive(request: Request, mut early: ResMut<Early>, mut zone: Zone) {
    early.0.push(request);
    if zone.kinds.ready {
        carry_out_all(&mut early, &mut zone);
        zone.commands.queue(Outbox::deliver);
    }
}

pub(crate) fn carry_out_early(mut early: ResMut<Early>, mut zone: Zone) {
    carry_out_all(&mut early, &mut zone);
}

fn carry_out_all(early: &mut Early, zone: &mut Zone) {
    place_new(zone);
    let (mut batch, mut out) = std::mem::take(&mut zone.pending.spare);
    for request in early.0.drain(..) {
        let (Request::Hit(Hit { entity, by, .. }) | Request::Order(Order { entity, by, .. })) = request;
        let Some(who) = zone.who(entity) else { continue };
        let source = by.map(|by| zone.who(by).unwrap_or(Who::stranger(by)));
        zone.pending.reported += 1;
        let done = match request {
            Request::Hit(hit) => strike(zone, who, source, &hit, &mut batch),
            Request::Order(order) => apply_order(zone, who, source, order.what, &mut batch),
        };
        if let Err(message) = done {
            zone.outbox.fault(entity, message);
        }
        zone.settle(&mut batch, &mut out);
    }
    zone.pending.spare = (batch, out);
}

fn amount(what: &str, amount: f64) -> Result<f64, String> {
    if (0.0..f64::INFINITY).contains(&amount) {
        Ok(amount)
    } else {
        Err(format!("{what} cannot be {amount}; it is ignored"))
    }
}

fn strike(zone: &Zone, victim: Who, source: Option<Who>, hit: &Hit, batch: &mut Batch) -> Result<(), String> {
    let power = amount("a hit", hit.amount)?;
    let attrs = |who: Who| zone.units.get(who.entity).ok().map(|item| item.attrs);
    if let Some(defender) = attrs(victim) {
        let dice = || zone.scene().dice(victim.id, Purpose::ReportedHit).fork(zone.pending.reported);
        let rolled =
            zone.formula.roll(source.and_then(attrs), (&defender.guard(), || Some(defender)), hit.kind, power, dice);
        batch.blows.push(PendingDamage::new(source, victim.id, rolled));
    }
    Ok(())
}

fn apply_order(zone: &mut Zone, who: Who, source: Option<Who>, what: What, batch: &mut Batch) -> Result<(), String> {
    let (tables, now) = (zone.kinds.tables.clone(), zone.clock.now);
    let effect = |name| tables.0.effects.get(&name).ok_or_else(|| format!("the tables have no effect `{name}`"));
    match what {
        What::Heal(size) => {
            batch.heals.push(PendingHeal { source, patient: who, amount: amount("a heal", size)?, cause: None })
        }
        What::Kill => zone.die(who, source),
        What::Revive => zone.revive(who, Reason::Revived)?,
        What::ReportHealth { hp, hp_max } => report_health(zone, who, source, hp, hp_max)?,
        What::Taunt(taunter, time) => {
            if let Some(taunter) = zone.who(taunter) {
                zone.taunt(who, taunter, now + millis(time));
            }
        }
        What::Cast(name, target) => {
            let skill = tables.0.skills.get(&name).ok_or_else(|| format!("the tables have no skill `{name}`"))?;
            let target = zone.who(target).filter(|target| zone.roster.present(target.id).is_some());
            let busy = zone.units.get(who.entity).is_ok_and(|item| item.attacks.is_casting());
            let dead = zone.roster.present(who.id).is_none();
            let fault =
                dead.then_some(Reason::Killed).or(busy.then_some(Reason::NotReady)).or(zone.skill_fault(who, skill));
            match (target, fault) {
                (Some(target), None) => {
                    zone.begin_skill(
                        who,
                        Cast { skill: skill.clone(), target, lands_at: now, ordered: true },
                        false,
                        batch,
                    );
                }
                _ => {
                    let reason = fault.unwrap_or(Reason::TargetGone);
                    zone.outbox.push(Interrupted { entity: who.entity, skill: Some(name), reason });
                }
            }
        }
        What::AddEffect(name) => zone.add_effect(who, effect(name)?, source),
        What::RemoveEffect(name) => {
            let def = effect(name)?;
            zone.strip_effects(who, |active| active.def.name == def.name);
        }
        What::SetTarget(None) => zone.set_target(who, None, Reason::Ordered),
        What::SetTarget(Some(enemy)) => {
            if let Some(enemy) = zone.who(enemy) {
                zone.hold_target(who, enemy, Millis::MAX, Reason::Ordered);
            }
        }
        What::CancelMove => {
            if let Some(mut item) = zone.units.get_mut(who.entity).ok().filter(|item| item.movement.errand().is_some())
            {
                item.movement.home = item.movement.along_leg(1.0).0;
                item.movement.trail_mut().errand = None;
                item.movement.forget_chase();
            }
        }
        What::SetHome(place) | What::MoveTo(place) => {
            if !place.is_finite() {
                return Err(format!("a unit cannot be sent to {place}; the order is ignored"));
            }
            if let Ok(mut item) = zone.units.get_mut(who.entity) {
                item.wake(&mut zone.roster);
                item.movement.forget_chase();
                match what {
                    What::SetHome(_) => item.movement.home = place,
                    _ => item.movement.trail_mut().errand = Some(place),
                }
                // So that a new failure is reported as one.
                if item.movement.motion != Motion::Moving {
                    item.movement.motion = Motion::Idle;
                }
            }
        }
    }
    Ok(())
}

fn report_health(zone: &mut Zone, who: Who, source: Option<Who>, hp: f64, hp_max: f64) -> Result<(), String> {
    if hp.is_nan() || !hp_max.is_normal() || hp_max < 0.0 {
        return Err(format!("health cannot be {hp} of {hp_max}; it is ignored"));
    }
    let Some(mut item) = zone.units.get_mut(who.entity).ok().filter(|item| item.combat.is_alive()) else {
        return Ok(());
    };
    let hp = hp.clamp(0.0, hp_max);
    if item.game_keeps_health() {
        item.attrs.report_health(hp, hp_max);
    } else {
        item.attrs.hp = hp / hp_max * item.attrs.hp_max;
    }
    if item.attrs.hp <= 0.0 {
        zone.die(who, source);
    }
    Ok(())
}

fn reset_zone(_: On<ResetZone>, mut spawner: ResMut<Spawner>, mut zone: Zone) {
    place_new(&mut zone);
    *spawner = Spawner::beginning(zone.clock.now);
    zone.pending.points.clear();
    zone.pending.alarms.clear();
    zone.pending.summons.clear();
    zone.pending.batch.clear();
    let mut units: Vec<_> = zone.units.iter().map(|item| (item.unit.who, item.activity.is(Activity::DRIVEN))).collect();
    units.sort_by_key(|unit| unit.0);
    let mut leaving = Vec::new();
    for (who, driven) in units {
        let Ok(optional) = zone.optional.get_mut(who.entity) else { continue };
        if optional.seat.map(|mut seat| seat.vacated = true).is_some() || optional.summon.is_some() {
            zone.roster.set_presence(who.id, Presence::Absent);
            leaving.push(who.entity);
            continue;
        }
        zone.end_fight(who, Reason::ZoneReset);
        if driven
            && zone.revive(who, Reason::ZoneReset).is_ok()
            && let Ok(mut item) = zone.units.get_mut(who.entity)
        {
            let home = item.movement.restart();
            item.combat.raise(Trigger::Spawn);
            zone.strip_effects(who, |effect| effect.span != Span::Talent);
            zone.put(who, home);
            zone.set_state(who, LifeState::Normal, Reason::ZoneReset);
            zone.restore(who);
        }
    }
    zone.commands.queue(Outbox::deliver);
    for entity in leaving {
        zone.commands.entity(entity).try_despawn();
    }
}

fn set_driven(mut zone: Zone, entity: Entity, driven: bool) {
    let Some(mut item) = zone.units.get_mut(entity).ok().filter(|item| item.unit.def().is_some()) else { return };
    let (who, goes_back) = (item.unit.who, item.combat.state == LifeState::Back);
    item.activity.set(Activity::DRIVEN, driven);
    item.wake(&mut zone.roster);
    item.movement.forget_chase();
    if !driven {
        zone.halt(who);
        zone.interrupt(who, Reason::Ordered);
        if let Ok(mut item) = zone.units.get_mut(entity) {
            item.attacks.tactics_mut().flight = None;
        }
        if goes_back {
            zone.set_state(who, LifeState::Normal, Reason::Ordered);
        }
    }
}

/// A disabled unit is out of the fight until it is enabled again.
fn show_later(mut commands: Commands, entity: Entity) {
    fn show(In(entity): In<Entity>, mut zone: Zone) {
        if let Some(who) = zone.who(entity).filter(|who| zone.pending.unplaced.iter().all(|new| new.0 != *who)) {
            zone.halt(who);
            zone.wake(who);
            zone.drop_lost_targets();
            zone.show(who);
            // No step saw the game move it while it was disabled.
            if let Ok(mut transform) = zone.transforms.get_mut(entity) {
                transform.set_changed();
            }
        }
    }
    commands.run_system_cached_with(show, entity);
}
