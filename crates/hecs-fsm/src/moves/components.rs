//! A chart's marker and data types, as functions that need no type parameter.
//!
//! hecs can remove only a bundle that is known at compile time, and inserting any other allocates
//! and costs more than a second move. All pairs of states would cost
//! quadratic build time, so there are functions for each state, each child with its parent, and
//! each declared edge.

use super::{Lookup, set};
use crate::{
    base::{Listed, Marker, Payloads, Slot, StateIx, TypeKey, owns_data, write},
    chart::Plan,
};
use alloc::vec::Vec;
use core::any::TypeId;
use hecs::{Bundle, ColumnBatchBuilder, Component, Entity, TypeIdMap, TypeInfo, World};

/// Takes a state's marker and data off an entity and puts another's on, in hecs' quickest way.
/// Does nothing and returns false if the entity lacks what is to be removed.
pub(crate) type Swap = fn(&mut World, Entity, &mut Payloads, Option<Slot>) -> bool;

/// Takes markers and their data off an entity. Does nothing and returns false if it lacks any.
type Remove = fn(&mut World, Entity) -> bool;

/// Puts markers on, with the data in the slots. Does nothing and returns false if some is missing.
type Insert<const N: usize> = fn(&mut World, Entity, &mut Payloads, [Option<Slot>; N]) -> bool;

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

fn remove<Old: Bundle + 'static>(world: &mut World, entity: Entity) -> bool {
    world.remove::<Old>(entity).is_ok()
}

fn insert(world: &mut World, entity: Entity, new: Option<impl Bundle>) -> bool {
    new.map(|new| _ = world.insert(entity, new)).is_some()
}

/// For a state together with its parent.
#[derive(Clone, Copy)]
pub(crate) struct NestedOps {
    pub remove: Remove,
    /// The parent's slot comes first.
    pub insert: Insert<2>,
}

impl NestedOps {
    pub fn of<P: Marker, C: Marker>() -> Self {
        let remove: Remove = if const { owns_data::<P>() && owns_data::<C>() } {
            remove::<(P, P::Data, C, C::Data)>
        } else if const { owns_data::<P>() } {
            remove::<(P, P::Data, C)>
        } else if const { owns_data::<C>() } {
            remove::<(P, C, C::Data)>
        } else {
            remove::<(P, C)>
        };
        let insert: Insert<2> = |world, entity, values, [outer, inner]| {
            let (parent, child) = (P::marker(), C::marker());
            if const { owns_data::<P>() && owns_data::<C>() } {
                let data = outer
                    .zip(inner)
                    .and_then(|(a, b)| values.take::<P::Data>(a).zip(values.take::<C::Data>(b)));
                insert(world, entity, data.map(|(outer, inner)| (parent, outer, child, inner)))
            } else if const { owns_data::<P>() } {
                let data = outer.and_then(|slot| values.take::<P::Data>(slot));
                insert(world, entity, data.map(|data| (parent, data, child)))
            } else if const { owns_data::<C>() } {
                let data = inner.and_then(|slot| values.take::<C::Data>(slot));
                insert(world, entity, data.map(|data| (parent, child, data)))
            } else {
                insert(world, entity, Some((parent, child)))
            }
        };
        Self { remove, insert }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct MarkerOps {
    pub key: TypeKey,
    pub listed: Listed,
    /// Takes off the marker alone, and the marker with its data.
    pub remove_marker: Remove,
    pub remove: Remove,
    /// Puts the marker on, with the data if there is a slot.
    pub insert: Insert<1>,
    pub nested: Option<NestedOps>,
    pub data: Option<DataOps>,
}

#[derive(Clone, Copy)]
pub(crate) struct DataOps {
    pub key: TypeKey,
    pub info: TypeInfo,
    pub insert: fn(&mut World, Entity, &mut Payloads, Slot),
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
        let (remove_state, data): (Remove, _) = if const { owns_data::<S>() } {
            (remove::<(S, S::Data)>, Some(DataOps::of::<S::Data>()))
        } else {
            (remove::<(S,)>, None)
        };
        Self {
            key: TypeKey::of_marker::<S>(),
            listed: Listed::marker::<S>(),
            remove_marker: remove::<(S,)>,
            remove: remove_state,
            insert: |world, entity, values, [slot]| {
                if const { owns_data::<S>() }
                    && let Some(data) = slot.and_then(|slot| values.take::<S::Data>(slot))
                {
                    insert(world, entity, Some((S::marker(), data)))
                } else {
                    insert(world, entity, Some((S::marker(),)))
                }
            },
            nested: None,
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
            insert: |world, entity, values, slot| {
                _ = insert(world, entity, values.take::<D>(slot).map(|data| (data,)))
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
    /// By the marker removed, each with the marker inserted.
    pub swaps: Vec<Vec<(StateIx, Swap)>>,
    /// The types that can move in batches. Empty if the game listed none.
    pub listed: TypeIdMap<Listed>,
    /// About the most components that an entity can have if they are all listed.
    pub widest: usize,
}

impl Components {
    #[inline]
    pub fn marker(&self, state: StateIx) -> Option<&MarkerOps> {
        self.markers[state.index()].as_ref()
    }

    pub fn data(&self, state: StateIx) -> Option<&DataOps> {
        self.marker(state)?.data.as_ref()
    }

    #[inline]
    pub(super) fn swap(&self, old: StateIx, new: StateIx) -> Option<Swap> {
        self.swaps[old.index()].iter().find(|swap| swap.0 == new).map(|swap| swap.1)
    }

    /// The swap that makes a plan's whole move, if an edge has declared it.
    #[inline]
    pub(super) fn swap_for(&self, plan: &Plan) -> Option<Swap> {
        match (&plan.removed[..], &plan.inserted[..]) {
            (&[old], &[new]) if plan.pushes.is_empty() => self.swap(old, new),
            _ => None,
        }
    }
}
