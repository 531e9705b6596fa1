//! Carrying out the game's hits and orders, and following its changes to a unit's markers.

use std::sync::Arc;

use bevy_app::App;
use bevy_ecs::{entity_disabling::Disabled, prelude::*};

use crate::{
    delivery::deliver,
    events::Interrupted,
    ops::{Skills, Units},
    orders::{Hit, Order, ResetZone, StartWave, What},
    reason::Reason,
    scratch::{Batch, PendingHeal, run},
    tables::SkillDef,
    unit::{Cast, Manual, Unit, Who},
    zone::{NEVER, Waves, millis},
};

/// Hits and orders wait here until the tables have loaded.
#[derive(Resource, Default)]
pub(crate) struct Requests {
    waiting: Vec<Request>,
    /// Room for what one of them lands.
    batch: Batch,
}

enum Request {
    Hit(Hit),
    Order(Order),
}

pub(crate) fn listen(app: &mut App) {
    app.init_resource::<Requests>()
        .add_observer(|hit: On<Hit>, requests: ResMut<Requests>, skills: Skills| {
            receive(Request::Hit(hit.clone()), requests, skills)
        })
        .add_observer(|order: On<Order>, requests: ResMut<Requests>, skills: Skills| {
            receive(Request::Order(order.clone()), requests, skills)
        })
        .add_observer(|wave: On<StartWave>, mut waves: ResMut<Waves>| waves.requested.push(wave.0.clone()))
        .add_observer(reset_zone)
        .add_observer(|added: On<Add<Manual>>, units: Units| set_driven(units, added.entity, false))
        .add_observer(|removed: On<Remove<Manual>>, units: Units| set_driven(units, removed.entity, true))
        .add_observer(|added: On<Add<Disabled>>, commands: Commands| follow_disabling(commands, added.entity))
        .add_observer(|removed: On<Remove<Disabled>>, commands: Commands| follow_disabling(commands, removed.entity));
}

fn receive(request: Request, mut requests: ResMut<Requests>, mut skills: Skills) {
    requests.waiting.push(request);
    if skills.units.tables().is_some() {
        carry_out_all(&mut requests, &mut skills);
        skills.commands.queue(deliver);
    }
}

/// Places the new units, and carries out what came before the tables had loaded.
pub(crate) fn carry_out_waiting(mut requests: ResMut<Requests>, mut skills: Skills) {
    carry_out_all(&mut requests, &mut skills);
}

fn carry_out_all(Requests { waiting, batch }: &mut Requests, skills: &mut Skills) {
    skills.units.place_new();
    for request in waiting.drain(..) {
        let (Request::Hit(Hit { entity, by, .. }) | Request::Order(Order { entity, by, .. })) = request;
        let Some(who) = skills.units.who(entity) else { continue };
        let source = by.map(|by| skills.units.who(by).unwrap_or(Who::stranger(by)));
        skills.units.pending().orders += 1;
        let done = match request {
            Request::Hit(hit) => amount("a hit", hit.amount).map(|power| {
                let salt = skills.units.pending().orders;
                skills.roll_hit(source, who, (hit.kind, power), salt, batch)
            }),
            Request::Order(order) => apply_order(skills, who, source, order.what, batch),
        };
        if let Err(message) = done {
            skills.units.outbox().fault(entity, message);
        }
        skills.land_batch(batch);
    }
}

fn amount(what: &str, amount: f64) -> Result<f64, String> {
    if (0.0..f64::INFINITY).contains(&amount) {
        Ok(amount)
    } else {
        Err(format!("{what} cannot be {amount}; it is ignored"))
    }
}

