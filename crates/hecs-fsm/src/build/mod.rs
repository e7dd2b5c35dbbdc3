//! Declaring a chart: its errors, and the helper types and traits that the builders' methods name.

mod draft;
mod edge;
mod error;
mod finish;
mod state;
mod supply;
mod systems;
mod validate;

#[cfg(feature = "serde")]
pub use crate::base::SaveList;
pub use crate::{
    base::{CloneList, IntoHookResult, Movable, MoveList, Untyped},
    hooks::{Messages, Outcomes, ReadList, Received, TakesQuery},
};
#[doc(no_inline)]
pub use edge::EdgeBuilder;
pub use edge::On;
#[doc(no_inline)]
pub use error::BuildError;
pub use error::ChartFault;
#[doc(no_inline)]
pub use state::{DynMarker, StateBuilder};
pub use systems::SystemBuilder;

use crate::{
    base::{Machine, Marker, StateIx, Types},
    hooks::Chart,
};
use core::mem;
use draft::Draft;

/// Declares a chart. [`Chart::builder`] makes one.
///
/// A chart has at most 1,024 states, nested at most 32 deep, and 4,096 message types and values.
#[must_use = "call `build` to get the chart"]
pub struct ChartBuilder<M: Machine> {
    draft: Draft<M>,
}

impl<M: Machine> Chart<M> {
    /// Begins a chart.
    pub fn builder() -> ChartBuilder<M> {
        ChartBuilder { draft: Draft::new() }
    }
}

impl<M: Machine> ChartBuilder<M> {
    /// Declares a top-level state. The first is the initial one.
    pub fn state<S: Marker>(self, declare: impl FnOnce(&mut StateBuilder<'_, M, S>)) -> Self {
        self.root(|root| _ = root.state(declare))
    }

    /// Declares a top-level state [with no marker](StateBuilder::unmarked).
    pub fn unmarked(self, name: &str, declare: impl FnOnce(&mut StateBuilder<'_, M>)) -> Self {
        self.root(|root| _ = root.unmarked(name, declare))
    }

    /// Opens the unmarked state that holds all others: to give the whole chart an edge, a hook,
    /// regions or another initial state, or to add top-level states at run time.
    pub fn root(mut self, declare: impl FnOnce(&mut StateBuilder<'_, M>)) -> Self {
        declare(&mut StateBuilder::new(&mut self.draft, StateIx::ROOT));
        self
    }

    /// Lists the game's types for batch moves, snapshots and saves at once. Calls add up.
    ///
    /// On a crowd a batch move is faster than single ones, and serves every entity whose
    /// components are all listed. [`Chart::unlisted`] tells what is missing.
    pub fn types(mut self, types: &Types) -> Self {
        self.draft.types.extend(types);
        self.draft.batches = true;
        self
    }

    /// Lists components, as a tuple, for batch moves alone. Name a `Copy` type as it is, and one
    /// that is not `Clone` or is dear to clone as [`Take<T>`](crate::Take). Calls add up.
    pub fn batch<L: MoveList>(mut self) -> Self {
        L::list(&mut self.draft.types);
        self.draft.batches = true;
        self
    }

    /// Lists message and state data types for this chart alone, as [`Types::cloned`] does.
    pub fn cloneable<L: CloneList>(mut self) -> Self {
        self.draft.types = mem::take(&mut self.draft.types).cloned::<L>();
        self
    }

    /// Lists a message or state data type for this chart alone, as [`Types::saved_as`] does.
    #[cfg(feature = "serde")]
    pub fn saved<T>(mut self, name: &str) -> Self
    where
        T: hecs::Component + Clone + serde::Serialize + serde::de::DeserializeOwned,
    {
        self.draft.types = mem::take(&mut self.draft.types).saved_as::<T>(name);
        self
    }

    /// Sets how many combinations of markers the chart may have. The default is 16,384.
    ///
    /// Each can become an archetype, hecs never frees one, and every query pays for them all.
    pub fn max_combinations(mut self, most: u64) -> Self {
        self.draft.max_combinations = most;
        self
    }

    /// Checks the chart and reports all its faults at once.
    pub fn build(mut self) -> Result<Chart<M>, BuildError> {
        self.draft.check_size()?;
        self.draft.resolve_targets();
        self.draft.validate();
        if !self.draft.faults.is_empty() {
            return Err(BuildError { faults: self.draft.faults });
        }
        Ok(self.draft.finish())
    }
}
