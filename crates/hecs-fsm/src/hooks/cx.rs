//! What hooks, guards and actions are given.

use super::Chart;
use crate::{
    base::{
        Agent, Cause, Clock, Delay, FaultKind, HookResult, Machine, Payloads, Place, Slot, Start,
        StateId, StateIx, StateRef, has_other_machine,
    },
    chart::{Hop, Sets},
    mail::{InFlight, MailHandle, Mailbox, Mark, Message, Order},
    moves,
    store::{Entities, Pace},
};
use alloc::{collections::BTreeMap, vec::Vec};
use core::any::{TypeId, type_name};
use hecs::{Component, Entity, NoSuchEntity, Query, QueryOneError, World};

/// The step that a hook runs in.
#[derive(Clone, Copy)]
pub(crate) struct Situation<'a> {
    pub entity: Entity,
    pub place: Place,
    pub message: Option<Message>,
    pub cause: Cause,
    /// Empty until the step has been decided.
    pub hops: &'a [Hop],
    /// The step's place in its round.
    pub index: u32,
    /// For a suspended state that exits, how long it had been active.
    pub age: Option<Clock>,
}

impl Situation<'_> {
    #[inline]
    pub fn new(entity: Entity, place: Place, message: Option<Message>, cause: Cause) -> Self {
        Self { entity, place, message, cause, hops: &[], index: 0, age: None }
    }
}

/// What hooks have asked for, to be seen to when their step is done.
#[derive(Default)]
pub(crate) struct Output {
    pub payloads: Payloads,
    /// Each with the index of the step that raised it.
    pub raised: Vec<(u32, Slot)>,
    /// Each with the moment at which it was given.
    pub orders: Vec<(Entity, Order, Mark)>,
    pub discards: Vec<(Entity, TypeId)>,
}

impl Output {
    /// Notes an order. One for another machine is queued at once, to keep its place among the mail.
    /// A restart takes the place of a stop just before it.
    pub fn order<M: Machine>(
        &mut self,
        world: &mut World,
        entities: &Entities,
        mail: &mut Mailbox,
        entity: Entity,
        order: Order,
    ) {
        if order == Order::Restart {
            self.orders.pop_if(|last| (last.0, last.1) == (entity, Order::Stop));
            mail.retract(entity, Order::Stop);
        }
        let is_ours = entities.find(entity).is_some() || world.satisfies::<&Start<M>>(entity);
        if !is_ours && has_other_machine(world, entity, TypeId::of::<Agent<M>>()) {
            return mail.order(entity, order);
        }
        // Only a `Start` that comes after the order outlasts it.
        if order != Order::Restart {
            moves::set::<Start<M>>(world, entity, None);
        }
        self.orders.push((entity, order, mail.mark()));
    }

    pub fn raise(&mut self, step: u32, message: impl Component) {
        self.raised.push((step, self.payloads.push(message)));
    }
}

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
    /// The mailbox: to broadcast, to cancel, or to send while the world is borrowed.
    pub mail: &'a mut Mailbox,
    /// The seconds that this tick covers, at the entity's pace. In a periodic update hook, those
    /// since it last ran or else since the state was entered.
    pub dt: f32,
    /// The machine's clock.
    pub clock: Clock,
    pub(crate) chart: &'a Chart<M>,
    pub(crate) entities: &'a Entities,
    pub(crate) sets: &'a Sets,
    pub(crate) paces: &'a BTreeMap<Place, Pace>,
    pub(crate) messages: &'a InFlight,
    pub(crate) output: &'a mut Output,
    pub(crate) step: &'a Situation<'a>,
    /// The state that declared the hook.
    pub(crate) state: StateIx,
}

