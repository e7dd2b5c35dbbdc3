//! Finding entities' components by handle.

use hecs::{Entity, Query, View, World};

/// A view is quicker for each lookup, but costs a step for each archetype to make.
pub(crate) enum Lookup<'w, Q: Query> {
    Many(View<'w, Q>),
    Few(&'w mut World),
}

impl<'w, Q: Query> Lookup<'w, Q> {
    #[inline]
    pub fn new(world: &'w mut World, lookups: usize) -> Self {
        if lookups > 2 + world.archetypes().len() / 8 {
            Self::Many(world.view_mut())
        } else {
            Self::Few(world)
        }
    }

    #[inline]
    pub fn get(&mut self, entity: Entity) -> Option<Q::Item<'_>> {
        match self {
            Self::Many(view) => view.get_mut(entity),
            // Unwrapping it lets the other arm's result stay in registers.
            Self::Few(world) => Some(Self::find(world, entity)?),
        }
    }

    #[inline(never)]
    fn find(world: &mut World, entity: Entity) -> Option<Q::Item<'_>> {
        world.query_one_mut::<Q>(entity).ok()
    }
}
