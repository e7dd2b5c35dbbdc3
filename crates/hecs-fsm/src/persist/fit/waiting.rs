//! Fitting what waits for one entity.

use super::{Checked, Edits, Fitter, Mode, Values};
use crate::{
    base::{Machine, Place, StateIx},
    chart::{Trigger, Way},
    persist::image,
    store::{Flags, Store, Waiter, What},
};
use alloc::vec::Vec;
use hecs::Entity;

/// The holder that never holds, so that the next tick tries again what it has.
const NEXT_TICK: Option<StateIx> = Some(StateIx::ROOT);

impl Edits<'_> {
    /// Whether a load could leave an entity with an immediate edge that it has never tried.
    pub(super) fn may_add_immediates(&self) -> bool {
        let paired = self.states.iter().flatten();
        let is_edited = paired.clone().count() < self.shape.states.len()
            || paired.clone().any(|found| found.1.has_new_immediate);
        is_edited && self.shape.edges.iter().any(|edge| edge.trigger == Trigger::Immediate)
    }
}

impl<M: Machine, S> Fitter<'_, M, S> {
    /// Lines up what waits, and puts on the schedule the timeouts that do not.
    pub(super) fn waiting<V>(
        &mut self,
        entity: Entity,
        place: Place,
        agent: &image::Agent<V>,
    ) -> Checked
    where
        S: Values<V>,
    {
        let (shape, mut held) = (self.shape, Vec::new());
        let pairings = || agent.active.iter().filter_map(|saved| self.edits.pairing(saved));
        let has_other_states = self.out.store.active(place).len() != agent.active.len();
        let is_edited = has_other_states || pairings().any(|pairing| pairing.has_other_handlers);
        let has_new_immediate =
            has_other_states || pairings().any(|pairing| pairing.has_new_immediate);
        for saved in &agent.waiting {
            let holder = saved.holder.map(|holder| self.edits.find(holder)).transpose()?;
            let mut holder = holder.and_then(|holder| holder.or(NEXT_TICK));
            let store = &mut self.out.store;
            let (what, message) = match &saved.what {
                image::What::Mail { message, served } => {
                    let message = self.source.message(
                        message,
                        &mut store.messages,
                        &mut self.out.values,
                        shape,
                    )?;
                    let (kind, served) =
                        (message.kind(), store.sets.intern(&self.edits.survivors(served)?));
                    let is_deferred =
                        store.active(place).iter().any(|&state| shape.defers(state, kind));
                    if is_edited || (holder.is_none() && !is_deferred) {
                        holder = NEXT_TICK;
                    }
                    (What::Mail { kind, served }, Some(message))
                }
                &image::What::Timeout { state, nth } => {
                    let is_due = |edge: &_| {
                        store
                            .deadline(shape, place, *edge)
                            .is_some_and(|due| due.is_due(store.time.now))
                    };
                    let Some(edge) = self.edits.timeout_edge(state, nth).filter(is_due) else {
                        continue;
                    };
                    held.push(edge);
                    (What::Way(Way::Edge(edge)), None)
                }
                &image::What::Request(request) => match self.way(request)? {
                    Some(way) => (What::Way(way), None),
                    None => continue,
                },
                image::What::Immediate => (What::Immediate, None),
            };
            let holder = if message.is_some() { holder } else { holder.or(NEXT_TICK) };
            line_up(
                &mut self.out.store,
                entity,
                place,
                what,
                Waiter { arrival: 0, message },
                holder,
            );
        }
        if has_new_immediate && self.mode == Mode::Load && !agent.is_gone {
            let waiter = Waiter { arrival: 0, message: None };
            line_up(&mut self.out.store, entity, place, What::Immediate, waiter, NEXT_TICK);
        }
        let Store { entities, sets, timeouts, .. } = &mut self.out.store;
        for &state in &sets[entities.active(place)] {
            for &edge in shape[state].layout.timeouts.iter().filter(|edge| !held.contains(edge)) {
                if let Some(due) = entities.times(shape, place, state).deadline(edge) {
                    timeouts.schedule.push(due, (place, edge));
                }
            }
        }
        Ok(())
    }
}

fn line_up(
    store: &mut Store,
    entity: Entity,
    place: Place,
    what: What,
    waiter: Waiter,
    holder: Option<StateIx>,
) {
    if let Some(extras) = store.entities.extras_to_fill(place, Flags::WAITING) {
        extras.waiting.put(what, Waiter { arrival: store.arrivals, ..waiter }, holder, false);
        store.arrivals += 1;
        store.holding.extend(holder.map(|_| entity));
    }
}
