//! The states and edges of a chart, by index.

use super::{KindInfo, Layout};
use crate::base::{
    Delay, EdgeId, EdgeIx, FaultKind, Kind, StateId, StateIx, StateKey, StateRef, Tag, TypeKey,
};
use alloc::{collections::BTreeMap, string::String, sync::Arc, vec::Vec};
use core::{any::TypeId, cmp::Reverse, iter, ops::Index};
use hecs::TypeIdMap;

/// How a state's children are active.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StateKind {
    /// It has no children.
    Leaf,
    /// It has no children, and reaching it makes its parent [`Done`].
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

/// The message that a nested state raises when it reaches a final child, and that a parallel
/// state raises when all its regions have. It holds the state that is done.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Done(pub StateId);

/// The moments at which a state runs hooks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Moment {
    Enter,
    Exit,
    Suspend,
    Resume,
}

/// Each state's descendants follow it in one run.
pub(crate) struct State {
    pub name: Arc<str>,
    pub stored_as: Option<Arc<str>>,
    pub parent: StateIx,
    /// The last among itself and its descendants.
    pub last: StateIx,
    pub children: Vec<StateIx>,
    pub kind: StateKind,
    pub marker: Option<TypeKey>,
    pub data: Option<TypeKey>,
    /// Whether it can build its data itself.
    pub builds: bool,
    /// Its triggered edges, in order of declaration.
    pub edges: Vec<EdgeIx>,
    pub initial: Option<EdgeIx>,
    pub defers: Vec<Kind>,
    pub holds: bool,
    /// How long it holds, if that is all there is to its hold.
    pub hold_for: Option<Delay>,
    /// Whether it has hooks, by [`Moment`].
    pub hooked: [bool; 4],
    /// Whether it has work that is done every tick, and so is given each tick's `dt`.
    pub works: bool,
    pub ignores_pace: bool,
    pub layout: Layout,
    /// The record word that holds what was active inside it, if it has a history.
    pub history_word: Option<usize>,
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
    State(StateIx),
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

/// How an edge brings the data of a target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Supply {
    /// A function makes it, or closes the edge.
    Function,
    /// The message becomes it.
    Message,
}

pub(crate) struct Edge {
    pub source: StateIx,
    pub trigger: Trigger,
    pub targets: Vec<Target>,
    /// The target whose data it brings.
    pub supplies: Option<(StateIx, Supply)>,
    pub motion: Motion,
    pub reenter: bool,
    pub forced: bool,
    pub guarded: bool,
    pub acts: bool,
    pub period: Option<Delay>,
    /// The names of its condition, guards and supplier, as declared, and which is the supplier's.
    pub tests: Vec<Arc<str>>,
    pub supplier_test: Option<usize>,
    pub label: Option<String>,
    /// For a timeout: what saves know it by, and where its deadline lies among its state's words.
    pub stored_as: Option<Arc<str>>,
    pub word: usize,
    /// The same word, counted from the start of the record.
    pub record_word: usize,
}

impl Edge {
    /// Whether it names somewhere to go, and is not just an action.
    pub fn leads_somewhere(&self) -> bool {
        self.motion != Motion::Go || !self.targets.is_empty()
    }

    /// Whether it is tried again and again for as long as its state is active.
    pub fn is_standing(&self) -> bool {
        matches!(self.trigger, Trigger::Polled | Trigger::Immediate)
    }

    /// Whether game code has a say in whether it is taken, or where to.
    pub fn asks(&self) -> bool {
        self.guarded
            || self.motion == Motion::Computed
            || matches!(self.supplies, Some((_, Supply::Function)))
    }
}

/// A system, update hook or condition.
pub(crate) struct Work {
    pub state: StateIx,
    pub period: Option<Delay>,
    /// If it is periodic, where the time of its last run lies among its state's words.
    pub word: usize,
    /// The edge that it polls, if it is a condition.
    pub edge: Option<EdgeIx>,
}

pub(crate) struct HistoryNode {
    pub name: Arc<str>,
    pub marker: Option<TypeId>,
    pub owner: StateIx,
    pub depth: History,
    pub default: EdgeIx,
}

#[derive(Default)]
pub(crate) struct Shape {
    pub states: Vec<State>,
    pub edges: Vec<Edge>,
    pub histories: Vec<HistoryNode>,
    /// In order of declaration.
    pub work: Vec<Work>,
    /// By [`Kind`].
    pub kinds: Vec<KindInfo>,
    pub by_type: TypeIdMap<Kind>,
    pub by_marker: TypeIdMap<StateIx>,
    pub by_name: BTreeMap<Arc<str>, StateIx>,
    /// The number of words in each entity's record.
    pub words: usize,
    /// The record word that leads to its stack and waiting mail, if the chart can have either.
    pub extras_word: Option<usize>,
    pub pushes: bool,
    pub holds: bool,
    pub takes_any: bool,
    pub tag: Tag,
    pub edge_tag: Tag,
}

