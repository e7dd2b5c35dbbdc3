//! Loading what a crowd's steps will need into the cache.
//!
//! On a crowd, each entity's row, record and agent is a cache miss. A step takes too many
//! instructions for the processor to look ahead to the next one, but in loops as short as these
//! dozens of misses are under way at once.

use super::{game::Game, round::ROUND};
use crate::{
    base::{Agent, Machine, fetch},
    moves::Lookup,
};
use hecs::Entity;

/// Up to this many entities, everything is in the cache anyway.
const CACHED: usize = 4096;

impl<M: Machine> Game<'_, '_, M> {
    #[inline]
    pub fn is_crowd(&self) -> bool {
        self.store.entities.len() > CACHED
    }

    /// Fetches the rows, records and agents of the first [`ROUND`] of these.
    #[inline(never)]
    pub fn prefetch(&mut self, entities: impl ExactSizeIterator<Item = Entity> + Clone) {
        let (table, entities) = (&self.store.entities, entities.take(ROUND));
        table.prefetch(entities.clone().filter_map(|entity| table.place_of(entity.id())));
        self.prefetch_agents(entities);
    }

    #[inline(never)]
    pub fn prefetch_agents(&mut self, entities: impl ExactSizeIterator<Item = Entity>) {
        if let Lookup::Many(view) = Lookup::<&Agent<M>>::new(self.world, entities.len()) {
            fetch(entities.filter_map(|entity| view.get(entity)), Agent::touch);
        }
    }
}
