//! A query's tables as plain columns, so that a pass can scan one column and touch only the rows that it wants.

use std::{
    ops::{Deref, Range},
    panic::Location,
};

use bevy_ecs::{
    change_detection::{ContiguousComponentTicksMut, MaybeLocation, Tick},
    component::Mutable,
    prelude::*,
    query::ContiguousQueryData,
};

use crate::index::cells::bits;
use crate::unit::Activity;

/// Query data whose rows can be picked by index. They come out as the items that the query would give.
///
/// Tables are cut up here, as Bevy 0.20.1's own parallel form of this fails a debug assertion on read-only columns.
pub(crate) trait Rows: ContiguousQueryData {
    /// Holds what the columns borrow.
    type Table<'w>;
    type Columns<'a>: Send;

    fn table<'w>(contiguous: Self::Contiguous<'w, '_>) -> Self::Table<'w>;

    fn columns<'a>(table: &'a mut Self::Table<'_>) -> Self::Columns<'a>;

    /// Takes the first `count` rows off. There must be as many.
    fn cut<'a>(columns: &mut Self::Columns<'a>, count: usize) -> Self::Columns<'a>;

    fn row<'a, 's>(columns: &'a mut Self::Columns<'_>, index: usize) -> Self::Item<'a, 's>;

    /// [`prefetch`]es a row.
    fn prefetch(_: &Self::Columns<'_>, _index: usize) {}
}

/// Query data that begins with the unit's activity.
pub(crate) trait WithActivity: Rows {
    fn activities<'a>(columns: &'a Self::Columns<'_>) -> &'a [Activity];
}

impl<T: Component> Rows for &T {
    type Table<'w> = &'w [T];
    type Columns<'a> = &'a [T];

    fn table<'w>(column: Self::Contiguous<'w, '_>) -> &'w [T] {
        column
    }

    fn columns<'a>(column: &'a mut &[T]) -> &'a [T] {
        column
    }

    #[inline]
    fn cut<'a>(column: &mut Self::Columns<'a>, count: usize) -> Self::Columns<'a> {
        let (front, rest) = column.split_at(count);
        *column = rest;
        front
    }

    #[inline]
    fn row<'a, 's>(column: &'a mut &[T], index: usize) -> Self::Item<'a, 's> {
        &column[index]
    }

    #[inline(always)]
    fn prefetch(column: &&[T], index: usize) {
        prefetch(column, index);
    }
}

impl<R: Rows> Rows for Option<R> {
    type Table<'w> = Option<R::Table<'w>>;
    type Columns<'a> = Option<R::Columns<'a>>;

    fn table<'w>(column: Self::Contiguous<'w, '_>) -> Self::Table<'w> {
        column.map(R::table)
    }

    fn columns<'a>(column: &'a mut Self::Table<'_>) -> Self::Columns<'a> {
        column.as_mut().map(R::columns)
    }

    #[inline]
    fn cut<'a>(column: &mut Self::Columns<'a>, count: usize) -> Self::Columns<'a> {
        column.as_mut().map(|column| R::cut(column, count))
    }

    #[inline]
    fn row<'a, 's>(column: &'a mut Self::Columns<'_>, index: usize) -> Self::Item<'a, 's> {
        column.as_mut().map(|column| R::row(column, index))
    }

    #[inline(always)]
    fn prefetch(column: &Self::Columns<'_>, index: usize) {
        column.iter().for_each(|column| R::prefetch(column, index));
    }
}

impl<T: Component> Rows for Has<T> {
    type Table<'w> = bool;
    type Columns<'a> = bool;

    fn table<'w>(has: Self::Contiguous<'w, '_>) -> Self::Table<'w> {
        has
    }

    fn columns(has: &mut bool) -> bool {
        *has
    }

    fn cut<'a>(has: &mut Self::Columns<'a>, _: usize) -> Self::Columns<'a> {
        *has
    }

    #[inline]
    fn row<'a, 's>(has: &'a mut bool, _: usize) -> Self::Item<'a, 's> {
        *has
    }
}