impl Index<StateIx> for Shape {
    type Output = State;

    #[inline]
    fn index(&self, state: StateIx) -> &State {
        &self.states[state.index()]
    }
}

impl Index<EdgeIx> for Shape {
    type Output = Edge;

    #[inline]
    fn index(&self, edge: EdgeIx) -> &Edge {
        &self.edges[edge.index()]
    }
}

impl Index<Kind> for Shape {
    type Output = KindInfo;

    #[inline]
    fn index(&self, kind: Kind) -> &KindInfo {
        &self.kinds[kind.index()]
    }
}

/// # States
impl Shape {
    /// Every state, the root first.
    pub fn all(&self) -> impl DoubleEndedIterator<Item = StateIx> + Clone + use<> {
        (0..self.states.len()).map(|index| StateIx(index as u16))
    }

    /// Whether `inner` is `outer` or lies inside it.
    #[inline]
    pub fn contains(&self, outer: StateIx, inner: StateIx) -> bool {
        outer <= inner && inner <= self[outer].last
    }

    /// Whether `inner` lies inside `outer` and is not `outer` itself.
    pub fn encloses(&self, outer: StateIx, inner: StateIx) -> bool {
        outer != inner && self.contains(outer, inner)
    }

    /// The state, then its ancestors up to the root.
    pub fn lineage(&self, state: StateIx) -> impl Iterator<Item = StateIx> {
        iter::successors(Some(state), |state| state.declared().map(|state| self[state].parent))
    }

    /// Whether it is a declared state with no marker.
    #[inline]
    pub fn is_unmarked(&self, state: StateIx) -> bool {
        self[state].marker.is_none() && state != StateIx::ROOT
    }

    #[inline]
    pub fn is_leaf(&self, state: StateIx) -> bool {
        self[state].children.is_empty()
    }

    /// The state that an agent shows when these are active.
    pub fn first_leaf(&self, states: &[StateIx]) -> Option<StateIx> {
        states.iter().copied().find(|&state| self.is_leaf(state))
    }

    /// The name for a fault. The root has none.
    pub fn name(&self, state: StateIx) -> Option<&Arc<str>> {
        state.declared().map(|state| &self[state].name)
    }

    pub fn stored_name(&self, state: StateIx) -> &str {
        self[state].stored_as.as_ref().unwrap_or(&self[state].name)
    }

    /// The states whose markers are among these component types.
    pub fn marked(&self, types: impl Iterator<Item = TypeId>) -> impl Iterator<Item = StateIx> {
        types.filter_map(|id| self.by_marker.get(&id).copied())
    }

    /// The state that a target is or belongs to.
    pub fn anchor(&self, target: Target) -> StateIx {
        match target {
            Target::State(state) => state,
            Target::History(index) => self.histories[index].owner,
        }
    }

    /// Sorts states inner first, and otherwise in order of declaration.
    pub fn inner_first(&self, state: StateIx) -> impl Ord + use<> {
        (self[state].last, Reverse(state))
    }
}

/// # Public ids
impl Shape {
    #[inline]
    pub fn id(&self, state: StateIx) -> StateId {
        StateId::new(self.tag, state)
    }

    /// The id of any state but the root.
    pub fn declared_id(&self, state: StateIx) -> Option<StateId> {
        state.declared().map(|state| self.id(state))
    }

    pub fn edge_id(&self, ix: EdgeIx) -> EdgeId {
        EdgeId { tag: self.edge_tag, ix }
    }

    pub fn resolve_edge(&self, id: EdgeId) -> Option<EdgeIx> {
        (id.tag == self.edge_tag && id.ix.index() < self.edges.len()).then_some(id.ix)
    }

    pub fn resolve(&self, state: StateRef) -> Result<StateIx, FaultKind> {
        let (found, name) = match state.0 {
            StateKey::Id(id) => {
                let is_ours = id.tag() == self.tag && id.index() < self.states.len();
                (id.ix().declared().filter(|_| is_ours), "StateId")
            }
            StateKey::Marker(key) => (self.by_marker.get(&key().id).copied(), key().name),
            StateKey::Name(name) => (self.by_name.get(name).copied(), name),
        };
        found.ok_or(FaultKind::UnknownState(name))
    }
}
