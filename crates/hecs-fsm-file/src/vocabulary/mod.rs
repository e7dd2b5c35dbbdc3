//! The names that a file may use.

mod hooks;
mod loops;
pub(crate) mod words;

pub use loops::Reading;
pub(crate) use loops::set_period;

use crate::event::NamedEvent;
use hecs::Component;
use hecs_fsm::{Chart, ChartBuilder, Machine, Marker, Types};
use std::{collections::BTreeMap, fmt::Debug};
use words::{Addition, Function, FunctionWord, MarkerWord, MessageWord, Type};

/// The game's markers, messages and functions, by the names that chart files call them.
///
/// Make it once and [`load`](Self::load) any number of files with it. Markers, messages and
/// functions each have a set of names of their own. A name given twice is a mistake that every
/// load reports.
#[must_use]
pub struct Vocabulary<M: Machine> {
    pub(crate) markers: BTreeMap<String, MarkerWord<M>>,
    pub(crate) messages: BTreeMap<String, MessageWord<M>>,
    pub(crate) functions: BTreeMap<String, FunctionWord<M>>,
    /// By message and marker.
    pub(crate) handovers: BTreeMap<(Type, Type), Box<Addition<M>>>,
    /// The names given twice, each with what it names.
    pub(crate) repeated: Vec<(&'static str, String)>,
    builder: Box<dyn Fn() -> ChartBuilder<M> + Send + Sync>,
    types: Vec<Types>,
}

impl<M: Machine> Default for Vocabulary<M> {
    fn default() -> Self {
        Self::new()
    }
}

/// # Types
impl<M: Machine> Vocabulary<M> {
    /// An empty vocabulary. It is enough for a chart of unmarked states and named events.
    pub fn new() -> Self {
        Self {
            markers: BTreeMap::new(),
            messages: BTreeMap::new(),
            functions: BTreeMap::new(),
            handovers: BTreeMap::new(),
            repeated: Vec::new(),
            builder: Box::new(Chart::builder),
            types: Vec::new(),
        }
    }

    /// Gives every chart the game's types, as [`ChartBuilder::types`] does. Calls add up.
    pub fn types(mut self, types: &Types) -> Self {
        self.types.push(types.clone());
        self
    }

    /// Begins every chart with this builder, for settings such as [`ChartBuilder::batch`] and
    /// [`ChartBuilder::max_combinations`]. It should declare no states.
    pub fn builder(mut self, begin: impl Fn() -> ChartBuilder<M> + Send + Sync + 'static) -> Self {
        self.builder = Box::new(begin);
        self
    }

    /// Adds a marker under its type's name without the module. A state of that name gets it.
    pub fn marker<S: Marker>(self) -> Self {
        self.marker_as::<S>(&Type::of::<S>().to_string())
    }

    /// Adds a [`marker`](Self::marker) under another name.
    pub fn marker_as<S: Marker>(mut self, name: &str) -> Self {
        if self.markers.insert(name.into(), MarkerWord::of::<S>()).is_some() {
            self.repeated.push(("marker", name.into()));
        }
        self
    }

    /// Adds a message type under its name without the module, for `on` and `defer`.
    pub fn message<T: Component>(self) -> Self {
        self.message_as::<T>(&Type::of::<T>().to_string())
    }

    /// Adds a [`message`](Self::message) type under another name.
    pub fn message_as<T: Component>(self, name: &str) -> Self {
        self.add_message(name, MessageWord::of::<T>())
    }

    /// Adds one value of a message type. `on` and `defer` match the messages equal to it, and a
    /// file can `raise` and `send` it.
    pub fn value<T: Component + Clone + PartialEq + Debug>(self, name: &str, value: T) -> Self {
        self.add_message(name, MessageWord::value(value))
    }

    /// Lets an edge for messages of type `T` `hand_to` the state with marker `S`.
    pub fn handover<T: Component, S: Marker<Data: From<T>>>(mut self) -> Self {
        self.handovers.insert(
            (Type::of::<T>(), Type::of::<S>()),
            Box::new(|edge| edge.with_message::<T>().hand_to::<S>().without_message()),
        );
        self
    }

    fn add_message(mut self, name: &str, word: MessageWord<M>) -> Self {
        if self.messages.insert(name.into(), word).is_some() {
            self.repeated.push(("message", name.into()));
        }
        self
    }

    fn add_function(mut self, name: &str, reads: Option<Type>, function: Function<M>) -> Self {
        if self.functions.insert(name.into(), FunctionWord { function, reads }).is_some() {
            self.repeated.push(("function", name.into()));
        }
        self
    }

    pub(crate) fn begin(&self) -> ChartBuilder<M> {
        let builder = (self.builder)().saved::<NamedEvent>("NamedEvent");
        self.types.iter().fold(builder, ChartBuilder::types)
    }
}
