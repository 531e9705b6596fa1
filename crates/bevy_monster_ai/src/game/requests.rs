//! Receiving the game's hits and orders, and carrying them out in turn.

use bevy_app::App;
use bevy_ecs::{prelude::*, system::SystemParam};

use super::{
    delivery::{Delivery, deliver},
    order_effects::{amount, apply_order},
    orders::{Hit, Noise, Order, ResetZone, SiteChange, SiteOrder, StartWave},
};
use crate::{
    base::UnitRef,
    events::run,
    ops::{self, Batch, Skills},
    stages::{StepPart, StepProgress},
    world::{PendingNoise, Site, SiteId, Sites},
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
    Noise(Noise),
    Reset,
    Site(SiteOrder),
    Unload(Entity),
}

/// All that carrying out a request may need.
#[derive(SystemParam)]
pub(crate) struct Executor<'w, 's> {
    skills: Skills<'w, 's>,
    step_batch: ResMut<'w, Batch>,
    progress: Res<'w, StepProgress>,
}

#[derive(SystemParam)]
struct Inbox<'w, 's> {
    requests: ResMut<'w, Requests>,
    delivery: Res<'w, Delivery>,
    /// `None` while a resource that the game has removed is missing. The request then waits for the next frame or step.
    executor: Option<Executor<'w, 's>>,
}

pub(crate) fn listen(app: &mut App) {
    app.init_resource::<Requests>()
        .add_observer(|hit: On<Hit>, inbox: Inbox| inbox.receive(Request::Hit(hit.clone())))
        .add_observer(|order: On<Order>, inbox: Inbox| inbox.receive(Request::Order(order.clone())))
        .add_observer(|noise: On<Noise>, inbox: Inbox| inbox.receive(Request::Noise(noise.clone())))
        .add_observer(|_: On<ResetZone>, inbox: Inbox| inbox.receive(Request::Reset))
        .add_observer(|order: On<SiteOrder>, inbox: Inbox| inbox.receive(Request::Site(order.clone())))
        .add_observer(|gone: On<Remove<Site>>, inbox: Inbox| inbox.receive(Request::Unload(gone.entity)))
        .add_observer(|wave: On<StartWave>, inbox: Inbox| {
            inbox.receive(Request::Site(SiteOrder { site: wave.site, what: SiteChange::StartWave(wave.name.clone()) }))
        });
    // A first run, while the plugin is built, makes queries that see disabled units: see `plugin::seeing_disabled`.
    run(app.world_mut(), carry_out_waiting, ());
}

impl Inbox<'_, '_> {
    fn receive(mut self, request: Request) {
        if *self.delivery == Delivery::EndingAChain && !matches!(request, Request::Unload(_)) {
            return;
        }
        self.requests.waiting.push(request);
        if let Some(mut executor) = self.executor.filter(|executor| executor.skills.units.tables().is_some()) {
            executor.carry_out(&mut self.requests);
            executor.skills.units.commands.queue(deliver);
        }
    }
}

/// Places the new units, and carries out what had to wait.
pub(crate) fn carry_out_waiting(mut requests: ResMut<Requests>, mut executor: Executor) {
    executor.carry_out(&mut requests);
}

impl Executor<'_, '_> {
    fn carry_out(&mut self, Requests { waiting, batch }: &mut Requests) {
        self.skills.units.place_new();
        for request in waiting.drain(..) {
            match request {
                Request::Hit(hit) => self.concerning(hit.entity, hit.by, |skills, who, source| {
                    let element = hit.element.as_ref().map(|name| {
                        let found = skills.units.tables().and_then(|tables| tables.0.element(name));
                        found.ok_or_else(|| format!("the tables have no element `{name}`; the hit is ignored"))
                    });
                    skills.roll_hit(source, who, (hit.kind, amount("a hit", hit.amount)?), element.transpose()?, batch);
                    Ok(())
                }),
                Request::Order(Order { entity, by, kind }) => {
                    self.concerning(entity, by, |skills, who, source| apply_order(skills, who, source, kind, batch))
                }
                Request::Noise(noise) => self.note_noise(noise),
                Request::Reset => {
                    self.step_batch.clear();
                    let units = &mut self.skills.units;
                    let leaving = units.sites().all().flat_map(|site| units.reset(site)).collect();
                    self.despawn(leaving);
                }
                Request::Site(SiteOrder { site, what }) => {
                    if let Some(site) = self.find_site(site) {
                        self.change_site(site, what.clone());
                    }
                }
                Request::Unload(entity) => self.unload(entity),
            }
            self.skills.land_batch(batch, true);
        }
    }

