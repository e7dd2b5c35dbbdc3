//! The counters, the trace and flapping.

use crate::{
    base::{EdgeId, Machine, StateRef},
    fsm::Fsm,
    log::{Flap, Record, Traced},
};

impl<M: Machine> Fsm<M> {
    /// How many entities were in `state` after the latest tick.
    pub fn population(&self, state: impl Into<StateRef>) -> usize {
        let state = self.chart.shape.resolve(state.into());
        state.map_or(0, |state| self.engine.populations.count(state))
    }

    /// How many times an edge has been taken since the machine was made or reset.
    pub fn traffic(&self, edge: EdgeId) -> u64 {
        self.chart.shape.resolve_edge(edge).map_or(0, |edge| self.engine.log.traffic[edge.index()])
    }

    /// Chooses whom to trace, and how many of the latest records to keep.
    /// It changes nothing in how the machine behaves.
    pub fn set_trace(&mut self, traced: Traced, capacity: usize) {
        self.engine.log.trace.set(traced, capacity);
    }

    /// The trace, oldest record first.
    pub fn trace(&self) -> impl DoubleEndedIterator<Item = Record<'_>> {
        self.engine.log.trace.records(&self.chart.shape)
    }

    /// The entities that are flapping as of the latest tick, in order of handle.
    pub fn flapping(&self) -> impl Iterator<Item = Flap> {
        self.engine.log.flapping.current()
    }
}
