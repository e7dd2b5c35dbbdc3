//! The ways in which an entity can leave its states.

use super::{Shape, Trigger};
use crate::base::{Cause, EdgeIx, StateIx};

/// A declared edge, or something that the game or the machine asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Way {
    Edge(EdgeIx),
    /// An edge with the target that it computed.
    Computed(EdgeIx, StateIx),
    Request {
        from: StateIx,
        to: StateIx,
    },
    Force(StateIx),
    Start(StateIx),
    Stop,
    /// The halves of a swap of charts: leaving all but the [chosen](super::Question::Chosen) states
    /// in the old one, and entering what is missing on the way to them in the new.
    Leave,
    Join,
}

impl Way {
    #[inline]
    pub fn edge(self) -> Option<EdgeIx> {
        match self {
            Self::Edge(edge) | Self::Computed(edge, _) => Some(edge),
            _ => None,
        }
    }

    /// The state that must be active for it.
    pub fn source(self, shape: &Shape) -> StateIx {
        match self {
            Self::Edge(edge) | Self::Computed(edge, _) => shape[edge].source,
            Self::Request { from, .. } => from,
            _ => StateIx::ROOT,
        }
    }

    /// The cause of a step that takes it. Restarts say their own.
    pub fn cause(self, shape: &Shape) -> Cause {
        match self {
            Self::Edge(edge) | Self::Computed(edge, _) => match shape[edge].trigger {
                Trigger::Message(_) | Trigger::AnyMessage => Cause::Message,
                Trigger::Timeout(_) => Cause::Timeout,
                Trigger::Polled => Cause::Condition,
                Trigger::Immediate | Trigger::Default => Cause::Immediate,
            },
            Self::Request { .. } => Cause::Request,
            Self::Force(_) => Cause::Force,
            Self::Start(_) => Cause::Start,
            Self::Stop => Cause::Stop,
            Self::Leave | Self::Join => Cause::Swap,
        }
    }

    /// Whether a hold could keep it waiting.
    pub fn heeds_holds(self, shape: &Shape) -> bool {
        self.edge().map_or(matches!(self, Self::Request { .. }), |edge| {
            let edge = &shape[edge];
            !edge.forced && (edge.leads_somewhere() || edge.reenter)
        })
    }
}
