//! Moving one entity, with the marker and data types known.

use super::Listed;
use crate::{
    Marker,
    mail::{Payloads, Slot},
    marker::{TypeKey, owns_data},
};

use hecs::{ColumnBatchBuilder, Entity, TypeInfo, World};

/// Takes a state's marker and data off an entity and puts another's on, in one move.
/// Does nothing and returns false if the entity lacks what is to be removed.
pub(crate) type Swap = fn(&mut World, Entity, &mut Payloads, Option<Slot>) -> bool;

pub(crate) fn swap<A: Marker, B: Marker>(
    world: &mut World,
    entity: Entity,
    cargo: &mut Payloads,
    data: Option<Slot>,
) -> bool {
    // The conditions are constant, so only the bundles that are needed get compiled.
    if const { owns_data::<A>() } {
        exchange::<(A, A::Data), (&A, &A::Data), B>(world, entity, cargo, data)
    } else {
        exchange::<(A,), &A, B>(world, entity, cargo, data)
    }
}

fn exchange<Old: hecs::Bundle + 'static, Present: hecs::Query, B: Marker>(
    world: &mut World,
    entity: Entity,
    cargo: &mut Payloads,
    data: Option<Slot>,
) -> bool {
    if const { owns_data::<B>() } {
        // A failed exchange would drop the new data.
        let data = data.filter(|_| world.satisfies::<Present>(entity));
        data.and_then(|slot| cargo.take::<B::Data>(slot))
            .is_some_and(|data| world.exchange::<Old, _>(entity, (B::marker(), data)).is_ok())
    } else {
        world.exchange::<Old, _>(entity, (B::marker(),)).is_ok()
    }
}

/// What can be done with a state's marker without knowing its type.
#[derive(Clone, Copy)]
pub(crate) struct MarkerOps {
    pub key: TypeKey,
    pub listed: Listed,
    /// Inserts the marker, with the data in the slot if there is one.
    pub insert: fn(&mut World, Entity, &mut Payloads, Option<Slot>),
    /// Removes the marker, and tells whether it was there.
    pub remove: fn(&mut World, Entity) -> bool,
    pub data: Option<DataOps>,
}

/// The same for a state's data.
#[derive(Clone, Copy)]
pub(crate) struct DataOps {
    pub key: TypeKey,
    pub info: TypeInfo,
    /// Moves the data from the entity into the payloads.
    pub stow: fn(&mut World, Entity, &mut Payloads) -> Option<Slot>,
    /// Writes the data in these slots as a column of a batch.
    pub fill: fn(&ColumnBatchBuilder, &mut Payloads, &mut dyn Iterator<Item = Slot>),
}

impl MarkerOps {
    pub fn of<S: Marker>() -> Self {
        Self {
            key: TypeKey::of_marker::<S>(),
            listed: Listed::marker::<S>(),
            insert: |world, entity, cargo, data| {
                // A despawned entity needs no marker, so the errors say nothing of use.
                if const { owns_data::<S>() }
                    && let Some(data) = data.and_then(|slot| cargo.take::<S::Data>(slot))
                {
                    _ = world.insert(entity, (S::marker(), data));
                } else {
                    _ = world.insert_one(entity, S::marker());
                }
            },
            // Unlike `remove_one`, this shares its code with the swaps, which shortens the build.
            remove: |world, entity| world.exchange::<(S,), ()>(entity, ()).is_ok(),
            data: if const { owns_data::<S>() } { Some(DataOps::of::<S::Data>()) } else { None },
        }
    }
}

impl DataOps {
    fn of<D: hecs::Component>() -> Self {
        Self {
            key: TypeKey::of::<D>(),
            info: TypeInfo::of::<D>(),
            stow: |world, entity, cargo| Some(cargo.push(world.remove_one::<D>(entity).ok()?)),
            fill: |batch, cargo, slots| {
                super::list::write(batch, slots.filter_map(|slot| cargo.take::<D>(slot)))
            },
        }
    }
}
