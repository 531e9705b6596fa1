//! Solid bodies. Plans take no notice of bodies; this then fits the legs to each other, one unit at a time.
//!
//! Each walker takes as much of its leg as is free of where the others will stand, or veers or steps aside. Whoever is in its
//! way goes first, so a column moves as one. Those who are left standing in each other then make room.

mod queue;
mod room;
mod walk;
mod way;

use bevy_ecs::prelude::*;
use glam::Vec2;

use self::{queue::Wait, room::Suspects};
use super::{Plans, plan::Mover};
use crate::{
    index::{Bodies, Disc, Duty, Pass, Scene, Senses, Wake},
    unit::{Stop, UnitId, Who},
};

/// What a plan that has given a unit a leg adds to it.
#[derive(Clone, Copy)]
pub(super) struct Wish {
    pub from: Vec2,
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
    fn opposes(self, other: Self) -> bool {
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
    turn: Turn,
}

/// Buffers that are kept from step to step, and are empty between them.
#[derive(Default)]
pub(crate) struct Buffers {
    walkers: Vec<Walker>,
    /// By roster row, one more than the unit's place among the walkers, or 0.
    places: Vec<u32>,
    /// The bodies round the unit whose turn it is, and those of them that it squeezes past.
    near: Vec<Disc>,
    passed: Vec<Disc>,
}

struct Crowd<'a, 'w, 's> {
    scene: Scene<'a>,
    bodies: &'a mut Bodies,
    movers: &'a mut Pass<'w, 's, Mover>,
    buffers: &'a mut Buffers,
    out: &'a mut Plans,
    suspects: Suspects,
    rivals: queue::Rivals,
}

pub(crate) fn keep_apart(
    In(mut plans): In<Plans>,
    senses: Senses,
    mut bodies: ResMut<Bodies>,
    mut movers: Pass<Mover>,
    mut buffers: Local<Buffers>,
) -> Plans {
    let scene = senses.scene();
    if !scene.settings.solid {
        return plans;
    }
    let changed = movers.run(Duty::Room, |unit, _, changed: &mut Vec<_>| {
        changed.push((unit.who, ()));
        Wake::Never
    });
    for &(Who { id, .. }, ()) in &changed {
        match scene.roster.present(id) {
            Some(seen) => bodies.put(Disc { id, at: seen.position(), radius: seen.radius }),
            None => bodies.remove(id.row()),
        }
    }
    bodies.forget_the_gone(scene.roster);

    plans.wishes.drain(..).for_each(|(who, wish)| buffers.add(who, wish));
    let (bodies, buffers, (suspects, rivals)) = (&mut *bodies, &mut *buffers, Default::default());
    let mut crowd = Crowd { scene, bodies, movers: &mut movers, buffers, out: &mut plans, suspects, rivals };
    (0..crowd.buffers.walkers.len()).for_each(|place| crowd.decide(place, 0));
    for (who, ()) in changed {
        if crowd.buffers.place_of(who.id).is_none() {
            crowd.look_for_overlaps(who.id);
        }
    }
    crowd.make_room();
    buffers.walkers.drain(..).for_each(|walker| buffers.places[walker.who.id.row()] = 0);
    plans
}

impl Buffers {
    /// A unit's later plan takes the place of its earlier one.
    fn add(&mut self, who: Who, wish: Wish) {
        if let Some(place) = self.place_of(who.id) {
            return self.walkers[place].wish = wish;
        }
        self.walkers.push(Walker { who, wish, turn: Turn::ToCome });
        self.places.resize(self.places.len().max(who.id.row() + 1), 0);
        self.places[who.id.row()] = self.walkers.len() as u32;
    }

    fn walker(&self, id: UnitId) -> Option<&Walker> {
        self.place_of(id).map(|place| &self.walkers[place])
    }

    fn place_of(&self, id: UnitId) -> Option<usize> {
        Some(self.places.get(id.row())?.checked_sub(1)? as usize)
    }
}
