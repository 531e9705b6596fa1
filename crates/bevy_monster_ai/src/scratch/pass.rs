//! One pass over all units, on one thread or many, with the same result.

use std::ops::Range;

use bevy_ecs::{prelude::*, query::ArchetypeFilter};
use monster_nav::Trip;
use smallvec::SmallVec;

use super::rows::{WithActivity, visit};
use crate::{
    events::Report,
    formula::Luck,
    index::Scene,
    reason::Reason,
    scratch::{PendingDamage, mask},
    unit::{Activity, Who},
};

/// Fights cluster, so equal parts are unequal work.
const PARTS_PER_THREAD: usize = 16;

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
    pub blows: Vec<PendingDamage>,
    /// The source, victim, damage and luck of each blow that steals or burns, in no stated order between victims.
    pub spoils: Vec<(Who, Who, f64, Luck)>,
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

    fn append(&mut self, other: &mut Self) {
        self.changes.append(&mut other.changes);
        self.blows.append(&mut other.blows);
        self.spoils.append(&mut other.spoils);
        self.asks.append(&mut other.asks);
        self.marked.append(&mut other.marked);
        self.moved.append(&mut other.moved);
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
    /// The output of each part of a pass on threads. They keep their room from step to step.
    parts: Vec<Out>,
}

impl Pass {
    /// Calls `decide` for each unit whose activity is `wanted`.
    pub(crate) fn run<'s, D: WithActivity, F: ArchetypeFilter>(
        &mut self,
        scene: &Scene,
        query: &mut Query<'_, 's, D, F>,
        wanted: impl Fn(Activity) -> bool + Sync,
        decide: impl Fn(D::Item<'_, 's>, &mut Out) + Sync,
    ) {
        self.scan(scene, query, |columns, rows| mask(&D::activities(columns)[rows], &wanted), |_, _| (), decide);
    }

    /// As [`Self::run`], for the passes that most time goes to. `wanted` gives a [`mask`] of up to 64 rows. `prefetch`
    /// asks for what `decide` will need beyond a row's own components.
    pub(crate) fn scan<'s, D: WithActivity, F: ArchetypeFilter>(
        &mut self,
        scene: &Scene,
        query: &mut Query<'_, 's, D, F>,
        wanted: impl Fn(&D::Columns<'_>, Range<usize>) -> u64 + Sync,
        prefetch: impl Fn(&D::Columns<'_>, usize) + Sync,
        decide: impl Fn(D::Item<'_, 's>, &mut Out) + Sync,
    ) {
        let scan_table = |columns, out: &mut Out| visit::<D, _>(columns, &wanted, &prefetch, &decide, out);
        // This cannot fail: every component of a unit is stored in tables.
        let mut tables: SmallVec<[_; 4]> = query.contiguous_iter_mut().into_iter().flatten().map(D::table).collect();
        let threads = threads::count(scene);
        if threads < 2 {
            tables.iter_mut().for_each(|table| scan_table(D::columns(table), &mut self.out));
            return self.out.sort();
        }

        let (size, mut parts) = (scene.roster.len().div_ceil(threads * PARTS_PER_THREAD), Vec::new());
        for mut columns in tables.iter_mut().map(D::columns) {
            while let left @ 1.. = D::activities(&columns).len() {
                parts.push(D::cut(&mut columns, size.min(left)));
            }
        }
        if self.parts.len() < parts.len() {
            self.parts.resize_with(parts.len(), Out::default);
        }
        // This thread's parts come first, so they need no copying.
        threads::run(
            threads,
            parts.into_iter().zip(&mut self.parts),
            |(columns, _)| scan_table(columns, &mut self.out),
            |(columns, out)| scan_table(columns, out),
        );
        self.parts.iter_mut().for_each(|part| self.out.append(part));
        self.out.sort();
    }
}

#[cfg(feature = "parallel")]
mod threads {
    use std::{iter::from_fn, sync::Mutex};

    use bevy_tasks::ComputeTaskPool;

    /// With fewer units awake, waking the pool costs more than it saves.
    const WORTH_THREADS: usize = 2048;

    pub(super) fn count(scene: &super::Scene) -> usize {
        let worth_it = scene.settings.parallel && scene.roster.awake() >= WORTH_THREADS;
        ComputeTaskPool::try_get().filter(|_| worth_it).map_or(1, |pool| pool.thread_num())
    }

    /// The calling thread does jobs from the front with `own`, and its helpers from the back with `help`. From pass to
    /// pass most rows then stay in one core's cache.
    pub(super) fn run<J>(
        threads: usize,
        jobs: impl DoubleEndedIterator<Item = J> + Send,
        own: impl FnMut(J),
        help: impl Fn(J) + Sync,
    ) {
        let jobs = Mutex::new(jobs);
        ComputeTaskPool::get().scope(|scope| {
            for _ in 1..threads {
                scope.spawn(async { from_fn(|| jobs.lock().ok()?.next_back()).for_each(&help) });
            }
            from_fn(|| jobs.lock().ok()?.next()).for_each(own);
        });
    }
}

#[cfg(not(feature = "parallel"))]
mod threads {
    pub(super) fn count(_: &super::Scene) -> usize {
        1
    }

    pub(super) fn run<J>(_: usize, jobs: impl Iterator<Item = J>, own: impl FnMut(J), _: impl Fn(J)) {
        jobs.for_each(own);
    }
}
