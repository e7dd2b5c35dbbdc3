//! Carrying a column of components from an archetype into a hecs batch.

use super::{Marker, Types};
use core::{any::type_name, iter, marker::PhantomData, mem};
use hecs::{Archetype, ColumnBatchBuilder, Component, TypeInfo};

/// How to carry one column of an archetype into a batch.
#[derive(Clone, Copy)]
pub(crate) struct Listed {
    pub info: TypeInfo,
    pub name: &'static str,
    pub gather: fn(&Archetype, &[u32], &ColumnBatchBuilder),
}

/// Fills a column of a batch. `ColumnBatchBuilder::build` notices if it falls short.
#[inline]
pub(crate) fn write<T: Component>(batch: &ColumnBatchBuilder, values: impl Iterator<Item = T>) {
    if let Some(mut writer) = batch.writer::<T>() {
        values.for_each(|value| _ = writer.push(value));
    }
}

impl Listed {
    pub fn cloned<T: Component + Clone>() -> Self {
        Self {
            info: TypeInfo::of::<T>(),
            name: type_name::<T>(),
            gather: |source, rows, batch| {
                if let Some(column) = source.get::<&T>() {
                    write(batch, rows.iter().map(|&row| column[row as usize].clone()));
                }
            },
        }
    }

    fn taken<T: Component + Default>() -> Self {
        Self {
            info: TypeInfo::of::<T>(),
            name: type_name::<T>(),
            gather: |source, rows, batch| {
                if let Some(mut column) = source.get::<&mut T>() {
                    write(batch, rows.iter().map(|&row| mem::take(&mut column[row as usize])));
                }
            },
        }
    }

    pub fn marker<S: Marker>() -> Self {
        Self {
            info: TypeInfo::of::<S>(),
            name: type_name::<S>(),
            gather: |_, rows, batch| write(batch, iter::repeat_with(S::marker).take(rows.len())),
        }
    }
}

/// Lists a component that is not `Copy` for [`batch`](crate::ChartBuilder::batch) moves.
///
/// It is moved with [`mem::take`], so its contents are never cloned; the default left behind is
/// dropped.
pub struct Take<T>(PhantomData<T>);

/// One entry of a [`MoveList`]: a `Copy` component, or [`Take`] of a `Default` one.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be listed for batch moves as it is",
    note = "list a `Copy` type as it is, and any other type `T` as `Take<T>`, which needs `T: Default`"
)]
pub trait Movable {
    #[doc(hidden)]
    fn list(types: &mut Types);
}

#[diagnostic::do_not_recommend]
impl<T: Component + Copy> Movable for T {
    fn list(types: &mut Types) {
        types.add_cloned::<T>();
    }
}

impl<T: Component + Default> Movable for Take<T> {
    fn list(types: &mut Types) {
        types.add_taken(Listed::taken::<T>());
    }
}

/// A tuple of up to 24 [`Movable`] types, for [`batch`](crate::ChartBuilder::batch).
#[diagnostic::on_unimplemented(note = "list the types as a tuple, and a single one as `({Self},)`")]
pub trait MoveList {
    #[doc(hidden)]
    fn list(types: &mut Types);
}

macro_rules! move_list {
    ($($T:ident)*) => {
        impl<$($T: Movable),*> MoveList for ($($T,)*) {
            fn list(types: &mut Types) {
                $($T::list(types);)*
            }
        }
    };
}
for_each_tuple!(move_list);
