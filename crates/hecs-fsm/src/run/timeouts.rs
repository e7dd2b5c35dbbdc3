//! The timeouts phase, and the starting of timeouts.

use super::{Run, Step};
use crate::{
    Cause, Delay, EdgeId, Machine, StateId,
    chart::Trigger,
    limits::recycle,
    lookup::Agents,
    plan::Way,
    time::{Clock, Deadline},
};
use alloc::vec::Vec;
use hecs::Entity;

#[derive(Default)]
pub(super) struct Scratch {
    /// Each with its record word.
    popped: Vec<(Entity, usize, Deadline)>,
    due: Vec<(Entity, Deadline, EdgeId)>,
}

/// Lateness up to this many nanoseconds is made up for even by a shorter timeout.
const ALWAYS_CARRIED: u64 = 100_000_000;

impl<M: Machine> Run<'_, '_, M> {
    pub(super) fn fire_timeouts(&mut self) {
        let (shape, engine) = (self.shape, &mut *self.engine);
        let (books, Scratch { popped, due }) = (&mut engine.books, &mut engine.scratch.timeouts);
        popped.extend(core::iter::from_fn(|| books.roster.pop_due(books.now)));
        if popped.is_empty() {
            return;
        }
        let mut agents = Agents::<M>::new(self.world, popped.len());
        for &(entity, word, deadline) in popped.iter() {
            let Some(active) =
                agents.get(entity).and_then(|agent| books.plans.sets.get(agent.active))
            else {
                // If nobody is missing, its agent has been given to another entity.
                engine.suspect |= books.roster.seated() == engine.census.population(StateId::ROOT);
                continue;
            };
            let mut timeouts = active.iter().flat_map(|&state| &shape[state].timeouts);
            due.extend(
                timeouts
                    .find(|timeout| timeout.1 == word)
                    .map(|timeout| (entity, deadline, timeout.0)),
            );
        }
        drop(agents);
        due.sort_unstable_by(|a, b| {
            (a.0, a.1)
                .cmp(&(b.0, b.1))
                .then_with(|| shape.precedence(a.2).cmp(&shape.precedence(b.2)))
        });
        due.dedup();
        for &(entity, deadline, edge) in due.iter() {
            // More than four seconds is a stall, never to be made up for.
            let late = u32::try_from(deadline.overshoot(books.now)).unwrap_or(0);
            engine
                .scratch
                .backlog
                .push(Step { late, ..Step::by_way(entity, Way::Edge(edge), Cause::Timeout) });
        }
        recycle(popped);
        recycle(due);
        self.run_backlog();
    }

    /// A state that a timeout led to counts from that deadline and not from the tick, so a loop
    /// keeps its rate at any frame rate. After a stall it counts from the tick, so there is no burst.
    pub(super) fn arm(&mut self, step: &Step, edge: EdgeId, word: usize) {
        let delay = match (self.shape[edge].trigger, &self.chart.behavior.edges[edge.index()].delay)
        {
            (_, Some(compute)) => self.call(step, self.shape[edge].source, compute),
            (Trigger::Timeout(delay), _) => delay,
            _ => None,
        };
        let Some(delay) = delay else { return };
        let late = u64::from(step.late);
        let carried = matches!(delay, Delay::Time(_)) && late <= delay.amount().max(ALWAYS_CARRIED);
        let start =
            self.engine.books.now.minus(Clock { nanos: if carried { late } else { 0 }, ticks: 0 });
        self.engine.books.roster.arm(step.entity, word, Deadline::after(start, delay));
    }
}
