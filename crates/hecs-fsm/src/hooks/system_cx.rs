//! What systems and conditions are given, and what they leave behind.

use super::others::Others;
use crate::{
    base::{Clock, Delay, FaultKind, Machine, Payloads, Slot, StateRef, recycle},
    mail::{Class, Order},
};
use alloc::vec::Vec;
use core::{
    any::{TypeId, type_name},
    cell::Cell,
};
use hecs::{Component, Entity};

/// The view of the game that a system or condition has. Write it as `&mut SystemCx<Guard>`.
///
/// It holds nothing shared and mutable, so the result cannot depend on the order of the loop. What
/// it sends is queued in order of sender.
pub struct SystemCx<'a, 'c, M: Machine> {
    /// The entity whose turn it is.
    pub entity: Entity,
    /// The game data that was passed to the tick.
    pub context: &'a M::Context<'c>,
    /// The seconds that this tick covers, at the entity's pace. In a periodic system, those since
    /// it last ran or else since the state was entered.
    pub dt: f32,
    /// The machine's clock.
    pub clock: Clock,
    pub(super) effects: &'a mut Effects,
    pub(super) others: &'a dyn Others,
    /// The name of a type that was asked for and not declared.
    pub(super) unread: &'a Cell<Option<&'static str>>,
}

impl<'a, M: Machine> SystemCx<'a, '_, M> {
    /// Any entity's `T` as it was before this loop, or `None` if it has none or is gone.
    ///
    /// Declare the type with [`reading`](crate::StateBuilder::reading), or this is a fault.
    #[inline]
    pub fn other<T: Component>(&self, entity: Entity) -> Option<&'a T> {
        let found = self.others.find(TypeId::of::<T>(), entity);
        if found.is_none() {
            self.unread.set(Some(type_name::<T>()));
        }
        found??.downcast_ref()
    }

    /// Sends a message, to be delivered in the next tick.
    pub fn send(&mut self, target: Entity, message: impl Component) {
        self.act_with(message, |slot| Act::Send(target, Class::Normal, slot));
    }

    /// Sends a message ahead of the target's normal mail.
    pub fn send_urgent(&mut self, target: Entity, message: impl Component) {
        self.act_with(message, |slot| Act::Send(target, Class::Urgent, slot));
    }

    /// Sends a message that is delivered once `delay` has passed. It has no handle to cancel it by.
    pub fn send_after(&mut self, target: Entity, delay: impl Into<Delay>, message: impl Component) {
        self.act_with(message, |slot| Act::SendAfter(target, delay.into(), slot));
    }

    /// Sends a message to this entity, to be handled in this tick, in turn with its requests. Like
    /// them it is dropped if the system's state has been left by then.
    pub fn raise(&mut self, message: impl Component) {
        self.act_with(message, Act::Raise);
    }

    /// Requests a transition from the system's state, as [`Fsm::request`](crate::Fsm::request) does.
    pub fn request(&mut self, target: impl Into<StateRef>) {
        self.act(Act::Request(target.into()));
    }

    /// Stops an entity as [`Cx::stop`](crate::Cx::stop) does, when this loop is done.
    pub fn stop(&mut self, entity: Entity) {
        self.act(Act::Order(entity, Order::Stop));
    }

    /// Restarts an entity as [`Cx::restart`](crate::Cx::restart) does.
    pub fn restart(&mut self, entity: Entity) {
        self.act(Act::Order(entity, Order::Restart));
    }

    /// [Stops](Self::stop) an entity and despawns it.
    pub fn despawn(&mut self, entity: Entity) {
        self.act(Act::Order(entity, Order::Despawn));
    }

    /// Sets how fast an entity's time passes, as [`Mailbox::set_pace`](crate::Mailbox::set_pace) does.
    pub fn set_pace(&mut self, entity: Entity, pace: f32) {
        match Order::pace(pace) {
            Ok(order) => self.act_with(order, |slot| Act::Send(entity, Class::Order, slot)),
            Err(mistake) => self.effects.mistake = Some(mistake),
        }
    }

    fn act_with(&mut self, message: impl Component, act: impl FnOnce(Slot) -> Act) {
        let slot = self.effects.payloads.push(message);
        self.act(act(slot));
    }

    fn act(&mut self, act: Act) {
        self.effects.acts.push((self.entity, act));
    }
}

/// Lets the query `Q` be inferred from a function's second parameter. Every fitting function has it.
#[diagnostic::on_unimplemented(
    message = "this is not a system or condition of machine `{M}`",
    note = "it must be `fn(&mut SystemCx<{M}>, QUERY) -> {R}`, where QUERY is a hecs query such as `(&mut Position, &Velocity)`"
)]
pub trait TakesQuery<M, Q, R>: Send + Sync + 'static {}

impl<M: Machine, Q, R, F> TakesQuery<M, Q, R> for F where
    F: Fn(&mut SystemCx<'_, '_, M>, Q) -> R + Send + Sync + 'static
{
}

#[derive(Clone, Copy)]
pub(crate) enum Act {
    Send(Entity, Class, Slot),
    SendAfter(Entity, Delay, Slot),
    Raise(Slot),
    Request(StateRef),
    Order(Entity, Order),
    /// A condition holds, and has found this.
    Found(Slot),
}

/// What one loop, or one thread's part of it, has asked for.
#[derive(Default)]
pub(crate) struct Effects {
    pub acts: Vec<(Entity, Act)>,
    pub payloads: Payloads,
    /// The ids of the entities for which a condition held.
    pub hits: Vec<u32>,
    pub mistake: Option<FaultKind>,
    /// Scratch space for a condition.
    pub(super) verdicts: Vec<u32>,
}

impl Effects {
    pub fn clear(&mut self) {
        if !self.acts.is_empty() {
            self.payloads.clear();
        }
        recycle(&mut self.acts);
        recycle(&mut self.hits);
    }
}
