//! A machine's state as plain data in memory.

use super::{PersistError, Registry};
use crate::{
    Agent, Chart, Clock, Fsm, Machine, Mailbox, Start, StateId,
    census::Agents,
    change::ChangeLog,
    chart::{Edge, Shape, State},
    engine::{Books, Engine},
    mail::{Letters, Payloads, Slot},
    moves::{Cargo, set_agent, set_markers, set_start, stow, strip},
    plan::{Plans, Sets},
    roster::Roster,
    run::Backlog,
};
use alloc::{sync::Arc, vec::Vec};
use core::{fmt, mem};
use hecs::{Entity, World};

/// All of a machine's state at one moment: states, state data, history, stacks, timeouts, requests
/// and every kind of waiting mail. Cloning shares it.
pub struct Snapshot<M: Machine>(Arc<Contents<M>>);

pub(super) struct Contents<M> {
    pub shape: Arc<Shape>,
    pub kept: Owned,
    pub agents: Vec<(Entity, Agent<M>)>,
    pub starts: Vec<(Entity, Start<M>)>,
    /// The data of active states, in `kept.cargo`.
    pub data: Vec<(Entity, StateId, Option<Slot>)>,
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
struct Borrowed<'a> {
    clocks: (Clock, Clock),
    sets: &'a Sets,
    roster: &'a Roster,
    letters: &'a Letters,
    mail: &'a Mailbox,
    cargo: &'a Payloads,
    requests: &'a Backlog,
}

impl Borrowed<'_> {
    fn try_clone(&self, registry: &Registry) -> Result<Owned, PersistError> {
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

impl<M: Machine> Fsm<M> {
    /// Copies the machine's state, which is cheap enough to do every frame.
    ///
    /// The chart must list its message and state data types as
    /// [`cloneable`](crate::ChartBuilder::cloneable). A [`WorldCopier`](crate::WorldCopier) copies
    /// the rest of the game.
    pub fn snapshot(&self, world: &World) -> Result<Snapshot<M>, PersistError> {
        Ok(Snapshot(Arc::new(self.contents(world)?)))
    }

    pub(super) fn contents(&self, world: &World) -> Result<Contents<M>, PersistError> {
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
        let borrowed = Borrowed {
            clocks: (*now, *before),
            sets: &plans.sets,
            roster,
            letters,
            mail,
            cargo: &cargo.data,
            requests,
        };
        let mut kept = borrowed.try_clone(registry)?;
        let agents = components::<Agent<M>>(world);
        let mut data = Vec::new();
        if shape.ids().any(|state| shape.owns_data(state)) {
            for &(entity, agent) in &agents {
                for &state in plans.sets.get(agent.active).unwrap_or_default() {
                    let Some(ops) =
                        shape[state].marker.as_ref().and_then(|marker| marker.data.as_ref())
                    else {
                        continue;
                    };
                    let (clone, mut slot) = (registry.cloners[&ops.key.id].value, None);
                    (ops.read)(world, entity, &mut |value| slot = clone(value, &mut kept.cargo));
                    data.push((entity, state, slot));
                }
            }
        }
        Ok(Contents { shape: shape.clone(), kept, agents, starts: components(world), data })
    }

    /// Returns the machine to a snapshot, and runs no hook.
    ///
    /// The world must hold the snapshot's entities, so restore it first. Markers, agents and state
    /// data are then put right, whether it has the old ones, others or none.
    pub fn restore(
        &mut self,
        world: &mut World,
        snapshot: &Snapshot<M>,
    ) -> Result<(), PersistError> {
        let Contents { shape, kept, agents, starts, data } = &*snapshot.0;
        if !is_same_shape(shape, &self.chart.shape) {
            return Err(PersistError::OtherChart);
        }
        let mut entities =
            agents.iter().map(|found| found.0).chain(starts.iter().map(|found| found.0));
        if let Some(missing) = entities.find(|&entity| !world.contains(entity)) {
            return Err(PersistError::MissingEntity(missing));
        }
        let Owned { now, before, sets, roster, letters, mail, cargo, requests } = kept;
        let borrowed =
            Borrowed { clocks: (*now, *before), sets, roster, letters, mail, cargo, requests };
        let kept = borrowed.try_clone(&self.chart.registry)?;
        self.install(world, kept, agents, starts, data);
        Ok(())
    }

    /// Cannot fail, so whoever calls it checks everything first.
    pub(super) fn install(
        &mut self,
        world: &mut World,
        kept: Owned,
        agents: &[(Entity, Agent<M>)],
        starts: &[(Entity, Start<M>)],
        data: &[(Entity, StateId, Option<Slot>)],
    ) {
        let shape = &self.chart.shape;
        self.engine.adopt(shape, kept);
        let engine = &mut self.engine;
        put_agents(shape, world, &mut engine.books.plans.sets, &mut engine.cargo.data, agents);
        for &(entity, state, slot) in data {
            let cargo = &mut engine.cargo.data;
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
        self.chart.recount(world, &mut engine.population);
    }
}

impl Engine {
    fn adopt(&mut self, shape: &Arc<Shape>, kept: Owned) {
        if self.poisoned {
            // A panic may have left the buffers of a round half used.
            let broken = mem::replace(self, Self::new(shape));
            (self.trace, self.traffic, self.mail.limits) =
                (broken.trace, broken.traffic, broken.mail.limits);
        }
        let books = &mut self.books;
        if !books.plans.sets.extends(&kept.sets) {
            books.plans = Plans::new(shape, kept.sets);
        }
        (books.now, books.before, books.roster, books.letters) =
            (kept.now, kept.before, kept.roster, kept.letters);
        books.dt = kept.now.minus(kept.before).time().as_secs_f32();
        let limits = self.mail.limits;
        self.mail = kept.mail;
        self.mail.limits = limits;
        self.cargo = Cargo { data: kept.cargo, slots: Vec::new() };
        self.requests = kept.requests;
        self.changes = ChangeLog::default();
        self.flapping = Default::default();
    }
}

fn components<T: hecs::Component + Copy>(world: &World) -> Vec<(Entity, T)> {
    let mut query = world.query::<(Entity, &T)>();
    let rows = query.iter();
    let mut found = Vec::with_capacity(rows.len());
    rows.for_each(|(entity, component)| found.push((entity, *component)));
    found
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
            let mut marked: Vec<_> =
                shape.marked(archetype.component_types()).chain([StateId::ROOT]).collect();
            marked.sort();
            let marked = sets.intern(&marked);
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

impl<M: Machine> Clone for Snapshot<M> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<M: Machine> fmt::Debug for Snapshot<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Snapshot")
            .field("clock", &self.0.kept.now)
            .field("agents", &self.0.agents.len())
            .finish_non_exhaustive()
    }
}
