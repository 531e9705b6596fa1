//! A* from the goal outwards, so that one search serves every walker with that goal and can stop and resume.

use glam::{I16Vec2, IVec2, Vec2};

use crate::frontier::Frontier;
use crate::grid::Grid;
use crate::lattice::{Lattice, STEPS};
use crate::trip::Trip;

// Their ratio is √2 to one part in 100,000, and the longest possible route still fits a `u32`.
const STRAIGHT: u32 = 169;
const DIAGONAL: u32 = 239;

/// Stands for the step into a node from which the trip ends.
const LAST: u8 = 8;

/// The most steps between two points of a route. Points along a straight give a walker places to cut across to.
const LONGEST_PIECE: u32 = 6;

/// What a search knows of a node. It means nothing unless `generation` is the search's own.
#[derive(Clone, Copy, Default)]
struct Mark {
    cost: u32,
    generation: u16,
    /// Which of `STEPS` led here, once the node is settled.
    step: u8,
    settled: bool,
}

#[derive(Clone, Copy)]
struct Open {
    node: I16Vec2,
    cost: u32,
    step: u8,
}

/// The box of nodes that a search heads for.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Aim {
    low: IVec2,
    high: IVec2,
}

impl Aim {
    pub(crate) fn at(node: IVec2) -> Aim {
        Aim { low: node, high: node }
    }

    pub(crate) fn union(self, other: Aim) -> Aim {
        Aim { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    #[inline]
    fn estimate(&self, node: IVec2) -> u32 {
        let gap = (self.low - node).max(node - self.high).max(IVec2::ZERO).as_uvec2();
        gap.max_element() * STRAIGHT + gap.min_element() * (DIAGONAL - STRAIGHT)
    }
}

/// What is searched for. It stays the same from `Search::start` on.
pub(crate) struct Goal<'a> {
    pub(crate) lattice: &'a Lattice,
    /// Its `from` plays no part.
    pub(crate) trip: &'a Trip,
    /// How far outside the leash a walker may be on its way back in.
    pub(crate) leeway: f64,
}

pub(crate) enum Outcome {
    Found,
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
    /// Nodes taken from the frontier.
    spent: u64,
}

/// The memory of a search, reused by the next one.
#[derive(Default)]
pub(crate) struct Search {
    marks: Vec<Mark>,
    generation: u16,
    frontier: Frontier<Open>,
    aim: Option<Aim>,
    history: History,
}

impl Search {
    pub(crate) fn start(&mut self, goal: &Goal) {
        if self.generation == u16::MAX || self.marks.len() != goal.lattice.exits.len() {
            self.marks = vec![Mark::default(); goal.lattice.exits.len()];
            self.generation = 0;
        }
        self.generation += 1;
        self.frontier.reset(goal.lattice.last_nodes(goal.trip).map(|(node, left)| Open {
            node: node.as_i16vec2(),
            cost: (left * f64::from(STRAIGHT) + 0.5) as u32,
            step: LAST,
        }));
        self.aim = None;
        self.history.aims.clear();
        self.history.refusals.clear();
        self.history.spent = 0;
    }

    /// Nodes taken from the frontier since `start`.
    pub(crate) fn spent(&self) -> u64 {
        self.history.spent
    }

    /// Searches until the way from `entry` is known or `spent` reaches `limit`. Any `aim` gives the shortest way.
    pub(crate) fn reach(&mut self, grid: &Grid, goal: &Goal, entry: IVec2, aim: Aim, limit: u64) -> Outcome {
        if is_settled(&self.marks, self.generation, goal.lattice.index(entry)) {
            return Outcome::Found;
        }
        // Sight is checked this late because most places in range are never needed.
        let ends = |node, _| goal.trip.end_from(grid, goal.lattice.position(node)).is_some();
        self.advance(goal, Some(entry), aim, limit, ends)
    }

    #[cfg(feature = "serde")]
    pub(crate) fn history(&self) -> History {
        self.history.clone()
    }

    /// Starts, and searches as the search with this history did.
    #[cfg(feature = "serde")]
    pub(crate) fn replay(&mut self, goal: &Goal, history: &History) {
        self.start(goal);
        let limits = history.aims.iter().skip(1).map(|&(spent, _)| spent).chain([history.spent]);
        for (&(_, corners), limit) in history.aims.iter().zip(limits) {
            let [low, high] =
                corners.map(|node| Aim::at(IVec2::from(node).clamp(IVec2::ZERO, goal.lattice.frame.size - 1)));
            self.advance(goal, None, low.union(high), limit, |_, spent| {
                history.refusals.binary_search(&spent).is_err()
            });
        }
    }

