//! What hooks, guards and actions are given.

use crate::{
    Agent, Cause, Chart, Clock, FaultKind, HookResult, Machine, Mailbox, StateId, StateRef,
    engine::Books, mail::Raised, plan::Hop, run::Step,
};
use core::any::type_name;
use hecs::{Component, Entity, NoSuchEntity, Query, QueryOneError, World};

/// The view of the game that a hook, guard or action has. Write it as `&mut Cx<Guard>`.
///
/// The machine holds no borrow on the world meanwhile, so a hook may read an ally, spawn, or
/// despawn anyone, its own entity included. It cannot start a transition, but it can send and raise.
pub struct Cx<'a, 'c, M: Machine> {
    /// The entity that the hook runs for.
    pub entity: Entity,
    /// The whole world.
    pub world: &'a mut World,
    /// The game data that was passed to the tick.
    pub context: &'a mut M::Context<'c>,
    /// The mailbox. What is sent here is delivered in the next tick.
    pub mail: &'a mut Mailbox,
    pub(crate) chart: &'a Chart<M>,
    pub(crate) books: &'a Books,
    pub(crate) raised: &'a mut Raised,
    pub(crate) step: &'a Step,
    pub(crate) state: StateId,
}

impl<'a, M: Machine> Cx<'a, '_, M> {
    /// Queries the entity, as in `cx.get::<&mut Health>()?`. The error names what is missing.
    ///
    /// The result borrows all of `cx`. To hold it while using the context or the mailbox, write
    /// `cx.world.query_one_mut::<Q>(cx.entity)?`.
    pub fn get<Q: Query>(&mut self) -> HookResult<Q::Item<'_>> {
        self.world.query_one_mut::<Q>(self.entity).map_err(|error| match error {
            QueryOneError::NoSuchEntity => NoSuchEntity.into(),
            QueryOneError::Unsatisfied => FaultKind::MissingComponent(type_name::<Q>()),
        })
    }

    /// Sends a message to this entity, to be handled in this tick: after the current step and
    /// before further mail.
    pub fn raise(&mut self, message: impl Component) {
        self.raised.push(self.step.lane, message);
    }

    /// The message that caused this step, or an error if it was not a `T`.
    pub fn message<T: Component>(&self) -> HookResult<&'a T> {
        let message = self.step.letter.and_then(|letter| self.books.letters.get(letter));
        message
            .and_then(|message| message.downcast_ref())
            .ok_or(FaultKind::NoSuchMessage(type_name::<T>()))
    }

    /// What caused this step.
    pub fn cause(&self) -> Cause {
        self.step.cause
    }

    /// The innermost state that this step leaves, if it leaves one. Guards run before that is known.
    pub fn source(&self) -> Option<StateId> {
        self.hop()?.from
    }

    /// The innermost state that this step enters, if it enters one. Guards run before that is known.
    pub fn target(&self) -> Option<StateId> {
        self.hop()?.to
    }

    /// With several regions moving, the move in the hook's own.
    fn hop(&self) -> Option<&Hop> {
        let shape = &self.chart.shape;
        let hops = &self.books.plans[self.step.plan].hops;
        hops.iter().find(|hop| hop.domain.is_some_and(|domain| shape.contains(domain, self.state)))
    }

    /// Whether the entity is in `state` at this moment.
    pub fn is_in(&self, state: impl Into<StateRef>) -> bool {
        let agent = self.world.get::<&Agent<M>>(self.entity).ok();
        let active = agent.and_then(|agent| self.books.plans.sets.get(agent.active));
        let state = self.chart.shape.resolve(state.into());
        active.is_some_and(|active| state.is_ok_and(|state| active.contains(&state)))
    }

    /// The time and ticks that the entity has spent in the state that declared this hook.
    /// For a hook of the root, that is the innermost state.
    pub fn in_state_for(&self) -> Clock {
        let agent = self.world.get::<&Agent<M>>(self.entity);
        agent.map_or(Clock::default(), |agent| {
            self.books.roster.age(&self.chart.shape[self.state], self.entity, &agent, self.clock())
        })
    }

    /// The machine's clock.
    pub fn clock(&self) -> Clock {
        self.books.now
    }

    /// The seconds that this tick covers. In a periodic update hook, those that a period covers.
    pub fn dt(&self) -> f32 {
        self.books.dt
    }

    /// The chart, for names and ids.
    pub fn chart(&self) -> &'a Chart<M> {
        self.chart
    }
}
