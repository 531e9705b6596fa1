//! The open list of a search: a priority queue that takes constant time.
//!
//! One step raises the estimate of a route's length by less than `WINDOW`, so a ring of that many stacks holds all
//! that a search pushes. Only its starting points can lie further ahead, and they wait in a sorted list.

use std::cmp::Reverse;

const WINDOW: usize = 512;

pub(crate) struct Frontier<T> {
    stacks: Box<[Vec<T>; WINDOW]>,
    /// One bit for each stack that is not empty.
    filled: [u64; WINDOW / 64],
    /// No item has a lower key.
    least: u32,
    /// Sorted with the lowest key last.
    far: Vec<(u32, T)>,
}

impl<T> Default for Frontier<T> {
    fn default() -> Self {
        Frontier { stacks: Box::new([const { Vec::new() }; WINDOW]), filled: [0; _], least: 0, far: Vec::new() }
    }
}

impl<T> Frontier<T> {
    /// Replaces the contents. They must be given keys by `rekey` before the first `pop`.
    pub(crate) fn reset(&mut self, items: impl Iterator<Item = T>) {
        self.empty_ring();
        self.far.clear();
        items.for_each(|item| self.far.push((0, item)));
    }

    /// Gives every item a new key, and drops those that get none.
    pub(crate) fn rekey(&mut self, key: impl Fn(&T) -> Option<u32>) {
        self.empty_ring();
        self.far.retain_mut(|(old, item)| key(item).map(|new| *old = new).is_some());
        self.far.sort_by_key(|&(key, _)| Reverse(key));
        self.least = 0;
    }

    /// `key` is at least that of the last item popped, and less than `WINDOW` above it.
    #[inline]
    pub(crate) fn push(&mut self, key: u32, item: T) {
        let slot = key as usize % WINDOW;
        self.stacks[slot].push(item);
        self.filled[slot / 64] |= 1 << (slot % 64);
    }

    /// Takes an item with the lowest key. Among equals it is the newest, which carries a search straight on.
    #[inline]
    pub(crate) fn pop(&mut self) -> Option<T> {
        let in_ring = self.least_in_ring();
        if let Some((key, item)) = self.far.pop_if(|(key, _)| in_ring.is_none_or(|least| *key < least)) {
            self.least = key;
            return Some(item);
        }
        self.least = in_ring?;
        let slot = self.least as usize % WINDOW;
        let item = self.stacks[slot].pop();
        self.filled[slot / 64] &= !(u64::from(self.stacks[slot].is_empty()) << (slot % 64));
        item
    }

    #[inline]
    fn least_in_ring(&self) -> Option<u32> {
        let mut key = self.least;
        for _ in 0..=self.filled.len() {
            let bits = self.filled[key as usize % WINDOW / 64] >> (key % 64);
            if bits != 0 {
                return Some(key + bits.trailing_zeros());
            }
            key = (key | 63) + 1;
        }
        None
    }

    fn empty_ring(&mut self) {
        for (word, bits) in self.filled.iter_mut().enumerate() {
            while *bits != 0 {
                let stack = &mut self.stacks[word * 64 + bits.trailing_zeros() as usize];
                self.far.extend(stack.drain(..).map(|item| (0, item)));
                *bits &= *bits - 1;
            }
        }
    }
}
