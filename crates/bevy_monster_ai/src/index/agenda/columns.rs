//! The components of one of Bevy's tables, borrowed once for a whole pass. A unit's are then found by indexing, which takes
//! a third of the instructions of `Query::get`.

use bevy_ecs::{
    change_detection::{ContiguousComponentTicksMut, ContiguousMut, MaybeLocation, Tick},
    component::Mutable,
    prelude::*,
    query::{ContiguousQueryData, IterQueryData, QueryItem},
};

/// What a pass can take of each unit.
pub(crate) trait Columns: ContiguousQueryData + IterQueryData {
    /// The columns as Bevy lends them.
    type Table<'w>;
    /// Some of their rows, as slices.
    type Rows<'a>: Send;

    fn table<'w>(columns: Self::Contiguous<'w, '_>) -> Self::Table<'w>;

    fn rows<'a>(table: &'a mut Self::Table<'_>) -> Self::Rows<'a>;

    /// Takes the first so many rows, for another thread.
    #[cfg(feature = "parallel")]
    fn split_off<'a>(rows: &mut Self::Rows<'a>, count: usize) -> Self::Rows<'a>;

    fn row<'a, 's>(rows: &'a mut Self::Rows<'_>, row: usize) -> QueryItem<'a, 's, Self>;
}

impl<T: Component> Columns for &'static T {
    type Table<'w> = &'w [T];
    type Rows<'a> = &'a [T];

    fn table<'w>(column: Self::Contiguous<'w, '_>) -> &'w [T] {
        column
    }

    fn rows<'a>(column: &'a mut Self::Table<'_>) -> &'a [T] {
        column
    }

    #[cfg(feature = "parallel")]
    fn split_off<'a>(rows: &mut Self::Rows<'a>, count: usize) -> Self::Rows<'a> {
        rows.split_off(..count).unwrap_or_default()
    }

    #[inline(always)]
    fn row<'a, 's>(rows: &'a mut Self::Rows<'_>, row: usize) -> QueryItem<'a, 's, Self> {
        &rows[row]
    }
}

pub(crate) struct MutRows<'a, T> {
    values: &'a mut [T],
    pub changed: &'a mut [Tick],
    last_run: Tick,
    this_run: Tick,
    /// Bevy lends only one kind of tick at a time, so a `Mut` gets these for the kinds that no pass reads.
    unread: (Tick, MaybeLocation),
}

impl<T: Component<Mutability = Mutable>> Columns for &'static mut T {
    type Table<'w> = (&'w mut [T], ContiguousComponentTicksMut<'w>);
    type Rows<'a> = MutRows<'a, T>;

    fn table<'w>(column: Self::Contiguous<'w, '_>) -> Self::Table<'w> {
        ContiguousMut::bypass_change_detection_split(column)
    }

    fn rows<'a>((values, ticks): &'a mut Self::Table<'_>) -> MutRows<'a, T> {
        let (last_run, this_run) = (ticks.last_run(), ticks.this_run());
        MutRows {
            values,
            changed: ticks.changed_mut(),
            last_run,
            this_run,
            unread: (last_run, MaybeLocation::caller()),
        }
    }

    #[cfg(feature = "parallel")]
    fn split_off<'a>(rows: &mut Self::Rows<'a>, count: usize) -> Self::Rows<'a> {
        let (values, changed) = (rows.values.split_off_mut(..count), rows.changed.split_off_mut(..count));
        MutRows { values: values.unwrap_or_default(), changed: changed.unwrap_or_default(), ..*rows }
    }

    #[inline(always)]
    fn row<'a, 's>(rows: &'a mut Self::Rows<'_>, row: usize) -> QueryItem<'a, 's, Self> {
        let MutRows { values, changed, last_run, this_run, unread: (added, changed_by) } = rows;
        Mut::new(&mut values[row], added, &mut changed[row], None, *last_run, *this_run, changed_by.as_mut())
    }
}

impl<T: Component> Columns for Has<T> {
    type Table<'w> = bool;
    type Rows<'a> = bool;

    fn table<'w>(has: Self::Contiguous<'w, '_>) -> Self::Table<'w> {
        has
    }

    fn rows<'a>(has: &'a mut Self::Table<'_>) -> Self::Rows<'a> {
        *has
    }

    #[cfg(feature = "parallel")]
    fn split_off<'a>(has: &mut Self::Rows<'a>, _: usize) -> Self::Rows<'a> {
        *has
    }

    #[inline(always)]
    fn row<'a, 's>(has: &'a mut Self::Rows<'_>, _: usize) -> QueryItem<'a, 's, Self> {
        *has
    }
}

impl<C: Columns> Columns for Option<C> {
    type Table<'w> = Option<C::Table<'w>>;
    type Rows<'a> = Option<C::Rows<'a>>;

    fn table<'w>(column: Self::Contiguous<'w, '_>) -> Self::Table<'w> {
        column.map(C::table)
    }

    fn rows<'a>(column: &'a mut Self::Table<'_>) -> Self::Rows<'a> {
        column.as_mut().map(C::rows)
    }

    #[cfg(feature = "parallel")]
    fn split_off<'a>(rows: &mut Self::Rows<'a>, count: usize) -> Self::Rows<'a> {
        rows.as_mut().map(|rows| C::split_off(rows, count))
    }

    #[inline(always)]
    fn row<'a, 's>(rows: &'a mut Self::Rows<'_>, row: usize) -> QueryItem<'a, 's, Self> {
        rows.as_mut().map(|rows| C::row(rows, row))
    }
}

macro_rules! tuples {
    ($(($($part:ident $index:tt),*))*) => {$(
        impl<$($part: Columns),*> Columns for ($($part,)*) {
            type Table<'w> = ($($part::Table<'w>,)*);
            type Rows<'a> = ($($part::Rows<'a>,)*);

            fn table<'w>(columns: Self::Contiguous<'w, '_>) -> Self::Table<'w> {
                ($($part::table(columns.$index),)*)
            }

            fn rows<'a>(table: &'a mut Self::Table<'_>) -> Self::Rows<'a> {
                ($($part::rows(&mut table.$index),)*)
            }

            #[cfg(feature = "parallel")]
            fn split_off<'a>(rows: &mut Self::Rows<'a>, count: usize) -> Self::Rows<'a> {
                ($($part::split_off(&mut rows.$index, count),)*)
            }

            #[inline(always)]
            fn row<'a, 's>(rows: &'a mut Self::Rows<'_>, row: usize) -> QueryItem<'a, 's, Self> {
                ($($part::row(&mut rows.$index, row),)*)
            }
        }
    )*};
}

tuples! {
    (A 0, B 1)
    (A 0, B 1, C 2)
    (A 0, B 1, C 2, D 3)
    (A 0, B 1, C 2, D 3, E 4)
    (A 0, B 1, C 2, D 3, E 4, F 5)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6)
}
