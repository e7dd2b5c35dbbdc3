//! Reading a world's handles, and building a world with chosen ones.

use alloc::{vec, vec::Vec};
use hecs::{Archetype, Entity, World};

/// The handle for each id up to the highest in use, and a dangling one for the others.
pub(super) fn by_id(world: &World) -> Vec<Entity> {
    let ids = world.archetypes().flat_map(Archetype::ids);
    let mut live = vec![Entity::DANGLING; ids.max().map_or(0, |&id| id as usize + 1)];
    world.query::<Entity>().iter().for_each(|entity| live[entity.id() as usize] = entity);
    live
}

/// Keeps the placeholders from disturbing the order of the entities that have no components.
struct Placeholder;

/// A world in which every id is taken by a placeholder.
///
/// Spawning at a handle searches the free list, which this keeps empty until the end.
pub(super) struct Vacant {
    pub world: World,
    first: Option<Entity>,
}

impl Vacant {
    pub fn new(id_count: usize) -> Self {
        let mut world = World::new();
        let first = world.spawn_batch((0..id_count).map(|_| (Placeholder,))).next();
        Self { world, first }
    }

    /// Lends out a handle to spawn at, before any other has been used.
    pub fn lend(&mut self, spawn: impl FnOnce(&mut World, Entity)) {
        if let Some(handle) = self.first {
            spawn(&mut self.world, handle);
            self.world.spawn_at(handle, (Placeholder,));
        }
    }

    /// Frees the ids at which nothing has been spawned.
    pub fn finish(mut self, free: &[Entity]) -> World {
        let spare: Vec<_> =
            self.world.query_mut::<Entity>().with::<&Placeholder>().into_iter().collect();
        spare.into_iter().for_each(|entity| _ = self.world.despawn(entity));
        self.world.set_freelist(free);
        self.world
    }
}
