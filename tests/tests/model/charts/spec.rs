//! A chart as plain data, from which both the library's chart and the model work.

use fastrand::Rng;
use hecs_fsm::{Delay, History};
use std::fmt;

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
    /// Which marker type it has. The root and unmarked states have none.
    pub slot: Option<usize>,
    pub parallel: bool,
    pub is_final: bool,
    /// Whether it has enter, exit, suspend and resume hooks.
    pub hooked: bool,
    pub updates: bool,
    /// The state that its system requests now and then.
    pub system: Option<StateIx>,
    /// How often its system and update hook run, if not in every tick.
    pub period: Option<Delay>,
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

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Message {
    /// A kind, which stands for a type, and a value. No chart names kind 3.
    Note(u8, u32),
    Done(StateIx),
}

impl Message {
    pub fn random(rng: &mut Rng) -> Self {
        let kind = rng.u8(..13) / 4;
        Self::Note(kind, rng.u32(..if kind == 0 { 4 } else { 1000 }))
    }
}

/// A place where a chart calls the game.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Hook {
    Enter(StateIx),
    Exit(StateIx),
    Suspend(StateIx),
    Resume(StateIx),
    Data(StateIx),
    Update(StateIx),
    Action(EdgeIx),
}

impl State {
    pub fn owns_data(&self) -> bool {
        self.slot.is_some_and(|slot| slot >= PLAIN_SLOTS)
    }
}

impl Trigger {
    pub fn is_message(self) -> bool {
        matches!(self, Self::Note(_) | Self::Value(_) | Self::AnyMessage | Self::Done)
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

impl fmt::Display for Spec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.states.iter().enumerate().try_for_each(|(ix, it)| writeln!(f, "{ix}: {it:?}"))?;
        self.edges.iter().enumerate().try_for_each(|(ix, it)| writeln!(f, "{ix}: {it:?}"))
    }
}

impl Spec {
    /// The state and then its ancestors, up to the root.
    pub fn lineage(&self, state: StateIx) -> impl Iterator<Item = StateIx> {
        std::iter::successors(Some(state), |&state| self.states[state].parent)
    }

    /// The state and those inside it, children before parents and regions in order.
    pub fn inner_first(&self, state: StateIx) -> Vec<StateIx> {
        let children = self.states[state].children.iter();
        children.flat_map(|&child| self.inner_first(child)).chain([state]).collect()
    }

    /// Whether the state or one inside it has a system, an update hook or a condition.
    pub fn has_work(&self, state: StateIx) -> bool {
        let is_polled =
            |&edge: &EdgeIx| matches!(self.edges[edge].trigger, Trigger::When | Trigger::Poll);
        let mut inside = self.inner_first(state).into_iter().map(|state| &self.states[state]);
        inside.any(|it| it.updates || it.system.is_some() || it.edges.iter().any(is_polled))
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
