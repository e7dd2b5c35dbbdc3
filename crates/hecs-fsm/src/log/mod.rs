//! What a machine notes down for the game to read. None of it affects a result, or is in a snapshot.

mod changes;
mod flapping;
mod refusals;
mod trace;

pub use flapping::Flap;
pub use trace::{Event, Fate, Record, Traced};

pub(crate) use changes::{ChangeLog, Taken};
pub(crate) use flapping::Flapping;
pub(crate) use refusals::{Refusal, Refusals};
pub(crate) use trace::Trace;

use crate::{
    base::{FaultKind, Faults, StateIx},
    chart::Shape,
};
use alloc::{sync::Arc, vec, vec::Vec};
use hecs::Entity;

#[derive(Default)]
pub(crate) struct Log {
    pub faults: Faults,
    pub changes: ChangeLog<Taken>,
    /// Those whom a plain despawn has taken, each with the states that were active or suspended.
    pub despawned: ChangeLog<(Entity, Arc<[StateIx]>)>,
    /// By edge.
    pub traffic: Vec<u64>,
    pub trace: Trace,
    pub flapping: Flapping,
    pub refusals: Refusals,
}

impl Log {
    pub fn new(shape: &Shape) -> Self {
        Self { traffic: vec![0; shape.edges.len()], ..Self::default() }
    }

    #[cold]
    pub fn fault(&mut self, shape: &Shape, entity: Entity, state: StateIx, kind: FaultKind) {
        self.faults.push(Some(entity), shape.name(state), kind);
    }
}
