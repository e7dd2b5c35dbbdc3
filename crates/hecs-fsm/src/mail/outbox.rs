//! A struct-of-arrays queue of messages.

use super::{Payloads, Slot};
use crate::{StateId, limits::recycle};
use alloc::vec::Vec;
use hecs::{Component, Entity};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Priority {
    Urgent,
    Normal,
    /// Normal, and to everyone in this state in place of the target.
    Broadcast(StateId),
}

/// The envelope columns of a queue. A message's kind and row lead to its payload.
#[derive(Clone, Default)]
pub(crate) struct Envelopes {
    pub targets: Vec<Entity>,
    pub priorities: Vec<Priority>,
    kinds: Vec<u16>,
    rows: Vec<u32>,
}

impl Envelopes {
    #[inline]
    pub fn push(&mut self, target: Entity, priority: Priority, slot: Slot) {
        self.targets.push(target);
        self.priorities.push(priority);
        self.kinds.push(slot.column);
        self.rows.push(slot.row);
    }

    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = (Entity, Priority, Slot)> {
        let slots = self.kinds.iter().zip(&self.rows).map(|(&column, &row)| Slot { column, row });
        let addresses = self.targets.iter().zip(&self.priorities);
        addresses.zip(slots).map(|((&target, &priority), slot)| (target, priority, slot))
    }

    pub fn clear(&mut self) {
        recycle(&mut self.targets);
        recycle(&mut self.priorities);
        recycle(&mut self.kinds);
        recycle(&mut self.rows);
    }
}

/// Mail written away from the machine, on another thread or in a physics callback.
///
/// Hand it in with [`Mailbox::post`](crate::Mailbox::post).
#[derive(Default)]
pub struct Outbox {
    pub(crate) envelopes: Envelopes,
    pub(crate) payloads: Payloads,
}

impl Outbox {
    /// Adds a message, as [`Mailbox::send`](crate::Mailbox::send) does.
    pub fn send(&mut self, target: Entity, message: impl Component) {
        self.push(target, Priority::Normal, message);
    }

    /// Adds an urgent message, as [`Mailbox::send_urgent`](crate::Mailbox::send_urgent) does.
    pub fn send_urgent(&mut self, target: Entity, message: impl Component) {
        self.push(target, Priority::Urgent, message);
    }

    #[inline]
    pub(crate) fn push(&mut self, target: Entity, priority: Priority, message: impl Component) {
        self.envelopes.push(target, priority, self.payloads.push(message));
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.envelopes.targets.len()
    }

    pub(crate) fn clear(&mut self) {
        self.envelopes.clear();
        self.payloads.clear();
    }
}
