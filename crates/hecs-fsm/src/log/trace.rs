//! A bounded record of transitions and of what became of each message.

use super::Flap;
use crate::{
    base::{Cause, Change, Clock, Short, StateId},
    chart::Shape,
};
use alloc::{
    collections::{BTreeSet, VecDeque},
    vec::Vec,
};
use core::fmt;
use hecs::Entity;

/// Whom [`Fsm::set_trace`](crate::Fsm::set_trace) follows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Traced {
    /// The default, which costs nothing.
    Nobody,
    /// Every entity.
    Everyone,
    /// These entities.
    Only(Vec<Entity>),
}

/// What became of a message. A state of `None` is the chart's root.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fate {
    /// An edge took it.
    Handled {
        /// The state with the edge.
        by: Option<StateId>,
    },
    /// No active state has an edge for it.
    Unwanted,
    /// There are edges for it, and their guards all said no.
    Refused {
        /// The innermost state with such an edge.
        by: Option<StateId>,
    },
    /// It waits for the next change of state.
    Deferred {
        /// The state that defers it.
        by: Option<StateId>,
    },
    /// It waits for a hold to end.
    Held {
        /// The state that holds its exit.
        by: Option<StateId>,
    },
    /// Its target was despawned, stopped or never started.
    TargetGone,
    /// It was dropped at one of the [`Limits`](crate::Limits).
    OverLimit,
    /// A hook discarded it while it waited.
    Discarded,
}

/// What a [`Record`] tells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Event {
    /// The entity changed state.
    Change(Change),
    /// A message met the entity.
    Message {
        /// Its type's name.
        name: &'static str,
        /// What became of it.
        fate: Fate,
    },
    /// A timeout, request or forcing did not move the entity.
    Attempt {
        /// Which of them it was.
        cause: Cause,
        /// What became of it. A request is unwanted if its state was left, or another won.
        fate: Fate,
    },
    /// The entity has begun to flap.
    Flap(Flap),
}

/// One entry of the trace. It displays as a line of text, which is built only then.
/// The alternate form, `{:#}`, leaves out the tick and the entity.
#[derive(Clone, Copy)]
pub struct Record<'a> {
    /// The tick in which it happened. The first is 1.
    pub tick: u64,
    /// To whom.
    pub entity: Entity,
    /// What.
    pub event: Event,
    shape: &'a Shape,
}

impl Record<'_> {
    fn write_fate(
        &self,
        f: &mut fmt::Formatter<'_>,
        what: impl fmt::Display,
        fate: Fate,
    ) -> fmt::Result {
        let (verb, by) = match fate {
            Fate::Handled { by } => ("handled by", by),
            Fate::Refused { by } => ("refused by a guard of", by),
            Fate::Deferred { by } => ("deferred by", by),
            Fate::Held { by } => ("held by", by),
            Fate::Unwanted => return write!(f, "{what} unwanted"),
            Fate::TargetGone => {
                return write!(f, "{what} dropped: its target is gone or has not started");
            }
            Fate::Discarded => return write!(f, "{what} discarded"),
            Fate::OverLimit => return write!(f, "{what} dropped at a limit"),
        };
        write!(f, "{what} {verb} {}", by.map_or("the root", |by| &self.shape[by.ix()].name))
    }
}

impl fmt::Display for Record<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = |state: Option<StateId>, none| {
            state.map_or(none, |state| &*self.shape[state.ix()].name)
        };
        if !f.alternate() {
            write!(f, "tick {}, {:?}: ", self.tick, self.entity)?;
        }
        match self.event {
            Event::Change(Change { from, to, cause, message, .. }) => {
                write!(f, "{} -> {} ({cause}", name(from, "(start)"), name(to, "(stop)"))?;
                message.iter().try_for_each(|message| write!(f, " {}", Short(message)))?;
                f.write_str(")")
            }
            Event::Message { name: message, fate } => self.write_fate(f, Short(message), fate),
            Event::Attempt { cause, fate: Fate::Unwanted } => {
                write!(f, "{cause} dropped: not in its source state, or an earlier one won")
            }
            Event::Attempt { cause, fate } => self.write_fate(f, cause, fate),
            Event::Flap(Flap { from, to, cause, .. }) => {
                write!(
                    f,
                    "flapping between {} and {} ({cause})",
                    name(Some(from), ""),
                    name(Some(to), "")
                )
            }
        }
    }
}

impl fmt::Debug for Record<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self}")
    }
}

#[derive(Default)]
pub(crate) struct Trace {
    /// Zero when off.
    capacity: usize,
    only: Option<BTreeSet<Entity>>,
    records: VecDeque<(u64, Entity, Event)>,
}

impl Trace {
    #[inline]
    pub fn is_on(&self) -> bool {
        self.capacity > 0
    }

    #[inline]
    pub fn follows(&self, entity: Entity) -> bool {
        self.is_on() && self.only.as_ref().is_none_or(|only| only.contains(&entity))
    }

    /// Forgets the ticks from `first` on, which have been undone.
    pub fn rewind(&mut self, first: u64) {
        self.records.truncate(self.records.partition_point(|record| record.0 < first));
    }

    /// Rewrites the records for another chart, and forgets those that cannot be told in it.
    pub fn translate(&mut self, mut translate: impl FnMut(Event) -> Option<Event>) {
        self.records
            .retain_mut(|record| translate(record.2).map(|event| record.2 = event).is_some());
    }

    #[inline]
    pub fn wants_changes(&self) -> bool {
        #[cfg(feature = "tracing")]
        if tracing::event_enabled!(tracing::Level::DEBUG) {
            return true;
        }
        self.is_on()
    }

    pub fn record(&mut self, now: Clock, entity: Entity, event: Event) {
        if self.follows(entity) {
            if self.records.len() == self.capacity {
                self.records.pop_front();
            }
            self.records.push_back((now.ticks, entity, event));
        }
    }

    pub fn change(&mut self, shape: &Shape, now: Clock, change: Change) {
        let record =
            Record { tick: now.ticks, entity: change.entity, event: Event::Change(change), shape };
        #[cfg(feature = "tracing")]
        tracing::debug!(entity = ?record.entity, "{record}");
        self.record(now, record.entity, record.event);
    }

    /// Chooses whom to follow, and how many of the latest records to keep.
    pub fn set(&mut self, traced: Traced, capacity: usize) {
        (self.capacity, self.only) = match traced {
            Traced::Nobody => (0, None),
            Traced::Everyone => (capacity, None),
            Traced::Only(entities) => (capacity, Some(entities.into_iter().collect())),
        };
        self.records.drain(..self.records.len().saturating_sub(self.capacity));
        self.records.shrink_to(self.capacity);
    }

    /// The oldest first.
    pub fn records<'a>(&'a self, shape: &'a Shape) -> impl DoubleEndedIterator<Item = Record<'a>> {
        self.records.iter().map(move |&(tick, entity, event)| Record { tick, entity, event, shape })
    }
}
