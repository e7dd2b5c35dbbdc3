//! Telling whether mail from another machine is older than its target's life.
//!
//! The machines of a relay share a count of the lives that have ended since. Each notes what the
//! count was when it sent a message, and when one of its own lives ended.

use alloc::{collections::BTreeMap, sync::Arc, vec::Vec};
use core::sync::atomic::{AtomicU32, Ordering};
use hecs::{Entity, World};

/// The count for a machine that has been in no relay yet. No life ends later than that.
pub(super) const UNLINKED: u32 = u32::MAX;

pub(super) type Test = fn(&World, Entity) -> bool;

/// What the machines of one relay share until the next.
pub(super) struct Link {
    endings: AtomicU32,
    /// For each machine, whether it runs an entity or is about to, and whether that has its `Start`.
    machines: Vec<[Test; 2]>,
}

impl Link {
    pub fn new(machines: Vec<[Test; 2]>) -> Arc<Self> {
        Arc::new(Self { endings: AtomicU32::new(0), machines })
    }

    /// Whether mail to the entity can be for a life that has yet to begin.
    pub fn awaits_life(&self, world: &World, entity: Entity) -> bool {
        let mut running = self.machines.iter().filter(|[runs, _]| runs(world, entity)).peekable();
        match running.peek() {
            Some(_) => running.any(|[_, has_start]| has_start(world, entity)),
            None => world.contains(entity),
        }
    }
}

/// The count at which each of a series of messages was sent, noted only where it changes.
#[derive(Clone, Default)]
pub(crate) struct Stamps(Vec<(u64, u32)>);

impl Stamps {
    #[inline]
    pub fn note(&mut self, number: u64, count: u32) {
        if self.0.last().map_or(0, |last| last.1) != count {
            self.0.push((number, count));
        }
    }

    pub fn of(&self, number: u64) -> u32 {
        let upto = &self.0[..self.0.partition_point(|stamp| stamp.0 <= number)];
        upto.last().map_or(0, |stamp| stamp.1)
    }

    #[inline]
    pub fn forget_before(&mut self, number: u64) {
        if self.0.len() > 1 {
            self.0.drain(..self.0[1..].partition_point(|stamp| stamp.0 <= number));
        }
    }
}

/// The end of an entity's latest life.
#[derive(Clone, Copy)]
pub(crate) struct End {
    pub count: u32,
    /// A `Start` ended it, some time before the machine saw that.
    pub by_start: bool,
}

#[derive(Clone, Default)]
pub(crate) struct Peers {
    pub(super) link: Option<Arc<Link>>,
    /// By number in the queue, and by handle.
    pub queued: Stamps,
    pub delayed: Stamps,
    pub ends: BTreeMap<Entity, End>,
    /// From a load until the next relay or delivery, the ends that no link has counted. They are
    /// later than all the mail that the saves have brought.
    pub uncounted: Option<BTreeMap<Entity, End>>,
}

impl Peers {
    /// Begins anew after a relay.
    pub(super) fn join(&mut self, link: &Arc<Link>) {
        self.link = Some(link.clone());
        self.queued.0.clear();
        self.delayed.0.clear();
        self.ends.clear();
        self.uncounted = None;
    }

    /// Lets what a save has brought go on among the peers of the mailbox that it replaces.
    pub fn take_link_of(&mut self, other: &Self) {
        let Some(link) = other.link.as_ref().filter(|_| self.link.is_none()) else { return };
        let stamps = self.queued.0.iter().chain(&self.delayed.0).map(|stamp| stamp.1);
        let counts = stamps.chain(self.ends.values().map(|end| end.count));
        let highest = counts.filter(|&count| count != UNLINKED).max();
        link.endings.fetch_max(highest.unwrap_or(0), Ordering::Relaxed);
        self.link = Some(link.clone());
    }

    #[inline]
    pub(super) fn count(&self) -> u32 {
        self.link.as_ref().map_or(UNLINKED, |link| link.endings.load(Ordering::Relaxed))
    }

    /// Whether the counts of the two can be compared: they are of one relay, or both of a save.
    pub(super) fn agrees_with(&self, other: &Self) -> bool {
        self.link.as_ref().map(Arc::as_ptr) == other.link.as_ref().map(Arc::as_ptr)
    }

    /// Notes that a life has ended whose handle may serve another.
    pub fn note_end(&mut self, world: &World, entity: Entity, by_start: bool) {
        let (ends, count) = match (&self.link, &mut self.uncounted) {
            (Some(link), _) => {
                (&mut self.ends, link.endings.fetch_add(1, Ordering::Relaxed).wrapping_add(1))
            }
            (None, Some(uncounted)) => (uncounted, UNLINKED),
            (None, None) => return,
        };
        ends.insert(entity, End { count, by_start });
        // Only a relay clears them, and the game may have called its last.
        if ends.len() > 2 * world.len() as usize + 64 {
            ends.retain(|&entity, _| world.contains(entity));
        }
    }

    pub(super) fn latest_end(&self, entity: Entity) -> Option<&End> {
        self.uncounted.as_ref().and_then(|ends| ends.get(&entity)).or(self.ends.get(&entity))
    }
}
