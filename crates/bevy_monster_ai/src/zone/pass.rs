//! One pass over all units, on one thread or many, with the same result.

use std::{hint::black_box, ops::Range};

use bevy_ecs::{prelude::*, query::ArchetypeFilter};
use monster_nav::Trip;

use super::{
    agenda::Blow,
    cells::bits,
    rows::{Pulsed, mask},
    scene::Scene,
};
use crate::{
    events::Report,
    formula::Rolled,
    reason::Reason,
    unit::{Pulse, Who},
};

/// What a unit decided that reaches beyond the components that its stage writes.
pub(crate) enum Change {
    Target(Option<Who>, Reason),
    Answer {
        caller: Entity,
        slot: u8,
        target: Who,
    },
    Alert(Entity),
    /// An enemy has attacked it.
    Provoked,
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
    /// The source, victim and roll of each blow that steals or burns, in no stated order between victims.
    pub spoils: Vec<(Who, Who, Rolled)>,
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
    /// Calls `decide` for each unit whose pulse is `wanted`.
    pub(crate) fn run<'s, D: Pulsed, F: ArchetypeFilter>(
        &mut self,
        scene: &Scene,
        query: &mut Query<'_, 's, D, F>,
        wanted: impl Fn(Pulse) -> bool + Sync,
        decide: impl Fn(D::Item<'_, 's>, &mut Out) + Sync,
    ) {
        self.scan(scene, query, |columns, rows| mask(&D::pulses(columns)[rows], &wanted), |_, _| (), decide);
    }

    /// As [`Self::run`], for the passes that most time goes to. `wanted` gives a [`mask`] of up to 64 rows. `warm` reads
    /// what `decide` will need of a row: doing that for all wanted rows first lets their cache misses overlap.
    pub(crate) fn scan<'s, D: Pulsed, F: ArchetypeFilter, W>(
        &mut self,
        scene: &Scene,
        query: &mut Query<'_, 's, D, F>,
        wanted: impl Fn(&D::Columns<'_>, Range<usize>) -> u64 + Sync,
        warm: impl Fn(&D::Columns<'_>, usize) -> W + Sync,
        decide: impl Fn(D::Item<'_, 's>, &mut Out) + Sync,
    ) {
        let scan_table = |mut columns: D::Columns<'_>, out: &mut Out| {
            let len = D::pulses(&columns).len();
            for start in (0..len).step_by(64) {
                let chosen = wanted(&columns, start..len.min(start + 64));
                let rows = || bits(chosen).map(|bit| start + usize::from(bit));
                if scene.roster.is_large() {
                    rows().for_each(|row| _ = black_box(warm(&columns, row)));
                }
                rows().for_each(|row| decide(D::row(&mut columns, row), out));
            }
        };
        // Neither can fail: every component of a unit is stored in tables.
        #[cfg(feature = "parallel")]
        if threads::pay_off(scene)
            && let Ok(tables) = query.contiguous_par_iter_mut()
        {
            let scan_part = |part: &mut threads::Part, table| scan_table(D::columns(table), &mut part.out);
            tables.batching_strategy(threads::batching()).for_each_init(|| self.parts.borrow(), scan_part);
            self.parts.merge_into(&mut self.out);
            return self.out.sort();
        }
        query
            .contiguous_iter_mut()
            .into_iter()
            .flatten()
            .for_each(|table| scan_table(D::columns(table), &mut self.out));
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
            for part in &mut *written {
                out.moved.append(&mut part.moved);
                out.spoils.append(&mut part.spoils);
            }
            empty.append(written);
        }
    }
}
