//! The middle of a transition: the agents and the entity table change, and then the archetypes.

use super::{Rounds, game::Game, step::Decided};
use crate::{
    base::{Agent, Clock, FaultKind, Machine, StateId, Tag},
    chart::{Moment, Needs, Plan, PlanId, Plans, SetId},
    log::Flapping,
    moves::{Lookup, Mover, Populations},
    store::Entities,
};
use alloc::vec::Vec;
use core::{mem, ptr};

#[derive(Default)]
pub(super) struct Scratch {
    /// By plan, the steps that take it, and the plans in order of first use.
    by_plan: Vec<Vec<u32>>,
    plans: Vec<PlanId>,
    /// The steps whose entities have been despawned on the way.
    gone: Vec<u32>,
}

/// What updating an agent needs besides the step.
struct Update<'a, 'w, M: Machine> {
    plans: &'a Plans,
    tag: Tag,
    now: Clock,
    agents: &'a mut Lookup<'w, &'static mut Agent<M>>,
    flapping: &'a mut Flapping,
    gone: &'a mut Vec<u32>,
}

impl<M: Machine> Rounds<'_, '_, M> {
    pub(super) fn move_entities(&mut self, steps: &mut [Decided]) {
        let Game { chart, shape, world, store, log, homes, is_suspect, .. } = &mut self.game;
        let (plans, Scratch { by_plan, plans: used, gone }) =
            (&*self.plans, &mut self.round.moving);
        if by_plan.len() < plans.len() {
            by_plan.resize_with(plans.len(), Vec::new);
        }
        for (step, index) in steps.iter().zip(0..) {
            let takers = &mut by_plan[step.plan.index()];
            if takers.is_empty() {
                used.push(step.plan);
            }
            takers.push(index);
        }
        let mut agents = Lookup::new(world, steps.len());
        let (tag, now, flapping) = (shape.tag, store.time.now, &mut log.flapping);
        let mut update = Update::<M> { plans, tag, now, agents: &mut agents, flapping, gone };
        for id in used.drain(..) {
            let (plan, takers, lost) = (&plans[id], &mut by_plan[id.index()], update.gone.len());
            if plan.changes_state() {
                self.moves.add(id, |movers| {
                    update.run(plan, steps, takers, &mut store.entities, self.populations, movers)
                });
            }
            let count = takers.len() - (update.gone.len() - lost);
            self.populations.note_plan(plan, count as u32);
            plan.edges.iter().for_each(|edge| log.traffic[edge.index()] += count as u64);
            takers.clear();
        }
        drop(agents);
        let missing = |entity, state| {
            log.fault(shape, entity, state, FaultKind::MarkerMissing);
            *is_suspect = true;
        };
        self.moves.apply::<M>(
            (shape, &chart.components, plans),
            (homes, &mut store.sets),
            world,
            missing,
        );
        if !gone.is_empty() {
            let mut gone = mem::take(gone);
            gone.sort_unstable();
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

impl<M: Machine> Update<'_, '_, M> {
    /// Goes through the steps of one plan. As a function of its own, it can keep all that it
    /// borrows in registers.
    #[inline(never)]
    fn run(
        &mut self,
        plan: &Plan,
        steps: &[Decided],
        takers: &[u32],
        entities: &mut Entities,
        populations: &mut Populations,
        movers: &mut Vec<Mover>,
    ) {
        let Self { plans, tag, now, .. } = *self;
        let (relabels, leaf) = (plan.needs.has(Needs::RELABEL), plan.leaf);
        // Most come from the same states as the one before, and are counted together.
        let (mut from, mut markers, mut count) = (None, [SetId::EMPTY; 2], 0);
        for &index in takers {
            let step = &steps[index as usize];
            let Decided { entity, place, first_slot, .. } = *step;
            let Some(agent) = self.agents.get(entity) else {
                self.gone.push(index);
                continue;
            };
            if let Some((leaf, moment)) = leaf {
                if agent.previous_ix() == leaf {
                    let states = [agent.state(), StateId::new(tag, leaf)];
                    self.flapping.note(entity, step.cause, states, agent.in_state_for(now));
                }
                let entered = match moment {
                    Moment::Resume => agent.entered(now),
                    _ => now.since(Clock { nanos: step.late, ticks: 0 }),
                };
                *agent = Agent::new(tag, leaf, agent.state().ix(), entered);
            }
            let before = entities.set_active(place, step.to);
            populations.note_unmarked(plan, place);
            if !relabels {
                continue;
            }
            if from != Some(before) {
                populations.note_markers(markers, mem::take(&mut count));
                (from, markers) = (Some(before), [before, step.to].map(|set| plans.markers(set)));
            }
            count += 1;
            if !step.vanishes {
                let address = ptr::from_ref(agent).addr();
                movers.push(Mover { entity, address, markers: markers[0], first_slot });
            }
        }
        populations.note_markers(markers, count);
    }
}
