//! The machine's shared mailbox.

use super::{
    Class, Cut, MailHandle, Mark, Order, Outbox, Peers, Queue, delayed::Delayed, peers::Test,
};
use crate::{
    base::{
        Agent, Clock, Deadline, Delay, FaultKind, Limits, Machine, Payloads, Slot, Start, StateIx,
        StateRef, Types,
    },
    chart::Shape,
};
use alloc::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
    vec::Vec,
};
use core::{mem, ops::Range};
use hecs::{Component, Entity, Or, World};

/// How many messages have been dropped since the machine was made or reset.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Dropped {
    /// No active state wanted them, every guard refused, or the state that raised them was left.
    pub unwanted: u64,
    /// Their target was despawned, stopped or never started.
    pub undeliverable: u64,
    /// They passed one of the [`Limits`].
    pub over_limit: u64,
    /// A hook [discarded](crate::Cx::discard_deferred) them.
    pub discarded: u64,
}

/// The mail of all a machine's entities. A message is any `Send + Sync + 'static` value.
///
/// Sending only queues: a tick delivers what was queued when it began. An [`Fsm`](crate::Fsm)
/// dereferences to its mailbox, and hooks find it in [`Cx::mail`](crate::Cx::mail).
#[derive(Clone)]
pub struct Mailbox {
    pub(crate) shape: Arc<Shape>,
    /// Whether the machine runs an entity, or is about to.
    pub(super) runs: Test,
    pub(super) has_start: Test,
    pub(crate) peers: Peers,
    pub(crate) queue: Queue,
    /// The number of the queue's first message, counting all that were ever queued.
    pub(crate) first: u64,
    /// The numbers of the queued messages that were sent while their target had a `Start`.
    pub(crate) early: BTreeSet<u64>,
    pub(crate) delayed: Delayed,
    /// Where the latest tick began. What comes after waits for the next.
    pub(crate) sealed: Mark,
    /// Where the machine last saw the world. What comes before is for the lives that it knew then.
    pub(crate) seen: Mark,
    /// The lives that have ended since the last delivery.
    cuts: BTreeMap<Entity, Cut>,
    pub(crate) now: Clock,
    pub(crate) limits: Limits,
    pub(crate) dropped: Dropped,
    /// Senders' mistakes, for the next tick to report.
    pub(crate) mistakes: Vec<FaultKind>,
}

impl Mailbox {
    /// Queues a message. Each entity gets its messages in the order sent.
    #[inline]
    pub fn send(&mut self, target: Entity, message: impl Component) {
        self.enqueue(target, Class::Normal, message);
    }

    /// Queues a message ahead of the entity's normal mail.
    #[inline]
    pub fn send_urgent(&mut self, target: Entity, message: impl Component) {
        self.enqueue(target, Class::Urgent, message);
    }

    /// Queues one message for every entity of the machine.
    pub fn broadcast(&mut self, message: impl Component) {
        self.enqueue(Entity::DANGLING, Class::Broadcast(StateIx::ROOT), message);
    }

    /// Queues one message for the entities that are in `state` when the next tick begins to deliver.
    pub fn broadcast_to(&mut self, state: impl Into<StateRef>, message: impl Component) {
        match self.shape.resolve(state.into()) {
            Ok(state) => self.enqueue(Entity::DANGLING, Class::Broadcast(state), message),
            Err(mistake) => self.report(mistake),
        }
    }

    /// Delivers a message once `delay` has passed, ahead of that tick's normal mail.
    /// It outlives the state that sent it, and keeps the machine's time whatever the target's pace.
    pub fn send_after(
        &mut self,
        target: Entity,
        delay: impl Into<Delay>,
        message: impl Component,
    ) -> MailHandle {
        let slot = self.delayed.payloads.push(message);
        self.delay(target, delay.into(), slot)
    }

    /// Drops a delayed message, and tells whether it was still waiting.
    pub fn cancel(&mut self, handle: MailHandle) -> bool {
        let Some(index) = self.delayed.find(handle) else { return false };
        let entry = self.delayed.entries[index];
        if let Some(slot) = entry.slot.filter(|_| entry.is_receipt)
            && let Some(recall) = self.delayed.payloads.take::<Order>(slot)
        {
            self.order(entry.target, recall);
        }
        self.delayed.discard(index)
    }

