//! Voiding a stopped entity's part of a queue without searching the queue.

use alloc::collections::BTreeMap;
use hecs::Entity;

/// For each entity stopped, the length of the queue at the time.
#[derive(Clone, Default)]
pub(crate) struct Stops(BTreeMap<Entity, usize>);

impl Stops {
    pub fn note(&mut self, entity: Entity, queue_length: usize) {
        if queue_length > 0 {
            self.0.insert(entity, queue_length);
        }
    }

    /// Whether the item at this place in the queue came before its entity was stopped.
    pub fn voids(&self, index: usize, entity: Entity) -> bool {
        self.0.get(&entity).is_some_and(|&length| index < length)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }
}
