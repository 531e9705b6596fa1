//! Solid bodies. Plans take no notice of bodies; this then fits the legs to each other, one unit at a time.
//!
//! Each walker takes as much of its leg as is free of where the others will stand, or veers or steps aside. Whoever is in its
//! way goes first, so a column moves as one. Those who are left standing in each other then make room.

mod obstacles;
mod queue;
mod room;
mod walk;
mod way;

use bevy_ecs::prelude::*;
use glam::Vec2;

use self::{obstacles::Obstacles, queue::Wait, room::Suspects, way::Leg};
use super::{
    Plans,
    plan::{Mover, show},
};
use crate::{
    index::{Bodies, Disc, Duty, Pass, Roster, Scene, Seen, Senses, Wake},
    unit::{BattleMove, Jam, Pursuit, Stop, UnitId, Who},
    zone::SiteId,
};

/// What a plan that has given a unit a leg adds to it.
#[derive(Clone, Copy)]
pub(super) struct Wish {
    pub from: Vec2,
    /// Where the leg ends, if it is straight.
    pub straight_to: Option<Vec2>,
    pub jam: Option<Jam>,
    /// The end of the leg's line: its goal, or the next corner of its route.
    pub heads_for: Vec2,
    /// The longest that the leg may be.
    pub stride: f32,
    pub leash: Option<(Vec2, f32)>,
    pub purpose: Purpose,
    /// Why it stands, if it cannot go and has a reason of its own.
    pub stop: Option<Stop>,
    /// Whom it then faces.
    pub faces: Option<Who>,
}

impl Wish {
    /// Whether two walk against each other. Two chasers of one target never do for long.
    fn opposes(&self, other: &Self) -> bool {
        let are_rivals =
            matches!((self.purpose, other.purpose), (Purpose::Chase(one, _), Purpose::Chase(two, _)) if one == two);
        !are_rivals && (self.heads_for - self.from).dot(other.heads_for - other.from) < 0.0
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    /// To come within this reach of this target.
    Chase(Who, f32),
    Flee,
    Other,
}

/// How far a walker has come in this step.
#[derive(Clone, Copy)]
enum Turn {
    ToCome,
    /// It lets those in its way go first.
    Deciding,
    Decided(Wait),
}

struct Walker {
    who: Who,
    wish: Wish,
    /// The leg that it takes if its own is not free, which may be empty.
    instead: Option<Leg>,
}

/// Buffers that are kept from step to step, and mean nothing between them.
#[derive(Default)]
pub(crate) struct Buffers {
    walkers: Vec<Walker>,
    /// By roster row, a walker's place among those, and its turn.
    turns: Vec<Option<(u32, Turn)>>,
    /// Of the unit whose turn it is.
    obstacles: Obstacles,
}

struct Crowd<'a, 'w, 's> {
    /// The site of the unit whose turn it is.
    scene: Scene<'a>,
    bodies: &'a mut Bodies,
    movers: &'a mut Pass<'w, 's, Mover>,
    buffers: &'a mut Buffers,
    out: &'a mut Plans,
    suspects: Suspects,
    rivals: queue::Rivals,
}

/// Brings the index of bodies up to date. Adds the units that may have come to stand in another to the output.
pub(crate) fn place_bodies(
    In(plans): In<Plans>,
    senses: Senses,
    mut bodies: ResMut<Bodies>,
    mut units: Pass<&BattleMove>,
) -> (Plans, Vec<(Who, ())>) {
    let (roster, settings) = (&*senses.roster, &senses.settings);
    if !settings.solid {
        return (plans, Vec::new());
    }
    let disc = |id| roster.present(id).map(|seen| Disc { id, at: seen.position(), radius: seen.radius });
    let mut changed = units.run(Duty::Room, |unit, movement, changed: &mut Vec<_>| {
        // Most have ended their last leg where it was to end, and are about to take their turn.
        if !movement.has_leg() || !disc(unit.who.id).is_some_and(|disc| bodies.has(unit.site, disc)) {
            changed.push((unit.who, ()));
        }
        Wake::Never
    });
    for &(Who { id, .. }, ()) in &changed {
        match disc(id) {
            Some(disc) => bodies.put(roster.site_of(id), disc),
            None => bodies.remove(id.row()),
        }
    }
    bodies.forget_the_gone(roster);
    changed.retain(|(who, ())| !senses.sites.is_still(roster.site_of(who.id)));
    (plans, changed)
}

