//! Archetypes. No other module adds or removes a machine's components, or counts them.

mod batch;
mod components;
mod groups;
mod homes;
mod lookup;
mod populations;
mod recipe;
mod single;

pub(crate) use components::{Components, MarkerOps, NestedOps, Swap, swap};
pub(crate) use groups::{Group, Groups, Mover};
pub(crate) use homes::Homes;
pub(crate) use lookup::Lookup;
pub(crate) use populations::Populations;
pub(crate) use single::{Editor, admit, despawn, set};

use crate::{
    base::{Machine, Payloads, Slot, StateIx},
    chart::{Plans, Sets, Shape},
};
use alloc::vec::Vec;
use batch::Batcher;
use hecs::{Entity, World};

/// State data on its way to entities.
#[derive(Default)]
pub(crate) struct PendingData {
    pub values: Payloads,
    /// For each mover, one for each of its plan's loads.
    pub slots: Vec<Option<Slot>>,
}

impl PendingData {
    /// Drops what was meant for a step that is not taken after all.
    pub fn discard(&mut self, first: u32, count: usize) {
        for slot in self.slots[first as usize..][..count].iter_mut().filter_map(Option::take) {
            self.values.remove(slot);
        }
    }
}

/// The moves of one round.
#[derive(Default)]
pub(crate) struct Moves {
    pub data: PendingData,
    batcher: Batcher,
}

impl Moves {
    /// For changes to single entities, with data from and to the pending values.
    pub fn editor<'a>(
        &'a mut self,
        components: &'a Components,
        world: &'a mut World,
    ) -> Editor<'a> {
        Editor { components, world, data: &mut self.data.values }
    }

    /// Makes the moves, each in the cheaper way, and empties the groups. The world must not have
    /// changed since the movers' addresses were taken. `missing` is told of each marker found to be
    /// absent.
    #[inline]
    pub fn apply<M: Machine>(
        &mut self,
        (shape, components, plans): (&Shape, &Components, &Plans),
        (homes, sets): (&mut Homes, &mut Sets),
        world: &mut World,
        groups: &mut [Group],
        mut missing: impl FnMut(Entity, StateIx),
    ) {
        let Self { data, batcher } = self;
        let pays =
            |group: &Group| batch::pays(group.movers.len(), components.widest, &plans[group.plan]);
        if !components.listed.is_empty() && groups.iter().any(pays) {
            homes.discover::<M>(shape, sets, world);
            batcher.begin(homes);
            for (index, group) in groups.iter_mut().enumerate().filter(|group| pays(group.1)) {
                batcher.split::<M>(world, homes, &plans[group.plan], (index, group));
            }
            batcher.apply(components, plans, world, groups, data);
        }
        let mut editor = Editor { components, world, data: &mut data.values };
        for Group { plan, movers, .. } in groups.iter_mut().filter(|group| !group.movers.is_empty())
        {
            let plan = &plans[*plan];
            let swap = components.swap_for(plan);
            for mover in &*movers {
                let (entity, slots) = (mover.entity, &data.slots[mover.slots(plan)]);
                editor.apply(shape, plan, swap, entity, slots, |state| missing(entity, state));
            }
            movers.clear();
        }
    }
}
