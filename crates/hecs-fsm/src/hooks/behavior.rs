//! The game's functions, by state, edge and piece of work.

use super::{Cx, Recipient, SystemLoop};
use crate::base::{Delay, HookResult, Machine, Payloads, Slot, StateId};
use alloc::{boxed::Box, vec::Vec};

pub(crate) type Hook<M, T = ()> = Box<dyn Fn(&mut Cx<'_, '_, M>) -> HookResult<T> + Send + Sync>;

/// Makes a state's data and puts it among the payloads. Only an edge's can find nothing.
type MakeData<M> =
    dyn Fn(&mut Cx<'_, '_, M>, &mut Payloads) -> HookResult<Option<Slot>> + Send + Sync;
type Drain<M> = dyn Fn(&mut Cx<'_, '_, M>, &[Recipient]) -> HookResult + Send + Sync;

pub(crate) struct StateBehavior<M: Machine> {
    /// By [`Moment`](crate::chart::Moment).
    pub hooks: [Vec<Hook<M>>; 4],
    pub holds: Vec<Hook<M, bool>>,
    pub data: Option<Box<MakeData<M>>>,
}

pub(crate) enum Action<M: Machine> {
    Each(Hook<M>),
    Drain(Box<Drain<M>>),
}

pub(crate) enum Supplier<M: Machine> {
    Function(Box<MakeData<M>>),
    /// Turns the message in a slot into the data.
    Message(fn(&mut Payloads, Slot) -> Option<Slot>),
}

pub(crate) struct EdgeBehavior<M: Machine> {
    pub guards: Vec<Hook<M, bool>>,
    pub actions: Vec<Action<M>>,
    pub delay: Option<Hook<M, Delay>>,
    pub target: Option<Hook<M, StateId>>,
    pub supplier: Option<Supplier<M>>,
}

/// How a piece of [`Work`](crate::chart::Work) is done.
pub(crate) enum Job<M: Machine> {
    Loop(SystemLoop<M>),
    Update(Hook<M>),
    /// Tries the edge for everyone and leaves the decision to its guards.
    Poll,
}

pub(crate) struct Behavior<M: Machine> {
    pub states: Vec<StateBehavior<M>>,
    pub edges: Vec<EdgeBehavior<M>>,
    /// Each with its index in the shape's work, in the order they run.
    pub jobs: Vec<(usize, Job<M>)>,
}
