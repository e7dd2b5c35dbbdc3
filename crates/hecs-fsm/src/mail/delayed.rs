//! Mail that waits for a deadline.

use super::{Payloads, Slot};
use crate::{
    schedule::Schedule,
    time::{Clock, Deadline},
};
use alloc::vec::Vec;
use hecs::Entity;

/// Identifies a delayed message, to [`cancel`](crate::Mailbox::cancel) it.
///
/// It stays valid across a snapshot or a save.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct MailHandle(pub(crate) u64);

#[derive(Clone, Copy)]
pub(crate) struct Entry {
    pub handle: MailHandle,
    pub target: Entity,
    pub due: Deadline,
    /// `None` once delivered or cancelled.
    pub slot: Option<Slot>,
}

/// Who gets which delayed message when. The payloads lie apart, since not all can be cloned.
#[derive(Clone, Default)]
pub(crate) struct Delayed {
    /// In the order sent, which is the order of the handles.
    entries: Vec<Entry>,
    /// Indices into `entries`.
    schedule: Schedule<u32>,
    waiting: usize,
    pub next_handle: u64,
    /// The first handle whose target has not been checked to be running.
    pub unchecked: u64,
    /// By entity id: mail with a lower handle was meant for an earlier life.
    cutoffs: Vec<u64>,
}

impl Delayed {
    pub fn len(&self) -> usize {
        self.waiting
    }

    pub fn new_handle(&mut self) -> MailHandle {
        self.next_handle += 1;
        MailHandle(self.next_handle - 1)
    }

    pub fn push(&mut self, handle: MailHandle, target: Entity, due: Deadline, slot: Slot) {
        self.compact();
        self.schedule.push(due, self.entries.len() as u32);
        self.entries.push(Entry { handle, target, due, slot: Some(slot) });
        self.waiting += 1;
    }

    /// Keeps the entries within a constant factor of the messages that wait.
    fn compact(&mut self) {
        if self.entries.len() <= 2 * self.waiting + 64 {
            return;
        }
        self.entries.retain(|entry| entry.slot.is_some());
        self.schedule.retain(|_, _| false);
        for (index, entry) in self.entries.iter().enumerate() {
            self.schedule.push(entry.due, index as u32);
        }
    }

    fn take(&mut self, index: usize) -> Option<Slot> {
        self.entries[index].slot.take().inspect(|_| self.waiting -= 1)
    }

    pub fn cancel(&mut self, handle: MailHandle) -> Option<Slot> {
        let index = self.entries.binary_search_by_key(&handle, |entry| entry.handle).ok()?;
        self.take(index)
    }

    /// The next due message with a handle below `before`. One for an earlier life goes to nobody.
    pub fn pop_due(&mut self, now: Clock, before: u64) -> Option<(Entity, Slot)> {
        loop {
            let entries = &self.entries;
            let (_, index) =
                self.schedule.pop_due(now, |i| entries[i as usize].handle.0 < before)?;
            let entry = self.entries[index as usize];
            if let Some(slot) = self.take(index as usize) {
                let target = if self.is_cut_off(&entry) { Entity::DANGLING } else { entry.target };
                return Some((target, slot));
            }
        }
    }

    /// Voids everything sent so far to this entity's id.
    pub fn cut_off(&mut self, entity: Entity) {
        if self.waiting > 0 {
            let id = entity.id() as usize;
            self.cutoffs.resize(self.cutoffs.len().max(id + 1), 0);
            self.cutoffs[id] = self.next_handle;
        }
    }

    fn is_cut_off(&self, entry: &Entry) -> bool {
        self.cutoffs.get(entry.target.id() as usize).is_some_and(|&cutoff| entry.handle.0 < cutoff)
    }

    /// Drops the messages from handle `first` on that are void or `unwanted`, and counts them.
    pub fn purge(
        &mut self,
        first: u64,
        payloads: &mut Payloads,
        mut unwanted: impl FnMut(&Entry) -> bool,
    ) -> u64 {
        self.compact();
        let before = self.waiting;
        for index in
            self.entries.partition_point(|entry| entry.handle.0 < first)..self.entries.len()
        {
            let entry = self.entries[index];
            if let Some(slot) = entry.slot
                && (self.is_cut_off(&entry) || unwanted(&entry))
            {
                self.take(index);
                payloads.remove(slot);
            }
        }
        (before - self.waiting) as u64
    }

    /// The messages still to be delivered, in the order sent.
    pub fn iter(&self) -> impl Iterator<Item = (&Entry, Slot)> {
        let current = self.entries.iter().filter(|entry| !self.is_cut_off(entry));
        current.filter_map(|entry| Some((entry, entry.slot?)))
    }
}