    /// `ends` says whether the trip can end from a node, given that and what has been spent.
    #[inline]
    fn advance(
        &mut self,
        goal: &Goal,
        entry: Option<IVec2>,
        aim: Aim,
        limit: u64,
        ends: impl Fn(IVec2, u64) -> bool,
    ) -> Outcome {
        let (lattice, generation) = (goal.lattice, self.generation);
        if self.aim.replace(aim) != Some(aim) {
            self.history.aims.push((self.history.spent, [aim.low.into(), aim.high.into()]));
            self.frontier.rekey(|open| {
                let node = open.node.as_ivec2();
                (!is_settled(&self.marks, generation, lattice.index(node))).then(|| open.cost + aim.estimate(node))
            });
        }
        while self.history.spent < limit {
            let Some(open) = self.frontier.pop() else { return Outcome::NoRoute };
            let node = open.node.as_ivec2();
            if is_settled(&self.marks, generation, lattice.index(node)) {
                continue;
            }
            self.history.spent += 1;
            if open.step == LAST && !ends(node, self.history.spent) {
                self.history.refusals.push(self.history.spent);
                continue;
            }
            self.settle(goal, open, aim);
            if Some(node) == entry {
                return Outcome::Found;
            }
        }
        Outcome::OutOfBudget
    }

    #[inline]
    fn settle(&mut self, goal: &Goal, open: Open, aim: Aim) {
        let (lattice, generation, node) = (goal.lattice, self.generation, open.node.as_ivec2());
        let index = lattice.index(node);
        self.marks[index] = Mark { cost: open.cost, generation, step: open.step, settled: true };
        let mut exits = lattice.exits[index] & onward(goal, node, open.step);
        if goal.trip.leash.is_some() {
            exits &= leashed_steps(goal, node);
        }
        while exits != 0 {
            let step = exits.trailing_zeros() as u8;
            exits &= exits - 1;
            let next = node + STEPS[usize::from(step)];
            let cost = open.cost + if step.is_multiple_of(2) { STRAIGHT } else { DIAGONAL };
            let mark = &mut self.marks[lattice.index(next)];
            if mark.generation != generation || (cost < mark.cost && !mark.settled) {
                *mark = Mark { cost, generation, step, settled: false };
                self.frontier.push(cost + aim.estimate(next), Open { node: next.as_i16vec2(), cost, step });
            }
        }
    }

    /// The points that lead from `from` to the goal, through an `entry` that was found.
    pub(crate) fn trace(&self, grid: &Grid, goal: &Goal, from: Vec2, entry: IVec2) -> Vec<Vec2> {
        let mut points = Vec::with_capacity(16);
        let mut add = |point| {
            if point != *points.last().unwrap_or(&from) {
                points.push(point);
            }
        };
        let (mut node, mut heading, mut piece) = (entry, LAST, 0);
        loop {
            let step = self.marks[goal.lattice.index(node)].step;
            if step == LAST {
                break;
            }
            if step != heading || piece == LONGEST_PIECE {
                add(goal.lattice.position(node));
                (heading, piece) = (step, 0);
            }
            node -= STEPS[usize::from(step)];
            piece += 1;
        }
        let last = goal.lattice.position(node);
        add(last);
        add(goal.trip.end_from(grid, last).unwrap_or(last));
        points
    }
}

#[inline]
fn is_settled(marks: &[Mark], generation: u16, index: usize) -> bool {
    marks[index].generation == generation && marks[index].settled
}

/// The steps worth taking from a node that was entered by `step`.
#[inline]
fn onward(goal: &Goal, node: IVec2, step: u8) -> u8 {
    if step == LAST {
        return u8::MAX;
    }
    // Bit 0 is straight on. A sharper turn than these is always longer than a way that skips this node.
    let turns: u8 = if !step.is_multiple_of(2) {
        0b1000_0011
    } else if goal.trip.leash.is_some() {
        0b1100_0111
    } else {
        // Turning off a straight is no better than turning a node earlier, unless a wall was in the way there.
        let earlier = goal.lattice.exits[goal.lattice.index(node - STEPS[usize::from(step)])];
        let missed = !earlier.rotate_right(step.into());
        1 | ((missed & 0b10) * 0b11) | ((missed >> 7) * 0b1100_0000)
    };
    turns.rotate_left(step.into())
}

/// The steps that the leash allows. The search runs backwards, so it may leave the circle but never re-enter it.
fn leashed_steps(goal: &Goal, node: IVec2) -> u8 {
    let excess = |node| goal.trip.leash.map_or(0.0, |leash| leash.excess(goal.lattice.position(node)));
    let here = excess(node);
    if here < -2.0 * goal.lattice.frame.cell_size {
        return u8::MAX;
    }
    STEPS.iter().rev().fold(0, |bits, &step| {
        let there = excess(node + step);
        bits << 1 | u8::from(there <= goal.leeway && (here <= 0.0 || there > 0.0))
    })
}
