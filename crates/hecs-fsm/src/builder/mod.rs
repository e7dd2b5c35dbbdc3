//! The typed builder: a thin layer that fills in the id-based chart.

mod draft;
mod edge;
mod error;
mod layout;
mod state;
mod systems;
mod validate;

pub use edge::{EdgeBuilder, On};
pub use error::{BuildError, ChartFault};
pub use state::{DynMarker, StateBuilder, Untyped};
pub use systems::SystemBuilder;

use crate::{Chart, CloneList, Machine, Marker, MoveList, StateId};
use alloc::sync::Arc;
use draft::Draft;

/// Declares a chart. [`Chart::builder`] makes one.
///
/// A chart has at most 1,024 states, nested at most 32 deep, and 4,096 message types.
#[must_use = "call `build` to get the chart"]
pub struct ChartBuilder<M: Machine> {
    draft: Draft<M>,
}

impl<M: Machine> ChartBuilder<M> {
    pub(crate) fn new() -> Self {
        Self { draft: Draft::new() }
    }

    /// Declares a top-level state. The first is the initial one.
    pub fn state<S: Marker>(self, declare: impl FnOnce(&mut StateBuilder<'_, M, S>)) -> Self {
        self.root(|root| {
            root.state(declare);
        })
    }

    /// Opens the unmarked state that holds all others: to give the whole chart an edge, a hook,
    /// regions or another initial state, or to add top-level states at run time.
    pub fn root(mut self, declare: impl FnOnce(&mut StateBuilder<'_, M>)) -> Self {
        declare(&mut StateBuilder::new(&mut self.draft, StateId::ROOT));
        self
    }

    /// Lists the game's components, as a tuple, so that transitions move them in batches.
    ///
    /// A batch move is about three times as fast, and serves every entity whose components are all
    /// listed. Name a `Copy` type as it is and any other as [`Take<T>`](crate::Take). Calls add up.
    /// [`Chart::unlisted`] tells what is missing.
    pub fn batch<L: MoveList>(mut self) -> Self {
        L::list(&mut crate::moves::Listing(&mut self.draft.shape.listed));
        self
    }

    /// Lists message and state data types, as a tuple, so that a
    /// [`snapshot`](crate::Fsm::snapshot) can clone them. Calls add up.
    pub fn cloneable<L: CloneList>(mut self) -> Self {
        L::list(&mut crate::persist::Cloning(&mut self.draft.registry.cloners));
        self
    }

    /// Lets a message or state data type be [saved](crate::Fsm::save), under a name that must
    /// stay the same for old saves to load. It becomes [`cloneable`](Self::cloneable) too.
    #[cfg(feature = "serde")]
    pub fn saved<T>(mut self, name: &'static str) -> Self
    where
        T: hecs::Component + Clone + serde::Serialize + serde::de::DeserializeOwned,
    {
        if !self.draft.registry.codecs.add::<T>(name) {
            self.draft.faults.push(ChartFault::DuplicateSavedName { name });
        }
        self.cloneable::<(T,)>()
    }

    /// Checks the chart and reports all its faults at once.
    pub fn build(mut self) -> Result<Chart<M>, BuildError> {
        self.draft.check_size()?;
        self.draft.resolve_targets();
        self.draft.validate();
        let Draft { mut shape, mut behavior, registry, faults, .. } = self.draft;
        if !faults.is_empty() {
            return Err(BuildError { faults });
        }
        layout::finish(&mut shape, &mut behavior);
        Ok(Chart {
            shape: Arc::new(shape),
            behavior: Arc::new(behavior),
            registry: Arc::new(registry),
        })
    }
}
