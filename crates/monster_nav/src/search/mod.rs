//! Jump point search from the goal outwards, so that one search serves every walker with that goal and can stop and
//! resume.
//!
//! It is A* that goes diagonally first, and passes over the nodes of a straight until a corner lets it turn. It does not
//! stop for walkers, who may move or join while it waits. Each joins it at a stop in its own row or column.

mod frontier;
mod goal;
mod trail;
mod walker;

use glam::{IVec2, Vec2};

pub(crate) use self::frontier::Aim;
use self::frontier::Frontier;
pub(crate) use self::goal::Goal;
use self::trail::{NONE, STRAIGHT, Stop, StopId, Trail};
use self::walker::{Walker, Way};
use crate::grid::Grid;
use crate::lattice::{Run, STEPS, ones};

/// The most steps between two points of a route. Points along a straight give a walker places to cut across to.
const LONGEST_PIECE: u32 = 6;

/// A diagonal waits its turn in the frontier at every so many columns, so that it does not run far the wrong way.
const LONGEST_GLIDE: i32 = 32;

pub(crate) enum Outcome {
    Found(Way),
    NoRoute,
    OutOfBudget,
}

/// All that has steered a search since it started, besides its goal. Each number is what it had spent at the time.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct History {
    /// With the corners of each aim that it took.
    aims: Vec<(u64, [[i32; 2]; 2])>,
    /// When it found that the trip could not end from a node after all. That depends on the map at the time.
    refusals: Vec<u64>,
    /// Nodes gone on from.
    spent: u64,
}

/// The memory of a search, reused by the next one.
#[derive(Default)]
pub(crate) struct Search {
    trail: Trail,
    frontier: Frontier,
    /// Nodes on diagonals, which are gone on from at once: that is cheaper than sorting them into the frontier.
    gliding: Vec<Stop>,
    history: History,
}

impl Search {
    pub(crate) fn start(&mut self, goal: &Goal) {
        let ends = goal.lattice.last_nodes(goal.trip).map(|(node, left)| Stop {
            node: node.as_i16vec2(),
            cost: (left * f64::from(STRAIGHT) + 0.5) as u32,
            origin: NONE,
            step: 0,
        });
        self.frontier.reset(goal.lattice.frame.size, ends);
        self.trail.clear();
        self.gliding.clear();
        self.history.aims.clear();
        self.history.refusals.clear();
        self.history.spent = 0;
    }

    /// Nodes gone on from since `start`.
    pub(crate) fn spent(&self) -> u64 {
        self.history.spent
    }

    /// Searches until the way from `entry` is known or `spent` reaches `limit`. Any `aim` gives the shortest way.
    pub(crate) fn reach(&mut self, grid: &Grid, goal: &Goal, entry: IVec2, aim: Aim, limit: u64) -> Outcome {
        self.turn_to(aim);
        let mut walker = Walker { node: entry, best: None };
        self.trail.in_line_with(entry).for_each(|(id, stop)| walker.consider(goal, id, stop));
        while self.glide(goal, &mut walker, limit) {
            let Some((next, estimate)) = self.frontier.peek() else {
                return walker.best.map_or(Outcome::NoRoute, Outcome::Found);
            };
            if let Some(way) = walker.best.filter(|way| way.cost + aim.estimate(entry) <= estimate) {
                return Outcome::Found(way);
            }
            if self.history.spent >= limit {
                break;
            }
            // Sight is checked this late because most places in range are never needed.
            let ends = |node| goal.trip.end_from(grid, goal.lattice.position(node)).is_some();
            self.take(goal, &mut walker, next, ends);
        }
        Outcome::OutOfBudget
    }

    #[cfg(feature = "serde")]
    pub(crate) fn history(&self) -> History {
        self.history.clone()
    }

    /// Starts, and searches as the search with this history did.
    #[cfg(feature = "serde")]
    pub(crate) fn replay(&mut self, goal: &Goal, history: &History) {
        self.start(goal);
        let nobody = &mut Walker { node: IVec2::NEG_ONE, best: None };
        let limits = history.aims.iter().skip(1).map(|&(spent, _)| spent).chain([history.spent]);
        for (&(_, corners), limit) in history.aims.iter().zip(limits) {
            let [low, high] =
                corners.map(|node| Aim::at(IVec2::from(node).clamp(IVec2::ZERO, goal.lattice.frame.size - 1)));
            self.turn_to(low.union(high));
            while self.glide(goal, nobody, limit)
                && self.history.spent < limit
                && let Some((next, _)) = self.frontier.peek()
            {
                let spent = self.history.spent + 1;
                self.take(goal, nobody, next, |_| history.refusals.binary_search(&spent).is_err());
            }
        }
    }

