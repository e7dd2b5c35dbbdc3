//! The finished chart: its shape, its types and the game's functions.

use super::Behavior;
use crate::{
    base::{Machine, StateId, StateRef, Types},
    chart::Shape,
    moves::Components,
};
use alloc::sync::Arc;
use core::fmt;

/// The states and edges of machine `M`. Cloning shares it.
pub struct Chart<M: Machine> {
    pub(crate) shape: Arc<Shape>,
    pub(crate) behavior: Arc<Behavior<M>>,
    pub(crate) components: Arc<Components>,
    pub(crate) types: Arc<Types>,
}

impl<M: Machine> Chart<M> {
    /// The id of a state, if the chart has it.
    pub fn id(&self, state: impl Into<StateRef>) -> Option<StateId> {
        self.shape.resolve(state.into()).ok().map(|state| self.shape.id(state))
    }

    /// The id of the state with this name.
    pub fn find(&self, name: &str) -> Option<StateId> {
        self.shape.by_name.get(name).map(|&state| self.shape.id(state))
    }

    /// The name of a state, or `"?"` for an id of another chart.
    pub fn name(&self, state: StateId) -> &str {
        self.shape.resolve(state.into()).map_or("?", |state| &self.shape[state].name)
    }
}

impl<M: Machine> Clone for Chart<M> {
    fn clone(&self) -> Self {
        Self {
            shape: self.shape.clone(),
            behavior: self.behavior.clone(),
            components: self.components.clone(),
            types: self.types.clone(),
        }
    }
}

impl<M: Machine> fmt::Debug for Chart<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Chart ")?;
        f.debug_list().entries(self.shape.states[1..].iter().map(|state| &state.name)).finish()
    }
}
