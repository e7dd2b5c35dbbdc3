//! Moving one entity, by state id.

use super::Swap;
use crate::{
    StateId,
    chart::{Moment, Shape},
    mail::{Payloads, Slot},
};
use alloc::vec::Vec;
use hecs::{Entity, World};

/// The markers that a plan takes off and puts on, each with its state's data.
#[derive(Clone)]
pub(crate) struct Relabel {
    pub removed: Vec<StateId>,
    pub inserted: Vec<StateId>,
    /// The states of `inserted` that own data, in the order of each entity's slots.
    pub loaded: Vec<(StateId, Moment)>,
    /// Exchanges the first of `removed` for the first of `inserted`.
    swap: Option<Swap>,
}

impl Relabel {
    pub fn new(shape: &Shape, exits: &[(StateId, Moment)], entries: &[(StateId, Moment)]) -> Self {
        // A state that is entered again keeps its marker, unless its data must be replaced.
        let changing = |these: &[(StateId, Moment)], those: &[(StateId, Moment)]| -> Vec<StateId> {
            let states = these.iter().filter_map(|this| this.0.declared());
            states
                .filter(|&state| shape.owns_data(state) || those.iter().all(|that| that.0 != state))
                .collect()
        };
        let (mut removed, mut inserted) = (changing(exits, entries), changing(entries, exits));
        let mut pairs = (0..removed.len()).flat_map(|a| (0..inserted.len()).map(move |b| (a, b)));
        let swap = pairs.find_map(|(a, b)| {
            let markers = (shape.marker(removed[a]).key.id, shape.marker(inserted[b]).key.id);
            Some((a, b, *shape.swaps.get(&markers)?))
        });
        if let Some((a, b, _)) = swap {
            removed.swap(0, a);
            inserted.swap(0, b);
        }
        Self {
            removed,
            inserted,
            loaded: entries.iter().copied().filter(|entry| shape.owns_data(entry.0)).collect(),
            swap: swap.map(|swap| swap.2),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.removed.is_empty() && self.inserted.is_empty()
    }

    /// Moves one entity, and passes each state whose marker it lacked to `missing`.
    ///
    /// hecs can exchange only a bundle known at compile time, so the pair of a declared edge is one
    /// move and each further state is another.
    #[inline]
    pub fn apply(
        &self,
        shape: &Shape,
        world: &mut World,
        entity: Entity,
        cargo: &mut Payloads,
        slots: &[Option<Slot>],
        mut missing: impl FnMut(StateId),
    ) {
        let slot = |state| slots[self.loaded.iter().position(|loaded| loaded.0 == state)?];
        let paired = usize::from(self.swap.is_some());
        let mut remove = |world: &mut World, cargo: &mut Payloads, state| {
            if !unmark(shape, world, entity, cargo, state) {
                missing(state);
            }
        };
        for &state in &self.removed[paired..] {
            remove(world, cargo, state);
        }
        let mut swapped = 0;
        if let Some(swap) = self.swap {
            if swap(world, entity, cargo, slot(self.inserted[0])) {
                swapped = 1;
            } else {
                remove(world, cargo, self.removed[0]);
            }
        }
        for &state in &self.inserted[swapped..] {
            (shape.marker(state).insert)(world, entity, cargo, slot(state));
        }
    }
}

/// Takes a state's data off the entity and into `cargo`.
pub(crate) fn stow(
    shape: &Shape,
    world: &mut World,
    entity: Entity,
    cargo: &mut Payloads,
    state: StateId,
) -> Option<Slot> {
    (shape[state].marker.as_ref()?.data.as_ref()?.stow)(world, entity, cargo)
}

/// Removes a state's marker and drops its data. Tells whether the marker was there.
pub(crate) fn unmark(
    shape: &Shape,
    world: &mut World,
    entity: Entity,
    cargo: &mut Payloads,
    state: StateId,
) -> bool {
    if let Some(slot) = stow(shape, world, entity, cargo, state) {
        cargo.remove(slot);
    }
    (shape.marker(state).remove)(world, entity)
}

/// Makes the entity's markers those of `wanted`, whatever they are now. Passes each state that it
/// corrects to `corrected`, with whether the marker was added.
pub(crate) fn set_markers(
    shape: &Shape,
    world: &mut World,
    entity: Entity,
    cargo: &mut Payloads,
    wanted: &[StateId],
    mut corrected: impl FnMut(StateId, bool),
) {
    let Ok(found) = world.entity(entity) else { return };
    let mut present: Vec<_> = shape.marked(found.component_types()).collect();
    present.sort();
    for &state in present.iter().filter(|state| !wanted.contains(state)) {
        // Data of the same type may belong to a state that stays.
        let data = |state: StateId| Some(shape[state].marker.as_ref()?.data?.key.id);
        if wanted.iter().any(|&other| data(other) == data(state)) {
            (shape.marker(state).remove)(world, entity);
        } else {
            unmark(shape, world, entity, cargo, state);
        }
        corrected(state, false);
    }
    for state in
        wanted.iter().filter_map(|state| state.declared()).filter(|state| !present.contains(state))
    {
        (shape.marker(state).insert)(world, entity, cargo, None);
        corrected(state, true);
    }
}
