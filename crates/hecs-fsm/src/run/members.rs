//! Counting and listing the entities in a state, for broadcasts, update hooks and polls.

use super::Run;
use crate::{Machine, StateId, time::Turn};

impl<M: Machine> Run<'_, '_, M> {
    pub(super) fn count_members(&mut self, state: StateId) -> usize {
        self.engine.census.members::<M>(self.shape, self.world, state).map(<[u32]>::len).sum()
    }

    /// Fills the scratch list with the entities in `state` whose turn it is, in order of id.
    pub(super) fn list_members(&mut self, state: StateId, turn: Option<Turn>) {
        let engine = &mut *self.engine;
        let ids = engine.census.members::<M>(self.shape, self.world, state).flatten();
        let members = ids
            .filter(|&&id| turn.is_none_or(|turn| turn.includes(id)))
            .filter_map(|&id| engine.books.roster.occupant(id));
        engine.scratch.entities.clear();
        engine.scratch.entities.extend(members);
        engine.scratch.entities.sort_unstable_by_key(|entity| entity.id());
    }
}
