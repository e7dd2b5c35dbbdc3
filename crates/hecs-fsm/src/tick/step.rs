//! The unit of work: one entity meeting one message, edge or request.

use crate::{
    base::{Cause, Deadline, EdgeIx, Place, StateIx},
    chart::{Plan, PlanId, SetId, Transition, Way},
    hooks::Situation,
    mail::Message,
    store::What,
};
use hecs::Entity;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Input {
    Mail,
    Raised,
    /// A look for an open immediate edge.
    Immediate,
    Timeout(EdgeIx, Deadline),
    /// The request with this index.
    Request(u32),
    /// Something that has waited, with its place in the order of arrival.
    Retry(What, u64),
    Start {
        state: StateIx,
        with_data: bool,
    },
    /// A way that nothing can void.
    Way(Way),
}

/// A step yet to be decided. It has one claim on its message.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Step {
    pub entity: Entity,
    pub input: Input,
    pub message: Option<Message>,
    pub cause: Cause,
}

impl Step {
    #[inline]
    pub fn new(entity: Entity, input: Input, cause: Cause) -> Self {
        Self { entity, input, message: None, cause }
    }

    #[inline]
    pub fn message(entity: Entity, input: Input, message: Message) -> Self {
        Self { entity, input, message: Some(message), cause: Cause::Message }
    }
}

pub(super) const NO_LANE: u32 = u32::MAX;

/// A step that has found its edges, and waits for its round to be carried out.
#[derive(Clone, Copy)]
pub(super) struct Decided {
    pub entity: Entity,
    pub message: Option<Message>,
    /// The nanoseconds by which the timeout behind it fired late. The states entered count from then.
    pub late: u64,
    pub place: Place,
    pub plan: PlanId,
    pub to: SetId,
    /// The entity's follow-ups, if it has any yet.
    pub lane: u32,
    /// Where its new state data begins among the pending slots.
    pub first_slot: u32,
    pub cause: Cause,
    pub has_exited: bool,
    /// The entity is despawned next, so it need not move.
    pub vanishes: bool,
}

impl Decided {
    #[inline(always)]
    pub fn new(step: &Step, place: Place, Transition { plan, to, .. }: Transition) -> Self {
        let (Step { entity, message, cause, .. }, has_exited, vanishes) = (*step, false, false);
        Self {
            entity,
            message,
            late: 0,
            place,
            plan,
            to,
            lane: NO_LANE,
            first_slot: 0,
            cause,
            has_exited,
            vanishes,
        }
    }

    #[inline]
    pub fn situation<'a>(&self, plan: &'a Plan, index: usize) -> Situation<'a> {
        let situation = Situation::new(self.entity, self.place, self.message, self.cause);
        Situation { hops: &plan.hops, index: index as u32, ..situation }
    }
}
