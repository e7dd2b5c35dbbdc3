//! The stream of state changes that a game reads.

use crate::{EdgeId, StateId, limits::recycle, mail::Kind, plan::PlanId};
use alloc::vec::Vec;
use core::fmt;
use hecs::Entity;

/// What set off a transition.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Cause {
    /// The entity joined the machine.
    Start,
    /// A message arrived or was raised.
    Message,
    /// A timeout ran out.
    Timeout,
    /// A polled condition held. Update hooks see this cause too.
    Condition,
    /// An immediate edge was open.
    Immediate,
    /// The game or a system requested it.
    Request,
    /// The game called [`Fsm::force`](crate::Fsm::force).
    Force,
    /// The entity was restarted. Both the leaving and the entering have this cause.
    Interruption,
    /// The entity was stopped.
    Stop,
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Start => "start",
            Self::Message => "message",
            Self::Timeout => "timeout",
            Self::Condition => "condition",
            Self::Immediate => "immediate edge",
            Self::Request => "request",
            Self::Force => "force",
            Self::Interruption => "interruption",
            Self::Stop => "stop",
        })
    }
}

/// One entity's change of state. A step that moves two regions makes two.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Change {
    /// Who changed.
    pub entity: Entity,
    /// The innermost state left, or `None` at the start.
    pub from: Option<StateId>,
    /// The innermost state entered, or `None` at a stop.
    pub to: Option<StateId>,
    /// Why.
    pub cause: Cause,
    /// The edge taken, if the change followed one.
    pub edge: Option<EdgeId>,
    /// The type name of the message that caused it, if the chart names that type.
    pub message: Option<&'static str>,
}

/// A step that changed state, in the compact form from which its [`Change`]s are made on demand.
#[derive(Clone, Copy)]
pub(crate) struct Taken {
    pub entity: Entity,
    pub plan: PlanId,
    pub kind: Kind,
    pub cause: Cause,
}

/// The steps of the latest tick. Those made between ticks count towards the next, so that a game
/// that reads once a tick sees each exactly once.
pub(crate) struct ChangeLog {
    pub steps: Vec<Taken>,
    /// How many belong to the latest tick, once it has ended.
    ended: Option<usize>,
}

impl Default for ChangeLog {
    fn default() -> Self {
        Self { steps: Vec::new(), ended: Some(0) }
    }
}

impl ChangeLog {
    pub fn begin_tick(&mut self) {
        match self.ended.take() {
            Some(old) if old < self.steps.len() => _ = self.steps.drain(..old),
            _ => recycle(&mut self.steps),
        }
    }

    pub fn end_tick(&mut self) {
        self.ended = Some(self.steps.len());
    }

    pub fn latest(&self) -> &[Taken] {
        &self.steps[..self.ended.unwrap_or(self.steps.len())]
    }
}
