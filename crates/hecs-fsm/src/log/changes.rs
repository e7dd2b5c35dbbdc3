//! The stream of state changes that a game reads.

use crate::{
    base::{Cause, Change, Kind, recycle},
    chart::{PlanId, Plans, Shape},
};
use alloc::vec::Vec;
use hecs::Entity;

/// A step, in the compact form from which its [`Change`]s, if any, are made on demand.
#[derive(Clone, Copy)]
pub(crate) struct Taken {
    pub entity: Entity,
    pub plan: PlanId,
    pub kind: Kind,
    pub cause: Cause,
}

impl Taken {
    pub fn changes<'a>(self, shape: &'a Shape, plans: &'a Plans) -> impl Iterator<Item = Change> {
        let hops = plans[self.plan].hops.iter().filter(|hop| hop.domain.is_some());
        hops.map(move |hop| Change {
            entity: self.entity,
            from: hop.from.map(|state| shape.id(state)),
            to: hop.to.map(|state| shape.id(state)),
            cause: self.cause,
            edge: hop.way.edge().map(|edge| shape.edge_id(edge)),
            message: shape.message_name(self.kind),
        })
    }
}

/// The entries of the latest tick. Those made between ticks count towards the next, so that a game
/// that reads once a tick sees each exactly once.
pub(crate) struct ChangeLog<T> {
    pub entries: Vec<T>,
    /// How many belong to the latest tick, once it has ended.
    ended: Option<usize>,
}

impl<T> Default for ChangeLog<T> {
    fn default() -> Self {
        Self { entries: Vec::new(), ended: Some(0) }
    }
}

impl<T> ChangeLog<T> {
    #[inline]
    pub fn begin_tick(&mut self) {
        match self.ended.take() {
            Some(old) if old < self.entries.len() => self.forget(old),
            _ => recycle(&mut self.entries),
        }
    }

    #[cold]
    fn forget(&mut self, count: usize) {
        self.entries.drain(..count);
    }

    pub fn end_tick(&mut self) {
        self.ended = Some(self.entries.len());
    }

    /// Rewrites the entries, and forgets those for which there is no new form.
    pub fn translated(self, mut translate: impl FnMut(T) -> Option<T>) -> Self {
        let (mut entries, mut ended) = (Vec::new(), self.ended);
        for (at, entry) in self.entries.into_iter().enumerate() {
            match translate(entry) {
                Some(entry) => entries.push(entry),
                None => ended = ended.map(|count| count - usize::from(Some(at) < self.ended)),
            }
        }
        Self { entries, ended }
    }

    pub fn latest(&self) -> &[T] {
        &self.entries[..self.ended.unwrap_or(self.entries.len())]
    }
}
