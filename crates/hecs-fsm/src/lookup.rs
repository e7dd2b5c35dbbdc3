//! Finding a machine's entities in the world.

use crate::{Agent, Machine};
use alloc::vec::Vec;
use hecs::{Component, Entity, View, With, World};

/// The entities of one machine that carry one marker.
#[derive(Clone, Copy)]
pub(crate) struct Members(fn(&mut World, Option<&mut Vec<Entity>>) -> usize);

impl Members {
    pub fn of<S: Component, M: Machine>() -> Self {
        Self(|world, list| {
            let members = world.query_mut::<With<Entity, (&S, &Agent<M>)>>().into_iter();
            let count = members.len();
            if let Some(list) = list {
                members.for_each(|entity| list.push(entity));
            }
            count
        })
    }

    /// Costs one step for each archetype of the state, not for each entity.
    pub fn count(self, world: &mut World) -> usize {
        self.0(world, None)
    }

    /// Fills `list` with those that pass `keep`, in order of handle.
    pub fn list(self, world: &mut World, keep: impl Fn(Entity) -> bool, list: &mut Vec<Entity>) {
        list.clear();
        self.0(world, Some(list));
        list.retain(|&entity| keep(entity));
        list.sort_unstable_by_key(|entity| entity.id());
    }
}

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
