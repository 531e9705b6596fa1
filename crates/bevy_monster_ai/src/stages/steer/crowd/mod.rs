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
    wake_if_off_track,
};
use crate::{
    base::{MonsterAiSettings, UnitId, UnitRef},
    index::{Bodies, Disc, Duty, Pass, Roster, Scene, Senses, Wake},
    unit::{BattleMove, Jam, Pursuit, Stop, Unit, Walk},
    world::SiteId,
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
    /// Towards that, of length 1 or 0.
    pub way: Vec2,
    /// The longest that the leg may be.
    pub stride: f32,
    pub leash: Option<(Vec2, f32)>,
    pub intent: Intent,
    /// Why it stands, if it cannot go and has a reason of its own.
    pub stop: Option<Stop>,
    /// Whom it then faces.
    pub faces: Option<UnitId>,
}

impl Wish {
    fn of_a_walk(walk: Walk, unit: &Unit, movement: &BattleMove, settings: &MonsterAiSettings) -> Self {
        let (from, heads_for) = (movement.position, walk.corner);
        let is_leashed = settings.leash && !walk.carries_home && movement.errand().is_none();
        Self {
            from,
            straight_to: movement.leg_end().filter(|_| movement.leg().len() == 1),
            jam: None,
            heads_for,
            way: (heads_for - from).normalize_or_zero(),
            stride: walk.stride,
            leash: is_leashed.then_some((movement.home, unit.kind.track)),
            intent: Intent::Other,
            stop: None,
            faces: None,
        }
    }

