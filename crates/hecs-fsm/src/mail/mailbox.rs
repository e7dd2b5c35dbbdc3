//! The machine's shared mailbox.

use super::{CloneColumn, Delayed, MailHandle, Outbox, Payloads, Priority, Slot};
use crate::{
    Clock, Delay, FaultKind, Limits, StateId, StateRef, chart::Shape, stops::Stops, time::Deadline,
};
use alloc::{sync::Arc, vec::Vec};
use core::{any::TypeId, mem};
use hecs::{Component, Entity};

/// How many messages have been dropped since the machine was made or reset.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Dropped {
    /// No active state wanted them, or every guard refused.
    pub unwanted: u64,
    /// Their target was despawned, stopped or never started.
    pub undeliverable: u64,
    /// They passed one of the [`Limits`].
    pub over_limit: u64,
}

/// The mail of all a machine's entities. A message is any `Send + Sync + 'static` value.
///
/// Sending only queues: a tick delivers what was queued when it began. An [`Fsm`](crate::Fsm)
/// dereferences to its mailbox, and hooks find it in [`Cx::mail`](crate::Cx::mail).
pub struct Mailbox {
    shape: Arc<Shape>,
    pub(crate) queue: Outbox,
    pub(crate) delayed: Delayed,
    pub(crate) delayed_payloads: Payloads,
    /// Whether a tick has begun and not ended.
    pub(crate) mid_tick: bool,
    /// The length of the queue when the tick began.
    pub(crate) sealed: usize,
    /// The next delayed handle when the tick began.
    pub(crate) sealed_handle: u64,
    /// The entities stopped since the last delivery.
    pub(crate) stops: Stops,
    pub(crate) now: Clock,
    pub(crate) limits: Limits,
    pub(crate) dropped: Dropped,
    /// Senders' mistakes, for the next tick to report.
    pub(crate) mistakes: Vec<FaultKind>,
}

impl Mailbox {
    pub(crate) fn new(shape: Arc<Shape>) -> Self {
        Self {
            shape,
            queue: Outbox::default(),
            delayed: Delayed::default(),
            delayed_payloads: Payloads::default(),
            mid_tick: false,
            sealed: 0,
            sealed_handle: 0,
            stops: Stops::default(),
            now: Clock::default(),
            limits: Limits::default(),
            dropped: Dropped::default(),
            mistakes: Vec::new(),
        }
    }

    /// Queues a message. Each entity gets its messages in the order sent.
    #[inline]
    pub fn send(&mut self, target: Entity, message: impl Component) {
        self.enqueue(target, Priority::Normal, message);
    }

    /// Queues a message ahead of the entity's normal mail.
    #[inline]
    pub fn send_urgent(&mut self, target: Entity, message: impl Component) {
        self.enqueue(target, Priority::Urgent, message);
    }

    /// Queues one message for every entity of the machine.
    pub fn broadcast(&mut self, message: impl Component) {
        self.enqueue(Entity::DANGLING, Priority::Broadcast(StateId::ROOT), message);
    }

    /// Queues one message for the entities that are in `state` when the next tick begins to deliver.
    pub fn broadcast_to(&mut self, state: impl Into<StateRef>, message: impl Component) {
        match self.shape.resolve(state.into()) {
            Ok(state) => self.enqueue(Entity::DANGLING, Priority::Broadcast(state), message),
            Err(mistake) => self.report(mistake),
        }
    }

    /// Delivers a message once `delay` has passed, ahead of that tick's normal mail.
    /// It outlives the state that sent it.
    pub fn send_after(
        &mut self,
        target: Entity,
        delay: impl Into<Delay>,
        message: impl Component,
    ) -> MailHandle {
        let handle = self.delayed.new_handle();
        if self.delayed.len() < self.limits.delayed {
            let due = Deadline::after(self.now, delay.into());
            self.delayed.push(handle, target, due, self.delayed_payloads.push(message));
        } else {
            self.overflow(FaultKind::TooManyDelayed, 1);
        }
        handle
    }