/// # Acting
impl<M: Machine> Cx<'_, '_, M> {
    /// Queries the entity, as in `cx.get::<&mut Health>()?`. The error names what is missing.
    ///
    /// The result borrows all of `cx`. To hold it while using the context or the mailbox, write
    /// `cx.world.query_one_mut::<Q>(cx.entity)?`.
    #[inline]
    pub fn get<Q: Query>(&mut self) -> HookResult<Q::Item<'_>> {
        self.world.query_one_mut::<Q>(self.entity).map_err(|error| match error {
            QueryOneError::NoSuchEntity => NoSuchEntity.into(),
            QueryOneError::Unsatisfied => FaultKind::MissingComponent(type_name::<Q>()),
        })
    }

    /// Sends a message, to be delivered in the next tick.
    pub fn send(&mut self, target: Entity, message: impl Component) {
        self.mail.send(target, message);
    }

    /// Sends a message ahead of the target's normal mail.
    pub fn send_urgent(&mut self, target: Entity, message: impl Component) {
        self.mail.send_urgent(target, message);
    }

    /// Sends a message that is delivered once `delay` has passed, as [`Mailbox::send_after`] does.
    pub fn send_after(
        &mut self,
        target: Entity,
        delay: impl Into<Delay>,
        message: impl Component,
    ) -> MailHandle {
        self.mail.send_after(target, delay, message)
    }

    /// Sends a message to this entity, to be handled in this tick: after the current step and
    /// before further mail.
    pub fn raise(&mut self, message: impl Component) {
        self.output.raise(self.step.index, message);
    }

    /// Drops this entity's deferred and held messages of type `T` when the current step is done,
    /// before they are tried again.
    pub fn discard_deferred<T: Component>(&mut self) {
        self.output.discards.push((self.entity, TypeId::of::<T>()));
    }

    /// [Stops](crate::Fsm::stop) an entity, with its exit hooks, when the current step is done.
    /// One that another machine runs is stopped in that machine's tick after the next
    /// [`relay`](crate::relay).
    pub fn stop(&mut self, entity: Entity) {
        self.order(entity, Order::Stop);
    }

    /// [Stops](Self::stop) an entity, and starts it again at the end of the phase. Mail sent to it
    /// after this call is for its new life. One that is not running stays as it is: give it a `Start`.
    pub fn restart(&mut self, entity: Entity) {
        self.order(entity, Order::Restart);
    }

    /// [Stops](Self::stop) an entity and despawns it.
    pub fn despawn(&mut self, entity: Entity) {
        self.order(entity, Order::Despawn);
    }

    /// Sets how fast an entity's time passes, as [`Mailbox::set_pace`] does.
    pub fn set_pace(&mut self, entity: Entity, pace: f32) {
        self.mail.set_pace(entity, pace);
    }

    fn order(&mut self, entity: Entity, order: Order) {
        self.output.order::<M>(self.world, self.entities, self.mail, entity, order);
    }
}

/// # Asking
impl<'a, M: Machine> Cx<'a, '_, M> {
    /// The message that caused this step, or an error if it was not a `T`.
    pub fn message<T: Component>(&self) -> HookResult<&'a T> {
        let message = self.step.message.and_then(|message| self.messages.get(message));
        message
            .and_then(|message| message.downcast_ref())
            .ok_or_else(|| FaultKind::NoSuchMessage(type_name::<T>()))
    }

    /// What caused this step.
    pub fn cause(&self) -> Cause {
        self.step.cause
    }

    /// The innermost state that this step leaves, if it leaves one. Guards run before that is known.
    pub fn source(&self) -> Option<StateId> {
        Some(self.chart.shape.id(self.hop()?.from?))
    }

    /// The innermost state that this step enters, if it enters one. Guards run before that is known.
    pub fn target(&self) -> Option<StateId> {
        Some(self.chart.shape.id(self.hop()?.to?))
    }

    /// With several regions moving, the move in the hook's own.
    fn hop(&self) -> Option<&Hop> {
        let shape = &self.chart.shape;
        let moves = self.step.hops.iter().filter(|hop| hop.domain.is_some());
        let is_around =
            |hop: &&Hop| hop.domain.is_some_and(|domain| shape.contains(domain, self.state));
        moves.clone().find(is_around).or(moves.clone().next())
    }

    /// Whether the entity is in `state` at this moment.
    pub fn is_in(&self, state: impl Into<StateRef>) -> bool {
        self.chart.shape.resolve(state.into()).is_ok_and(|state| {
            let is_exiting =
                self.step.age.is_some() && self.chart.shape.contains(state, self.state);
            is_exiting || self.sets.has(self.entities.active(self.step.place), state)
        })
    }

    /// The time and ticks that the entity has spent in the state that declared this hook.
    /// For a hook of the root, that is the innermost state.
    pub fn in_state_for(&self) -> Clock {
        let (shape, place) = (&self.chart.shape, self.step.place);
        let recorded = || self.entities.times(shape, place, self.state.declared()?).entered();
        let from_agent =
            || Some(self.world.get::<&Agent<M>>(self.entity).ok()?.in_state_for(self.clock));
        let is_active = self.sets.has(self.entities.active(place), self.state);
        let age = || recorded().map(|entered| self.clock.since(entered)).or_else(from_agent);
        self.step.age.or_else(|| age().filter(|_| is_active)).unwrap_or_default()
    }

    /// The entity's [pace](Mailbox::set_pace) in this tick, for an effect to put back when it ends.
    pub fn pace(&self) -> f32 {
        self.paces.get(&self.step.place).map_or(1.0, Pace::factor)
    }

    /// The chart, for names and ids.
    pub fn chart(&self) -> &'a Chart<M> {
        self.chart
    }
}
