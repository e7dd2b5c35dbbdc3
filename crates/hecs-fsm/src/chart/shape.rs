//! The structure of a validated chart, by id and free of the machine's type.

use crate::{
    Delay, EdgeId, FaultKind, StateId, StateRef,
    mail::Kind,
    marker::{Key, TypeKey},
    moves::{Listed, MarkerOps, Swap},
};
use alloc::{boxed::Box, collections::BTreeMap, string::String, sync::Arc, vec::Vec};
use core::{
    any::{Any, TypeId},
    iter,
    ops::Index,
};
use hecs::TypeIdMap;

/// How a state's children are active.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StateKind {
    /// It has no children.
    Leaf,
    /// It has no children, and reaching it makes its parent [`Done`](crate::Done).
    Final,
    /// One child is active at a time.
    Nested,
    /// All its children, the regions, are active at once.
    Parallel,
}

/// How much a history remembers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum History {
    /// The child that was active. It is entered in its own initial state.
    Shallow,
    /// Every state that was active inside.
    Deep,
}

/// The moments at which a state runs hooks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Moment {
    Enter,
    Exit,
    Suspend,
    Resume,
}

/// States are numbered depth first, so each one's descendants follow it in one run.
pub(crate) struct State {
    pub name: Arc<str>,
    pub stored_as: Option<Arc<str>>,
    pub parent: StateId,
    /// The last id among itself and its descendants.
    pub last: StateId,
    pub children: Vec<StateId>,
    pub kind: StateKind,
    /// `None` for the root alone.
    pub marker: Option<MarkerOps>,
    /// Its triggered edges, in order of declaration.
    pub edges: Vec<EdgeId>,
    pub initial: Option<EdgeId>,
    pub defers: Vec<Kind>,
    pub holds: bool,
    /// Whether it has hooks, by [`Moment`].
    pub hooked: [bool; 4],
    /// The first of two record words that hold when it was entered, unless the agent does.
    pub entered_word: Option<usize>,
    /// The record word that holds what was active inside it, if it has a history.
    pub history_word: Option<usize>,
    /// Its timeouts, each with the record word that holds the deadline.
    pub timeouts: Vec<(EdgeId, usize)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Trigger {
    Message(Kind),
    AnyMessage,
    /// With its delay, unless that is computed.
    Timeout(Option<Delay>),
    Polled,
    Immediate,
    /// Says where a state or an empty history leads.
    Default,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Target {
    State(StateId),
    /// An index into [`Shape::histories`].
    History(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Motion {
    Go,
    /// Goes to a state that a function picks.
    Computed,
    Push,
    Pop,
}

/// The value that a message must equal.
pub(crate) struct Value {
    pub value: Box<dyn Any + Send + Sync>,
    pub equals: fn(&dyn Any, &dyn Any) -> bool,
    pub text: String,
}

impl Value {
    pub fn new<T: Any + Send + Sync + PartialEq>(value: T, text: String) -> Self {
        let equals = |a: &dyn Any, b: &dyn Any| a.downcast_ref::<T>() == b.downcast_ref();
        Self { value: Box::new(value), equals, text }
    }

    pub fn matches(&self, message: &dyn Any) -> bool {
        (self.equals)(self.value.as_ref(), message)
    }
}

pub(crate) struct Edge {
    pub source: StateId,
    pub trigger: Trigger,
    pub value: Option<Value>,
    pub targets: Vec<Target>,
    pub motion: Motion,
    pub reenter: bool,
    pub forced: bool,
    pub guarded: bool,
    pub acts: bool,
    pub period: Option<Delay>,
    /// The type names of its condition and guards, for diagrams.
    pub tests: Vec<&'static str>,
    pub label: Option<String>,
}

impl Edge {
    pub fn takes(&self, kind: Kind) -> bool {
        self.trigger == Trigger::Message(kind) || self.trigger == Trigger::AnyMessage
    }

    /// Whether it names somewhere to go, and is not just an action.
    pub fn leads_somewhere(&self) -> bool {
        self.motion != Motion::Go || !self.targets.is_empty()
    }
}

pub(crate) struct HistoryNode {
    pub name: Arc<str>,
    pub marker: Option<TypeId>,
    pub owner: StateId,
    pub depth: History,
    pub default: EdgeId,
}

#[derive(Default)]
pub(crate) struct Shape {
    pub states: Vec<State>,
    pub edges: Vec<Edge>,
    pub histories: Vec<HistoryNode>,
    pub by_marker: TypeIdMap<StateId>,
    /// The message types that the chart names; the first is [`Kind`] 1.
    pub messages: Vec<TypeKey>,
    pub kinds: TypeIdMap<Kind>,
    /// One-move exchanges, by the markers removed and inserted.
    pub swaps: BTreeMap<(TypeId, TypeId), Swap>,
    /// The types that can move in batches. Empty if the game listed none.
    pub listed: TypeIdMap<Listed>,
    /// The number of words in each entity's record.
    pub words: usize,
    /// The words from here on are deadlines.
    pub first_timeout_word: usize,
    /// Whether entities can have deferred mail, held edges or a stack.
    pub has_extras: bool,
}

impl Index<StateId> for Shape {
    type Output = State;

    fn index(&self, id: StateId) -> &State {
        &self.states[id.index()]
    }
}

impl Index<EdgeId> for Shape {
    type Output = Edge;

    fn index(&self, id: EdgeId) -> &Edge {
        &self.edges[id.index()]
    }
}

impl Shape {
    /// Every state, the root first.
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = StateId> + use<> {
        (0..self.states.len()).map(|index| StateId(index as u16))
    }

    /// Whether `inner` is `outer` or lies inside it.
    pub fn contains(&self, outer: StateId, inner: StateId) -> bool {
        outer <= inner && inner <= self[outer].last
    }

    /// Whether `inner` lies inside `outer` and is not `outer` itself.
    pub fn encloses(&self, outer: StateId, inner: StateId) -> bool {
        outer != inner && self.contains(outer, inner)
    }

    /// The state, then its ancestors up to the root.
    pub fn lineage(&self, state: StateId) -> impl Iterator<Item = StateId> {
        iter::successors(Some(state), |state| state.declared().map(|state| self[state].parent))
    }

    pub fn is_leaf(&self, state: StateId) -> bool {
        self[state].children.is_empty()
    }

    /// The name for a fault. The root has none.
    pub fn name(&self, state: StateId) -> Option<&Arc<str>> {
        state.declared().map(|state| &self[state].name)
    }

    pub fn stored_name(&self, state: StateId) -> &str {
        self[state].stored_as.as_ref().unwrap_or(&self[state].name)
    }

    /// The marker of a state other than the root.
    pub fn marker(&self, state: StateId) -> &MarkerOps {
        self[state].marker.as_ref().expect("only the root is unmarked")
    }

    pub fn owns_data(&self, state: StateId) -> bool {
        self[state].marker.as_ref().is_some_and(|marker| marker.data.is_some())
    }

    /// The states whose markers are among these component types.
    pub fn marked(&self, types: impl Iterator<Item = TypeId>) -> impl Iterator<Item = StateId> {
        types.filter_map(|id| self.by_marker.get(&id).copied())
    }

    pub fn resolve(&self, state: StateRef) -> Result<StateId, FaultKind> {
        match state.0 {
            Key::Id(id) if id.declared().is_some() && id.index() < self.states.len() => Ok(id),
            Key::Id(_) => Err(FaultKind::UnknownState("StateId")),
            Key::Marker(key) => match self.by_marker.get(&key().id) {
                Some(&id) => Ok(id),
                None => Err(FaultKind::UnknownState(key().name)),
            },
        }
    }

    pub fn kind(&self, message: TypeId) -> Kind {
        self.kinds.get(&message).copied().unwrap_or(Kind::OTHER)
    }

    pub fn message_name(&self, kind: Kind) -> Option<&'static str> {
        Some(self.messages[usize::from(kind.0).checked_sub(1)?].name)
    }

    /// The state that a target is or belongs to.
    pub fn anchor(&self, target: Target) -> StateId {
        match target {
            Target::State(state) => state,
            Target::History(index) => self.histories[index].owner,
        }
    }

    /// The record word of a timeout edge.
    pub fn timeout_word(&self, edge: EdgeId) -> Option<usize> {
        let timeouts = &self[self[edge].source].timeouts;
        timeouts.iter().find(|timeout| timeout.0 == edge).map(|timeout| timeout.1)
    }

    /// Sorts edges inner state first, then in order of declaration.
    pub fn precedence(&self, edge: EdgeId) -> impl Ord + use<> {
        let source = self[edge].source;
        (self[source].last, core::cmp::Reverse(source), edge)
    }
}
