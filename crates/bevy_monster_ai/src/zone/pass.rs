//! One pass over all units, on one thread or many, with the same result.

use bevy_ecs::{
    prelude::*,
    query::{IterQueryData, QueryFilter, QueryItem},
};
use monster_nav::Trip;

use super::{agenda::Blow, scene::Scene};
use crate::{events::Report, reason::Reason, unit::Who};

/// What a unit decided that reaches beyond the components that its stage writes.
pub(crate) enum Change {
    Target(Option<Who>, Reason),
    Answer {
        caller: Entity,
        slot: u8,
        target: Who,
    },
    Alert(Entity),
    Threat(Who, f64),
    Leave(Reason),
    /// From `back` or `reborn` to `normal`.
    Recover(Reason),
    Report(Report),
}

/// What a walker needs from the state that all walkers share.
pub(crate) enum Ask {
    Place(Who),
    Route(Trip),
    NoRoute,
}

/// The output of a pass. Afterwards every list is in the order of the ids of the units that wrote it.
#[derive(Default)]
pub(crate) struct Out {
    pub changes: Vec<(Who, Change)>,
    pub blows: Vec<Blow>,
    pub asks: Vec<(Who, Ask)>,
    /// Units that the stage has more to do for.
    pub marked: Vec<Who>,
    /// Units whose place in the index may be out of date, in no stated order.
    pub moved: Vec<Who>,
}

impl Out {
    pub(crate) fn report(&mut self, who: Who, report: impl Into<Report>) {
        self.changes.push((who, Change::Report(report.into())));
    }

    /// The sorts are stable, and a unit's items all come from one thread, so their order stays.
    fn sort(&mut self) {
        self.changes.sort_by_key(|(who, _)| who.id);
        self.blows.sort_by_key(|blow| blow.source.map(|who| who.id));
        self.asks.sort_by_key(|(who, _)| who.id);
        self.marked.sort_by_key(|who| who.id);
    }
}

#[derive(Resource, Default)]
pub(crate) struct Pass {
    pub out: Out,
    #[cfg(feature = "parallel")]
    parts: threads::Parts,
}

impl Pass {
    /// Calls `decide` for each item that `wanted` accepts. `wanted` should read nothing but the unit's pulse.
    pub(crate) fn run<'s, D: IterQueryData, F: QueryFilter>(
        &mut self,
        scene: &Scene,
        query: &mut Query<'_, 's, D, F>,
        wanted: impl Fn(&QueryItem<'_, 's, D>) -> bool + Sync,
        decide: impl Fn(QueryItem<'_, 's, D>, &mut Out) + Sync,
    ) {
        #[cfg(feature = "parallel")]
        if threads::pay_off(scene) {
            query.par_iter_mut().batching_strategy(threads::batching()).for_each_init(
                || self.parts.borrow(),
                |part, item| {
                    if wanted(&item) {
                        decide(item, &mut part.out);
                    }
                },
            );
            self.parts.merge_into(&mut self.out);
            return self.out.sort();
        }
        let _ = scene;
        query.iter_mut().for_each(|item| {
            if wanted(&item) {
                decide(item, &mut self.out);
            }
        });
        self.out.sort();
    }
}

#[cfg(feature = "parallel")]
mod threads {
    use std::sync::{Mutex, MutexGuard, PoisonError};

    use bevy_ecs::batching::BatchingStrategy;
    use bevy_tasks::ComputeTaskPool;

    use super::{Out, Scene};

    /// With fewer units awake, waking the pool costs more than it saves.
    const WORTH_THREADS: usize = 2048;

    pub(super) fn pay_off(scene: &Scene) -> bool {
        scene.settings.parallel
            && scene.roster.awake() >= WORTH_THREADS
            && ComputeTaskPool::try_get().is_some_and(|pool| pool.thread_num() > 1)
    }

    pub(super) fn batching() -> BatchingStrategy {
        BatchingStrategy::new().batches_per_thread(8).min_batch_size(256)
    }

    /// Each batch writes a part of its own, and the parts keep their room from step to step.
    #[derive(Default)]
    pub(super) struct Parts(Mutex<Shelves>);

    #[derive(Default)]
    struct Shelves {
        empty: Vec<Out>,
        written: Vec<Out>,
    }

    pub(super) struct Part<'a> {
        pub out: Out,
        home: &'a Parts,
    }

    impl Drop for Part<'_> {
        fn drop(&mut self) {
            self.home.lock().written.push(std::mem::take(&mut self.out));
        }
    }

    impl Parts {
        fn lock(&self) -> MutexGuard<'_, Shelves> {
            self.0.lock().unwrap_or_else(PoisonError::into_inner)
        }

        pub(super) fn borrow(&self) -> Part<'_> {
            Part { out: self.lock().empty.pop().unwrap_or_default(), home: self }
        }

        pub(super) fn merge_into(&self, out: &mut Out) {
            let Shelves { empty, written } = &mut *self.lock();
            // Batches mostly hold ids in order, so joining them by their first ids leaves little to sort.
            fn join<T, K: Ord>(
                parts: &mut [Out],
                list: fn(&mut Out) -> &mut Vec<T>,
                key: fn(&T) -> K,
                into: &mut Vec<T>,
            ) {
                let mut lists: Vec<_> = parts.iter_mut().map(list).collect();
                lists.sort_by_key(|list| list.first().map(key));
                lists.into_iter().for_each(|list| into.append(list));
            }
            join(written, |part| &mut part.changes, |(who, _)| *who, &mut out.changes);
            join(written, |part| &mut part.blows, |blow| blow.source, &mut out.blows);
            join(written, |part| &mut part.asks, |(who, _)| *who, &mut out.asks);
            join(written, |part| &mut part.marked, |who| *who, &mut out.marked);
            written.iter_mut().for_each(|part| out.moved.append(&mut part.moved));
            empty.append(written);
        }
    }
}
