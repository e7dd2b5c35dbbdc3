//! Archetype moves. No other module adds or removes components.

mod columns;
mod list;
mod marker;
mod single;
mod unlisted;

pub use list::{Movable, MoveList, Take};
pub use unlisted::Unlisted;

pub(crate) use list::{Listed, Listing, write};
pub(crate) use marker::{MarkerOps, Swap, swap};
pub(crate) use single::{Relabel, set_markers, stow};

use crate::{
    Agent, Cause, Clock, Machine, Start, StateId,
    chart::Shape,
    lookup::Agents,
    mail::{Payloads, Slot},
    plan::{Plan, PlanId, Plans},
};
use alloc::vec::Vec;
use columns::{Batcher, SMALLEST_BATCH};
use core::ops::Range;
use hecs::{Entity, World};

/// State data that is on no entity: just built, or kept by a push.
#[derive(Default)]
pub(crate) struct Cargo {
    pub data: Payloads,
    /// What the movers of this round are to receive. `None` where building failed.
    pub slots: Vec<Option<Slot>>,
}

impl Cargo {
    /// Drops what was meant for an entity that is gone.
    pub fn discard(&mut self, first_slot: u32, count: usize) {
        for slot in self.slots.iter().skip(first_slot as usize).take(count).flatten() {
            self.data.remove(*slot);
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Mover {
    pub entity: Entity,
    /// Of its agent, which tells its archetype and row.
    pub address: usize,
    pub first_slot: u32,
    pub cause: Cause,
}

impl Mover {
    fn slots(&self, count: usize) -> Range<usize> {
        self.first_slot as usize..self.first_slot as usize + count
    }
}

/// The moves of one round, grouped by plan.
#[derive(Default)]
pub(crate) struct Moves {
    by_plan: Vec<Vec<Mover>>,
    /// In order of first use.
    plans: Vec<PlanId>,
    batcher: Batcher,
}

impl Moves {
    pub fn prepare(&mut self, plans: &Plans) {
        self.by_plan.resize_with(plans.len(), Vec::new);
    }

    #[inline]
    pub fn push(&mut self, plan: PlanId, mover: Mover) {
        let movers = &mut self.by_plan[plan.index()];
        if movers.is_empty() {
            self.plans.push(plan);
        }
        movers.push(mover);
    }

    /// Each plan with its number of movers.
    pub fn counts(&self) -> impl Iterator<Item = (PlanId, usize)> {
        self.plans.iter().map(|&plan| (plan, self.by_plan[plan.index()].len()))
    }

    /// Makes the moves, each in the cheaper way. The world must not have changed since the
    /// movers' addresses were taken. `advance` updates each agent on the way, and
    /// `missing` is told of each marker found to be absent.
    pub fn apply<M: Machine>(
        &mut self,
        shape: &Shape,
        plans: &Plans,
        world: &mut World,
        cargo: &mut Cargo,
        mut advance: impl FnMut(&Mover, &Plan, &mut Agent<M>),
        mut missing: impl FnMut(Entity, StateId),
    ) {
        let is_batch = |plan: PlanId, count: usize| {
            let relabel = &plans[plan].relabel;
            count >= SMALLEST_BATCH && !shape.listed.is_empty() && !relabel.is_empty()
        };
        let batched = self
            .counts()
            .filter(|&(plan, count)| is_batch(plan, count))
            .map(|counted| counted.1)
            .sum();
        if self.batcher.pays(world, batched) {
            // Reserved ids leave the free list here, as they would in a single move.
            world.flush();
            self.batcher.survey::<M>(world);
            for &plan in &self.plans {
                let movers = &mut self.by_plan[plan.index()];
                if is_batch(plan, movers.len()) {
                    self.batcher.group::<M>(world, plan, movers);
                }
            }
            self.batcher.apply::<M>(shape, plans, world, &mut self.by_plan, cargo, &mut advance);
        }
        let mut agents = Agents::new(world, self.counts().map(|counted| counted.1).sum());
        for &plan in &self.plans {
            for mover in &self.by_plan[plan.index()] {
                if let Some(agent) = agents.get(mover.entity) {
                    advance(mover, &plans[plan], agent);
                }
            }
        }
        drop(agents);

        for plan in self.plans.drain(..) {
            let relabel = &plans[plan].relabel;
            for mover in self.by_plan[plan.index()].drain(..).filter(|_| !relabel.is_empty()) {
                let slots = &cargo.slots[mover.slots(relabel.loaded.len())];
                let missing = |state| missing(mover.entity, state);
                relabel.apply(shape, world, mover.entity, &mut cargo.data, slots, missing);
            }
        }
        cargo.slots.clear();
    }
}

// The entity may be gone in the calls below, and then there is nothing left to do.

/// Trades the entity's `Start` for an agent that is in no state yet.
pub(crate) fn admit<M: Machine>(world: &mut World, entity: Entity, now: Clock) {
    _ = world.exchange_one::<Start<M>, _>(entity, Agent::<M>::new(now));
}

pub(crate) fn set_agent<M: Machine>(world: &mut World, entity: Entity, agent: Option<Agent<M>>) {
    set(world, entity, agent);
}

pub(crate) fn set_start<M: Machine>(world: &mut World, entity: Entity, start: Option<Start<M>>) {
    set(world, entity, start);
}

fn set<T: hecs::Component>(world: &mut World, entity: Entity, component: Option<T>) {
    match component {
        Some(component) => _ = world.insert_one(entity, component),
        None => _ = world.remove_one::<T>(entity),
    }
}

/// Removes the agent, and every marker and piece of state data.
pub(crate) fn strip<M: Machine>(
    shape: &Shape,
    world: &mut World,
    entity: Entity,
    cargo: &mut Payloads,
) {
    set_markers(shape, world, entity, cargo, &[], |_, _| {});
    set_agent::<M>(world, entity, None);
}
