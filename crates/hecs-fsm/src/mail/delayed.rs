//! Mail that waits for a deadline.

use crate::base::{Clock, Deadline, Payloads, Place, Schedule, Slot};
use alloc::vec::Vec;
use core::mem;
use hecs::Entity;

/// Identifies a delayed message, to [`cancel`](crate::Mailbox::cancel) it.
///
/// It stays valid across a snapshot or a save, and means nothing to another machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct MailHandle(pub(crate) u64);

const NONE: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub(crate) struct Entry {
    pub handle: MailHandle,
    pub target: Entity,
    pub due: Deadline,
    /// `None` once delivered or cancelled.
    pub slot: Option<Slot>,
    /// It was sent while its target had a `Start`.
    pub is_early: bool,
    /// It has been relayed, and the payload is the order that recalls it.
    pub is_receipt: bool,
    /// The target's place, once that is known, and the entry before this one for the same place.
    owner: Option<Place>,
    previous: u32,
}

/// A message is first only listed. The next tick [binds](Self::bind) it to its target's life.
#[derive(Clone, Default)]
pub(crate) struct Delayed {
    /// In the order sent, which is the order of the handles.
    pub entries: Vec<Entry>,
    /// How many of the entries are bound.
    pub bound: usize,
    pub payloads: Payloads,
    pub next_handle: u64,
    /// Indices into `entries`.
    schedule: Schedule<u32>,
    /// By place: the latest entry for that entity.
    latest: Vec<u32>,
    waiting: usize,
}

impl Delayed {
    pub fn new(payloads: Payloads, next_handle: u64) -> Self {
        Self { payloads, next_handle, ..Self::default() }
    }

    pub fn len(&self) -> usize {
        self.waiting
    }

    pub fn new_handle(&mut self) -> MailHandle {
        self.next_handle += 1;
        MailHandle(self.next_handle - 1)
    }

    /// Lists a message that is among the payloads already.
    pub fn push(&mut self, handle: MailHandle, target: Entity, due: Deadline, slot: Slot) {
        self.compact();
        let (slot, owner, previous) = (Some(slot), None, NONE);
        let (is_early, is_receipt) = (false, false);
        self.entries.push(Entry {
            handle,
            target,
            due,
            slot,
            is_early,
            is_receipt,
            owner,
            previous,
        });
        self.waiting += 1;
    }

    /// Keeps the entries within a constant factor of the messages that wait.
    fn compact(&mut self) {
        if self.entries.len() <= 2 * self.waiting + 64 {
            return;
        }
        for owner in self.entries.iter().filter_map(|entry| entry.owner) {
            self.latest[owner.index()] = NONE;
        }
        self.bound = self.entries[..self.bound].iter().filter(|entry| entry.slot.is_some()).count();
        self.entries.shrink_to((8 * self.entries.len()).max(8192));
        self.entries.retain(|entry| entry.slot.is_some());
        self.schedule.clear();
        (0..self.bound).for_each(|index| self.file(index));
    }

    fn file(&mut self, index: usize) {
        let entry = &mut self.entries[index];
        self.schedule.push(entry.due, index as u32);
        if let Some(owner) = entry.owner {
            self.latest.resize(self.latest.len().max(owner.index() + 1), NONE);
            entry.previous = mem::replace(&mut self.latest[owner.index()], index as u32);
        }
    }

    /// Takes an entry's payload out of the count. It is still among the payloads.
    pub fn take(&mut self, index: usize) -> Option<Slot> {
        self.entries[index].slot.take().inspect(|_| self.waiting -= 1)
    }

    /// Drops an entry's payload, and tells whether it had one.
    pub fn discard(&mut self, index: usize) -> bool {
        self.take(index).map(|slot| self.payloads.remove(slot)).is_some()
    }

    pub fn find(&self, handle: MailHandle) -> Option<usize> {
        self.entries.binary_search_by_key(&handle, |entry| entry.handle).ok()
    }

    /// Binds the next entry to the entity at `owner`, and starts to watch its deadline.
    pub fn bind(&mut self, owner: Option<Place>) {
        if self.entries[self.bound].slot.is_some() {
            self.entries[self.bound].owner = owner;
            self.file(self.bound);
        }
        self.bound += 1;
    }

    /// Drops all that is bound to the entity at this place, and counts it.
    pub fn drop_bound(&mut self, owner: Place) -> u64 {
        let latest = self.latest.get_mut(owner.index());
        let (mut at, mut count) = (latest.map_or(NONE, |latest| mem::replace(latest, NONE)), 0);
        while at != NONE {
            count += u64::from(self.discard(at as usize));
            at = self.entries[at as usize].previous;
        }
        self.compact();
        count
    }

    /// Lists the messages that are due, by deadline and then in the order sent.
    pub fn pop_due(&mut self, now: Clock, due: &mut Vec<(Deadline, MailHandle, Entity, Slot)>) {
        if self.schedule.len() == 0 {
            return;
        }
        self.schedule.pop_due(now, |deadline, index| {
            let entry = &mut self.entries[index as usize];
            match entry.slot.take().inspect(|_| self.waiting -= 1) {
                Some(slot) if entry.is_receipt => self.payloads.remove(slot),
                Some(slot) => due.push((deadline, entry.handle, entry.target, slot)),
                None => {}
            }
        });
        due.sort_unstable_by_key(|found| (found.0, found.1));
    }
}
