//! The component types that can move in batches.

use crate::Marker;
use core::{
    any::{TypeId, type_name},
    iter,
    marker::PhantomData,
    mem,
};
use hecs::{Archetype, ColumnBatchBuilder, Component, TypeIdMap, TypeInfo};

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
    pub fn copied<T: Component + Copy>() -> Self {
        Self {
            info: TypeInfo::of::<T>(),
            name: type_name::<T>(),
            gather: |source, rows, batch| {
                if let Some(column) = source.get::<&T>() {
                    write(batch, rows.iter().map(|&row| column[row as usize]));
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

/// Public only so that the list traits can name it.
pub struct Listing<'a>(pub(crate) &'a mut TypeIdMap<Listed>);

/// One entry of a [`MoveList`]: a `Copy` component, or [`Take`] of a `Default` one.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be listed for batch moves as it is",
    note = "list a `Copy` type as it is, and any other type `T` as `Take<T>`, which needs `T: Default`"
)]
pub trait Movable {
    #[doc(hidden)]
    fn list(listing: &mut Listing<'_>);
}

#[diagnostic::do_not_recommend]
impl<T: Component + Copy> Movable for T {
    fn list(listing: &mut Listing<'_>) {
        listing.0.insert(TypeId::of::<T>(), Listed::copied::<T>());
    }
}

impl<T: Component + Default> Movable for Take<T> {
    fn list(listing: &mut Listing<'_>) {
        listing.0.insert(TypeId::of::<T>(), Listed::taken::<T>());
    }
}

/// A tuple of up to 24 [`Movable`] types, for [`batch`](crate::ChartBuilder::batch).
#[diagnostic::on_unimplemented(note = "list the types as a tuple, and a single one as `({Self},)`")]
pub trait MoveList {
    #[doc(hidden)]
    fn list(listing: &mut Listing<'_>);
}

macro_rules! move_list {
    ($($T:ident)*) => {
        impl<$($T: Movable),*> MoveList for ($($T,)*) {
            fn list(listing: &mut Listing<'_>) {
                $($T::list(listing);)*
            }
        }
    };
}
for_each_tuple!(move_list);
