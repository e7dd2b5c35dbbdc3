//! What waits for the last phase of a tick: requests, conditions that held, and systems' messages.

use crate::{
    base::{StateIx, recycle},
    chart::{Shape, Way},
    mail::Message,
};
use alloc::{collections::BTreeMap, vec::Vec};
use hecs::Entity;

#[derive(Clone, Copy)]
pub(crate) struct Request {
    pub entity: Entity,
    /// Leaving this state voids it. A forcing has the root.
    pub source: StateIx,
    /// `None` for a message that a system raised.
    pub way: Option<Way>,
    pub message: Option<Message>,
    /// Whether it is one of those from its state of which only the first can win.
    pub competes: bool,
    pub is_void: bool,
}

impl Request {
    #[inline]
    pub fn of(shape: &Shape, entity: Entity, way: Way) -> Self {
        let competes = match way {
            Way::Edge(edge) => shape[edge].leads_somewhere(),
            other => matches!(other, Way::Request { .. }),
        };
        let source = way.source(shape);
        Self { entity, source, way: Some(way), message: None, competes, is_void: false }
    }
}

/// An entity, a source state, whether the request competes, and its index.
type Watched = (Entity, StateIx, bool, u32);

#[derive(Clone, Default)]
pub(crate) struct Requests {
    pub list: Vec<Request>,
    /// The requests that another step could void, sorted, and how much of the list that covers.
    watched: Vec<Watched>,
    covered: usize,
    /// For each entity stopped, the length of the list at the time.
    stops: BTreeMap<Entity, usize>,
}

impl Requests {
    /// Voids all the entity's requests so far.
    pub fn stop(&mut self, entity: Entity) {
        if !self.list.is_empty() {
            self.stops.insert(entity, self.list.len());
        }
    }

    #[inline]
    pub fn is_stopped(&self, index: usize) -> bool {
        !self.stops.is_empty()
            && self.stops.get(&self.list[index].entity).is_some_and(|&length| index < length)
    }

    /// Whether a transition made now could void a request.
    #[inline]
    pub fn is_watching(&self) -> bool {
        self.covered < self.list.len() || !self.watched.is_empty()
    }

    /// From now on watches only these, as each of the others is its entity's one step.
    #[inline]
    pub fn watch_only(&mut self, indices: impl Iterator<Item = u32>) {
        self.watched.clear();
        self.covered = self.list.len();
        self.watch(indices);
    }

    fn watch(&mut self, indices: impl Iterator<Item = u32>) {
        self.watched.extend(indices.filter_map(|index| {
            let Request { entity, source, competes, .. } = self.list[index as usize];
            (competes || source != StateIx::ROOT).then_some((entity, source, competes, index))
        }));
        self.watched.sort_unstable();
    }

    /// Voids the entity's requests from this state that compete, or those that do not.
    pub fn void(&mut self, entity: Entity, source: StateIx, competing: bool) {
        if self.covered < self.list.len() {
            let new = self.covered as u32..self.list.len() as u32;
            self.covered = self.list.len();
            self.watch(new);
        }
        let end = self.watched.partition_point(|&key| key < (entity, source, competing, u32::MAX));
        for &(other, state, competes, index) in self.watched[..end].iter().rev() {
            let request = &mut self.list[index as usize];
            // They are voided together, so all before a void one are void.
            if (other, state, competes) != (entity, source, competing) || request.is_void {
                break;
            }
            request.is_void = true;
        }
    }

    #[inline]
    pub fn clear(&mut self) {
        recycle(&mut self.list);
        recycle(&mut self.watched);
        if !self.stops.is_empty() {
            self.stops.clear();
        }
        self.covered = 0;
    }
}