    /// Calls `act` with the unit and the source of a request, if that is a unit, and reports its fault.
    fn concerning(
        &mut self,
        entity: Entity,
        by: Option<Entity>,
        act: impl FnOnce(&mut Skills, UnitRef, Option<UnitRef>) -> Result<(), String>,
    ) {
        let units = &mut self.skills.units;
        let Some(who) = units.who(entity) else { return };
        let source = by.map(|by| units.who(by).unwrap_or(UnitRef::stranger(by)));
        units.pending().orders += 1;
        units.skip_missed_time(units.roster().site_of(who.id));
        if let Err(message) = act(&mut self.skills, who, source) {
            self.skills.units.outbox().fault(entity, message);
        }
    }

    fn note_noise(&mut self, Noise { at, radius, by, site }: Noise) {
        let units = &mut self.skills.units;
        if !(at.is_finite() && radius >= 0.0) {
            return units
                .outbox()
                .fault(by, format!("a noise cannot be at {at} with a radius of {radius}; it is ignored"));
        }
        let by = by.and_then(|by| units.who(by));
        let makers_site = by.filter(|_| site.is_none()).map(|by| units.roster().site_of(by.id));
        if let Some(site) = makers_site.or_else(|| self.find_site(site)) {
            self.skills.units.pending().noises.push(PendingNoise { site, at, radius, by });
        }
    }

    fn find_site(&mut self, entity: Option<Entity>) -> Option<SiteId> {
        let units = &mut self.skills.units;
        let site = units.sites().find(entity).filter(|&site| !units.sites().is_gone(site));
        if site.is_none() {
            units.outbox().fault(entity, "the entity has no `Site`, so what was meant for that is ignored");
        }
        site
    }

    fn change_site(&mut self, site: SiteId, what: SiteChange) {
        let units = &mut self.skills.units;
        match what {
            SiteChange::Reset => {
                let leaving = units.reset(site);
                self.despawn(leaving);
            }
            SiteChange::Pause(is_paused) => units.commands.queue(move |world: &mut World| {
                world.resource_mut::<Sites>().states[site].is_paused = is_paused;
                ops::follow_pause(world, site);
            }),
            SiteChange::AddSpawnPoint(point) => match point.to_text() {
                Ok(text) => units.commands.queue(move |world: &mut World| ops::add_spawn_point(world, site, &text)),
                Err(fault) => units.outbox().fault(None, format!("the spawn point is not added: {fault}")),
            },
            SiteChange::RemoveSpawnPoint(name) => {
                units.commands.queue(move |world: &mut World| ops::remove_spawn_point(world, site, name))
            }
            SiteChange::StartWave(name) => units.start_wave(site, name),
        }
    }

    fn unload(&mut self, entity: Entity) {
        let units = &mut self.skills.units;
        let Some(site) = units.sites().find(Some(entity)) else { return };
        let leaving = units.unload(site);
        units.commands.queue(move |world: &mut World| {
            if world.resource::<Sites>().is_gone(site) {
                ops::renew(world, site);
            }
        });
        self.despawn(leaving);
    }

    /// Observers may still want to read the leavers, so those go after the events that wait.
    fn despawn(&mut self, leaving: Vec<UnitRef>) {
        let units = &mut self.skills.units;
        if self.progress.part == StepPart::Deciding {
            return units.pending().leaving.extend(leaving);
        }
        units.commands.queue(deliver);
        for who in leaving {
            units.commands.entity(who.entity).try_despawn();
        }
    }
}
