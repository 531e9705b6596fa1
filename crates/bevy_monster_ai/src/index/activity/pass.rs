//! One pass over the units that are due, on one thread or many, with the same result.

use std::{
    hint::black_box,
    sync::{Mutex, PoisonError},
};

use bevy_ecs::{
    prelude::*,
    query::{IterQueryData, QueryItem, ROQueryItem},
    system::SystemParam,
};

use super::{Activity, Duty, Wake, WakeAt, fetch::Fetch};
use crate::{
    index::Roster,
    settings::MonsterAiSettings,
    unit::{Unit, Who},
};

/// What the units of a pass decide that reaches beyond their own components.
pub(crate) trait Output: Default + Send {
    fn append(&mut self, other: Self);

    /// Puts it in the order of the units' ids, so that neither threads nor Bevy's tables show. One unit's items all
    /// come from one thread, and keep their order.
    fn sort(&mut self);
}

impl Output for () {
    fn append(&mut self, (): Self) {}

    fn sort(&mut self) {}
}

impl<T: Send> Output for Vec<(Who, T)> {
    fn append(&mut self, other: Self) {
        self.extend(other);
    }

    fn sort(&mut self) {
        self.sort_by_key(|(who, _)| who.id);
    }
}

impl<A: Output, B: Output> Output for (A, B) {
    fn append(&mut self, other: Self) {
        self.0.append(other.0);
        self.1.append(other.1);
    }

    fn sort(&mut self) {
        self.0.sort();
        self.1.sort();
    }
}

type Row<D> = (&'static mut Activity, &'static mut WakeAt, &'static Unit, D);

/// A query over units, with the components `D`, that skips those that are not due.
#[derive(SystemParam)]
pub(crate) struct Pass<'w, 's, D: IterQueryData + 'static> {
    units: Query<'w, 's, Row<D>>,
    settings: Res<'w, MonsterAiSettings>,
    roster: Res<'w, Roster>,
    /// How many units it visited last time, which says whether threads are worth waking.
    visited: Local<'s, usize>,
}

impl<'s, D: IterQueryData> Pass<'_, 's, D>
where
    for<'w> QueryItem<'w, 's, D>: Fetch,
{
    /// Calls `decide` for each unit that is due for `duty`. Its answer says when the duty next needs that unit.
    pub(crate) fn run<O: Output>(
        &mut self,
        duty: Duty,
        decide: impl Fn(&Unit, QueryItem<'_, 's, D>, &mut O) -> Wake + Sync,
    ) -> O {
        let skipping = self.settings.skipping;
        self.visit(duty, |(mut activity, mut wake_at, unit, parts), out| {
            let wake = decide(unit, parts, out);
            if skipping && wake != Wake::NextStep {
                activity.bypass_change_detection().rest(duty);
                if let Wake::At(time) = wake {
                    wake_at.0 = wake_at.0.min(time);
                    wake_at.1.wake_for(duty);
                }
            }
        })
    }

    /// Calls `decide` for the units that another pass keeps due for `duty`, and leaves them due.
    pub(crate) fn among<O: Output>(
        &mut self,
        duty: Duty,
        decide: impl Fn(&Unit, QueryItem<'_, 's, D>, &mut O) + Sync,
    ) -> O {
        self.visit(duty, |(_, _, unit, parts), out| decide(unit, parts, out))
    }

    pub(crate) fn get(&self, entity: Entity) -> Option<(&Unit, ROQueryItem<'_, 's, D>)> {
        self.units.get(entity).ok().map(|(_, _, unit, parts)| (unit, parts))
    }

    /// For more work on a unit that this step's pass has left due.
    pub(crate) fn get_mut(&mut self, entity: Entity) -> Option<(&Unit, QueryItem<'_, 's, D>)> {
        self.units.get_mut(entity).ok().map(|(_, _, unit, parts)| (unit, parts))
    }

    /// Makes a unit due for everything.
    pub(crate) fn wake(&mut self, entity: Entity) {
        if let Ok((mut activity, ..)) = self.units.get_mut(entity) {
            activity.bypass_change_detection().wake();
        }
    }

    fn visit<O: Output>(&mut self, duty: Duty, visit: impl Fn(QueryItem<'_, 's, Row<D>>, &mut O) + Sync) -> O {
        let (all, roster) = (Mutex::new((O::default(), 0)), &*self.roster);
        let visit_all = |rows: &mut Vec<QueryItem<'_, 's, Row<D>>>, out: &mut O| {
            for (_, _, unit, parts) in &*rows {
                black_box(unit.site);
                parts.fetch();
            }
            for (_, _, unit, parts) in &*rows {
                black_box(roster.get(unit.who.id));
                parts.fetch_heap();
            }
            rows.drain(..).for_each(|row| visit(row, out));
        };
        let queue = || Queue { rows: Vec::new(), out: O::default(), visited: 0, visit_all, all: &all };
        match self.settings.parallel && threads::are_worth_it(*self.visited) {
            #[cfg(feature = "parallel")]
            true => self.units.par_iter_mut().batching_strategy(threads::batches()).for_each_init(
                queue,
                #[inline(always)]
                |queue, row| queue.offer(row.0.is_due(duty), row),
            ),
            _ => {
                let mut queue = queue();
                self.units.iter_mut().for_each(
                    #[inline(always)]
                    |row| queue.offer(row.0.is_due(duty), row),
                );
            }
        }
        let (mut out, visited) = all.into_inner().unwrap_or_else(PoisonError::into_inner);
        *self.visited = visited;
        out.sort();
        out
    }
}