pub(crate) fn keep_apart(
    In((mut plans, changed)): In<(Plans, Vec<(Who, ())>)>,
    senses: Senses,
    mut bodies: ResMut<Bodies>,
    mut movers: Pass<Mover>,
    mut buffers: Local<Buffers>,
) -> Plans {
    if !senses.settings.solid {
        return plans;
    }
    plans.wishes.drain(..).for_each(|(who, wish)| buffers.add(who, wish));
    let order = buffers.front_first(&senses.roster);
    let (bodies, buffers, (suspects, rivals)) = (&mut *bodies, &mut *buffers, Default::default());
    let mut crowd = Crowd {
        scene: senses.scene(SiteId::MAIN),
        bodies,
        movers: &mut movers,
        buffers,
        out: &mut plans,
        suspects,
        rivals,
    };
    for id in order {
        crowd.scene = senses.scene(senses.roster.site_of(id));
        crowd.decide(id, 0);
    }
    crowd.set_legs();
    for (who, ()) in changed {
        if crowd.buffers.turn(who.id).is_none() {
            crowd.look_for_overlaps(who.id);
        }
    }
    for body in crowd.crowded_bodies() {
        crowd.scene = senses.scene(senses.roster.site_of(body.id));
        crowd.step_aside(body);
    }
    buffers.walkers.drain(..).for_each(|walker| buffers.turns[walker.who.id.row()] = None);
    plans
}

impl Crowd<'_, '_, '_> {
    /// Gives the walkers the legs that they have decided on.
    fn set_legs(&mut self) {
        let (buffers, roster) = (&*self.buffers, self.scene.roster.zone);
        let plans = self.movers.among(Duty::Steer, |unit, (mut movement, ..), out: &mut Plans| {
            let Some(Walker { who, wish, instead }) = buffers.walker(unit.who.id) else { return };
            let (moves, mut stop) = (movement.bypass_change_detection(), wish.stop);
            moves.jam = wish.jam;
            if let Some(leg) = instead {
                moves.clear_leg();
                leg.iter().for_each(|&point| moves.extend_leg(point));
            }
            if !moves.has_leg() && stop != Some(Stop::Enemy) {
                stop = Some(Stop::Crowd);
                match (wish.purpose, buffers.turn(who.id)) {
                    (Purpose::Flee, _) => moves.pursuit = Pursuit::Cornered,
                    (_, Some(Turn::Decided(Wait::AtAnEnemy))) => moves.pursuit = Pursuit::Unreachable,
                    _ => {}
                }
            }
            if show(*who, moves, stop, wish.faces.and_then(|target| roster.get(target.id)), out) {
                movement.set_changed();
            }
        });
        self.out.findings.extend(plans.findings);
    }
}

impl Buffers {
    /// A unit's later plan takes the place of its earlier one.
    fn add(&mut self, who: Who, wish: Option<Wish>) {
        self.turns.resize(self.turns.len().max(who.id.row() + 1), None);
        self.turns[who.id.row()] = wish.map(|_| (self.walkers.len() as u32, Turn::ToCome));
        self.walkers.extend(wish.map(|wish| Walker { who, wish, instead: None }));
    }

    /// Chasers by target, the nearest first. Few then find one in their way that has yet to go.
    fn front_first(&self, roster: &Roster) -> Vec<UnitId> {
        let rank = |Walker { who, wish, .. }: &Walker| {
            let target = if let Purpose::Chase(target, _) = wish.purpose { roster.get(target.id) } else { None };
            let place = |target: &Seen| (target.who.id.get(), target.position().distance_squared(wish.from).to_bits());
            (target.map(place).unwrap_or_default(), who.id)
        };
        let mut order: Vec<_> = self.walkers.iter().map(rank).collect();
        order.sort_unstable();
        order.into_iter().map(|(_, id)| id).collect()
    }

    fn walker(&self, id: UnitId) -> Option<&Walker> {
        self.turns.get(id.row())?.map(|(place, _)| &self.walkers[place as usize])
    }

    fn walker_mut(&mut self, id: UnitId) -> Option<&mut Walker> {
        self.turns.get(id.row())?.map(|(place, _)| &mut self.walkers[place as usize])
    }

    fn turn(&self, id: UnitId) -> Option<Turn> {
        self.turns.get(id.row())?.map(|(_, turn)| turn)
    }

    fn set_turn(&mut self, id: UnitId, turn: Turn) {
        self.turns[id.row()].iter_mut().for_each(|(_, old)| *old = turn);
    }
}
