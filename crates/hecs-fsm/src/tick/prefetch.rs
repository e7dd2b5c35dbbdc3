//! Loading what a crowd's steps will need into the cache.
//!
//! On a crowd, each entity's row, record and agent is a cache miss. A step takes too many
//! instructions for the processor to look ahead to the next one, but in loops as short as these
//! dozens of misses are under way at once.

use super::game::Game;
use crate::{
    base::{Agent, Machine},
    moves::Lookup,
};
use core::hint::black_box;
use hecs::Entity;

/// How many entities to fetch at a time.
pub(super) const AHEAD: usize = 128;
/// Up to this many entities, everything is in the cache anyway.
const CACHED: usize = 16_384;

impl<M: Machine> Game<'_, '_, M> {
    #[inline]
    pub fn is_crowd(&self) -> bool {
        self.store.entities.len() > CACHED
    }

    /// Fetches for the first [`AHEAD`] of these.
    #[inline]
    pub fn prefetch(&mut self, entities: impl ExactSizeIterator<Item = Entity> + Clone) {
        if self.is_crowd() {
            self.fetch(entities);
        }
    }

    #[inline(never)]
    fn fetch(&mut self, entities: impl ExactSizeIterator<Item = Entity> + Clone) {
        let (table, now, count) =
            (&self.store.entities, self.store.time.now, entities.len().min(AHEAD));
        let Lookup::Many(view) = Lookup::<&Agent<M>>::new(self.world, count) else { return };
        let (mut places, mut agents) = ([None; AHEAD], [None; AHEAD]);
        places
            .iter_mut()
            .zip(entities.clone())
            .for_each(|(place, e)| *place = table.place_of(e.id()));
        black_box(places[..count].iter().flatten().fold(0, |sum, &place| sum ^ table.touch(place)));
        agents.iter_mut().zip(entities).for_each(|(agent, entity)| *agent = view.get(entity));
        // An agent can lie across two cache lines.
        let ends =
            |agent: &Agent<M>| agent.in_state_for(now).nanos ^ u64::from(agent.previous_ix().0);
        black_box(agents[..count].iter().flatten().fold(0, |sum, agent| sum ^ ends(agent)));
    }
}
