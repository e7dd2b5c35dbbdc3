//! Archetypes. No other module adds or removes a machine's components, or counts them.

mod batch;
mod components;
mod homes;
mod lookup;
mod populations;
mod recipe;
mod single;

pub(crate) use components::{Components, MarkerOps, NestedOps, Swap, swap};
pub(crate) use homes::Homes;
pub(crate) use lookup::Lookup;
pub(crate) use populations::Populations;
pub(crate) use single::{Editor, admit, despawn, set};

use crate::{
    base::{Machine, Payloads, Slot, StateIx},
    chart::{Plan, PlanId, Plans, SetId, Sets, Shape},
};
use alloc::vec::Vec;
use batch::Batcher;
use core::ops::Range;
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

#[derive(Clone, Copy)]
pub(crate) struct Mover {
    pub entity: Entity,
    /// Of its agent, which tells its archetype and row.
    pub address: usize,
    /// The markers that it has now.
    pub markers: SetId,
    pub first_slot: u32,
}

impl Mover {
    fn slots(&self, plan: &Plan) -> Range<usize> {
        self.first_slot as usize..self.first_slot as usize + plan.loads.len()
    }
}

/// The moves of one round, grouped by plan.
#[derive(Default)]
pub(crate) struct Moves {
    pub data: PendingData,
    movers: Vec<Mover>,
    /// The stretches of `movers` that are yet to move, each with its plan.
    groups: Vec<(PlanId, Range<usize>)>,
    batcher: Batcher,
}

impl Moves {
    /// Lets `list` add the movers of one plan.
    #[inline]
    pub fn add(&mut self, plan: PlanId, list: impl FnOnce(&mut Vec<Mover>)) {
        let first = self.movers.len();
        list(&mut self.movers);
        if self.movers.len() > first {
            self.groups.push((plan, first..self.movers.len()));
        }
    }

    /// For changes to single entities, with data from and to the pending values.
    pub fn editor<'a>(
        &'a mut self,
        components: &'a Components,
        world: &'a mut World,
    ) -> Editor<'a> {
        Editor { components, world, data: &mut self.data.values }
    }

    /// Makes the moves, each in the cheaper way. The world must not have changed since the movers'
    /// addresses were taken. `missing` is told of each marker found to be absent.
    pub fn apply<M: Machine>(
        &mut self,
        (shape, components, plans): (&Shape, &Components, &Plans),
        (homes, sets): (&mut Homes, &mut Sets),
        world: &mut World,
        mut missing: impl FnMut(Entity, StateIx),
    ) {
        let Self { data, movers, groups, batcher } = self;
        let pays = |(plan, range): &(PlanId, Range<usize>)| {
            batch::pays(range.len(), components.widest, &plans[*plan])
        };
        if !components.listed.is_empty() && groups.iter().any(pays) {
            homes.discover::<M>(shape, sets, world);
            batcher.begin(homes, movers.len());
            for (id, range) in groups.iter_mut().filter(|group| pays(group)) {
                let range = core::mem::take(range);
                batcher.group::<M>(world, homes, (*id, &plans[*id]), movers, range);
            }
            batcher.apply(components, plans, world, movers, data, groups);
        }
        let mut editor = Editor { components, world, data: &mut data.values };
        for (plan, range) in groups.iter().filter(|group| !group.1.is_empty()) {
            let plan = &plans[*plan];
            let swap = components.swap_for(plan);
            for mover in &movers[range.clone()] {
                let (entity, slots) = (mover.entity, &data.slots[mover.slots(plan)]);
                editor.apply(shape, plan, swap, entity, slots, |state| missing(entity, state));
            }
        }
        groups.clear();
        movers.clear();
    }
}
