//! The unit of work: one entity meeting one message, edge or request.

use crate::{
    Cause,
    mail::Letter,
    plan::{PlanId, SetId, Way},
};
use alloc::vec::Vec;
use hecs::Entity;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    Mail,
    Raised,
    /// A timeout, condition, request, start or stop.
    Way,
    /// A look for an open immediate edge.
    Immediate,
    /// A deferred message or held edge, tried again.
    Retry {
        raised: bool,
    },
    /// Does nothing itself, but lets the entity's flagged edges be tried again.
    Idle,
    /// Cancelled, or its entity is gone.
    Void,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Step {
    pub entity: Entity,
    pub letter: Option<Letter>,
    pub way: Option<Way>,
    pub origin: Origin,
    pub cause: Cause,
    /// The entity's states, and the address of its agent, when that was last read.
    pub active: SetId,
    pub address: usize,
    /// What was chosen, and what hooks and the game are told.
    pub plan: PlanId,
    /// What is carried out. It differs only after pushes have been unwound.
    pub route: PlanId,
    /// Its place in the round. The steps that it sets off keep it.
    pub lane: u32,
    /// Where its new state data begins in the cargo.
    pub first_slot: u32,
    /// The nanoseconds by which the timeout behind it fired late.
    pub late: u32,
}

impl Step {
    #[inline]
    pub fn new(entity: Entity, origin: Origin, cause: Cause) -> Self {
        Self {
            entity,
            letter: None,
            way: None,
            origin,
            cause,
            active: SetId::EMPTY,
            address: 0,
            plan: PlanId::NONE,
            route: PlanId::NONE,
            lane: 0,
            first_slot: 0,
            late: 0,
        }
    }

    #[inline]
    pub fn by_message(entity: Entity, letter: Letter, origin: Origin) -> Self {
        Self { letter: Some(letter), ..Self::new(entity, origin, Cause::Message) }
    }

    pub fn by_way(entity: Entity, way: Way, cause: Cause) -> Self {
        Self { way: Some(way), ..Self::new(entity, Origin::Way, cause) }
    }

    /// Takes the next lane of a round.
    #[inline]
    pub fn join(self, round: &mut Vec<Self>) {
        round.push(Self { lane: round.len() as u32, ..self });
    }

    #[inline]
    pub fn set_plan(&mut self, plan: PlanId) {
        (self.plan, self.route) = (plan, plan);
    }

    pub fn cancel(&mut self) {
        self.origin = Origin::Void;
        self.set_plan(PlanId::NONE);
    }

    pub fn is_void(&self) -> bool {
        self.origin == Origin::Void
    }

    pub fn is_raised(&self) -> bool {
        matches!(self.origin, Origin::Raised | Origin::Retry { raised: true })
    }
}
