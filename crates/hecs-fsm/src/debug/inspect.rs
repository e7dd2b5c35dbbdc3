//! Counters, and everything that the machine knows about one entity.

use crate::{
    Agent, Clock, Delay, EdgeId, Fsm, Machine, StateId, StateRef, engine::Books, mail::Priority,
    marker::Short,
};
use alloc::{
    string::{String, ToString},
    vec::Vec,
};
use hecs::{Entity, World};

/// Why a message has not been handled yet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Pending {
    /// It will be delivered in the next tick.
    Queued,
    /// Likewise, ahead of the others.
    Urgent,
    /// It has this long to wait.
    Delayed(Delay),
    /// It waits for a change of state.
    Deferred,
    /// Its edge waits for a hold to end.
    Held,
}

/// One entity's standing. See [`Fsm::inspect`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Inspection {
    /// The active states, outer first, each with the time spent in it.
    pub states: Vec<(StateId, Clock)>,
    /// The states that each push has suspended, the oldest push first.
    pub stack: Vec<Vec<StateId>>,
    /// The running timeouts, each with what is left of it.
    pub timeouts: Vec<(EdgeId, Delay)>,
    /// The edges that wait for a hold to end.
    pub held: Vec<EdgeId>,
    /// The type name of each message on its way.
    pub mail: Vec<(String, Pending)>,
}

impl<M: Machine> Fsm<M> {
    /// How many entities were in `state` after the latest tick.
    pub fn population(&self, state: impl Into<StateRef>) -> usize {
        self.chart.id(state).map_or(0, |state| self.engine.census.population(state))
    }

    /// How many times an edge has been taken since the machine was made or reset.
    pub fn traffic(&self, edge: EdgeId) -> u64 {
        self.engine.traffic.get(edge.index()).copied().unwrap_or(0)
    }

    /// All about one entity, or `None` if it is not running. Looks through all waiting mail.
    pub fn inspect(&self, world: &World, entity: Entity) -> Option<Inspection> {
        let (shape, mail) = (&*self.chart.shape, &self.engine.mail);
        let Books { now, plans, roster, letters, .. } = &self.engine.books;
        let agent = *world.get::<&Agent<M>>(entity).ok().filter(|_| roster.seats(entity))?;
        let active = plans.sets.get(agent.active)?;
        let mut found = Inspection::default();
        let mut note = |name, pending| found.mail.push((Short(name).to_string(), pending));

        if let Some(extra) = roster.extra(entity) {
            found.stack.extend(extra.stack.frames().map(|frame| plans.sets[frame.2].to_vec()));
            for waiting in extra.line.iter() {
                found.held.extend(waiting.way.and_then(|way| way.edge()));
                if let Some(letter) = waiting.letter {
                    note(
                        letters.name(letter),
                        waiting.way.map_or(Pending::Deferred, |_| Pending::Held),
                    );
                }
            }
        }
        for (index, (target, priority, slot)) in mail.queue.envelopes.iter().enumerate() {
            let pending = match priority {
                Priority::Broadcast(state) if active.contains(&state) => Pending::Queued,
                _ if target != entity || mail.stops.voids(index, target) => continue,
                Priority::Urgent => Pending::Urgent,
                _ => Pending::Queued,
            };
            note(mail.queue.payloads.key(slot).name, pending);
        }
        for (entry, slot) in mail.delayed.iter().filter(|found| found.0.target == entity) {
            note(mail.delayed_payloads.key(slot).name, Pending::Delayed(entry.due.remaining(*now)));
        }
        for &state in active {
            let age = roster.age(&shape[state], entity, &agent, *now);
            found.states.extend(state.declared().map(|state| (state, age)));
            for &(edge, word) in &shape[state].timeouts {
                found
                    .timeouts
                    .extend(roster.deadline(entity, word).map(|due| (edge, due.remaining(*now))));
            }
        }
        Some(found)
    }
}
