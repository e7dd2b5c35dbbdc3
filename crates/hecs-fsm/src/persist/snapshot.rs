//! A machine's state as plain data in memory.

use super::{PersistError, Registry};
use crate::{
    Agent, Chart, Clock, Fsm, Machine, Mailbox, Start, StateId,
    chart::Shape,
    engine::{Books, Engine},
    mail::{Letters, Payloads, Slot},
    plan::Sets,
    roster::Roster,
    run::Backlog,
};
use alloc::{sync::Arc, vec::Vec};
use core::fmt;
use hecs::{Entity, World};

/// All of a machine's state at one moment: states, state data, history, stacks, timeouts, requests
/// and every kind of waiting mail. Cloning shares it.
pub struct Snapshot<M: Machine>(pub(super) Arc<Contents<M>>);

pub(super) struct Contents<M> {
    pub shape: Arc<Shape>,
    pub kept: Owned,
    pub placed: Placed<M>,
}

/// The state that lies in the world. Entities go by id, as whole columns of those copy quickly;
/// the roster has their handles.
pub(super) struct Placed<M> {
    pub ids: Vec<u32>,
    pub agents: Vec<Agent<M>>,
    pub starts: Vec<(Entity, Start<M>)>,
    /// The data of active states, whose values are among the cargo.
    pub data: Vec<(u32, StateId, Option<Slot>)>,
}

impl<M> Placed<M> {
    /// The agents with their handles, or an error if one did not start in this machine.
    pub fn agents(&self, roster: &Roster) -> Result<Vec<(Entity, Agent<M>)>, PersistError> {
        let mut agents = Vec::with_capacity(self.ids.len());
        for (&id, &agent) in self.ids.iter().zip(&self.agents) {
            agents.push((roster.occupant(id).ok_or(PersistError::ForeignAgent)?, agent));
        }
        Ok(agents)
    }
}

/// The state that the machine itself holds, as against what lies in the world.
pub(super) struct Owned {
    pub now: Clock,
    pub before: Clock,
    pub sets: Sets,
    pub roster: Roster,
    pub letters: Letters,
    pub mail: Mailbox,
    pub cargo: Payloads,
    pub requests: Backlog,
}

/// The same, borrowed from a machine or a snapshot, so that one function copies both ways.
pub(super) struct Borrowed<'a> {
    clocks: (Clock, Clock),
    sets: &'a Sets,
    roster: &'a Roster,
    letters: &'a Letters,
    mail: &'a Mailbox,
    cargo: &'a Payloads,
    requests: &'a Backlog,
}

impl Borrowed<'_> {
    pub fn try_clone(&self, registry: &Registry) -> Result<Owned, PersistError> {
        let cloner = |id| registry.cloners.get(&id).map(|cloner| cloner.column);
        Ok(Owned {
            now: self.clocks.0,
            before: self.clocks.1,
            sets: self.sets.clone(),
            roster: self.roster.clone(),
            letters: self.letters.try_clone(cloner).map_err(PersistError::NotCloneable)?,
            mail: self.mail.try_clone(cloner).map_err(PersistError::NotCloneable)?,
            cargo: self.cargo.try_clone(cloner).map_err(PersistError::NotCloneable)?,
            requests: self.requests.clone(),
        })
    }
}

impl Owned {
    pub fn borrowed(&self) -> Borrowed<'_> {
        let Self { now, before, sets, roster, letters, mail, cargo, requests } = self;
        Borrowed { clocks: (*now, *before), sets, roster, letters, mail, cargo, requests }
    }
}

impl<M: Machine> Fsm<M> {
    /// Copies the machine's state, which is cheap enough to do every frame.
    ///
    /// The chart must list its message and state data types as
    /// [`cloneable`](crate::ChartBuilder::cloneable). A [`WorldCopier`](crate::WorldCopier) copies
    /// the rest of the game.
    pub fn snapshot(&self, world: &World) -> Result<Snapshot<M>, PersistError> {
        let Chart { shape, registry, .. } = &self.chart;
        let Engine { books, mail, cargo, requests, poisoned, .. } = &self.engine;
        if *poisoned {
            return Err(PersistError::Poisoned);
        }
        if let Some(key) = shape.payload_types().find(|key| !registry.cloners.contains_key(&key.id))
        {
            return Err(PersistError::NotCloneable(key.name));
        }
        let Books { now, before, plans, roster, letters, .. } = books;
        let (clocks, sets, cargo) = ((*now, *before), &plans.sets, &cargo.data);
        let mut kept = Borrowed { clocks, sets, roster, letters, mail, cargo, requests }
            .try_clone(registry)?;
        let placed = self.copy_from_world(world, &mut kept.cargo);
        Ok(Snapshot(Arc::new(Contents { shape: shape.clone(), kept, placed })))
    }

    fn copy_from_world(&self, world: &World, cargo: &mut Payloads) -> Placed<M> {
        let Chart { shape, registry, .. } = &self.chart;
        let count = self.engine.books.roster.seated();
        let (mut ids, mut agents) = (Vec::with_capacity(count), Vec::with_capacity(count));
        let (mut data, mut slots) = (Vec::new(), Vec::new());
        let has_data = shape.ids().any(|state| shape.owns_data(state));
        for archetype in world.archetypes().filter(|archetype| !archetype.is_empty()) {
            let Some(column) = archetype.get::<&Agent<M>>() else { continue };
            ids.extend_from_slice(archetype.ids());
            agents.extend_from_slice(&column);
            for state in shape.marked(archetype.component_types().take_while(|_| has_data)) {
                let Some(owned) = shape.marker(state).data else { continue };
                slots.clear();
                (registry.cloners[&owned.key.id].stow)(archetype, cargo, &mut slots);
                let rows = archetype.ids().iter().enumerate();
                data.extend(rows.map(|(row, &id)| (id, state, slots.get(row).copied())));
            }
        }
        Placed { ids, agents, starts: components(world), data }
    }
}

pub(super) fn components<T: hecs::Component + Copy>(world: &World) -> Vec<(Entity, T)> {
    world.query::<(Entity, &T)>().iter().map(|(entity, component)| (entity, *component)).collect()
}

impl<M: Machine> Clone for Snapshot<M> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<M: Machine> fmt::Debug for Snapshot<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Snapshot")
            .field("clock", &self.0.kept.now)
            .field("agents", &self.0.placed.ids.len())
            .finish_non_exhaustive()
    }
}
