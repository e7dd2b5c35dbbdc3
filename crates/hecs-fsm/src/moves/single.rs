//! Moving one entity at a time.
//!
//! The entity may be gone in any of these calls, and then there is nothing left to do.

use super::{Components, Swap};
use crate::{
    base::{Agent, Machine, Paced, Payloads, Slot, Start, StateIx},
    chart::{Plan, Shape},
};
use alloc::vec::Vec;
use hecs::{Component, Entity, World};

/// Changes entities' markers and state data. Slots refer to `data`.
pub(crate) struct Editor<'a> {
    pub components: &'a Components,
    pub world: &'a mut World,
    pub data: &'a mut Payloads,
}

impl Editor<'_> {
    /// Makes a plan's move, and passes each state whose marker was absent to `missing`.
    #[inline]
    pub(super) fn apply(
        &mut self,
        shape: &Shape,
        plan: &Plan,
        swap: Option<Swap>,
        entity: Entity,
        slots: &[Option<Slot>],
        missing: impl FnMut(StateIx),
    ) {
        let data = slots.first().copied().flatten();
        if !swap.is_some_and(|swap| swap(self.world, entity, self.data, data)) {
            self.relabel(shape, plan, entity, slots, missing);
        }
    }

    /// Takes the old markers off and puts the new ones on, a state and its parent in each move.
    fn relabel(
        &mut self,
        shape: &Shape,
        plan: &Plan,
        entity: Entity,
        slots: &[Option<Slot>],
        mut missing: impl FnMut(StateIx),
    ) {
        let components = self.components;
        let nested = |parent, child: StateIx| {
            components.marker(child)?.nested.filter(|_| shape[child].parent == parent)
        };
        let mut rest = &plan.removed[..];
        while let [state, ref outer @ ..] = *rest {
            let both = outer.first().and_then(|&parent| nested(parent, state));
            let has_taken_both = both.is_some_and(|both| (both.remove)(self.world, entity));
            if !has_taken_both && !self.unmark(entity, state) {
                missing(state);
            }
            rest = &outer[usize::from(has_taken_both)..];
        }
        let slot = |state| slots[plan.loads.iter().position(|load| load.0 == state)?];
        let mut rest = &plan.inserted[..];
        while let [state, ref inner @ ..] = *rest {
            let both = inner
                .first()
                .and_then(|&child| Some((nested(state, child)?, [slot(state), slot(child)])));
            let has_put_both = both
                .is_some_and(|(both, slots)| (both.insert)(self.world, entity, self.data, slots));
            if !has_put_both {
                self.mark(entity, state, slot(state));
            }
            rest = &inner[usize::from(has_put_both)..];
        }
    }

    /// Puts a state's marker on, with the data in the slot if there is one.
    pub fn mark(&mut self, entity: Entity, state: StateIx, data: Option<Slot>) {
        if let Some(marker) = self.components.marker(state) {
            (marker.insert)(self.world, entity, self.data, [data]);
        }
    }

    /// Puts a state's data on without its marker.
    pub fn put_data(&mut self, entity: Entity, state: StateIx, data: Slot) {
        if let Some(ops) = self.components.data(state) {
            (ops.insert)(self.world, entity, self.data, data);
        }
    }

    /// Gives about `count` entities a state's data, in place where they have some.
    pub fn set_data(
        &mut self,
        state: StateIx,
        count: usize,
        mut owners: impl Iterator<Item = (Entity, Option<Slot>)>,
    ) {
        if let Some(ops) = self.components.data(state) {
            (ops.set)(self.world, self.data, count, &mut owners);
        }
    }

    /// Takes a component of a state's data type off the entity.
    pub fn stow(&mut self, entity: Entity, state: StateIx) -> Option<Slot> {
        (self.components.data(state)?.stow)(self.world, entity, self.data)
    }

    /// Takes a state's marker off and leaves its data. Tells whether the marker was there.
    pub fn remove_marker(&mut self, entity: Entity, state: StateIx) -> bool {
        self.components
            .marker(state)
            .is_some_and(|marker| (marker.remove_marker)(self.world, entity))
    }

    /// Takes a state's marker off and drops its data. Tells whether the marker was there.
    pub fn unmark(&mut self, entity: Entity, state: StateIx) -> bool {
        if self.components.marker(state).is_some_and(|marker| (marker.remove)(self.world, entity)) {
            return true;
        }
        // A suspended state has given up its data already, and the game may have removed either.
        if let Some(slot) = self.stow(entity, state) {
            self.data.remove(slot);
        }
        self.remove_marker(entity, state)
    }

    /// Ends the showing of a state to its hooks, and puts back the marker and data that were there.
    pub fn put_back(
        &mut self,
        entity: Entity,
        state: StateIx,
        was_marked: bool,
        displaced: Option<Slot>,
    ) {
        self.unmark(entity, state);
        match displaced {
            _ if was_marked => self.mark(entity, state, displaced),
            Some(data) => self.put_data(entity, state, data),
            None => {}
        }
    }

    /// The states whose markers the entity has, in order.
    pub fn marked(&self, shape: &Shape, entity: Entity) -> Vec<StateIx> {
        let found = self.world.entity(entity);
        let mut marked: Vec<_> =
            shape.marked(found.iter().flat_map(|e| e.component_types())).collect();
        marked.sort();
        marked
    }

    /// Makes the entity's markers those of `wanted`, and drops the data of the states that go.
    /// Passes each state that it corrects to `corrected`, with whether the marker was added.
    pub fn set_markers(
        &mut self,
        shape: &Shape,
        entity: Entity,
        wanted: &[StateIx],
        mut corrected: impl FnMut(StateIx, bool),
    ) {
        let present = self.marked(shape, entity);
        for &state in present.iter().filter(|state| !wanted.contains(state)) {
            // Data of the same type may belong to a state that stays.
            if wanted.iter().any(|&other| shape[other].data == shape[state].data) {
                self.remove_marker(entity, state);
            } else {
                self.unmark(entity, state);
            }
            corrected(state, false);
        }
        for &state in wanted.iter().filter(|s| shape[**s].marker.is_some() && !present.contains(s))
        {
            self.mark(entity, state, None);
            corrected(state, true);
        }
    }

    /// Changes an entity's markers from `present` to `wanted`, in one move if an edge has declared
    /// it. Drops the data of the states that go, and adds none.
    pub fn remark(&mut self, entity: Entity, present: &[StateIx], wanted: &[StateIx]) {
        let leaving = present.iter().copied().filter(|state| !wanted.contains(state));
        let entering = wanted.iter().copied().filter(|state| !present.contains(state));
        let (mut old, mut new) = (leaving.clone(), entering.clone());
        let pair = old.next().zip(new.next()).filter(|_| old.chain(new).next().is_none());
        let swap = pair.and_then(|(old, new)| self.components.swap(old, new));
        if !swap.is_some_and(|swap| swap(self.world, entity, self.data, None)) {
            leaving.for_each(|state| _ = self.unmark(entity, state));
            entering.for_each(|state| self.mark(entity, state, None));
        }
    }

    /// Removes all that the machine has added, but for a `Start`.
    pub fn strip<M: Machine>(&mut self, shape: &Shape, entity: Entity) {
        self.set_markers(shape, entity, &[], |_, _| {});
        set::<Paced<M>>(self.world, entity, None);
        set::<Agent<M>>(self.world, entity, None);
    }
}

/// Trades the entity's `Start` for an agent.
pub(crate) fn admit<M: Machine>(world: &mut World, entity: Entity, agent: Agent<M>) {
    _ = world.exchange_one::<Start<M>, _>(entity, agent);
}

/// Adds, replaces or removes one of the machine's own components.
pub(crate) fn set<T: Component>(world: &mut World, entity: Entity, component: Option<T>) {
    match component {
        Some(component) => _ = world.insert_one(entity, component),
        None => _ = world.remove_one::<T>(entity),
    }
}

pub(crate) fn despawn(world: &mut World, entity: Entity) {
    _ = world.despawn(entity);
}
