//! A chart as plain data, from which both the library's chart and the model work.

use hecs_fsm::{Delay, History};

/// An index into [`Spec::states`], which are in document order.
pub type StateIx = usize;
/// An index into [`Spec::edges`].
pub type EdgeIx = usize;

pub const ROOT: StateIx = 0;
/// Marker types below this number own no data.
pub const PLAIN_SLOTS: usize = 12;
pub const SLOTS: usize = 15;

#[derive(Debug, Default)]
pub struct Spec {
    pub states: Vec<State>,
    pub edges: Vec<Edge>,
}

#[derive(Debug, Default)]
pub struct State {
    pub parent: Option<StateIx>,
    pub children: Vec<StateIx>,
    /// Which marker type it has. The root has none.
    pub slot: Option<usize>,
    pub parallel: bool,
    pub is_final: bool,
    /// Whether it has enter, exit, suspend and resume hooks.
    pub hooked: bool,
    pub updates: bool,
    /// The state that its system requests now and then.
    pub system: Option<StateIx>,
    pub initial: Option<EdgeIx>,
    pub history: Option<(History, EdgeIx)>,
    pub edges: Vec<EdgeIx>,
    /// The kind of note that it defers.
    pub defers: Option<u8>,
    pub hold: Option<Hold>,
}

#[derive(Clone, Copy, Debug)]
pub enum Hold {
    For(Delay),
    WhileBusy,
}

#[derive(Debug)]
pub struct Edge {
    pub source: StateIx,
    pub trigger: Trigger,
    pub motion: Motion,
    pub guarded: bool,
    pub acts: bool,
    pub reenter: bool,
    pub forced: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Trigger {
    /// An initial edge, or a history's.
    Default,
    Note(u8),
    /// A note of kind 0 with this value.
    Value(u32),
    AnyMessage,
    Done,
    Immediate,
    After(Delay),
    AfterComputed,
    When,
    Poll,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Motion {
    Go(Vec<Target>),
    Computed,
    Push(StateIx),
    Pop,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Target {
    State(StateIx),
    HistoryOf(StateIx),
}

impl State {
    pub fn owns_data(&self) -> bool {
        self.slot.is_some_and(|slot| slot >= PLAIN_SLOTS)
    }
}

impl Edge {
    /// The targets of an edge that only goes somewhere.
    pub fn targets(&self) -> &[Target] {
        match &self.motion {
            Motion::Go(targets) => targets,
            _ => &[],
        }
    }
}

impl Spec {
    /// The state and then its ancestors, up to the root.
    pub fn lineage(&self, state: StateIx) -> impl Iterator<Item = StateIx> {
        std::iter::successors(Some(state), |&state| self.states[state].parent)
    }

    /// Whether `inner` is `outer` or lies inside it.
    pub fn contains(&self, outer: StateIx, inner: StateIx) -> bool {
        self.lineage(inner).any(|state| state == outer)
    }

    /// Whether `inner` lies strictly inside `outer`.
    pub fn encloses(&self, outer: StateIx, inner: StateIx) -> bool {
        outer != inner && self.contains(outer, inner)
    }
}
