//! Finding the component types that a list lacks.

use super::Listed;
use crate::{Agent, Chart, Machine, Start, StateKind, marker::Short};
use alloc::{
    string::{String, ToString},
    vec::Vec,
};
use core::{any::TypeId, fmt};
use hecs::{Component, Entity, EntityRef, TypeIdMap, World};

/// A component type that a list lacks.
///
/// hecs does not tell the names of types, so this gives a test, and an entity to look at with the
/// names of its other components.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Unlisted {
    /// The type.
    pub type_id: TypeId,
    /// The lowest entity that has it.
    pub entity: Entity,
    /// The names of that entity's components that are listed, sorted.
    pub beside: Vec<String>,
}

impl Unlisted {
    /// Whether the type is `T`.
    pub fn is<T: Component>(&self) -> bool {
        self.type_id == TypeId::of::<T>()
    }

    /// The types of these entities that are neither listed nor `exempt`.
    pub(crate) fn find<'w>(
        entities: impl Iterator<Item = EntityRef<'w>>,
        listed: &TypeIdMap<Listed>,
        exempt: &[TypeId],
    ) -> Vec<Self> {
        let mut lowest = TypeIdMap::<EntityRef<'w>>::default();
        for entity in entities {
            for type_id in entity
                .component_types()
                .filter(|id| !listed.contains_key(id) && !exempt.contains(id))
            {
                let known = lowest.entry(type_id).or_insert(entity);
                if entity.entity() < known.entity() {
                    *known = entity;
                }
            }
        }
        let found = lowest.into_iter().map(|(type_id, entity)| {
            let known = entity.component_types().filter_map(|id| listed.get(&id));
            let mut beside: Vec<_> = known.map(|listed| Short(listed.name).to_string()).collect();
            beside.sort();
            Self { type_id, entity: entity.entity(), beside }
        });
        let mut found: Vec<_> = found.collect();
        found.sort_by_key(|unlisted| unlisted.entity);
        found
    }
}

impl fmt::Display for Unlisted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "entity {:?} has an unlisted component beside [{}]",
            self.entity,
            self.beside.join(", ")
        )
    }
}

impl<M: Machine> Chart<M> {
    /// The component types that keep this machine's entities from moving in batches. Looks at every
    /// entity, so call it in a test or once after spawning.
    pub fn unlisted(&self, world: &World) -> Vec<Unlisted> {
        let shape = &self.shape;
        let mut exempt = alloc::vec![TypeId::of::<Agent<M>>(), TypeId::of::<Start<M>>()];
        exempt.extend(shape.by_marker.keys());
        // Data of a leaf never has to be carried, unless another region moves.
        if shape.states.iter().all(|state| state.kind != StateKind::Parallel) {
            let leaves = shape.ids().filter(|&state| shape.is_leaf(state));
            exempt.extend(leaves.filter_map(|state| Some(shape.marker(state).data?.key.id)));
        }
        let members =
            world.iter().filter(|entity| entity.has::<Agent<M>>() || entity.has::<Start<M>>());
        Unlisted::find(members, &shape.listed, &exempt)
    }
}
