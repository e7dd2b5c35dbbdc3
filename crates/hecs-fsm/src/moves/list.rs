//! The component types that can move in batches.

use crate::{Agent, Chart, Machine, Marker};
use alloc::vec::Vec;
use core::{any::TypeId, iter, marker::PhantomData, mem};
use hecs::{Archetype, ColumnBatchBuilder, Component, Entity, TypeIdMap, TypeInfo, World};

/// How to carry one column of an archetype into a batch.
#[derive(Clone, Copy)]
pub(crate) struct Listed {
    pub info: TypeInfo,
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
    note = "derive `Copy` for it, or derive `Default` and list it as `Take<{Self}>`"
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

/// A component type that a list lacks. hecs does not know the names of types, so this offers a
/// test and an entity to look at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Unlisted {
    /// The type.
    pub type_id: TypeId,
    /// The lowest entity that has it.
    pub entity: Entity,
}

impl Unlisted {
    /// Whether the type is `T`.
    pub fn is<T: Component>(&self) -> bool {
        self.type_id == TypeId::of::<T>()
    }

    /// The types that `wanted` picks out among the components of the entities.
    pub(crate) fn find<'w>(
        entities: impl Iterator<Item = hecs::EntityRef<'w>>,
        wanted: impl Fn(TypeId) -> bool,
    ) -> Vec<Self> {
        let mut lowest = TypeIdMap::<Entity>::default();
        for entity in entities {
            for type_id in entity.component_types().filter(|&id| wanted(id)) {
                let known = lowest.entry(type_id).or_insert(entity.entity());
                *known = entity.entity().min(*known);
            }
        }
        let mut found: Vec<_> =
            lowest.into_iter().map(|(type_id, entity)| Self { type_id, entity }).collect();
        found.sort_by_key(|unlisted| unlisted.entity);
        found
    }
}

impl<M: Machine> Chart<M> {
    /// The component types that keep running entities from moving in batches. Looks at every
    /// entity, so call it in a test or once at startup.
    pub fn unlisted(&self, world: &World) -> Vec<Unlisted> {
        let shape = &self.shape;
        // Data of a leaf never has to be carried, unless another region moves.
        let has_regions = shape.states.iter().any(|state| state.kind == crate::StateKind::Parallel);
        let leaves = shape.ids().skip(1).filter(|&state| shape.is_leaf(state) && !has_regions);
        let own = leaves.filter_map(|state| Some(shape.marker(state).data?.key.id));
        let own: Vec<_> = own.chain([TypeId::of::<Agent<M>>()]).collect();
        let is_known = |id| {
            shape.listed.contains_key(&id) || shape.by_marker.contains_key(&id) || own.contains(&id)
        };
        Unlisted::find(world.iter().filter(|entity| entity.has::<Agent<M>>()), |id| !is_known(id))
    }
}
