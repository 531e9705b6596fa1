//! Reading a few units' data ahead of their visits.
//!
//! A large zone does not fit in the processor's nearer caches, and the units that are due lie scattered, so a visit mostly waits for
//! memory, one read after another. Reads that nothing depends on wait side by side. They change no result.

use std::hint::black_box;

use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;

use crate::unit::{AiSlots, Attacks, BattleMove, CallBuffer, CombatState, CombatTimers, MonAttrs, RuleMemory, Summon};

/// Data that a pass takes of each unit.
pub(crate) trait Fetch {
    /// Reads something of each cache line that it takes up.
    #[inline(always)]
    fn fetch(&self) {}

    /// The same for what it keeps on the heap, which can only be found once it has been read itself.
    #[inline(always)]
    fn fetch_heap(&self) {}
}

/// `Type: |it| its fields, its fields on the heap;`
macro_rules! fetch {
    ($($type:ty: |$it:ident| $own:expr $(, $heap:expr)?;)*) => {$(
        impl Fetch for $type {
            #[inline(always)]
            fn fetch(&self) {
                let $it = self;
                black_box($own);
            }

            $(
                #[inline(always)]
                fn fetch_heap(&self) {
                    let $it = self;
                    black_box($heap);
                }
            )?
        }
    )*};
}

fetch! {
    Transform: |it| it.translation.x;
    BattleMove: |it| (it.position.x, it.end.x, it.pursued_at, it.shape, it.claim.is_some()),
        it.trail.as_ref().map(|trail| (trail.shift.x, trail.stroll.is_some(), trail.rests_until, trail.route.is_some()));
    CombatState: |it| (it.state, it.target.is_some(), it.engaged_at), it.ledger.entries.len();
    CombatTimers: |it| it.active_at;
    MonAttrs: |it| it.hp, (it.pace(), it.active().len());
    Attacks: |it| it.ready_at, it.tactics.as_ref().map(|tactics| (tactics.casts.len(), tactics.flight.is_some()));
    RuleMemory: |it| it.0.is_some(), it.own.waiting.len();
    AiSlots: |it| it.fired;
}

impl Fetch for CallBuffer {}
impl Fetch for Summon {}
impl Fetch for bool {}
impl Fetch for () {}

/// `<Parameters> Type: |it| its parts;`
macro_rules! fetch_parts {
    ($(<$($part:ident),*> $type:ty: |$it:pat_param| $($each:expr),*;)*) => {$(
        impl<$($part: Fetch),*> Fetch for $type {
            #[inline(always)]
            fn fetch(&self) {
                let $it = self;
                $($each.into_iter().for_each(Fetch::fetch);)*
            }

            #[inline(always)]
            fn fetch_heap(&self) {
                let $it = self;
                $($each.into_iter().for_each(Fetch::fetch_heap);)*
            }
        }
    )*};
}

fetch_parts! {
    <A> &A: |it| [*it];
    <A> Mut<'_, A>: |it| [&**it];
    <A> Option<A>: |it| it;
    <A, B> (A, B): |(a, b)| [a], [b];
    <A, B, C> (A, B, C): |(a, b, c)| [a], [b], [c];
    <A, B, C, D> (A, B, C, D): |(a, b, c, d)| [a], [b], [c], [d];
    <A, B, C, D, E> (A, B, C, D, E): |(a, b, c, d, e)| [a], [b], [c], [d], [e];
    <A, B, C, D, E, F, G> (A, B, C, D, E, F, G): |(a, b, c, d, e, f, g)| [a], [b], [c], [d], [e], [f], [g];
}
