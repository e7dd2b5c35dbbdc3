//! The middle of a transition: the agents and the entity table change, and then the archetypes.

use super::{Rounds, game::Game, step::Decided};
use crate::{
    base::{Agent, Clock, FaultKind, Machine, StateId, Tag},
    chart::{Moment, Needs, PlanId, Plans},
    log::Flapping,
    moves::{Groups, Lookup, Mover, Populations},
    store::{Entities, Flags},
};
use alloc::vec::Vec;
use core::{mem, ptr};

#[derive(Default)]
pub(super) struct Scratch {
    groups: Groups,
    /// The steps whose entities have been despawned on the way.
    gone: Vec<u32>,
}

impl<M: Machine> Rounds<'_, '_, M> {
    pub(super) fn move_entities(&mut self, steps: &mut [Decided]) {
        let Game { chart, shape, world, store, log, homes, is_suspect, .. } = &mut self.game;
        let (plans, scratch) = (&*self.plans, &mut self.round.moving);
        let (agents, stamp) = (Lookup::new(world, steps.len()), (shape.tag, store.time.now));
        let (entities, flapping) = (&mut store.entities, &mut log.flapping);
        update::<M>(steps, plans, stamp, agents, (entities, self.populations, flapping), scratch);
        let groups = scratch.groups.close();
        for group in &mut *groups {
            let (plan, count) = (&plans[group.plan], group.takers);
            group.end_run(self.populations);
            self.populations.note_plan(plan, count);
            plan.edges.iter().for_each(|edge| log.traffic[edge.index()] += u64::from(count));
        }
        let missing = |entity, state| {
            log.fault(shape, entity, state, FaultKind::MarkerMissing);
            *is_suspect = true;
        };
        let tables = (*shape, &*chart.components, plans);
        self.moves.apply::<M>(tables, (homes, &mut store.sets), world, groups, missing);
        if !scratch.gone.is_empty() {
            let gone = mem::take(&mut scratch.gone);
            gone.into_iter().for_each(|index| self.abandon(&mut steps[index as usize]));
        }
        self.moves.data.slots.clear();
    }

    /// Ends the step of an entity that a hook has despawned, and its life.
    #[cold]
    fn abandon(&mut self, step: &mut Decided) {
        let lane = self.lane_of(step);
        self.round.lanes.set_ready(lane);
        let plan = mem::replace(&mut step.plan, PlanId::NONE);
        self.moves.data.discard(step.first_slot, self.plans[plan].loads.len());
        self.note_despawn(
            step.entity,
            step.place,
            if step.has_exited { plan } else { PlanId::NONE },
        );
    }
}

/// Brings each step's agent and row up to date, and puts it in its group. As a function of its own,
/// it can keep what it borrows in registers.
#[inline(never)]
fn update<M: Machine>(
    steps: &[Decided],
    plans: &Plans,
    (tag, now): (Tag, Clock),
    mut agents: Lookup<'_, &mut Agent<M>>,
    (entities, populations, flapping): (&mut Entities, &mut Populations, &mut Flapping),
    Scratch { groups, gone }: &mut Scratch,
) {
    for (step, index) in steps.iter().zip(0..) {
        let (Decided { entity, place, first_slot, .. }, plan) = (*step, &plans[step.plan]);
        if !plan.changes_state() {
            entities.set(place, Flags::BUSY, false);
            groups.of(step.plan).takers += 1;
            continue;
        }
        let Some(agent) = agents.get(entity) else {
            gone.push(index);
            continue;
        };
        if let Some((leaf, moment)) = plan.leaf {
            if agent.previous_ix() == leaf {
                let states = [agent.state(), StateId::new(tag, leaf)];
                flapping.note(entity, step.cause, states, agent.in_state_for(now));
            }
            let entered = match moment {
                Moment::Resume => agent.entered(now),
                _ => now.since(Clock { nanos: step.late, ticks: 0 }),
            };
            *agent = Agent::new(tag, leaf, agent.state().ix(), entered);
        }
        let before = entities.end_step(place, step.to);
        populations.note_unmarked(plan, place);
        let group = groups.of(step.plan);
        let markers = group.add([before, step.to], plans, populations);
        if plan.needs.has(Needs::RELABEL) && !step.vanishes {
            let address = ptr::from_ref(agent).addr();
            group.movers.push(Mover { entity, address, markers, first_slot });
        }
    }
}
