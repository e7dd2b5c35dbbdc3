//! The stream of state changes that a game reads.

use super::{EdgeId, StateId};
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
    /// The [chart was swapped](crate::Fsm::swap_chart). The leaving and the entering are a change each.
    Swap,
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
            Self::Swap => "swap",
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
