//! Putting a snapshot's state back into a machine and its world.

use super::{
    PersistError, Snapshot,
    snapshot::{Contents, Owned, Placed, components},
};
use crate::{
    Agent, Fsm, Machine, Start,
    census::{Census, marked_set},
    change::ChangeLog,
    chart::{Edge, Shape, State},
    engine::Engine,
    lookup::Agents,
    mail::Payloads,
    moves::{Cargo, set_agent, set_markers, set_start, stow, strip},
    plan::{Plans, Sets},
};
use alloc::{sync::Arc, vec::Vec};
use core::mem;
use hecs::{Entity, World};

impl<M: Machine> Fsm<M> {
    /// Returns the machine to a snapshot, and runs no hook. The trace forgets the later ticks.
    ///
    /// The world must hold the snapshot's entities, so restore it first. Markers, agents and state
    /// data are then put right, whether it has the old ones, others or none.
    pub fn restore(
        &mut self,
        world: &mut World,
        snapshot: &Snapshot<M>,
    ) -> Result<(), PersistError> {
        let Contents { shape, kept, placed } = &*snapshot.0;
        if !is_same_shape(shape, &self.chart.shape) {
            return Err(PersistError::OtherChart);
        }
        self.install(world, kept.borrowed().try_clone(&self.chart.registry)?, placed)
    }

    /// Changes nothing until it has made all its checks.
    pub(super) fn install(
        &mut self,
        world: &mut World,
        kept: Owned,
        placed: &Placed<M>,
    ) -> Result<(), PersistError> {
        let (agents, starts) = (placed.agents(&kept.roster)?, &placed.starts);
        let mut entities =
            agents.iter().map(|found| found.0).chain(starts.iter().map(|found| found.0));
        if let Some(missing) = entities.find(|&entity| !world.contains(entity)) {
            return Err(PersistError::MissingEntity(missing));
        }
        let (shape, engine) = (&self.chart.shape, &mut self.engine);
        engine.adopt(shape, kept);
        let (sets, cargo) = (&mut engine.books.plans.sets, &mut engine.cargo.data);
        put_agents(shape, world, sets, cargo, &agents);
        for &(id, state, slot) in &placed.data {
            let Some(entity) = engine.books.roster.occupant(id) else { continue };
            if slot.is_some() {
                (shape.marker(state).insert)(world, entity, cargo, slot);
            } else if let Some(extra) = stow(shape, world, entity, cargo, state) {
                cargo.remove(extra);
            }
        }
        for entity in absent_from(starts, components::<Start<M>>(world)) {
            set_start::<M>(world, entity, None);
        }
        for &(entity, start) in starts {
            set_start(world, entity, Some(start));
        }
        engine.census = Census::of::<M>(shape, sets, world);
        Ok(())
    }
}

impl Engine {
    fn adopt(&mut self, shape: &Arc<Shape>, kept: Owned) {
        if self.poisoned {
            // A panic may have left the buffers of a round half used.
            let broken = self.renew(shape);
            (self.traffic, self.mail.dropped) = (broken.traffic, broken.mail.dropped);
        }
        let books = &mut self.books;
        if !books.plans.sets.extends(&kept.sets) {
            books.plans = Plans::new(shape, kept.sets);
        }
        (books.roster, books.letters) = (kept.roster, kept.letters);
        books.set_clock(kept.before, kept.now);
        let old = mem::replace(&mut self.mail, kept.mail);
        (self.mail.limits, self.mail.dropped) = (old.limits, old.dropped);
        self.cargo = Cargo { data: kept.cargo, slots: Vec::new() };
        self.requests = kept.requests;
        self.trace.rewind(kept.now.ticks + 1);
        self.changes = ChangeLog::default();
        self.flapping = Default::default();
    }
}

/// The entities of `present` that `wanted` lacks.
fn absent_from<T>(
    wanted: &[(Entity, T)],
    present: Vec<(Entity, T)>,
) -> impl Iterator<Item = Entity> + use<T> {
    let mut wanted: Vec<_> = wanted.iter().map(|found| found.0).collect();
    wanted.sort_unstable();
    present
        .into_iter()
        .map(|found| found.0)
        .filter(move |entity| wanted.binary_search(entity).is_err())
}

/// Gives the entities these agents and the markers to match, and takes both from all others.
fn put_agents<M: Machine>(
    shape: &Shape,
    world: &mut World,
    sets: &mut Sets,
    cargo: &mut Payloads,
    agents: &[(Entity, Agent<M>)],
) {
    // The agents in the world may come from anywhere, so first make each say what its markers say.
    let mut present = 0;
    for archetype in world.archetypes().filter(|archetype| !archetype.is_empty()) {
        if let Some(mut column) = archetype.get::<&mut Agent<M>>() {
            let marked = marked_set(shape, sets, archetype);
            column.iter_mut().for_each(|agent| agent.active = marked);
            present += column.len();
        }
    }
    let mut found = Agents::<M>::new(world, agents.len());
    let mut to_move = Vec::new();
    for &(entity, agent) in agents {
        let old = found.get(entity).map(|old| mem::replace(old, agent));
        present -= usize::from(old.is_some());
        if old.is_none_or(|old| old.active != agent.active) {
            to_move.push((entity, agent));
        }
    }
    drop(found);
    if present > 0 {
        for entity in absent_from(agents, components::<Agent<M>>(world)) {
            strip::<M>(shape, world, entity, cargo);
        }
    }
    for (entity, agent) in to_move {
        set_agent(world, entity, Some(agent));
        set_markers(
            shape,
            world,
            entity,
            cargo,
            sets.get(agent.active).unwrap_or_default(),
            |_, _| {},
        );
    }
}

/// Whether ids and record words mean the same in both, as when one function built them.
fn is_same_shape(a: &Arc<Shape>, b: &Arc<Shape>) -> bool {
    let state = |state: &State| {
        (
            state.marker.as_ref().map(|marker| marker.key.id),
            state.parent,
            state.kind,
            state.history_word,
        )
    };
    let edge = |edge: &Edge| (edge.source, mem::discriminant(&edge.trigger), edge.motion);
    Arc::ptr_eq(a, b)
        || (a.states.iter().map(state).eq(b.states.iter().map(state))
            && a.edges.iter().map(edge).eq(b.edges.iter().map(edge))
            && (&a.messages, a.has_extras) == (&b.messages, b.has_extras))
}
