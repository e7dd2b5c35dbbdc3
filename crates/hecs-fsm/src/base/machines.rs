//! Telling that some other machine runs an entity.
//!
//! hecs gives only the `TypeId`s of an entity's components, so each machine notes those of its agent
//! and its `Start` here when it is made. An entity cannot have the agent before then, so the answer
//! does not depend on what else the program has done.

use super::{Agent, Machine, Start, fingerprint};
use core::{
    any::TypeId,
    hash::Hash,
    sync::atomic::{AtomicUsize, Ordering},
};
use hecs::{Entity, World};

struct TypeSet([AtomicUsize; 1024]);

static AGENT_TYPES: TypeSet = TypeSet::new();
static START_TYPES: TypeSet = TypeSet::new();

fn digest(id: TypeId) -> usize {
    fingerprint(|mut hasher| id.hash(&mut hasher)) as usize | 1
}

impl TypeSet {
    const fn new() -> Self {
        Self([const { AtomicUsize::new(0) }; 1024])
    }

    fn insert(&self, id: TypeId) {
        let digest = digest(id);
        for place in &self.0 {
            let found = place.compare_exchange(0, digest, Ordering::AcqRel, Ordering::Acquire);
            if found.is_ok() || found == Err(digest) {
                return;
            }
        }
    }

    /// Whether the entity has a component of any of the types but `own`.
    fn is_on(&self, world: &World, entity: Entity, own: TypeId) -> bool {
        let contains = |id| {
            let digest = digest(id);
            let known = self.0.iter().map(|place| place.load(Ordering::Acquire));
            known.take_while(|&known| known != 0).any(|known| known == digest)
        };
        world
            .entity(entity)
            .is_ok_and(|found| found.component_types().any(|id| id != own && contains(id)))
    }
}

pub(crate) fn register_machine<M: Machine>() {
    AGENT_TYPES.insert(TypeId::of::<Agent<M>>());
    START_TYPES.insert(TypeId::of::<Start<M>>());
}

/// Whether the entity has an agent of any type but `own`.
pub(crate) fn has_other_machine(world: &World, entity: Entity, own: TypeId) -> bool {
    AGENT_TYPES.is_on(world, entity, own)
}

/// Whether a machine other than `M` runs the entity, or is about to.
pub(crate) fn is_for_other_machine<M: Machine>(world: &World, entity: Entity) -> bool {
    AGENT_TYPES.is_on(world, entity, TypeId::of::<Agent<M>>())
        || START_TYPES.is_on(world, entity, TypeId::of::<Start<M>>())
}
