//! Spotting entities that bounce between two states tick after tick.

use super::{Event, Trace};
use crate::base::{Cause, Clock, StateId, recycle};
use alloc::vec::Vec;
use core::mem;
use hecs::Entity;

/// Bouncing counts as flapping once it has gone on for this many ticks.
const TICKS: u32 = 6;

/// An entity that has gone back and forth between two states in each of at least six ticks in a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Flap {
    /// Who.
    pub entity: Entity,
    /// The state that it left in the latest tick.
    pub from: StateId,
    /// The state that it went back to.
    pub to: StateId,
    /// What sent it back.
    pub cause: Cause,
    /// For how many ticks this has gone on.
    pub ticks: u32,
}

impl Flap {
    fn key(&self) -> (Entity, StateId, StateId) {
        (self.entity, self.from.min(self.to), self.from.max(self.to))
    }
}

#[derive(Default)]
pub(crate) struct Flapping {
    this_tick: Vec<Flap>,
    /// Sorted by key.
    last_tick: Vec<Flap>,
}

impl Flapping {
    /// Notes a transition that may be a bounce. `stay` is how long `from` was active.
    #[inline]
    pub fn note(&mut self, entity: Entity, cause: Cause, [from, to]: [StateId; 2], stay: Clock) {
        if stay.ticks <= 1 && from != to {
            self.this_tick.push(Flap { entity, from, to, cause, ticks: 1 });
        }
    }

    /// The entities that are flapping as of the latest tick, in order of handle.
    pub fn current(&self) -> impl Iterator<Item = Flap> {
        self.last_tick.iter().copied().filter(|flap| flap.ticks >= TICKS)
    }

    #[inline]
    pub fn end_tick(&mut self, now: Clock, trace: &mut Trace) {
        match self.this_tick.is_empty() {
            true => recycle(&mut self.last_tick),
            false => self.count_on(now, trace),
        }
    }

    fn count_on(&mut self, now: Clock, trace: &mut Trace) {
        self.this_tick.sort_unstable_by_key(Flap::key);
        self.this_tick.dedup_by_key(|flap| flap.key());
        let mut earlier = self.last_tick.iter().peekable();
        for flap in &mut self.this_tick {
            while earlier.next_if(|earlier| earlier.key() < flap.key()).is_some() {}
            if let Some(earlier) = earlier.next_if(|earlier| earlier.key() == flap.key()) {
                flap.ticks = earlier.ticks.saturating_add(1);
            }
            if flap.ticks == TICKS {
                #[cfg(feature = "tracing")]
                tracing::warn!(?flap, "an entity is flapping");
                trace.record(now, flap.entity, Event::Flap(*flap));
            }
        }
        mem::swap(&mut self.this_tick, &mut self.last_tick);
        recycle(&mut self.this_tick);
    }
}
