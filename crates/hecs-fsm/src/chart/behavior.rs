//! The game's functions, stored by state and edge id.

use crate::{
    Cx, Delay, EdgeId, HookResult, Machine, StateId,
    batch::Share,
    mail::{Payloads, Slot},
    system::SystemLoop,
};
use alloc::{boxed::Box, vec::Vec};

pub(crate) type Hook<M, T = ()> = Box<dyn Fn(&mut Cx<'_, '_, M>) -> HookResult<T> + Send + Sync>;

type BuildData<M> = dyn Fn(&mut Cx<'_, '_, M>, &mut Payloads) -> HookResult<Slot> + Send + Sync;
type Drain<M> = dyn Fn(Share<'_, '_, M>) -> HookResult + Send + Sync;

pub(crate) struct StateBehavior<M: Machine> {
    /// By [`Moment`](super::Moment).
    pub hooks: [Vec<Hook<M>>; 4],
    pub holds: Vec<Hook<M, bool>>,
    pub data: Option<Box<BuildData<M>>>,
}

pub(crate) enum Action<M: Machine> {
    Each(Hook<M>),
    Drain(Box<Drain<M>>),
}

pub(crate) struct EdgeBehavior<M: Machine> {
    pub guards: Vec<Hook<M, bool>>,
    pub actions: Vec<Action<M>>,
    pub delay: Option<Hook<M, Delay>>,
    pub target: Option<Hook<M, StateId>>,
}

/// Something done every tick, or every period, for the entities in a state.
pub(crate) struct System<M: Machine> {
    pub state: StateId,
    pub period: Option<Delay>,
    /// The edge that it polls, if it is a condition.
    pub edge: Option<EdgeId>,
    pub work: Work<M>,
}

pub(crate) enum Work<M: Machine> {
    Loop(SystemLoop<M>),
    Update(Hook<M>),
    /// Tries the edge for everyone and leaves the decision to its guards.
    Poll,
}

pub(crate) struct Behavior<M: Machine> {
    pub states: Vec<StateBehavior<M>>,
    pub edges: Vec<EdgeBehavior<M>>,
    /// In the order they run.
    pub systems: Vec<System<M>>,
}
