//! One pass over the units that are due, on one thread or many, with the same result.

use bevy_ecs::{
    prelude::*,
    query::{IterQueryData, QueryItem, ROQueryItem},
    system::SystemParam,
};

use super::{Activity, Duty, Wake, WakeAt};
use crate::{
    settings::MonsterAiSettings,
    unit::{Unit, Who},
};

/// What the units of a pass decide that reaches beyond their own components.
pub(crate) trait Output: Default + Send {
    #[cfg(feature = "parallel")]
    fn append(&mut self, other: Self);

    /// Puts it in the order of the units' ids, so that neither threads nor Bevy's tables show. One unit's items all
    /// come from one thread, and keep their order.
    fn sort(&mut self);
}

impl Output for () {
    #[cfg(feature = "parallel")]
    fn append(&mut self, (): Self) {}

    fn sort(&mut self) {}
}

impl<T: Send> Output for Vec<(Who, T)> {
    #[cfg(feature = "parallel")]
    fn append(&mut self, other: Self) {
        self.extend(other);
    }

    fn sort(&mut self) {
        self.sort_by_key(|(who, _)| who.id);
    }
}

impl<A: Output, B: Output> Output for (A, B) {
    #[cfg(feature = "parallel")]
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
    /// How many units it visited last time, which says whether threads are worth waking.
    visited: Local<'s, usize>,
}

impl<'s, D: IterQueryData> Pass<'_, 's, D> {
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
        let mut all = (O::default(), 0);
        match self.settings.parallel && threads::are_worth_it(*self.visited) {
            #[cfg(feature = "parallel")]
            true => {
                let mut parts = bevy_utils::Parallel::default();
                let rows = self.units.par_iter_mut().batching_strategy(threads::batches());
                rows.for_each_init(
                    || parts.borrow_local_mut(),
                    #[inline(always)]
                    |part, row| if_due::<D, O>(duty, row, &visit, part),
                );
                for (out, visited) in parts.iter_mut().map(std::mem::take) {
                    all.0.append(out);
                    all.1 += visited;
                }
            }
            _ => self.units.iter_mut().for_each(
                #[inline(always)]
                |row| if_due::<D, O>(duty, row, &visit, &mut all),
            ),
        }
        *self.visited = all.1;
        all.0.sort();
        all.0
    }
}

/// Most units are not due, so this test is inlined into the loop and the visit is kept out of it. That makes passing
/// over a unit four times as fast.
#[inline(always)]
fn if_due<'w, 's, D: IterQueryData + 'static, O>(
    duty: Duty,
    (activity, wake_at, unit, parts): QueryItem<'w, 's, Row<D>>,
    visit: &impl Fn(QueryItem<'w, 's, Row<D>>, &mut O),
    (out, visited): &mut (O, usize),
) {
    #[inline(never)]
    fn call<R, O>(visit: &impl Fn(R, &mut O), row: R, out: &mut O) {
        visit(row, out);
    }
    if activity.is_due(duty) {
        *visited += 1;
        call(visit, (activity, wake_at, unit, parts), out);
    }
}

#[cfg(feature = "parallel")]
mod threads {
    use bevy_ecs::batching::BatchingStrategy;
    use bevy_tasks::ComputeTaskPool;

    /// With fewer units to visit, waking the pool costs more than it saves.
    const FEWEST: usize = 2048;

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
