//! Archetypes. No other module adds or removes a machine's components, or counts them.

mod batch;
mod components;
mod homes;
mod lookup;
mod populations;
mod single;

pub(crate) use components::{Components, MarkerOps, NestedOps, Swap, swap};
pub(crate) use homes::Homes;
pub(crate) use lookup::Lookup;
pub(crate) use populations::Populations;
pub(crate) use single::{Editor, admit, despawn, set};

use crate::{
    base::{Machine, Payloads, Slot, StateIx},
    chart::{PlanId, Plans, SetId, Sets, Shape},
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

#[derive(Clone, Copy)]
pub(crate) struct Mover {
    pub entity: Entity,
    /// Of its agent, which tells its archetype and row.
    pub address: usize,
    /// The markers that it has now.
    pub markers: SetId,
    pub first_slot: u32,
}

/// The moves of one round, grouped by plan.
#[derive(Default)]
pub(crate) struct Moves {
    pub data: PendingData,
    by_plan: Vec<Vec<Mover>>,
    /// In order of first use.
    plans: Vec<PlanId>,
    batcher: Batcher,
}

impl Moves {
    /// The list to add a plan's movers to. Ask once for each plan of a round.
    #[inline]
    pub fn movers(&mut self, plan: PlanId) -> &mut Vec<Mover> {
        if self.by_plan.len() <= plan.index() {
            self.by_plan.resize_with(plan.index() + 1, Vec::new);
        }
        self.plans.push(plan);
        &mut self.by_plan[plan.index()]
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
        let Self { data, by_plan, batcher, .. } = self;
        let is_crowd =
            |&id: &PlanId| batch::pays(by_plan[id.index()].len(), components.widest, &plans[id]);
        if !components.listed.is_empty() && self.plans.iter().any(is_crowd) {
            homes.discover::<M>(shape, sets, world);
            batcher.begin(homes);
            for &plan in &self.plans {
                if !batch::pays(by_plan[plan.index()].len(), components.widest, &plans[plan]) {
                    continue;
                }
                batcher.group::<M>(world, homes, (plan, &plans[plan]), &mut by_plan[plan.index()]);
            }
            batcher.apply(components, plans, world, by_plan, data);
        }
        let mut editor = Editor { components, world, data: &mut data.values };
        for id in self.plans.drain(..) {
            let (plan, movers) = (&plans[id], &mut by_plan[id.index()]);
            if movers.is_empty() {
                continue;
            }
            let swap = components.swap_for(plan);
            for Mover { entity, first_slot, .. } in movers.drain(..) {
                let slots = &data.slots[first_slot as usize..][..plan.loads.len()];
                editor.apply(shape, plan, swap, entity, slots, |state| missing(entity, state));
            }
        }
    }
}