pub(crate) struct ColumnMut<'a, T> {
    values: &'a mut [T],
    changed: &'a mut [Tick],
    last_run: Tick,
    this_run: Tick,
    /// Bevy lends a column's added and changed ticks only one at a time, and no pass asks what was added or by whom.
    unused: (Tick, MaybeLocation),
}

impl<T> ColumnMut<'_, T> {
    /// The [`mask`] of the rows that have changed since the system last ran, at a tick that `counts`.
    #[inline]
    pub(crate) fn changed(&self, rows: Range<usize>, counts: impl Fn(Tick) -> bool) -> u64 {
        mask(&self.changed[rows], |tick| tick.is_newer_than(self.last_run, self.this_run) & counts(tick))
    }
}

impl<T> Deref for ColumnMut<'_, T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        self.values
    }
}

impl<T: Component<Mutability = Mutable>> Rows for &mut T {
    type Table<'w> = (&'w mut [T], ContiguousComponentTicksMut<'w>);
    type Columns<'a> = ColumnMut<'a, T>;

    fn table<'w>(mut column: Self::Contiguous<'w, '_>) -> Self::Table<'w> {
        // Rows cannot mark their whole column changed, so one that keeps such a mark gets it here.
        if T::HAS_SUMMARY_TICK {
            column.reborrow().slice(0..0).mark_all_as_changed();
        }
        ContiguousMut::bypass_change_detection_split(column)
    }

    fn columns<'a>((values, ticks): &'a mut Self::Table<'_>) -> ColumnMut<'a, T> {
        let (last_run, this_run) = (ticks.last_run(), ticks.this_run());
        let unused = (last_run, MaybeLocation::new(Location::caller()));
        ColumnMut { values, changed: ticks.changed_mut(), last_run, this_run, unused }
    }

    #[inline]
    fn cut<'a>(column: &mut Self::Columns<'a>, count: usize) -> Self::Columns<'a> {
        let (values, changed);
        (values, column.values) = std::mem::take(&mut column.values).split_at_mut(count);
        (changed, column.changed) = std::mem::take(&mut column.changed).split_at_mut(count);
        ColumnMut { values, changed, ..*column }
    }

    #[inline]
    fn row<'a, 's>(column: &'a mut ColumnMut<'_, T>, index: usize) -> Self::Item<'a, 's> {
        let ColumnMut { values, changed, last_run, this_run, unused: (added, caller) } = column;
        Mut::new(&mut values[index], added, &mut changed[index], None, *last_run, *this_run, caller.as_mut())
    }

    #[inline(always)]
    fn prefetch(column: &ColumnMut<T>, index: usize) {
        prefetch(column.values, index);
    }
}

/// Implements the traits for tuples of each length, adding the fields in brackets one at a time.
macro_rules! tuples {
    ([] $($name:ident $at:tt)*) => {};
    ([$next:ident $next_at:tt $($rest:tt)*] $($name:ident $at:tt)*) => {
        tuples!(@rows $($name $at)* $next $next_at);
        tuples!([$($rest)*] $($name $at)* $next $next_at);
    };
    (@rows $($name:ident $at:tt)*) => {
        impl<P: Rows, $($name: Rows),*> Rows for (P, $($name),*) {
            type Table<'w> = (P::Table<'w>, $($name::Table<'w>),*);
            type Columns<'a> = (P::Columns<'a>, $($name::Columns<'a>),*);

            fn table<'w>(table: Self::Contiguous<'w, '_>) -> Self::Table<'w> {
                (P::table(table.0), $($name::table(table.$at)),*)
            }

            fn columns<'a>(table: &'a mut Self::Table<'_>) -> Self::Columns<'a> {
                (P::columns(&mut table.0), $($name::columns(&mut table.$at)),*)
            }

            #[inline(always)]
            fn cut<'a>(columns: &mut Self::Columns<'a>, count: usize) -> Self::Columns<'a> {
                (P::cut(&mut columns.0, count), $($name::cut(&mut columns.$at, count)),*)
            }

            #[inline(always)]
            fn row<'a, 's>(columns: &'a mut Self::Columns<'_>, index: usize) -> Self::Item<'a, 's> {
                (P::row(&mut columns.0, index), $($name::row(&mut columns.$at, index)),*)
            }

            #[inline(always)]
            fn prefetch(columns: &Self::Columns<'_>, index: usize) {
                $($name::prefetch(&columns.$at, index);)*
            }
        }

        tuples!(@pulsed &Activity, $($name)*);
        tuples!(@pulsed &mut Activity, $($name)*);
    };
    (@pulsed $activity:ty, $($name:ident)*) => {
        impl<$($name: Rows),*> WithActivity for ($activity, $($name),*) {
            fn activities<'a>(columns: &'a Self::Columns<'_>) -> &'a [Activity] {
                &columns.0
            }
        }
    };
}

