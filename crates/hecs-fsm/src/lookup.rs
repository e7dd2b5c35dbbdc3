//! Finding agents by handle.

use crate::{Agent, Machine};
use hecs::{Entity, View, World};

/// A view is quicker for each lookup, but costs a step for each archetype to make.
pub(crate) fn is_view_worthwhile(world: &World, lookups: usize) -> bool {
    lookups > 6 + world.archetypes().len() / 32
}

/// Agents by handle.
pub(crate) enum Agents<'w, M: Machine> {
    Many(View<'w, &'static mut Agent<M>>),
    Few(&'w mut World),
}

impl<'w, M: Machine> Agents<'w, M> {
    pub fn new(world: &'w mut World, lookups: usize) -> Self {
        if is_view_worthwhile(world, lookups) {
            Self::Many(world.view_mut())
        } else {
            Self::Few(world)
        }
    }

    #[inline]
    pub fn get(&mut self, entity: Entity) -> Option<&mut Agent<M>> {
        match self {
            Self::Many(view) => view.get_mut(entity),
            Self::Few(world) => Self::find(world, entity),
        }
    }

    #[inline(never)]
    fn find(world: &mut World, entity: Entity) -> Option<&mut Agent<M>> {
        world.query_one_mut::<&mut Agent<M>>(entity).ok()
    }
}