    /// Drops a delayed message, and tells whether it was still waiting.
    pub fn cancel(&mut self, handle: MailHandle) -> bool {
        self.delayed.cancel(handle).map(|slot| self.delayed_payloads.remove(slot)).is_some()
    }

    /// Queues everything in `outbox`, in order, and leaves it empty for reuse.
    pub fn post(&mut self, outbox: &mut Outbox) {
        for (target, priority, slot) in outbox.envelopes.iter() {
            self.transfer(target, priority, &mut outbox.payloads, slot);
        }
        outbox.clear();
    }

    /// How many messages have been dropped, and why.
    pub fn dropped(&self) -> Dropped {
        self.dropped
    }

    #[inline]
    fn enqueue(&mut self, target: Entity, priority: Priority, message: impl Component) {
        if self.has_room() {
            self.queue.push(target, priority, message);
        }
    }

    /// Queues a message whose payload lies in `from`. Past the limit it stays there.
    pub(crate) fn transfer(
        &mut self,
        target: Entity,
        priority: Priority,
        from: &mut Payloads,
        slot: Slot,
    ) {
        if self.has_room() {
            let slot = from.move_to(slot, &mut self.queue.payloads);
            self.queue.envelopes.push(target, priority, slot);
        }
    }

    #[inline]
    fn has_room(&mut self) -> bool {
        let room = self.queue.len() < self.limits.queued;
        if !room {
            self.overflow(FaultKind::TooManyQueued, 1);
        }
        room
    }

    #[cold]
    pub(crate) fn overflow(&mut self, limit: FaultKind, messages: u64) {
        self.dropped.over_limit += messages;
        self.report(limit);
    }

    fn report(&mut self, mistake: FaultKind) {
        if !self.mistakes.contains(&mistake) {
            self.mistakes.push(mistake);
        }
    }

    /// A copy, or the name of a type that is waiting and that `cloner` does not know.
    pub(crate) fn try_clone(
        &self,
        cloner: impl Fn(TypeId) -> Option<CloneColumn>,
    ) -> Result<Self, &'static str> {
        Ok(Self {
            shape: self.shape.clone(),
            queue: Outbox {
                envelopes: self.queue.envelopes.clone(),
                payloads: self.queue.payloads.try_clone(&cloner)?,
            },
            delayed: self.delayed.clone(),
            delayed_payloads: self.delayed_payloads.try_clone(&cloner)?,
            stops: self.stops.clone(),
            mistakes: self.mistakes.clone(),
            ..*self
        })
    }

    /// Marks where a tick begins: what is sent from here on waits for the next.
    pub(crate) fn seal(&mut self, now: Clock) {
        (self.now, self.mid_tick) = (now, true);
        self.sealed = self.queue.len();
        self.sealed_handle = self.delayed.next_handle;
    }

    /// Voids everything queued so far for this entity.
    pub(crate) fn void_queued(&mut self, entity: Entity) {
        self.stops.note(entity, self.queue.len());
    }

    /// Swaps the queue with the empty `inbox` and returns how many of its messages are for this
    /// tick. The rest are queued again.
    pub(crate) fn collect(&mut self, inbox: &mut Outbox) -> usize {
        mem::swap(&mut self.queue, inbox);
        if !self.stops.is_empty() {
            for (index, target) in inbox.envelopes.targets.iter_mut().enumerate() {
                if self.stops.voids(index, *target) {
                    *target = Entity::DANGLING;
                }
            }
            self.stops.clear();
        }
        let sealed = mem::take(&mut self.sealed);
        if sealed < inbox.len() {
            for (target, priority, slot) in inbox.envelopes.iter().skip(sealed) {
                self.transfer(target, priority, &mut inbox.payloads, slot);
            }
        }
        sealed
    }
}
