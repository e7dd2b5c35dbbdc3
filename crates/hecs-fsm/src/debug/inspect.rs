//! Everything that the machine knows about one entity.

use crate::{
    base::{Agent, Clock, Delay, EdgeId, EdgeIx, Machine, Place, Short, StateId},
    chart::{Shape, Trigger},
    fsm::Fsm,
    log::Refusal,
    mail::Class,
    store::{Store, What},
};
use alloc::{
    format,
    string::{String, ToString},
    sync::Arc,
    vec::Vec,
};
use core::fmt;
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

/// One entity's standing. See [`Fsm::inspect`]. It prints with the names of states and edges.
#[derive(Clone, Default, PartialEq, Eq)]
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
    names: Names,
}

/// The chart, for printing alone.
#[derive(Clone, Default)]
struct Names(Option<Arc<Shape>>);

impl PartialEq for Names {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Names {}

impl Inspection {
    pub(super) fn state_name(&self, state: StateId) -> &str {
        let shape = self.names.0.as_deref();
        shape.and_then(|shape| Some(&*shape[shape.resolve(state.into()).ok()?].name)).unwrap_or("?")
    }

    fn edge_text(&self, edge: EdgeId) -> String {
        let shape = self.names.0.as_deref();
        shape
            .and_then(|shape| Some(shape.edge_text(shape.resolve_edge(edge)?)))
            .unwrap_or("?".into())
    }
}

impl fmt::Debug for Inspection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = |&state: &StateId| self.state_name(state);
        let states = self.states.iter().map(|(state, age)| (name(state), age.time(), age.ticks()));
        let stack = self.stack.iter().map(|push| Vec::from_iter(push.iter().map(name)));
        let timeouts = self.timeouts.iter().map(|&(edge, left)| (self.edge_text(edge), left));
        f.debug_struct("Inspection")
            .field("states", &Vec::from_iter(states))
            .field("stack", &Vec::from_iter(stack))
            .field("timeouts", &Vec::from_iter(timeouts))
            .field("held", &Vec::from_iter(self.held.iter().map(|&edge| self.edge_text(edge))))
            .field("mail", &self.mail)
            .finish()
    }
}

impl Shape {
    /// An edge with its source and targets, such as `Idle: Spotted [is_near] -> Chasing`.
    pub(super) fn edge_text(&self, edge: EdgeIx) -> String {
        let source = self.name(self[edge].source).map_or("any state", |name| name);
        let targets =
            self[edge].targets.iter().filter_map(|&target| self.name(self.anchor(target)));
        let targets = targets.map(|name| &**name).collect::<Vec<_>>().join(", ");
        let arrow = if targets.is_empty() { "" } else { " -> " };
        format!("{source}: {}{arrow}{targets}", self.label(edge))
    }
}

impl<M: Machine> Fsm<M> {
    /// All about one entity as values, or `None` if it is not running. Looks through all waiting
    /// mail. [`explain`](Self::explain) gives it as text, with the reasons.
    pub fn inspect(&self, world: &World, entity: Entity) -> Option<Inspection> {
        let (shape, store) = (&*self.chart.shape, &self.engine.store);
        let (place, now) = (store.entities.find(entity)?, store.time.now);
        let agent = *world.get::<&Agent<M>>(entity).ok()?;
        let mut found =
            Inspection { names: Names(Some(self.chart.shape.clone())), ..Inspection::default() };
        for &state in store.active(place) {
            let entered = store.entities.times(shape, place, state).entered();
            let age = entered.map_or(agent.in_state_for(now), |entered| now.since(entered));
            found.states.extend(shape.declared_id(state).map(|state| (state, age)));
            for &edge in &shape[state].layout.timeouts {
                let due = store.deadline(shape, place, edge);
                found.timeouts.extend(due.map(|due| (shape.edge_id(edge), due.remaining(now))));
            }
        }
        if let Some(extras) = store.entities.extras(place) {
            let pushes = extras.stack.pushes();
            found.stack.extend(pushes.map(|push| push.iter().map(|s| shape.id(s.state)).collect()));
        }
        self.list_waiting(place, &mut found);
        list_posted(store, entity, place, &mut found.mail);
        Some(found)
    }

    /// Lists what is deferred or held, in order of arrival.
    fn list_waiting(&self, place: Place, found: &mut Inspection) {
        let (shape, store) = (&*self.chart.shape, &self.engine.store);
        let Some(extras) = store.entities.extras(place) else { return };
        let mut waiting: Vec<_> = extras.waiting.iter().collect();
        waiting.sort_by_key(|(_, _, waiter)| waiter.arrival);
        let edges =
            || store.active(place).iter().rev().flat_map(|&state| &shape[state].edges).copied();
        for (what, holder, waiter) in waiting {
            let could_take = |edge: &EdgeIx| match what {
                What::Way(way) => way.edge() == Some(*edge),
                What::Mail { kind, .. } => holder.is_some() && shape.takes(*edge, kind),
                What::Immediate => shape[*edge].trigger == Trigger::Immediate,
            };
            // The choice of edge is made anew when the hold ends, so this is the one that it stopped.
            let was_held = |edge: &EdgeIx| {
                matches!(self.engine.log.refusals.last(place, *edge), Some((Refusal::Held(_), _)))
            };
            let held =
                edges().filter(could_take).find(was_held).or_else(|| edges().find(could_take));
            let held_id = held.map(|edge| shape.edge_id(edge));
            found.held.extend(held_id.filter(|edge| !found.held.contains(edge)));
            if let Some(message) = waiter.message {
                let pending = if held.is_some() { Pending::Held } else { Pending::Deferred };
                found.mail.push((Short(store.messages.key(message).name).to_string(), pending));
            }
        }
    }
}

/// Lists the queued mail, and then the delayed.
fn list_posted(store: &Store, entity: Entity, place: Place, into: &mut Vec<(String, Pending)>) {
    let (mail, delayed) = (&store.mail, &store.mail.delayed);
    let mut note = |name, pending| into.push((Short(name).to_string(), pending));
    for (index, (target, class, slot)) in mail.queue.iter().enumerate() {
        let pending = match class {
            Class::Broadcast(state) if store.is_in(place, state) => Pending::Queued,
            _ if target != entity || mail.queued_target(index) != entity => continue,
            Class::Urgent => Pending::Urgent,
            Class::Normal => Pending::Queued,
            _ => continue,
        };
        note(mail.queue.payloads.key(slot).name, pending);
    }
    for (index, entry) in
        delayed.entries.iter().enumerate().filter(|(_, entry)| entry.target == entity)
    {
        if let Some(slot) =
            entry.slot.filter(|_| !entry.is_receipt && mail.delayed_target(index) == entity)
        {
            note(
                delayed.payloads.key(slot).name,
                Pending::Delayed(entry.due.remaining(store.time.now)),
            );
        }
    }
}