    fn turn_to(&mut self, aim: Aim) {
        let corners = [aim.low.into(), aim.high.into()];
        if self.history.aims.last().is_none_or(|&(_, last)| last != corners) {
            self.history.aims.push((self.history.spent, corners));
            self.frontier.aim(aim);
        }
    }

    /// Goes on from the first stop of the frontier. `ends` says whether the trip can really end from a node.
    #[inline]
    fn take(&mut self, goal: &Goal, walker: &mut Walker, from: Stop, ends: impl Fn(IVec2) -> bool) {
        self.frontier.pop();
        self.history.spent += 1;
        let (node, is_end) = (from.node.as_ivec2(), from.origin == NONE);
        if is_end && !ends(node) {
            self.history.refusals.push(self.history.spent);
            return;
        }
        let id = self.trail.add(from);
        walker.consider(goal, id, from);
        if is_end {
            self.frontier.note(Stop { origin: id, ..from });
        }
        let hemmed_in = goal.is_hemmed_in(node);
        for step in ones(goal.onward(&from, hemmed_in).into()).map(|step| step as u32) {
            // The places to end lie side by side. Single steps let their ways compete before any of them runs far.
            if hemmed_in || is_end {
                self.frontier.offer(from.then(id, step, 1));
            } else if step.is_multiple_of(2) {
                self.run(goal, id, from, STEPS[step as usize]);
            } else {
                self.gliding.push(from.then(id, step, 1));
            }
        }
    }

    /// Follows the diagonals in hand, running straight out from each of their nodes. False if `limit` cuts that short.
    #[inline]
    fn glide(&mut self, goal: &Goal, walker: &mut Walker, limit: u64) -> bool {
        while let Some(mut from) = self.gliding.pop() {
            let heading = STEPS[from.step as usize];
            loop {
                let node = from.node.as_ivec2();
                if node.x % LONGEST_GLIDE == 0 || goal.is_hemmed_in(node) {
                    self.frontier.offer(from);
                    break;
                }
                if self.history.spent >= limit {
                    self.gliding.push(from);
                    return false;
                }
                self.history.spent += 1;
                let id = self.trail.add(from);
                walker.consider(goal, id, from);
                let along = self.run(goal, id, from, heading.with_y(0));
                let across = self.run(goal, id, from, heading.with_x(0));
                if along == 0 || across == 0 || !goal.lattice.is_open(node + heading) {
                    break;
                }
                from = from.then(id, from.step, 1);
            }
        }
        true
    }

    /// Goes straight on from a stop. Returns how many steps that took.
    #[inline(always)]
    fn run(&mut self, goal: &Goal, id: StopId, from: Stop, direction: IVec2) -> i32 {
        let Run { steps, goes_on } = goal.run(from.node.as_ivec2(), direction);
        if goes_on {
            let step = if direction.y == 0 { 2 - 2 * direction.x } else { 4 - 2 * direction.y };
            self.frontier.offer(from.then(id, step as u32, steps));
        }
        steps
    }

    /// The points that lead from `from` to the goal, through an `entry` and the way that was found from it.
    pub(crate) fn trace(&self, grid: &Grid, goal: &Goal, from: Vec2, entry: IVec2, way: Way) -> Vec<Vec2> {
        let mut points = Vec::with_capacity(16);
        let mut add = |point| {
            if point != *points.last().unwrap_or(&from) {
                points.push(point);
            }
        };
        let (mut node, mut heading, mut piece) = (entry, IVec2::ZERO, 0);
        for next in self.trail.way_from(way.through) {
            let step = (next.node.as_ivec2() - node).signum();
            while node != next.node.as_ivec2() {
                if step != heading || piece == LONGEST_PIECE {
                    add(goal.lattice.position(node));
                    (heading, piece) = (step, 0);
                }
                node += step;
                piece += 1;
            }
        }
        let last = goal.lattice.position(node);
        add(last);
        add(goal.trip.end_from(grid, last).unwrap_or(last));
        points
    }
}