    /// Whether two walk against each other. Two chasers of one target never do for long.
    fn opposes(&self, other: &Self) -> bool {
        let are_rivals =
            matches!((self.intent, other.intent), (Intent::Chase(one, _), Intent::Chase(two, _)) if one == two);
        !are_rivals && (self.heads_for - self.from).dot(other.heads_for - other.from) < 0.0
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Intent {
    /// To come within this reach of this target.
    Chase(UnitId, f32),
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

/// What comes of a wish.
#[derive(Clone, Default)]
struct FittedLeg {
    /// The leg that it takes if its own is not free, which may be empty.
    instead: Option<Leg>,
    jam: Option<Jam>,
}

/// The walkers of a step.
#[derive(Default)]
pub(crate) struct Walkers {
    /// As in [`Plans`].
    wishes: Vec<(UnitRef, Option<Wish>)>,
    /// One for each of those.
    fitted_legs: Vec<FittedLeg>,
    /// By roster row, the place of a walker's last wish, and its turn.
    turns: Vec<Option<(u32, Turn)>>,
    /// Of the unit whose turn it is.
    obstacles: Obstacles,
}

struct Crowd<'a, 'w, 's> {
    /// The site of the unit whose turn it is.
    scene: Scene<'a>,
    bodies: &'a mut Bodies,
    movers: Pass<'w, 's, Mover>,
    walkers: &'a mut Walkers,
    suspects: Suspects,
    rivals: queue::Rivals,
}

/// Brings the index of bodies up to date. Adds to the output the walkers, and the other units that may have come to stand
/// in somebody.
pub(crate) fn place_bodies(
    In(mut plans): In<Plans>,
    senses: Senses,
    mut bodies: ResMut<Bodies>,
    mut units: Pass<&BattleMove>,
) -> (Plans, Walkers, Vec<UnitRef>) {
    let (roster, settings) = (&*senses.roster, &senses.settings);
    plans.wake_those_concerned(&mut units.agenda);
    if !settings.solid {
        return (plans, Walkers::default(), Vec::new());
    }

    units.each(Duty::Sense, |unit, movement, _| {
        if let Some(walk) = movement.walk.filter(|_| movement.has_leg()) {
            plans.wishes.push((unit.who, Some(Wish::of_a_walk(walk, unit, movement, settings))));
        }
        Wake::NextStep
    });
    let (walkers, mut changed) = (Walkers::new(std::mem::take(&mut plans.wishes)), Vec::new());
    units.agenda.take_rows(Duty::Room, |row| {
        let Some(seen) = roster.present_in_row(row) else { return bodies.remove(row) };
        bodies.put(seen.site, Disc { id: seen.who.id, at: seen.position(), radius: seen.radius });
        if walkers.turn(seen.who.id).is_none() && !senses.sites.is_still(seen.site) {
            changed.push(seen.who);
        }
    });
    (plans, walkers, changed)
}

pub(crate) fn keep_apart(
    In((mut plans, mut walkers, changed)): In<(Plans, Walkers, Vec<UnitRef>)>,
    senses: Senses,
    mut bodies: ResMut<Bodies>,
    mut passes: ParamSet<(Pass<Mover>, Pass<&'static mut BattleMove>)>,
) -> Plans {
    if !senses.settings.solid {
        return plans;
    }
    let order = walkers.front_first(&senses.roster);
    let mut crowd = Crowd::new(&senses, &mut bodies, &mut walkers, passes.p0());
    for id in order {
        if crowd.scene.roster.site != senses.roster.site_of(id) {
            crowd.scene = senses.scene(senses.roster.site_of(id));
        }
        crowd.decide(id, 0);
    }
    for who in changed {
        crowd.look_for_overlaps(who.id);
    }
    let crowded = crowd.crowded_bodies();

    walkers.set_legs(&senses.roster, passes.p1(), &mut plans);

    let mut crowd = Crowd::new(&senses, &mut bodies, &mut walkers, passes.p0());
    for body in crowded {
        crowd.scene = senses.scene(senses.roster.site_of(body.id));
        crowd.step_aside(body);
    }
    plans
}

impl<'a, 'w, 's> Crowd<'a, 'w, 's> {
    fn new(senses: &'a Senses, bodies: &'a mut Bodies, walkers: &'a mut Walkers, movers: Pass<'w, 's, Mover>) -> Self {
        let (suspects, rivals) = Default::default();
        Self { scene: senses.scene(SiteId::MAIN), bodies, movers, walkers, suspects, rivals }
    }
}

impl Walkers {
    /// A unit's later plan takes the place of its earlier one.
    fn new(wishes: Vec<(UnitRef, Option<Wish>)>) -> Self {
        let mut turns = vec![None; wishes.iter().map(|(who, _)| who.id.row() + 1).max().unwrap_or(0)];
        for (place, (who, wish)) in (0..).zip(&wishes) {
            turns[who.id.row()] = wish.is_some().then_some((place, Turn::ToCome));
        }
        Self { fitted_legs: vec![FittedLeg::default(); wishes.len()], wishes, turns, obstacles: Obstacles::default() }
    }

    /// The chasers come last, by target and the nearest first. Few then find one in their way that has yet to go.
    fn front_first(&self, roster: &Roster) -> Vec<UnitId> {
        let (mut order, mut chasers) = (Vec::with_capacity(self.wishes.len()), Vec::new());
        for (who, wish) in self.wishes.iter().filter_map(|(who, wish)| Some((who, wish.as_ref()?))) {
            let target = if let Intent::Chase(target, _) = wish.intent { roster.get(target) } else { None };
            match target.map(|target| (target.who.id.get(), target.position().distance_squared(wish.from).to_bits())) {
                // An id has 42 bits at most, and the highest 22 of a distance are enough.
                Some((target, distance)) => chasers.push((target << 22 | u64::from(distance >> 10), who.id)),
                None => order.push(who.id),
            }
        }
        chasers.sort_by_key(|&(rank, _)| rank);
        order.extend(chasers.into_iter().map(|(_, id)| id));
        order
    }

    /// Gives the walkers the legs that they have decided on.
    fn set_legs(&self, roster: &Roster, mut movers: Pass<&'static mut BattleMove>, out: &mut Plans) {
        for (who, _) in self
            .wishes
            .iter()
            .zip(&self.fitted_legs)
            .filter(|(_, fitted)| fitted.instead.is_some())
            .map(|(wish, _)| wish)
        {
            movers.agenda.wake(who.id, [Duty::Steer]);
        }
        movers.each(Duty::Steer, |unit, mut movement, agenda| {
            let Some(((place, turn), wish)) = self.place(unit.who.id).zip(self.wish(unit.who.id)) else {
                return Wake::NextStep;
            };
            let (moves, mut stop, fitted) = (movement.bypass_change_detection(), wish.stop, &self.fitted_legs[place]);
            match fitted.jam {
                Some(jam) => **moves.jam.get_or_insert_default() = jam,
                None => moves.jam = None,
            }
            if let Some(leg) = &fitted.instead {
                moves.clear_leg();
                moves.walk = None;
                leg.iter().for_each(|&point| moves.extend_leg(point));
            }
            if !moves.has_leg() && stop != Some(Stop::Enemy) {
                stop = Some(Stop::Crowd);
                match (wish.intent, turn) {
                    (Intent::Flee, _) => moves.pursuit = Pursuit::Cornered,
                    (_, Turn::Decided(Wait::AtAnEnemy)) => moves.pursuit = Pursuit::Unreachable,
                    _ => {}
                }
            }
            if show(unit.who, moves, stop, wish.faces.and_then(|target| roster.get(target)), out) {
                movement.set_changed();
            }
            if movement.pursuit != Pursuit::None {
                wake_if_off_track(unit.who.id, &movement, agenda);
            }
            Wake::NextStep
        });
    }

    fn place(&self, id: UnitId) -> Option<(usize, Turn)> {
        self.turns.get(id.row())?.map(|(place, turn)| (place as usize, turn))
    }

    fn wish(&self, id: UnitId) -> Option<&Wish> {
        self.wishes[self.place(id)?.0].1.as_ref()
    }

    fn turn(&self, id: UnitId) -> Option<Turn> {
        self.place(id).map(|(_, turn)| turn)
    }

    fn set_turn(&mut self, id: UnitId, turn: Turn) {
        self.turns[id.row()].iter_mut().for_each(|(_, old)| *old = turn);
    }

    fn set_fitted_leg(&mut self, id: UnitId, fitted: FittedLeg) {
        if let Some((place, _)) = self.place(id) {
            self.fitted_legs[place] = fitted;
        }
    }
}