    /// Sets how fast an entity's time passes from the next tick on: 1 is normal, 0.5 half speed,
    /// and 0 frozen. A stop or restart puts it back to 1.
    ///
    /// Its timeouts, holds, time in state, periods and `dt` all follow. A frozen entity keeps its
    /// markers and handles its mail, but runs no system, condition or timeout. To end the effect, use
    /// [`send_after`](Self::send_after) or a state that
    /// [ignores the pace](crate::StateBuilder::ignore_pace).
    pub fn set_pace(&mut self, entity: Entity, pace: f32) {
        match Order::pace(pace) {
            Ok(order) => self.order(entity, order),
            Err(mistake) => self.report(mistake),
        }
    }

    /// Queues everything in `outbox`, in order, and leaves it empty for reuse.
    pub fn post(&mut self, outbox: &mut Outbox) {
        let queue = &mut outbox.0;
        for index in 0..queue.len() {
            let (target, class) = (queue.targets[index], queue.classes[index]);
            self.transfer(target, class, &mut queue.payloads, queue.slots[index]);
        }
        queue.clear();
    }

    /// How many messages have been dropped, and why.
    pub fn dropped(&self) -> Dropped {
        self.dropped
    }
}

/// # Sending
impl Mailbox {
    pub(crate) fn new<M: Machine>(shape: &Arc<Shape>, types: &Arc<Types>) -> Self {
        // Each chart counts from a number of its own, small enough for JavaScript to hold.
        let first_handle = u64::from(shape.edge_tag.0 >> 1) << 32;
        let start = Mark { queued: 0, delayed: first_handle };
        Self {
            shape: shape.clone(),
            runs: World::satisfies::<Or<&Agent<M>, &Start<M>>>,
            has_start: World::satisfies::<&Start<M>>,
            peers: Peers::default(),
            queue: Queue { payloads: Payloads::cloning(types), ..Queue::default() },
            first: 0,
            early: BTreeSet::new(),
            delayed: Delayed::new(Payloads::cloning(types), first_handle),
            sealed: start,
            seen: start,
            cuts: BTreeMap::new(),
            now: Clock::default(),
            limits: Limits::default(),
            dropped: Dropped::default(),
            mistakes: Vec::new(),
        }
    }

    #[inline]
    fn enqueue(&mut self, target: Entity, class: Class, message: impl Component) {
        if self.admit() {
            self.queue.push(target, class, message);
        }
    }

    pub(crate) fn order(&mut self, target: Entity, order: Order) {
        self.enqueue(target, Class::Order, order);
    }

    /// Takes back an order, if it is the last thing queued.
    pub(crate) fn retract(&mut self, target: Entity, order: Order) {
        let Some(last) = self.queue.len().checked_sub(1) else { return };
        let slot = self.queue.slots[last];
        if (self.queue.targets[last], self.queue.classes[last]) == (target, Class::Order)
            && self.queue.payloads.get(slot).and_then(|given| given.downcast_ref()) == Some(&order)
        {
            self.queue.payloads.remove(slot);
            self.queue.set_gone(last);
        }
    }

    /// Queues a message whose payload lies in `from`.
    pub(crate) fn transfer(
        &mut self,
        target: Entity,
        class: Class,
        from: &mut Payloads,
        slot: Slot,
    ) {
        if self.admit() {
            let slot = from.move_to(slot, &mut self.queue.payloads);
            self.queue.address(target, class, slot);
        } else {
            from.remove(slot);
        }
    }

    /// Delays a message that is among the delayed payloads already.
    pub(crate) fn delay(&mut self, target: Entity, delay: Delay, slot: Slot) -> MailHandle {
        let handle = self.delayed.new_handle();
        if self.delayed.len() < self.limits.delayed {
            self.peers.delayed.note(handle.0, self.peers.count());
            self.delayed.push(handle, target, Deadline::after(self.now, delay), slot);
        } else {
            self.delayed.payloads.remove(slot);
            self.overflow(FaultKind::TooManyDelayed, 1);
        }
        handle
    }

