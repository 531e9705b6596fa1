//! Stopping a unit, putting it somewhere, and sending it there.

use std::ops::ControlFlow;

use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;
use glam::{Affine3A, Vec2};

use super::{effects::immunities, units::Edit};
use crate::{
    base::{Purpose, Reason},
    events::{Displaced, Refused},
    index::{Duty, rise_of},
    tables::Idle,
    unit::{AXES, LARGEST_SHIFT, Monster, Motion, Unit, rush},
};

/// How many places a solid monster tries when it spawns in another body. The last is 300 of its radii away.
const PLACES_TRIED: usize = 100;

impl Edit<'_> {
    /// Ends its leg where it is drawn.
    pub(crate) fn halt(&mut self) {
        if self.movement.has_leg() {
            let fraction = if self.physics { 0.0 } else { self.clock.drawn };
            let at = self.movement.shifted_along_leg(fraction, self.map.map(|map| self.unit.kind.body(map)));
            self.movement.end_leg(at);
        }
        self.forget_walk();
    }

    /// Puts it at the place nearest to `point` where it fits.
    pub(super) fn put(&mut self, point: Vec2) {
        let (map, plane) = (self.map.filter(|_| self.unit.def().is_some()), self.settings.plane);
        let point = map.and_then(|map| self.unit.kind.body(map).nearest_fit(point)).unwrap_or(point);
        if point == self.movement.locate(self.transform.translation, plane)
            && map.is_none_or(|map| map.height_at(point).is_none())
        {
            self.movement.drawn = self.transform.translation;
        } else {
            self.movement.draw(point, &mut self.transform, plane, map.map(|map| &**map));
        }
        self.movement.end_leg(point);
        self.show_at(point);
    }

    /// Puts a summon that has fallen behind at a place beside its master.
    pub(crate) fn catch_up(&mut self, place: Vec2) {
        let from = self.movement.position;
        self.put(place);
        self.forget_chase();
        if self.movement.position != from {
            self.outbox.push(Displaced {
                entity: self.who.entity,
                from,
                to: self.movement.position,
                reason: Reason::Master,
                is_for_the_game: false,
            });
        }
    }

    /// Moves that the game has yet to hear of add up.
    fn start_of_a_move(&self) -> Vec2 {
        self.outbox.destination(self.who.entity).unwrap_or_else(|| self.drawn_at())
    }

    /// Puts a living unit somewhere or, if the game moves it, tells the game to.
    pub(crate) fn displace(&mut self, mut to: Vec2, reason: Reason) {
        let (from, is_for_the_game) = (self.start_of_a_move(), !self.is_driven() || self.physics);
        if self.roster.present(self.who.id).is_none() || !to.is_finite() || from.distance(to) <= self.kinds.hair() {
            return;
        }
        if !is_for_the_game {
            self.put(to);
            self.forget_chase();
            to = self.movement.position;
        }
        self.outbox.push(Displaced { entity: self.who.entity, from, to, reason, is_for_the_game });
    }

    /// As [`Self::displace`], in a straight line and only as far as it could go by itself.
    pub(crate) fn rush(&mut self, goal: Vec2, reason: Reason) {
        self.displace(rush(self.map.map(|map| &**map), &self.unit.kind, self.start_of_a_move(), goal), reason);
    }

    pub(crate) fn push(&mut self, goal: Vec2, by: Entity) {
        if !self.roster.get(self.who.id).is_some_and(|seen| seen.is_open()) {
            return;
        }
        if immunities(&self.unit.kind, &self.attrs).any(|immune| immune.push) {
            return self.outbox.push(Refused { entity: self.who.entity, by: Some(by), effect: None });
        }
        self.rush(goal, Reason::Pushed(by));
    }

    /// Has others see it standing at a point.
    pub(super) fn show_at(&mut self, point: Vec2) {
        (self.movement.sensed, self.movement.drift) = (point, Vec2::ZERO);
        self.movement.rise = rise_of(
            self.map.map(|map| &**map),
            self.settings.plane,
            self.kinds.scale,
            self.movement.world(self.transform.translation),
        );
        self.wake([Duty::Room]);
        self.roster.publish(self.who.id, &self.movement);
    }

    /// Hands its body to the game's physics, or takes it back. Neither finishes a leg that the other began.
    pub(crate) fn change_mover(&mut self) {
        if self.movement.has_leg() {
            let last_drawn = self.movement.locate(self.movement.drawn, self.settings.plane);
            self.movement.end_leg(last_drawn);
        }
        self.leave_walls();
    }

    /// Drops a leg that was planned for its old body, and makes room for the new one.
    pub(super) fn take_new_body(&mut self, old: &Unit) {
        if (old.radius(), old.moves()) != (self.unit.radius(), self.unit.moves()) {
            self.halt();
            self.movement.trail.iter_mut().for_each(|trail| trail.known_ways = None);
        }
        self.leave_walls();
    }

    /// Moves a monster out of any wall that it has come to be in while the AI was not moving it.
    pub(super) fn leave_walls(&mut self) {
        let at = self.drawn_at();
        let walks = !self.physics && self.roster.present(self.who.id).is_some_and(|seen| seen.driven);
        if walks && self.map.is_some_and(|map| !self.unit.kind.body(map).fits(at)) {
            self.put(at);
        }
    }

    /// Moves a new monster out of any other body, to a free place on its side of the walls if a few tries find one.
    pub(super) fn leave_other_bodies(&mut self) {
        let (scene, kind, from) = (self.scene(), &*self.unit.kind, self.movement.position);
        let marches = self.monster().and_then(Monster::extras).is_some_and(|it| matches!(it.idle, Idle::March(_)));
        if !self.is_driven() || self.physics || marches || kind.speed == 0.0 {
            return;
        }
        let is_taken = |place: Vec2| {
            let mut is_taken = false;
            scene.roster.within(
                scene.roster.zone.factions(),
                place,
                kind.radius + scene.roster.widest_near(place, kind.radius),
                |other, distance_squared| {
                    is_taken = distance_squared.sqrt() < 0.999 * (kind.radius + other.radius);
                    if is_taken { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
                },
            );
            is_taken
        };
        // Ever further out, so that they get beyond any heap.
        let mut dice = scene.dice(self.who.id, Purpose::Spawn);
        let distances =
            std::iter::successors(Some(kind.radius.max(0.1 * scene.scale)), |distance| Some(distance * 1.06));
        // In a narrow corridor only the ways along it are free.
        let way = |index: usize| if index % 3 == 2 { AXES[index % 4] } else { dice.in_disc().normalize_or(Vec2::X) };
        let others = distances.zip((0..PLACES_TRIED).map(way)).map(|(distance, way)| from + way * distance);
        let free =
            [from].into_iter().chain(others).find(|&place| !is_taken(place) && scene.can_walk(from, place, kind));
        if let Some(place) = free {
            self.put(place);
        }
    }

    /// Where its `Transform` shows it.
    pub(super) fn drawn_at(&self) -> Vec2 {
        self.movement.drawn_at(&self.transform, self.settings.plane)
    }

    /// Makes its home where the game has put it since the last step, if that is a new post.
    pub(super) fn take_new_post(&mut self) {
        let place = self.drawn_at();
        let last_drawn = self.movement.locate(self.movement.drawn, self.settings.plane);
        let is_posted = !self.combat.is_alive() || self.movement.is_posted_at(place);
        if is_posted && !self.physics && place.distance(last_drawn) > LARGEST_SHIFT * self.kinds.scale {
            self.movement.home = self.map.and_then(|map| self.unit.kind.body(map).nearest_fit(place)).unwrap_or(place);
        }
    }

    /// Has the next step read its `Transform`, which the game may have moved while no step looked.
    pub(super) fn read_position_again(&mut self) {
        self.transform.set_changed();
        self.wake([Duty::Sense]);
    }

    pub(crate) fn forget_walk(&mut self) {
        self.movement.bypass_change_detection().walk = None;
    }

    pub(crate) fn forget_chase(&mut self) {
        // Of all that this forgets, a game sees only the route.
        if self.movement.route().next().is_some() {
            self.movement.set_changed();
        }
        self.movement.bypass_change_detection().forget_chase();
    }

    pub(crate) fn set_home(&mut self, home: Vec2) {
        self.movement.home = home;
        self.take_new_goal();
    }

    pub(crate) fn move_to(&mut self, place: Vec2) {
        if self.unit.def().is_none() {
            return self
                .outbox
                .fault(self.who.entity, "only a monster can be sent somewhere; a player is the game's to move");
        }
        self.movement.trail_mut().errand = Some(place);
        self.take_new_goal();
    }

    fn take_new_goal(&mut self) {
        self.forget_chase();
        // So that a new failure is reported as one.
        if self.movement.motion != Motion::Moving {
            self.movement.motion = Motion::Idle;
        }
    }

    pub(crate) fn cancel_move(&mut self) {
        if self.movement.errand().is_some() {
            self.movement.home = self.movement.along_leg(1.0).0;
            self.movement.trail_mut().errand = None;
            self.forget_chase();
        }
    }
}

/// An entity's parent, and the transform from its space to the world. It is read from the ancestors' own transforms,
/// since `GlobalTransform` is stale until the end of the frame.
pub(crate) fn parent_space(
    entity: Entity,
    parent_of: impl Fn(Entity) -> Option<Entity>,
    transform_of: impl Fn(Entity) -> Option<Transform>,
) -> Option<(Entity, Affine3A)> {
    // The limit only ends a hierarchy that loops.
    let ancestors = std::iter::successors(parent_of(entity), |&ancestor| parent_of(ancestor)).take(1024);
    let spaces = ancestors.map_while(transform_of).map(|transform| transform.compute_affine());
    parent_of(entity).zip(spaces.reduce(|inner, outer| outer * inner))
}

pub(crate) fn parent_space_in(world: &World, entity: Entity) -> Option<(Entity, Affine3A)> {
    let parent_of = |entity| world.get::<ChildOf>(entity).map(ChildOf::parent);
    parent_space(entity, parent_of, |entity| world.get::<Transform>(entity).copied())
}