fn apply_order(
    skills: &mut Skills,
    who: Who,
    source: Option<Who>,
    what: What,
    batch: &mut Batch,
) -> Result<(), String> {
    let units = &mut skills.units;
    let (Some(tables), now) = (units.tables().cloned(), units.scene().clock.now) else { return Ok(()) };
    let effect = |name| tables.0.effects.get(&name).ok_or_else(|| format!("the tables have no effect `{name}`"));
    match what {
        What::Heal(size) => {
            batch.heals.push(PendingHeal { source, patient: who, amount: amount("a heal", size)?, cause: None })
        }
        What::Kill => units.with(who, |unit| unit.die(source)),
        What::Revive => units.revive(who, Reason::Revived)?,
        What::ReportHealth { hp, hp_max } if hp.is_nan() || !hp_max.is_normal() || hp_max < 0.0 => {
            return Err(format!("health cannot be {hp} of {hp_max}; it is ignored"));
        }
        What::ReportHealth { hp, hp_max } => units.with(who, |unit| unit.report_health(hp, hp_max, source)),
        What::Taunt(taunter, time) => {
            if let Some(taunter) = units.who(taunter) {
                units.with(who, |unit| unit.taunt(taunter, now + millis(time)));
            }
        }
        What::Cast(name, target) => {
            let skill = tables.0.skills.get(&name).ok_or_else(|| format!("the tables have no skill `{name}`"))?;
            match ordered_cast(units, who, skill, target) {
                Ok(cast) => skills.begin_skill(who, cast, false, batch),
                Err(reason) => units.outbox().push(Interrupted { entity: who.entity, skill: Some(name), reason }),
            }
        }
        What::AddEffect(name) => units.add_effect(who, effect(name)?, source),
        What::RemoveEffect(name) => effect(name).map(|effect| units.with(who, |unit| unit.remove_effect(effect)))?,
        What::SetTarget(None) => units.with(who, |unit| unit.set_target(None, Reason::Ordered)),
        What::SetTarget(Some(enemy)) => {
            if let Some(enemy) = units.who(enemy) {
                units.with(who, |unit| unit.fix_target(enemy, NEVER, Reason::Ordered));
            }
        }
        What::SetHome(place) | What::MoveTo(place) if !place.is_finite() => {
            return Err(format!("a unit cannot be sent to {place}; the order is ignored"));
        }
        What::SetHome(place) => units.with(who, |unit| unit.set_home(place)),
        What::MoveTo(place) => units.with(who, |unit| unit.move_to(place)),
        What::CancelMove => units.with(who, |unit| unit.cancel_move()),
    }
    Ok(())
}

/// The cast that the game has ordered, or why it cannot begin.
fn ordered_cast(units: &Units, who: Who, skill: &Arc<SkillDef>, target: Entity) -> Result<Cast, Reason> {
    let scene = units.scene();
    let is_present = |who: &Who| scene.roster.present(who.id).is_some();
    let caster = units.get(who).filter(|_| is_present(&who)).ok_or(Reason::Killed)?;
    if caster.attacks.is_casting() {
        return Err(Reason::NotReady);
    }
    if let Some(fault) = caster.attacks.skill_fault(caster.attrs, skill, scene.clock.now) {
        return Err(fault);
    }
    let target = units.who(target).filter(is_present).ok_or(Reason::TargetGone)?;
    Ok(Cast { skill: skill.clone(), target, lands_at: 0, ordered: true })
}

fn reset_zone(
    _: On<ResetZone>,
    mut waves: ResMut<Waves>,
    mut batch: ResMut<Batch>,
    mut units: Units,
    mut commands: Commands,
) {
    units.place_new();
    *waves = Waves { began: units.scene().clock.now, ..Waves::default() };
    batch.clear();
    let leaving = units.reset();
    commands.queue(deliver);
    for entity in leaving {
        commands.entity(entity).try_despawn();
    }
}

fn set_driven(mut units: Units, entity: Entity, driven: bool) {
    if let Some(who) = units.who(entity) {
        units.with(who, |unit| unit.set_driven(driven));
    }
}

/// A disabled unit is out of the fight until it is enabled again.
fn follow_disabling(mut commands: Commands, entity: Entity) {
    fn follow(In(entity): In<Entity>, mut units: Units) {
        if let Some(who) = units.who(entity) {
            units.follow_disabling(who);
        }
    }
    commands.queue(move |world: &mut World| {
        if world.get::<Unit>(entity).is_some() {
            run(world, follow, entity);
        }
    });
}