    /// Stamps the message that is about to be queued, if there is room for it.
    #[inline]
    fn admit(&mut self) -> bool {
        let room = self.queue.len() < self.limits.queued;
        if room {
            self.peers.queued.note(self.mark().queued, self.peers.count());
        } else {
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
}

/// # Lives
impl Mailbox {
    #[inline]
    pub(crate) fn mark(&self) -> Mark {
        Mark { queued: self.first + self.queue.len() as u64, delayed: self.delayed.next_handle }
    }

    /// Lets an empty mailbox go on from another's count of delayed messages.
    pub(crate) fn skip_handles_to(&mut self, next: u64) {
        (self.delayed.next_handle, self.sealed.delayed, self.seen.delayed) = (next, next, next);
    }

    /// Notes which of the messages sent in this stretch are for an entity that is about to start.
    pub(crate) fn note_early(&mut self, sent: Range<Mark>, is_starting: impl Fn(Entity) -> bool) {
        let numbers = sent.start.queued.max(self.first)..sent.end.queued;
        let target = |number: u64| self.queue.targets[(number - self.first) as usize];
        self.early.extend(numbers.filter(|&number| is_starting(target(number))));
        let entries = self.delayed.entries.iter_mut().rev();
        for entry in entries.take_while(|entry| entry.handle.0 >= sent.start.delayed) {
            entry.is_early |= entry.handle.0 < sent.end.delayed && is_starting(entry.target);
        }
    }

    /// The same for mail to the entities of a relay's other machines, and to those of none.
    #[inline]
    pub(crate) fn note_early_elsewhere(&mut self, sent: Range<Mark>, world: &World) {
        if sent.start != sent.end
            && let Some(link) = self.peers.link.clone()
        {
            let runs = self.runs;
            self.note_early(sent, |entity| !runs(world, entity) && link.awaits_life(world, entity));
        }
    }

    /// Voids an entity's queued mail, and its delayed mail that is not bound yet.
    pub(crate) fn cut(&mut self, entity: Entity, cut: Cut) {
        if self.queue.len() > 0 || self.delayed.bound < self.delayed.entries.len() {
            self.cuts.insert(entity, cut);
        }
    }

    /// The target of a queued message, which is nobody if that life has ended.
    pub(crate) fn queued_target(&self, index: usize) -> Entity {
        let (target, number) = (self.queue.targets[index], self.first + index as u64);
        let voids = |cut: &Cut| cut.voids(|mark| mark.queued, number, self.early.contains(&number));
        if self.cuts.get(&target).is_some_and(voids) { Entity::DANGLING } else { target }
    }

    /// The same for a delayed one.
    pub(crate) fn delayed_target(&self, index: usize) -> Entity {
        let entry = &self.delayed.entries[index];
        let voids = |cut: &Cut| cut.voids(|mark| mark.delayed, entry.handle.0, entry.is_early);
        let cut = self.cuts.get(&entry.target).filter(|_| index >= self.delayed.bound);
        if cut.is_some_and(voids) { Entity::DANGLING } else { entry.target }
    }

    /// Readdresses all that the cuts void to nobody.
    #[inline]
    pub(crate) fn apply_cuts(&mut self) {
        if self.cuts.is_empty() {
            return;
        }
        for index in 0..self.queue.len() {
            self.queue.targets[index] = self.queued_target(index);
        }
        for index in self.delayed.bound..self.delayed.entries.len() {
            self.delayed.entries[index].target = self.delayed_target(index);
        }
        self.cuts.clear();
    }

    /// Swaps the queue with the empty `inbox`, and returns how many of its messages are for this
    /// tick. The rest are queued again.
    pub(crate) fn collect(&mut self, inbox: &mut Queue) -> usize {
        mem::swap(&mut self.queue, inbox);
        let count = (self.sealed.queued - self.first) as usize;
        self.first = self.sealed.queued;
        self.peers.queued.forget_before(self.first);
        if !self.early.is_empty() {
            self.early = self.early.split_off(&self.first);
        }
        for index in count..inbox.len() {
            let (class, mut slot) = (inbox.classes[index], inbox.slots[index]);
            if class != Class::Gone {
                slot = inbox.payloads.move_to(slot, &mut self.queue.payloads);
            }
            self.queue.address(inbox.targets[index], class, slot);
        }
        count
    }
}
