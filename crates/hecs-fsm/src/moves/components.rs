//! A chart's marker and data types, as functions that need no type parameter.
//!
//! hecs can remove only a bundle that is known at compile time. All pairs of states would cost
//! quadratic build time, so there are functions for each state, each child with its parent, and
//! each declared edge.

use super::{Lookup, set};
use crate::{
    base::{Listed, Marker, Payloads, Slot, StateIx, TypeKey, owns_data, write},
    chart::Plan,
};
use alloc::{collections::BTreeMap, vec::Vec};
use core::any::TypeId;
use hecs::{
    BuiltEntity, Bundle, ColumnBatchBuilder, Component, Entity, EntityBuilder, TypeIdMap, TypeInfo,
    World,
};

/// Takes a state's marker and data off an entity and puts another's on, in hecs' quickest way.
/// Does nothing and returns false if the entity lacks what is to be removed.
pub(crate) type Swap = fn(&mut World, Entity, &mut Payloads, Option<Slot>) -> bool;

/// Takes some components off an entity and puts any others on, in one move. If the entity lacks one
/// of the former it drops the latter and returns false.
pub(crate) type Replace = fn(&mut World, Entity, BuiltEntity<'_>) -> bool;

// The conditions below are constant, so only the bundles that are needed get compiled.

pub(crate) fn swap<A: Marker, B: Marker>(
    world: &mut World,
    entity: Entity,
    values: &mut Payloads,
    data: Option<Slot>,
) -> bool {
    if const { owns_data::<A>() } {
        exchange::<(A, A::Data), (&A, &A::Data), B>(world, entity, values, data)
    } else {
        exchange::<(A,), &A, B>(world, entity, values, data)
    }
}

fn exchange<Old: Bundle + 'static, Present: hecs::Query, B: Marker>(
    world: &mut World,
    entity: Entity,
    values: &mut Payloads,
    data: Option<Slot>,
) -> bool {
    if const { owns_data::<B>() } {
        // A failed exchange would drop the new data.
        let data = data.filter(|_| world.satisfies::<Present>(entity));
        data.and_then(|slot| values.take::<B::Data>(slot))
            .is_some_and(|data| world.exchange::<Old, _>(entity, (B::marker(), data)).is_ok())
    } else {
        world.exchange::<Old, _>(entity, (B::marker(),)).is_ok()
    }
}

fn replace<Old: Bundle + 'static>(world: &mut World, entity: Entity, new: BuiltEntity<'_>) -> bool {
    world.exchange::<Old, _>(entity, new).is_ok()
}

/// Replaces the markers and data of a state and its child.
pub(crate) fn replace_nested<P: Marker, C: Marker>() -> Replace {
    if const { owns_data::<P>() && owns_data::<C>() } {
        replace::<(P, P::Data, C, C::Data)>
    } else if const { owns_data::<P>() } {
        replace::<(P, P::Data, C)>
    } else if const { owns_data::<C>() } {
        replace::<(P, C, C::Data)>
    } else {
        replace::<(P, C)>
    }
}

#[derive(Clone, Copy)]
pub(crate) struct MarkerOps {
    pub key: TypeKey,
    pub listed: Listed,
    pub add: fn(&mut EntityBuilder),
    /// Replaces the marker alone, with its data, and with its parent's marker and data too.
    pub replace_marker: Replace,
    pub replace_state: Replace,
    pub replace_nested: Option<Replace>,
    pub data: Option<DataOps>,
}

#[derive(Clone, Copy)]
pub(crate) struct DataOps {
    pub key: TypeKey,
    pub info: TypeInfo,
    pub add: fn(&mut EntityBuilder, &mut Payloads, Slot),
    /// Moves the data from the entity into the payloads.
    pub stow: fn(&mut World, Entity, &mut Payloads) -> Option<Slot>,
    /// Writes the data in these slots as a column of a batch.
    pub fill: fn(&ColumnBatchBuilder, &mut Payloads, &mut dyn Iterator<Item = Slot>),
    /// Gives about this many entities the data in their slots, and takes it from those with none.
    pub set: fn(&mut World, &mut Payloads, usize, &mut Owners<'_>),
}

type Owners<'a> = dyn Iterator<Item = (Entity, Option<Slot>)> + 'a;

fn set_data<D: Component>(
    world: &mut World,
    values: &mut Payloads,
    count: usize,
    owners: &mut Owners<'_>,
) {
    let (mut present, mut moving) = (Lookup::<&mut D>::new(world, count), Vec::new());
    for (entity, slot) in owners {
        match (present.get(entity), slot.and_then(|slot| values.take::<D>(slot))) {
            (Some(old), Some(new)) => *old = new,
            (_, new) => moving.push((entity, new)),
        }
    }
    drop(present);
    moving.into_iter().for_each(|(entity, data)| set(world, entity, data));
}

impl MarkerOps {
    pub fn of<S: Marker>() -> Self {
        let (replace_state, data): (Replace, _) = if const { owns_data::<S>() } {
            (replace::<(S, S::Data)>, Some(DataOps::of::<S::Data>()))
        } else {
            (replace::<(S,)>, None)
        };
        Self {
            key: TypeKey::of_marker::<S>(),
            listed: Listed::marker::<S>(),
            add: |builder| _ = builder.add(S::marker()),
            replace_marker: replace::<(S,)>,
            replace_state,
            replace_nested: None,
            data,
        }
    }

    /// Whether this is the type of its marker or its data.
    pub fn owns(&self, id: TypeId) -> bool {
        self.key.id == id || self.data.is_some_and(|data| data.key.id == id)
    }
}

impl DataOps {
    fn of<D: Component>() -> Self {
        Self {
            key: TypeKey::of::<D>(),
            info: TypeInfo::of::<D>(),
            set: set_data::<D>,
            add: |builder, values, slot| {
                values.take::<D>(slot).into_iter().for_each(|data| _ = builder.add(data))
            },
            stow: |world, entity, values| Some(values.push(world.remove_one::<D>(entity).ok()?)),
            fill: |batch, values, slots| {
                write(batch, slots.filter_map(|slot| values.take::<D>(slot)))
            },
        }
    }
}

/// All that a chart knows of its component types.
#[derive(Default)]
pub(crate) struct Components {
    /// By state.
    pub markers: Vec<Option<MarkerOps>>,
    /// By the markers removed and inserted.
    pub swaps: BTreeMap<(StateIx, StateIx), Swap>,
    /// The types that can move in batches. Empty if the game listed none.
    pub listed: TypeIdMap<Listed>,
}

impl Components {
    #[inline]
    pub fn marker(&self, state: StateIx) -> Option<&MarkerOps> {
        self.markers[state.index()].as_ref()
    }

    pub fn data(&self, state: StateIx) -> Option<&DataOps> {
        self.marker(state)?.data.as_ref()
    }

    /// The swap that makes a plan's whole move, if an edge has declared it.
    #[inline]
    pub(super) fn swap_for(&self, plan: &Plan) -> Option<Swap> {
        match (&plan.removed[..], &plan.inserted[..]) {
            (&[old], &[new]) if plan.pushes.is_empty() => self.swaps.get(&(old, new)).copied(),
            _ => None,
        }
    }
}
