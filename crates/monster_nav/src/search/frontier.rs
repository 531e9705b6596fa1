//! The stops that wait for a search to go on from them, the most promising first.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::{I16Vec2, IVec2};

use super::trail::{DIAGONAL, NONE, STRAIGHT, Stop};

/// The box of nodes that a search heads for.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Aim {
    pub(super) low: IVec2,
    pub(super) high: IVec2,
}

impl Aim {
    pub(crate) fn at(node: IVec2) -> Aim {
        Aim { low: node, high: node }
    }

    pub(crate) fn union(self, other: Aim) -> Aim {
        Aim { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    /// The cost of getting there from a node if nothing is in the way.
    #[inline]
    pub(super) fn estimate(&self, node: IVec2) -> u32 {
        let gap = (self.low - node).max(node - self.high).max(IVec2::ZERO).as_uvec2();
        gap.max_element() * STRAIGHT + gap.min_element() * (DIAGONAL - STRAIGHT)
    }
}

/// The estimate of the whole way, above the number of the offer. The newest of equals comes first, which carries a
/// search straight on.
type Key = Reverse<u64>;

#[inline]
fn key(offer: usize, stop: &Stop, aim: Aim) -> Key {
    Reverse(u64::from(stop.cost + aim.estimate(stop.node.as_ivec2())) << 32 | u64::from(!(offer as u32)))
}

#[inline]
fn offer_of(key: Key) -> usize {
    !(key.0 as u32) as usize
}

#[derive(Default)]
pub(super) struct Frontier {
    offers: Vec<Stop>,
    waiting: BinaryHeap<Key>,
    aim: Aim,
    /// Until then the places to end are offers, and do not wait yet.
    is_aimed: bool,
    width: usize,
    /// For each node, the number of its best offer. It is never cleared: an entry counts if that offer is for the node.
    best: Vec<u32>,
}

impl Frontier {
    /// Starts with the nodes from which a trip might end. It must be aimed before the first `peek`.
    pub(super) fn reset(&mut self, size: IVec2, ends: impl Iterator<Item = Stop>) {
        self.width = size.x as usize;
        if self.best.len() != size.element_product() as usize {
            self.best = vec![0; size.element_product() as usize];
        }
        self.offers.clear();
        ends.for_each(|end| self.offers.push(end));
        self.waiting.clear();
        self.is_aimed = false;
    }

    pub(super) fn aim(&mut self, aim: Aim) {
        let mut waiting = std::mem::take(&mut self.waiting).into_vec();
        if std::mem::replace(&mut self.is_aimed, true) {
            waiting.iter_mut().for_each(|old| *old = key(offer_of(*old), &self.offers[offer_of(*old)], aim));
        } else {
            waiting.extend(self.offers.iter().enumerate().map(|(offer, end)| key(offer, end, aim)));
        }
        (self.aim, self.waiting) = (aim, waiting.into());
    }

    #[inline]
    fn index(&self, node: I16Vec2) -> usize {
        node.y as usize * self.width + node.x as usize
    }

    /// Whether a node has an offer that costs less than this. A place to end does not count: it may yet be refused.
    #[inline]
    fn has_under(&self, node: I16Vec2, cost: u32) -> bool {
        let best = self.offers.get(self.best[self.index(node)] as usize);
        best.is_some_and(|best| best.node == node && best.origin != NONE && best.cost < cost)
    }

    /// Notes a way to a node, so that no other is taken unless it is shorter.
    #[inline]
    pub(super) fn note(&mut self, stop: Stop) {
        let index = self.index(stop.node);
        self.best[index] = self.offers.len() as u32;
        self.offers.push(stop);
    }

    /// Lets a stop wait, if it is the best way to its node so far.
    #[inline(always)]
    pub(super) fn offer(&mut self, stop: Stop) {
        if !self.has_under(stop.node, stop.cost + 1) {
            self.waiting.push(key(self.offers.len(), &stop, self.aim));
            self.note(stop);
        }
    }

    /// The first stop and its estimate, after dropping those that a better way has made needless.
    #[inline]
    pub(super) fn peek(&mut self) -> Option<(Stop, u32)> {
        loop {
            let first = *self.waiting.peek()?;
            let stop = self.offers[offer_of(first)];
            if !self.has_under(stop.node, stop.cost) {
                return Some((stop, (first.0 >> 32) as u32));
            }
            self.waiting.pop();
        }
    }

    #[inline]
    pub(super) fn pop(&mut self) {
        self.waiting.pop();
    }
}
