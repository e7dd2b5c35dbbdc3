//! The validated chart: immutable, shared, and addressed by id.

mod behavior;
mod describe;
mod shape;

pub use describe::{EdgeInfo, StateInfo};
pub use shape::{History, StateKind};

pub(crate) use behavior::{Action, Behavior, EdgeBehavior, Hook, StateBehavior, System, Work};
pub(crate) use shape::{Edge, HistoryNode, Moment, Motion, Shape, State, Target, Trigger, Value};

use crate::{ChartBuilder, Machine, StateId, StateRef, persist::Registry};
use alloc::sync::Arc;
use core::fmt;

/// The states and edges of machine `M`. Cloning shares it.
pub struct Chart<M: Machine> {
    pub(crate) shape: Arc<Shape>,
    pub(crate) behavior: Arc<Behavior<M>>,
    pub(crate) registry: Arc<Registry>,
}

impl<M: Machine> Chart<M> {
    /// Begins a chart.
    pub fn builder() -> ChartBuilder<M> {
        ChartBuilder::new()
    }

    /// The id of a marker's state, if the chart has it.
    pub fn id(&self, state: impl Into<StateRef>) -> Option<StateId> {
        self.shape.resolve(state.into()).ok()
    }

    /// The id of the state with this name.
    pub fn find(&self, name: &str) -> Option<StateId> {
        self.states().find(|state| state.name == name).map(|state| state.id)
    }

    /// The name of a state, or `"?"` for an id past the end of this chart.
    pub fn name(&self, state: StateId) -> &str {
        self.shape.states.get(state.index()).map_or("?", |state| &state.name)
    }
}

impl<M: Machine> Clone for Chart<M> {
    fn clone(&self) -> Self {
        Self {
            shape: self.shape.clone(),
            behavior: self.behavior.clone(),
            registry: self.registry.clone(),
        }
    }
}

impl<M: Machine> fmt::Debug for Chart<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Chart ")?;
        f.debug_list().entries(self.states().map(|state| state.name)).finish()
    }
}
