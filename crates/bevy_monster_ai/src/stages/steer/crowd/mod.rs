//! Solid bodies. Plans take no notice of bodies; this then fits the legs to each other, one unit at a time.
//!
//! Each walker takes as much of its leg as is free of where the others will stand, or veers or steps aside. Whoever is in its
//! way goes first, so a column moves as one. Those who are left standing in each other then make room.

mod obstacles;
mod queue;
mod room;
mod walk;
mod way;

use std::hint::black_box;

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

const FETCHED_AT_ONCE: usize = 16;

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
struct Verdict {
    /// The leg that it takes if its own is not free, which may be empty.
    instead: Option<Leg>,
    jam: Option<Jam>,
}

/// The walkers of a step.
#[derive(Default)]
pub(crate) struct Walkers {
    /// As in [`Plans`].
    wishes: Vec<(Who, Option<Wish>)>,
    /// One for each of those.
    verdicts: Vec<Verdict>,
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
    mut units: Pass<()>,
) -> (Plans, Walkers, Vec<(Who, ())>) {
    let (roster, settings) = (&*senses.roster, &senses.settings);
    if !settings.solid {
        return (plans, Walkers::default(), Vec::new());
    }
    let walkers = Walkers::new(std::mem::take(&mut plans.wishes));
    let disc = |id| roster.present(id).map(|seen| Disc { id, at: seen.position(), radius: seen.radius });
    let mut changed = units.run(Duty::Room, |unit, (), changed: &mut Vec<_>| {
        // Most have ended their last leg where it was to end, and are about to take their turn.
        if walkers.turn(unit.who.id).is_none() || !disc(unit.who.id).is_some_and(|disc| bodies.has(unit.site, disc)) {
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
    changed.retain(|(who, ())| walkers.turn(who.id).is_none() && !senses.sites.is_still(roster.site_of(who.id)));
    (plans, walkers, changed)
}

pub(crate) fn keep_apart(
    In((mut plans, mut walkers, changed)): In<(Plans, Walkers, Vec<(Who, ())>)>,
    senses: Senses,
    mut bodies: ResMut<Bodies>,
    mut passes: ParamSet<(Pass<Mover>, Pass<&mut BattleMove>)>,
) -> Plans {
    if !senses.settings.solid {
        return plans;
    }
    let order = walkers.front_first(&senses.roster);
    let mut crowd = Crowd::new(&senses, &mut bodies, &mut walkers, passes.p0());
    for batch in order.chunks(FETCHED_AT_ONCE) {
        batch.iter().for_each(|&id| crowd.fetch(id));
        for &id in batch {
            crowd.scene = senses.scene(senses.roster.site_of(id));
            crowd.decide(id, 0);
        }
    }
    for (who, ()) in changed {
        crowd.look_for_overlaps(who.id);
    }
    let crowded = crowd.crowded_bodies();

    plans.findings.extend(walkers.set_legs(&senses.roster, passes.p1()).findings);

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

    /// Reads a walker's data ahead of its turn, for the reason that a [`Pass`] does. It changes no result.
    fn fetch(&self, id: UnitId) {
        let (zone, verdict) =
            (self.scene.roster.zone, self.walkers.place(id).map(|(place, _)| &self.walkers.verdicts[place]));
        black_box((self.walkers.wish(id).copied(), zone.present(id).map(Seen::position)));
        black_box((self.bodies.get(id).is_some(), verdict.map(|it| (it.instead.is_some(), it.jam.is_some()))));
    }
}

impl Walkers {
    /// A unit's later plan takes the place of its earlier one.
    fn new(wishes: Vec<(Who, Option<Wish>)>) -> Self {
        let mut turns = Vec::new();
        for (place, (who, wish)) in (0..).zip(&wishes) {
            turns.resize(turns.len().max(who.id.row() + 1), None);
            turns[who.id.row()] = wish.is_some().then_some((place, Turn::ToCome));
        }
        Self { verdicts: vec![Verdict::default(); wishes.len()], wishes, turns, obstacles: Obstacles::default() }
    }

    /// Chasers by target, the nearest first. Few then find one in their way that has yet to go.
    fn front_first(&self, roster: &Roster) -> Vec<UnitId> {
        let rank = |(who, wish): &(Who, Option<Wish>)| {
            let wish = wish.as_ref()?;
            let target = if let Intent::Chase(target, _) = wish.intent { roster.get(target) } else { None };
            let distance = target.map_or(0, |target| target.position().distance_squared(wish.from).to_bits());
            // An id has 42 bits at most, and the highest 22 of a distance are enough.
            Some((target.map_or(0, |target| target.who.id.get()) << 22 | u64::from(distance >> 10), who.id))
        };
        let mut order: Vec<_> = self.wishes.iter().filter_map(rank).collect();
        order.sort_unstable();
        order.into_iter().map(|(_, id)| id).collect()
    }

    /// Gives the walkers the legs that they have decided on.
    fn set_legs(&self, roster: &Roster, mut movers: Pass<&mut BattleMove>) -> Plans {
        movers.among(Duty::Steer, |unit, mut movement, out: &mut Plans| {
            let Some(((place, turn), wish)) = self.place(unit.who.id).zip(self.wish(unit.who.id)) else { return };
            let (moves, mut stop, verdict) = (movement.bypass_change_detection(), wish.stop, &self.verdicts[place]);
            moves.jam = verdict.jam;
            if let Some(leg) = &verdict.instead {
                moves.clear_leg();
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
        })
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

    fn set_verdict(&mut self, id: UnitId, verdict: Verdict) {
        if let Some((place, _)) = self.place(id) {
            self.verdicts[place] = verdict;
        }
    }
}