/// The units that one thread is about to visit. When it is dropped it visits the rest, and adds its output to `all`.
struct Queue<'a, R, O: Output, V: Fn(&mut Vec<R>, &mut O)> {
    rows: Vec<R>,
    out: O,
    visited: usize,
    visit_all: V,
    all: &'a Mutex<(O, usize)>,
}

impl<R, O: Output, V: Fn(&mut Vec<R>, &mut O)> Queue<'_, R, O, V> {
    /// The data of this many units fits in the nearest cache.
    const LONGEST: usize = 24;

    /// Most units are not due, so this test is inlined into the loop and the visits are kept out of it. That makes passing
    /// over a unit four times as fast.
    #[inline(always)]
    fn offer(&mut self, is_due: bool, row: R) {
        if is_due {
            self.rows.push(row);
            if self.rows.len() == Self::LONGEST {
                self.flush();
            }
        }
    }

    #[inline(never)]
    fn flush(&mut self) {
        self.visited += self.rows.len();
        (self.visit_all)(&mut self.rows, &mut self.out);
    }
}

impl<R, O: Output, V: Fn(&mut Vec<R>, &mut O)> Drop for Queue<'_, R, O, V> {
    fn drop(&mut self) {
        self.flush();
        let mut all = self.all.lock().unwrap_or_else(PoisonError::into_inner);
        let out = std::mem::take(&mut self.out);
        if all.1 == 0 {
            all.0 = out
        } else {
            all.0.append(out)
        }
        all.1 += self.visited;
    }
}

#[cfg(feature = "parallel")]
mod threads {
    use bevy_ecs::batching::BatchingStrategy;
    use bevy_tasks::ComputeTaskPool;

    /// With fewer units to visit, waking the pool costs more than it saves.
    const FEWEST: usize = 512;

    pub(super) fn are_worth_it(units: usize) -> bool {
        units >= FEWEST && ComputeTaskPool::try_get().is_some_and(|pool| pool.thread_num() > 1)
    }

    /// Fights cluster, so equal batches are unequal work, and each thread gets several.
    pub(super) fn batches() -> BatchingStrategy {
        BatchingStrategy::new().batches_per_thread(8).min_batch_size(256)
    }
}

#[cfg(not(feature = "parallel"))]
mod threads {
    pub(super) fn are_worth_it(_: usize) -> bool {
        false
    }
}
