//! Stopping a unit, putting it somewhere, and sending it there.

use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;
use glam::{Affine3A, Vec2};

use super::units::SiteView;
use crate::{
    base::{Purpose, Reason, UnitRef},
    events::{Displaced, Outbox},
    index::{Agenda, Duty, Roster, rise_of},
    tables::Idle,
    unit::{AXES, BattleMove, LARGEST_SHIFT, Motion, Unit, rush},
};

/// How many places a solid monster tries when it spawns in another body. The last is 300 of its radii away.
const PLACES_TRIED: usize = 100;

/// The parts of one unit that move it. Whoever holds this can change nothing else of the unit.
pub(crate) struct Legs<'a> {
    pub(super) who: UnitRef,
    pub(super) unit: &'a Unit,
    pub(super) movement: Mut<'a, BattleMove>,
    pub(super) transform: Mut<'a, Transform>,
    /// Whether the game's physics moves it.
    pub(super) physics: bool,
    pub(super) roster: &'a mut Roster,
    pub(super) agenda: &'a mut Agenda,
    pub(super) outbox: &'a mut Outbox,
    pub(super) site: SiteView<'a>,
}

impl Legs<'_> {
    /// A leg is drawn by the zone's clock, so it can wait through a pause only if that begins and ends before any of it is
    /// drawn. Otherwise it ends where the unit was stopped.
    pub(super) fn hold_its_leg(&mut self, begins: bool) {
        if begins && (self.physics || self.site.clock.drawn > 0.0) {
            self.halt();
        } else if self.site.clock.drawn > 0.0 && self.movement.has_leg() {
            let start = self.movement.position;
            self.movement.end_leg(start);
        }
    }

    /// Follows the leader of a formation, who is heading for this point of its patrol. Returns where it began, which
    /// gives its place in the formation.
    pub(crate) fn fall_in(&mut self, patrol_index: usize) -> Vec2 {
        let home = self.movement.home;
        let itinerary = self.movement.itinerary_mut();
        // If it comes to lead, it goes on from there.
        if matches!(&itinerary.habits.idle, Idle::Patrol(points) if patrol_index < points.len()) {
            itinerary.habits.patrol_index = patrol_index;
        }
        *itinerary.habits.start.get_or_insert(home)
    }

    /// Ends its leg where it is drawn.
    pub(crate) fn halt(&mut self) {
        if self.movement.has_leg() {
            let fraction = if self.physics { 0.0 } else { self.site.clock.drawn };
            let at = self.movement.shifted_along_leg(fraction, || self.site.map().map(|map| self.unit.kind.body(map)));
            self.movement.end_leg(at);
        }
        self.forget_walk();
    }

    /// Puts it at the place nearest to `point` where it fits.
    pub(super) fn put(&mut self, point: Vec2) {
        let (map, plane) = (self.site.map().filter(|_| self.unit.def().is_some()), self.site.settings.plane);
        let point = map.and_then(|map| self.unit.kind.body(map).nearest_fit(point)).unwrap_or(point);
        if point == self.movement.locate(self.transform.translation, plane)
            && map.is_none_or(|map| map.height_at(point).is_none())
        {
            self.movement.drawn = self.transform.translation;
        } else {
            self.movement.draw(point, &mut self.transform, plane, map);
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
        let (from, is_for_the_game) = (self.start_of_a_move(), !self.roster.is_driven(self.who.id) || self.physics);
        if self.roster.present(self.who.id).is_none()
            || !to.is_finite()
            || from.distance(to) <= self.site.kinds.tolerance()
        {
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
        self.displace(rush(self.site.map(), &self.unit.kind, self.start_of_a_move(), goal), reason);
    }

    /// Has others see it standing at a point.
    pub(super) fn show_at(&mut self, point: Vec2) {
        (self.movement.sensed, self.movement.drift) = (point, Vec2::ZERO);
        self.movement.rise = rise_of(
            self.site.map(),
            self.site.settings.plane,
            self.site.kinds.scale,
            self.movement.world(self.transform.translation),
        );
        self.agenda.wake(self.who.id, [Duty::Room]);
        self.roster.publish(self.who.id, &self.movement);
    }

    /// Hands its body to the game's physics, or takes it back. Neither finishes a leg that the other began.
    pub(crate) fn change_mover(&mut self) {
        if self.movement.has_leg() {
            let last_drawn = self.movement.locate(self.movement.drawn, self.site.settings.plane);
            self.movement.end_leg(last_drawn);
        }
        self.leave_walls();
    }

    /// Drops a leg that was planned for its old body, and makes room for the new one.
    pub(super) fn take_new_body(&mut self, old: &Unit) {
        if (old.radius(), old.moves()) != (self.unit.radius(), self.unit.moves()) {
            self.halt();
            self.movement.itinerary.iter_mut().for_each(|itinerary| itinerary.habits.known_ways = None);
        }
        self.leave_walls();
    }

    /// Moves a monster out of any wall that it has come to be in while the AI was not moving it.
    pub(super) fn leave_walls(&mut self) {
        let at = self.drawn_at();
        let walks = !self.physics && self.roster.present(self.who.id).is_some_and(|seen| seen.driven);
        if walks && self.site.map().is_some_and(|map| !self.unit.kind.body(map).fits(at)) {
            self.put(at);
        }
    }

    /// Moves a new monster out of any other body, to a free place on its side of the walls if a few tries find one.
    pub(super) fn leave_other_bodies(&mut self) {
        let (scene, kind, from) = (self.site.scene(self.roster), &*self.unit.kind, self.movement.position);

        if !self.roster.is_driven(self.who.id) || self.physics || kind.speed == 0.0 {
            return;
        }
        let is_taken = |place: Vec2| {
            let (everyone, range) =
                (scene.roster.zone.factions(), kind.radius + scene.roster.widest_near(place, kind.radius));
            scene.roster.any_within(everyone, place, range, |other, squared| {
                squared.sqrt() < 0.999 * (kind.radius + other.radius)
            })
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
        self.movement.drawn_at(&self.transform, self.site.settings.plane)
    }

    /// Makes its home where the game has put it since the last step, if that is a new home.
    pub(super) fn take_new_home(&mut self, is_dead: bool) {
        let place = self.drawn_at();
        let last_drawn = self.movement.locate(self.movement.drawn, self.site.settings.plane);
        let is_rehomed = is_dead || self.movement.is_rehomed_at(place);
        if is_rehomed && !self.physics && place.distance(last_drawn) > LARGEST_SHIFT * self.site.kinds.scale {
            self.movement.home =
                self.site.map().and_then(|map| self.unit.kind.body(map).nearest_fit(place)).unwrap_or(place);
        }
    }

    /// Has the next step read its `Transform`, which the game may have moved while no step looked.
    pub(super) fn read_position_again(&mut self) {
        self.transform.set_changed();
        self.agenda.wake(self.who.id, [Duty::Sense]);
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
        self.movement.handling_mut().errand = Some(place);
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
            self.movement.end_errand();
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Order, game::trial::Trial};

    #[test]
    fn a_space_is_that_of_all_the_ancestors_together() {
        let [child, parent, root] = [1, 2, 3].map(|index| Entity::from_raw_u32(index).unwrap());
        let parent_of =
            |entity| [(child, parent), (parent, root)].into_iter().find(|pair| pair.0 == entity).map(|pair| pair.1);
        let (found, space) = parent_space(child, parent_of, |_| Some(Transform::from_xyz(2.0, 0.0, 0.0))).unwrap();
        assert_eq!((found, space.translation.x), (parent, 4.0));
    }

    #[test]
    fn a_cancelled_errand_leaves_the_home_where_the_monster_stops() {
        let mut trial = Trial::plain("aggressive: false");
        trial.order(Order::move_to(trial.monster, Vec2::new(0.0, 90.0)));
        trial.run(3);
        trial.order(Order::cancel_move(trial.monster));
        trial.run(3);
        assert!((1.0..20.0).contains(&trial.position().y));
        assert_eq!(trial.get::<BattleMove>(trial.monster).home(), trial.position());
    }
}
