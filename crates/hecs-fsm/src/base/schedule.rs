//! Items by deadline, in a hierarchical timing wheel.

use super::{Clock, Deadline, recycle};
use alloc::vec::Vec;
use core::{iter, mem};

/// Each level of a wheel has a bucket for each value of this many bits.
const DIGIT: u32 = 6;
/// Time is sorted no finer than to 2^22 nanoseconds, about a quarter of a frame.
const GRAIN: [u32; 2] = [22, 0];
const CHUNK: usize = 32;
const NONE: u32 = u32::MAX;

/// A push and a pop cost a constant, and looking costs next to nothing while no item is due.
#[derive(Clone)]
pub(crate) struct Schedule<T> {
    /// For time, and for ticks.
    wheels: [Wheel; 2],
    /// The items whose bucket has come round, to be checked one by one.
    near: Vec<(Deadline, T)>,
    /// All buckets draw on one pool, so that a warm schedule allocates nothing and clones quickly.
    chunks: Vec<Chunk<T>>,
    free: u32,
    len: usize,
}

#[derive(Clone, Default)]
struct Wheel {
    cursor: u64,
    levels: Vec<Level>,
}

/// Holds the items whose highest difference from the cursor lies in its digit.
#[derive(Clone)]
struct Level {
    occupied: u64,
    heads: [u32; 1 << DIGIT],
}

/// In this order, the link shares a cache line with the first items.
#[derive(Clone)]
#[repr(C)]
struct Chunk<T> {
    len: u32,
    next: u32,
    items: [(Deadline, T); CHUNK],
}

#[inline]
fn level_of(a: u64, b: u64) -> usize {
    ((a ^ b).ilog2() / DIGIT) as usize
}

#[inline]
fn digit(key: u64, level: usize) -> u32 {
    (key >> (level as u32 * DIGIT)) as u32 % (1 << DIGIT)
}

impl<T> Default for Schedule<T> {
    fn default() -> Self {
        Self {
            wheels: Default::default(),
            near: Vec::new(),
            chunks: Vec::new(),
            free: NONE,
            len: 0,
        }
    }
}

impl<T: Copy> Schedule<T> {
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn push(&mut self, deadline: Deadline, item: T) {
        self.len += 1;
        self.file((deadline, item));
    }

    #[inline(always)]
    fn file(&mut self, entry: (Deadline, T)) {
        let unit = usize::from(entry.0.in_ticks());
        let (wheel, key) = (&self.wheels[unit], entry.0.at() >> GRAIN[unit]);
        if key <= wheel.cursor {
            return self.near.push(entry);
        }
        let index = level_of(key, wheel.cursor);
        let digit = digit(key, index);
        if let Some(level) = wheel.levels.get(index)
            && let Some(chunk) = self.chunks.get_mut(level.heads[digit as usize] as usize)
            && let Some(place) = chunk.items.get_mut(chunk.len as usize)
        {
            *place = entry;
            chunk.len += 1;
        } else {
            self.open_chunk(unit, index, digit, entry);
        }
    }

    #[inline(never)]
    fn open_chunk(&mut self, unit: usize, index: usize, digit: u32, entry: (Deadline, T)) {
        let levels = &mut self.wheels[unit].levels;
        if levels.len() <= index {
            levels.resize(index + 1, Level { occupied: 0, heads: [NONE; 1 << DIGIT] });
        }
        let Level { occupied, heads } = &mut levels[index];
        *occupied |= 1 << digit;
        let head = &mut heads[digit as usize];
        if let Some(spare) = self.chunks.get_mut(self.free as usize) {
            (spare.len, spare.items[0]) = (1, entry);
            *head = mem::replace(&mut self.free, mem::replace(&mut spare.next, *head));
        } else {
            let next = mem::replace(head, self.chunks.len() as u32);
            self.chunks.push(Chunk { len: 1, next, items: [entry; CHUNK] });
        }
    }

    /// Hands over every item that is due, in no particular order.
    pub fn pop_due(&mut self, now: Clock, mut take: impl FnMut(Deadline, T)) {
        for (unit, reading) in [now.nanos, now.ticks].into_iter().enumerate() {
            let (wheel, cursor) = (&mut self.wheels[unit], reading >> GRAIN[unit]);
            if wheel.levels.is_empty() {
                wheel.cursor = cursor;
            } else if cursor > wheel.cursor {
                self.turn(unit, cursor, now, &mut take);
            }
        }
        let before = self.near.len();
        if before == 0 {
            return recycle(&mut self.near);
        }
        self.near.retain(|&(deadline, item)| {
            let is_due = deadline.is_due(now);
            if is_due {
                take(deadline, item);
            }
            !is_due
        });
        self.len -= before - self.near.len();
    }

    /// Moves a wheel's cursor. Of the buckets that it has reached or passed, hands over the items
    /// that are due and files the others anew.
    fn turn(&mut self, unit: usize, cursor: u64, now: Clock, take: &mut impl FnMut(Deadline, T)) {
        let wheel = &mut self.wheels[unit];
        let top = level_of(cursor, mem::replace(&mut wheel.cursor, cursor));
        // Items only ever move down, so no level is refilled before it has been emptied.
        for index in 0..wheel.levels.len().min(top + 1) {
            let reached =
                if index == top { u64::MAX >> (63 - digit(cursor, top)) } else { u64::MAX };
            let level = &mut self.wheels[unit].levels[index];
            let mut buckets = level.occupied & reached;
            level.occupied &= !reached;
            while buckets != 0 {
                let heads = &mut self.wheels[unit].levels[index].heads;
                let mut at = mem::replace(&mut heads[buckets.trailing_zeros() as usize], NONE);
                buckets &= buckets - 1;
                while let Some(&Chunk { len, next, .. }) = self.chunks.get(at as usize) {
                    for index in 0..len as usize {
                        let (deadline, item) = self.chunks[at as usize].items[index % CHUNK];
                        if deadline.is_due(now) {
                            self.len -= 1;
                            take(deadline, item);
                        } else {
                            self.file((deadline, item));
                        }
                    }
                    let chunk = &mut self.chunks[at as usize];
                    (chunk.len, chunk.next) = (0, mem::replace(&mut self.free, at));
                    at = next;
                }
            }
        }
    }

    /// Every item, in no particular order.
    pub fn iter(&self) -> impl Iterator<Item = (Deadline, T)> {
        let filed = self.chunks.iter().map(|chunk| &chunk.items[..chunk.len as usize]);
        filed.chain(iter::once(&self.near[..])).flatten().copied()
    }

    pub fn clear(&mut self) {
        self.wheels.iter_mut().for_each(|wheel| wheel.levels.clear());
        recycle(&mut self.near);
        recycle(&mut self.chunks);
        (self.free, self.len) = (NONE, 0);
    }
}
