//! Telling that some other machine runs an entity.
//!
//! hecs gives only the `TypeId`s of an entity's components, so each machine notes that of its agent
//! here when it is made. An entity cannot have the agent before then, so the answer does not depend
//! on what else the program has done.

use super::fingerprint;
use core::{
    any::TypeId,
    hash::Hash,
    sync::atomic::{AtomicUsize, Ordering},
};
use hecs::{Entity, World};

static AGENT_TYPES: [AtomicUsize; 1024] = [const { AtomicUsize::new(0) }; 1024];

fn digest(id: TypeId) -> usize {
    fingerprint(|mut hasher| id.hash(&mut hasher)) as usize | 1
}

pub(crate) fn register_machine(agent: TypeId) {
    let digest = digest(agent);
    for place in &AGENT_TYPES {
        let found = place.compare_exchange(0, digest, Ordering::AcqRel, Ordering::Acquire);
        if found.is_ok() || found == Err(digest) {
            return;
        }
    }
}

/// Whether the entity has an agent of any type but `own`.
pub(crate) fn has_other_machine(world: &World, entity: Entity, own: TypeId) -> bool {
    let is_agent = |id| {
        let digest = digest(id);
        let known = AGENT_TYPES.iter().map(|place| place.load(Ordering::Acquire));
        known.take_while(|&known| known != 0).any(|known| known == digest)
    };
    world
        .entity(entity)
        .is_ok_and(|found| found.component_types().any(|id| id != own && is_agent(id)))
}