tuples!([A 1 B 2 C 3 D 4 E 5 F 6 G 7]);

/// How many wanted rows [`visit`] gathers before it works on them.
const BUNCH: usize = 256;
/// How many rows ahead of its work it prefetches what a row refers to. The row itself comes twice as early.
const LEAD: usize = 8;

/// Calls `decide` for each row that is `wanted`, in order, with its memory asked for ahead of time.
pub(crate) fn visit<'s, D: WithActivity, O>(
    mut columns: D::Columns<'_>,
    wanted: &impl Fn(&D::Columns<'_>, Range<usize>) -> u64,
    prefetch: &impl Fn(&D::Columns<'_>, usize),
    decide: &impl Fn(D::Item<'_, 's>, &mut O),
    out: &mut O,
) {
    let len = D::activities(&columns).len();
    // This shows the compiler that the columns are equally long, so that one bounds check serves them all.
    let mut columns = D::cut(&mut columns, len);
    let (mut rows, mut next) = ([0; BUNCH + 64 + 2 * LEAD], 0);
    while next < len {
        let (start, mut count) = (next, 0);
        while count < BUNCH && next < len {
            let chosen = wanted(&columns, next..len.min(next + 64));
            for (row, bit) in rows[count..count + 64].iter_mut().zip(bits(chosen)) {
                *row = next + usize::from(bit);
            }
            (count, next) = (count + chosen.count_ones() as usize, next + 64);
        }
        // The processor fetches ahead by itself where most rows are wanted.
        let sparse = 4 * count < 3 * (next - start);
        if sparse {
            rows[..count.min(2 * LEAD)].iter().for_each(|&row| D::prefetch(&columns, row));
        }
        // Past the count lie rows of earlier bunches, which do no harm.
        for ahead in rows[..count + 2 * LEAD].windows(2 * LEAD + 1) {
            if sparse {
                D::prefetch(&columns, ahead[2 * LEAD]);
            }
            prefetch(&columns, ahead[LEAD]);
            decide(D::row(&mut columns, ahead[0]), out);
        }
    }
}

/// Asks the processor to bring an item into its cache, and does not wait. Any index will do.
#[inline(always)]
pub(crate) fn prefetch<T>(items: &[T], index: usize) {
    const LINE: usize = 64;
    let (start, size) = (items.as_ptr().wrapping_add(index), size_of::<T>());
    let fetch = |offset| branches::prefetch_read_data::<T, 0>(start.wrapping_byte_add(offset));
    (0..size.div_ceil(LINE)).for_each(|line| fetch(line * LINE));
    if size > align_of::<T>() {
        fetch(size - 1);
    }
}

/// A bit for each of up to 64 items, set if it is wanted. Both loops take many items at a time.
#[inline]
pub(crate) fn mask<T: Copy>(items: &[T], wanted: impl Fn(T) -> bool) -> u64 {
    let mut flags = [0; 64];
    match items.first_chunk::<64>() {
        Some(items) => flags = items.map(|item| wanted(item).into()),
        None => flags.iter_mut().zip(items).for_each(|(flag, &item)| *flag = wanted(item).into()),
    }
    let words: [u64; 8] = std::array::from_fn(|index| u64::from_le_bytes(flags.as_chunks().0[index]));
    if words.iter().fold(0, |any, word| any | word) == 0 {
        return 0;
    }
    // The product gathers the lowest bits of eight bytes in the top one.
    words.iter().rev().fold(0, |mask, word| mask << 8 | word.wrapping_mul(0x0102_0408_1020_4080) >> 56)
}
