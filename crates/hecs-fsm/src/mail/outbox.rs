//! A struct-of-arrays queue of messages.

use crate::base::{Payloads, Slot, StateIx, recycle};
use alloc::vec::Vec;
use hecs::{Component, Entity};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Class {
    Normal,
    Urgent,
    /// Normal, and to everyone in this state in place of the target.
    Broadcast(StateIx),
    /// An [`Order`](super::Order), for the machine itself.
    Order,
    /// Relayed or carried out already. It only keeps the later messages in their places.
    Gone,
}

/// One column for each part of a message.
#[derive(Clone, Default)]
pub(crate) struct Queue {
    pub targets: Vec<Entity>,
    pub classes: Vec<Class>,
    pub slots: Vec<Slot>,
    pub payloads: Payloads,
    /// Whether any message is not normal.
    pub is_mixed: bool,
}

impl Queue {
    #[inline]
    pub fn push(&mut self, target: Entity, class: Class, message: impl Component) {
        let slot = self.payloads.push(message);
        self.address(target, class, slot);
    }

    /// Adds a message that is among the payloads already.
    #[inline]
    pub fn address(&mut self, target: Entity, class: Class, slot: Slot) {
        self.targets.push(target);
        self.classes.push(class);
        self.slots.push(slot);
        self.is_mixed |= class != Class::Normal;
    }

    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = (Entity, Class, Slot)> {
        let addresses = self.targets.iter().zip(&self.classes);
        addresses.zip(&self.slots).map(|((&target, &class), &slot)| (target, class, slot))
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.targets.len()
    }

    /// Marks a message whose payload has been taken.
    pub fn set_gone(&mut self, index: usize) {
        (self.classes[index], self.is_mixed) = (Class::Gone, true);
    }

    pub fn clear(&mut self) {
        recycle(&mut self.targets);
        recycle(&mut self.classes);
        recycle(&mut self.slots);
        self.payloads.clear();
        self.is_mixed = false;
    }
}

/// Mail written away from the machine, on another thread or in a physics callback.
///
/// Hand it in with [`Mailbox::post`](crate::Mailbox::post).
#[derive(Default)]
pub struct Outbox(pub(crate) Queue);

impl Outbox {
    /// Adds a message, as [`Mailbox::send`](crate::Mailbox::send) does.
    pub fn send(&mut self, target: Entity, message: impl Component) {
        self.0.push(target, Class::Normal, message);
    }

    /// Adds an urgent message, as [`Mailbox::send_urgent`](crate::Mailbox::send_urgent) does.
    pub fn send_urgent(&mut self, target: Entity, message: impl Component) {
        self.0.push(target, Class::Urgent, message);
    }
}
