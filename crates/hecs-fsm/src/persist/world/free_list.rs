//! The handles that a world will give out next.

use crate::persist::{
    PersistError,
    fit::entity,
    image::{Handle, handle},
};
use alloc::{vec, vec::Vec};
use core::mem;
use hecs::{Entity, World};
use serde::{Deserialize, Serialize};

/// The handles that a world will reuse, for a game that saves it with hecs' own serializers.
///
/// Those drop the list. Without it a loaded world gives out other handles, and can give a newcomer
/// the handle of a despawned entity that is still remembered.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FreeList(Vec<Handle>);

impl FreeList {
    /// The free list of a world.
    pub fn of(world: &World) -> Self {
        Self(world.freelist().map(handle).collect())
    }

    /// Gives it to a world that has been loaded with the entities that the first one had.
    /// For any other world it is an error, and changes nothing.
    pub fn restore(&self, world: &mut World) -> Result<(), PersistError> {
        world.flush();
        let free = self.check(world.iter().map(|entity| entity.entity()))?;
        // An id beyond all these would be neither live nor free.
        let id_count = world.len() as usize + free.len();
        if world.freelist().any(|entity| entity.id() as usize >= id_count) {
            return Err(misfit());
        }
        world.set_freelist(&free);
        Ok(())
    }

    pub(super) fn fits(&self, live: impl ExactSizeIterator<Item = Entity>) -> bool {
        self.check(live).is_ok()
    }

    /// Gives the free handles, if their ids and the live ones count up from zero with none twice.
    /// That also bounds the memory that a save can ask for by its own size.
    pub(super) fn check(
        &self,
        live: impl ExactSizeIterator<Item = Entity>,
    ) -> Result<Vec<Entity>, PersistError> {
        let free = self.0.iter().map(|&handle| entity(handle)).collect::<Result<Vec<_>, _>>()?;
        let mut is_taken = vec![false; live.len() + free.len()];
        let take = |entity: Entity| {
            is_taken.get_mut(entity.id() as usize).is_some_and(|taken| !mem::replace(taken, true))
        };
        let fits = live.chain(free.iter().copied()).all(take);
        fits.then_some(free).ok_or_else(misfit)
    }
}

fn misfit() -> PersistError {
    PersistError::Impossible("its entities and its free list do not use each id once".into())
}
