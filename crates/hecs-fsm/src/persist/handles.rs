//! Building a world with chosen handles and a chosen free list.

use alloc::vec::Vec;
use core::iter;
use hecs::{Entity, World};

/// A world in which every id is taken by an entity with no components.
///
/// Spawning at a handle searches the free list, which this keeps empty until the end.
pub(super) struct Vacant {
    pub world: World,
    placeholders: Vec<Entity>,
}

impl Vacant {
    pub fn new(id_count: usize) -> Self {
        let mut world = World::new();
        let placeholders = world.spawn_batch(iter::repeat_n((), id_count)).collect();
        Self { world, placeholders }
    }

    /// Frees the ids that are not in use.
    pub fn finish(mut self, is_used: impl Fn(usize) -> bool, free: &[Entity]) -> World {
        for (_, &placeholder) in
            self.placeholders.iter().enumerate().filter(|(id, _)| !is_used(*id))
        {
            _ = self.world.despawn(placeholder);
        }
        self.world.set_freelist(free);
        self.world
    }
}
