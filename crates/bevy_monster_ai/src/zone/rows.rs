//! A query's tables as plain columns, so that a pass can scan one column and touch only the rows that it wants.

use std::{ops::Deref, panic::Location};

use bevy_ecs::{
    change_detection::{ContiguousComponentTicksMut, MaybeLocation, Tick},
    component::Mutable,
    prelude::*,
    query::ContiguousQueryData,
};

use crate::unit::Pulse;

/// Query data whose rows can be picked by index. They come out as the items that the query would give.
pub(crate) trait Rows: ContiguousQueryData {
    type Columns<'w>;

    fn columns<'w>(table: Self::Contiguous<'w, '_>) -> Self::Columns<'w>;

    fn row<'a, 's>(columns: &'a mut Self::Columns<'_>, index: usize) -> Self::Item<'a, 's>;
}

/// Query data that begins with the unit's pulse.
pub(crate) trait Pulsed: Rows {
    fn pulses<'a>(columns: &'a Self::Columns<'_>) -> &'a [Pulse];
}

impl<T: Component> Rows for &T {
    type Columns<'w> = &'w [T];

    fn columns<'w>(table: Self::Contiguous<'w, '_>) -> &'w [T] {
        table
    }

    #[inline]
    fn row<'a, 's>(column: &'a mut &[T], index: usize) -> Self::Item<'a, 's> {
        &column[index]
    }
}

impl<T: Component> Rows for Option<&T> {
    type Columns<'w> = Option<&'w [T]>;

    fn columns<'w>(table: Self::Contiguous<'w, '_>) -> Option<&'w [T]> {
        table
    }

    #[inline]
    fn row<'a, 's>(column: &'a mut Option<&[T]>, index: usize) -> Self::Item<'a, 's> {
        column.map(|column| &column[index])
    }
}

impl<T: Component> Rows for Has<T> {
    type Columns<'w> = bool;

    fn columns<'w>(has: Self::Contiguous<'w, '_>) -> Self::Columns<'w> {
        has
    }

    #[inline]
    fn row<'a, 's>(has: &'a mut bool, _: usize) -> Self::Item<'a, 's> {
        *has
    }
}

pub(crate) struct ColumnMut<'w, T> {
    values: &'w mut [T],
    ticks: ContiguousComponentTicksMut<'w>,
    /// Bevy lends a column's added and changed ticks only one at a time, and no pass asks what was added or by whom.
    unused: (Tick, MaybeLocation),
}

impl<T> ColumnMut<'_, T> {
    pub(crate) fn changed_at(&self) -> &[Tick] {
        self.ticks.changed()
    }

    /// Tells from one of [`Self::changed_at`] whether its row has changed since the system last ran.
    pub(crate) fn is_new(&self) -> impl Fn(Tick) -> bool + Copy + use<T> {
        let (last_run, this_run) = (self.ticks.last_run(), self.ticks.this_run());
        move |tick| tick.is_newer_than(last_run, this_run)
    }
}

impl<T> Deref for ColumnMut<'_, T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        self.values
    }
}

impl<T: Component<Mutability = Mutable>> Rows for &mut T {
    type Columns<'w> = ColumnMut<'w, T>;

    fn columns<'w>(table: Self::Contiguous<'w, '_>) -> ColumnMut<'w, T> {
        const { assert!(!T::HAS_SUMMARY_TICK, "a row would have to mark its whole column changed too") };
        let (values, ticks) = ContiguousMut::bypass_change_detection_split(table);
        ColumnMut { values, unused: (ticks.last_run(), MaybeLocation::new(Location::caller())), ticks }
    }

    #[inline]
    fn row<'a, 's>(column: &'a mut ColumnMut<'_, T>, index: usize) -> Self::Item<'a, 's> {
        let ColumnMut { values, ticks, unused: (added, caller) } = column;
        let (last_run, this_run) = (ticks.last_run(), ticks.this_run());
        Mut::new(&mut values[index], added, &mut ticks.changed_mut()[index], None, last_run, this_run, caller.as_mut())
    }
}

macro_rules! tuples {
    ($(($($name:ident $at:tt),*))*) => {$(
        impl<P: Rows, $($name: Rows),*> Rows for (P, $($name),*) {
            type Columns<'w> = (P::Columns<'w>, $($name::Columns<'w>),*);

            fn columns<'w>(table: Self::Contiguous<'w, '_>) -> Self::Columns<'w> {
                (P::columns(table.0), $($name::columns(table.$at)),*)
            }

            #[inline]
            fn row<'a, 's>(columns: &'a mut Self::Columns<'_>, index: usize) -> Self::Item<'a, 's> {
                (P::row(&mut columns.0, index), $($name::row(&mut columns.$at, index)),*)
            }
        }

        tuples!(@pulsed &Pulse, $($name),*);
        tuples!(@pulsed &mut Pulse, $($name),*);
    )*};
    (@pulsed $pulse:ty, $($name:ident),*) => {
        impl<$($name: Rows),*> Pulsed for ($pulse, $($name),*) {
            fn pulses<'a>(columns: &'a Self::Columns<'_>) -> &'a [Pulse] {
                &columns.0
            }
        }
    };
}

tuples! {
    (A 1)
    (A 1, B 2)
    (A 1, B 2, C 3)
    (A 1, B 2, C 3, D 4)
    (A 1, B 2, C 3, D 4, E 5)
    (A 1, B 2, C 3, D 4, E 5, F 6)
    (A 1, B 2, C 3, D 4, E 5, F 6, G 7)
}

/// A bit for each of up to 64 items, set if it is wanted. Mostly none is, which the first loop finds out many at a time.
#[inline]
pub(crate) fn mask<T: Copy>(items: &[T], wanted: impl Fn(T) -> bool) -> u64 {
    if !items.iter().fold(false, |any, &item| any | wanted(item)) {
        return 0;
    }
    items.iter().rev().fold(0, |mask, &item| mask << 1 | u64::from(wanted(item)))
}
