//! Reading the agents of a round, and moving them on.
//!
//! On a crowd each visit to an agent is a cache miss, so a round with no hooks makes only two.

use super::{Run, Step};
use crate::{
    Agent, FaultKind, Machine,
    chart::Moment,
    lookup::is_view_worthwhile,
    moves::Mover,
    plan::{Needs, Plan, SetId},
};
use core::{hint::black_box, mem, ptr};

impl<M: Machine> Run<'_, '_, M> {
    /// Notes each step's active states and where its agent lies. In loops this short, many cache
    /// misses are in flight at once.
    pub(super) fn read_agents(&mut self, steps: &mut [Step]) {
        let note = |step: &mut Step, agent: Option<&Agent<M>>| {
            (step.active, step.address) = agent
                .map_or((SetId::ABSENT, 0), |agent| (agent.active, ptr::from_ref(agent).addr()));
        };
        if is_view_worthwhile(self.world, steps.len()) {
            let view = self.world.view_mut::<&Agent<M>>();
            let mut agents = [None; 128];
            for steps in steps.chunks_mut(agents.len()) {
                agents
                    .iter_mut()
                    .zip(&*steps)
                    .for_each(|(agent, step)| *agent = view.get(step.entity));
                // An agent can lie across two cache lines, and the move will need both.
                black_box(
                    agents.iter().flatten().fold(0, |sum, agent| {
                        sum ^ agent.entered.nanos ^ u64::from(agent.active.0)
                    }),
                );
                steps.iter_mut().zip(&agents).for_each(|(step, &agent)| note(step, agent));
            }
        } else {
            for step in &mut *steps {
                note(step, self.world.query_one_mut::<&Agent<M>>(step.entity).ok());
            }
        }
        let roster = &self.engine.books.roster;
        for step in steps.iter_mut().filter(|step| !roster.seats(step.entity)) {
            step.active = SetId::ABSENT;
        }
    }

    pub(super) fn move_entities(&mut self, steps: &mut [Step], needs: Needs) {
        if needs.has(Needs::MOVE) && needs.has(Needs::BEFORE_THE_MOVE) {
            self.read_agents(steps);
        }
        let (shape, engine) = (self.shape, &mut *self.engine);
        let (plans, now) = (&engine.books.plans, engine.books.now);
        engine.moves.prepare(plans);
        for step in steps {
            let plan = &plans[step.route];
            if !plan.needs.has(Needs::MOVE) {
                plan.count_traffic(&mut engine.traffic, 1);
            } else if step.active == plan.from {
                let Step { entity, address, first_slot, cause, .. } = *step;
                engine.moves.push(step.route, Mover { entity, address, first_slot, cause });
            } else {
                // A hook has despawned the entity.
                engine.cargo.discard(step.first_slot, plan.relabel.loaded.len());
                step.cancel();
            }
        }
        for (plan, count) in engine.moves.counts() {
            engine.census.note_moves(&plans[plan], count);
            plans[plan].count_traffic(&mut engine.traffic, count);
        }
        let advance = |mover: &Mover, plan: &Plan, agent: &mut Agent<M>| {
            agent.active = plan.to;
            if let Some((leaf, moment)) = plan.leaf {
                if agent.previous == leaf {
                    engine.flapping.note(
                        mover.entity,
                        mover.cause,
                        [agent.state, leaf],
                        now.minus(agent.entered),
                    );
                }
                agent.previous = mem::replace(&mut agent.state, leaf);
                if moment == Moment::Enter {
                    agent.entered = now;
                }
            }
        };
        let missing = |entity, state| {
            engine.faults.push(Some(entity), shape.name(state), FaultKind::MarkerMissing);
            engine.suspect = true;
        };
        engine.moves.apply(shape, plans, self.world, &mut engine.cargo, advance, missing);
    }
}
