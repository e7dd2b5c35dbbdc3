//! The timeouts phase, and its second part after the requests.

use super::{
    Rounds,
    round::ROUND,
    step::{Input, Step},
};
use crate::{
    base::{Cause, Deadline, Delay, EdgeIx, FaultKind, Machine, Place, StateIx, recycle},
    chart::{Edge, Key, Motion, Shape, Way},
    hooks::Situation,
    store::{Flags, Store, What},
};
use alloc::vec::Vec;
use core::mem;
use hecs::Entity;

/// The most times that one entity's timeouts can catch up in one tick.
const MOST_PASSES: usize = 4096;

#[derive(Default)]
pub(super) struct Scratch {
    found: Vec<(Deadline, Place, EdgeIx)>,
    /// For each of those that is still running, its entity's id above its index.
    order: Vec<u64>,
    /// Those entities, if they are to be prefetched.
    entities: Vec<Entity>,
}

pub(super) fn run<M: Machine>(rounds: &mut Rounds<'_, '_, M>, scratch: &mut Scratch) {
    let (shape, store, found) = (rounds.game.shape, &mut *rounds.game.store, &mut scratch.found);
    if store.timeouts.schedule.len() == 0 && store.paces.is_empty() {
        return;
    }
    // What the mail has made due is on the schedule too, and must take its turn by deadline.
    rounds.round.overdue.clear();
    store.weed_timeouts(shape, found);
    let now = store.time.now;
    store.timeouts.schedule.pop_due(now, |due, (place, edge)| found.push((due, place, edge)));
    // Paced entities' deadlines move with every tick, so the schedule does not know them.
    for &place in store.paces.keys() {
        for &edge in store.active(place).iter().flat_map(|&state| &shape[state].layout.timeouts) {
            let due = store.deadline(shape, place, edge).filter(|due| due.is_due(now));
            found.extend(due.map(|due| (due, place, edge)));
        }
    }
    fire(rounds, scratch);
}

/// Fires the timeouts that have waited for this tick's systems.
#[inline]
pub(super) fn run_postponed<M: Machine>(rounds: &mut Rounds<'_, '_, M>, scratch: &mut Scratch) {
    rounds.game.store.time.is_early = false;
    if !rounds.game.store.timeouts.postponed.is_empty() {
        scratch.found.append(&mut rounds.game.store.timeouts.postponed);
        fire(rounds, scratch);
    }
}

impl<M: Machine> Rounds<'_, '_, M> {
    /// What a hold lets go is tried before this tick's timeouts. So that a long frame changes nothing,
    /// this first fires those that came due while it still held, and that it would not have held.
    pub(super) fn fire_before_release(&mut self, step: &Situation<'_>, lane: u32, holder: StateIx) {
        let (shape, place, now) = (self.game.shape, step.place, self.game.store.time.now);
        let age = self.game.lend(step, holder, |cx| cx.in_state_for());
        let came_in_time = |due: Deadline| match shape[holder].hold_for {
            Some(delay) if matches!(delay, Delay::Ticks(_)) == due.in_ticks() => {
                now.in_unit_of(delay) - due.at()
                    >= age.in_unit_of(delay).saturating_sub(delay.amount())
            }
            _ => true,
        };
        let stays_inside = |edge: &Edge| {
            let is_inside = |&target| shape.encloses(holder, shape.anchor(target));
            shape.encloses(holder, edge.source)
                && edge.motion == Motion::Go
                && edge.targets.iter().all(is_inside)
        };
        for _ in 0..MOST_PASSES {
            let store = &*self.game.store;
            let timeouts =
                store.active(place).iter().flat_map(|&state| &shape[state].layout.timeouts);
            let unheld = timeouts
                .filter(|&&edge| !Way::Edge(edge).heeds_holds(shape) || stays_inside(&shape[edge]));
            let due =
                unheld.filter_map(|&edge| Some((store.deadline(shape, place, edge)?, place, edge)));
            let first = due.filter(|&(due, ..)| due.is_due(now) && came_in_time(due)).min();
            let Some((due, _, edge)) = first.filter(|&timeout| {
                store.is_in(place, holder)
                    && !is_frozen(shape, store, timeout)
                    && !must_wait(shape, store, timeout)
            }) else {
                return;
            };
            self.run_alone(
                lane,
                Some(Step::new(step.entity, Input::Timeout(edge, due), Cause::Timeout)),
            );
            // One with no delay would never catch up.
            let next = self.game.store.deadline(shape, place, edge);
            if next.is_some_and(|next| next.is_due(now) && next <= due) {
                return;
            }
        }
    }
}

fn is_frozen(shape: &Shape, store: &Store, (_, place, edge): (Deadline, Place, EdgeIx)) -> bool {
    store.pace(shape, place, shape[edge].source).is_some_and(|pace| pace.is_frozen())
}

/// Fires what has been found, and then the timeouts that this makes due.
fn fire<M: Machine>(rounds: &mut Rounds<'_, '_, M>, scratch: &mut Scratch) {
    for _ in 0..MOST_PASSES {
        if scratch.found.is_empty() {
            return;
        }
        fire_once(rounds, scratch);
        recycle(&mut scratch.found);
        recycle(&mut scratch.order);
        if !rounds.round.overdue.is_empty() {
            mem::swap(&mut scratch.found, &mut rounds.round.overdue);
        }
    }
    if !scratch.found.is_empty() {
        scratch.found.clear();
        rounds.game.log.faults.push(None, None, FaultKind::TooManyTimeouts);
    }
}

/// In order of entity, and each entity's by deadline.
fn fire_once<M: Machine>(
    rounds: &mut Rounds<'_, '_, M>,
    Scratch { found, order, entities }: &mut Scratch,
) {
    let is_crowd = rounds.game.is_crowd();
    if is_crowd {
        rounds.game.store.entities.prefetch(found.iter().map(|found| found.1));
    }
    let (shape, store) = (rounds.game.shape, &*rounds.game.store);
    for (&(due, place, edge), index) in found.iter().zip(0..) {
        if let Some(entity) = store.entities.entity(place)
            && store.deadline(shape, place, edge) == Some(due)
        {
            order.push(u64::from(entity.id()) << 32 | index);
            entities.extend(is_crowd.then_some(entity));
        }
    }
    entities.chunks(ROUND).for_each(|ahead| rounds.game.prefetch_agents(ahead.iter().copied()));
    recycle(entities);
    order.sort_unstable();
    for own in order.chunk_by_mut(|a, b| a >> 32 == b >> 32) {
        let timeout @ (due, place, edge) = found[own[0] as u32 as usize];
        let store = &*rounds.game.store;
        let Some(entity) = store.entities.entity(place) else { continue };
        let is_plain = own.len() == 1
            && !store.entities.has(place, Flags::PACED.or(Flags::WAITING))
            && !must_wait(shape, store, timeout);
        if is_plain {
            let step = Step::new(entity, Input::Timeout(edge, due), Cause::Timeout);
            rounds.submit_fresh(step, Key::way(Way::Edge(edge)));
        } else {
            fire_own(rounds, entity, own, found);
        }
    }
    rounds.finish();
}

/// Fires or postpones one entity's timeouts. The low halves of `own` are indices into `found`.
#[inline(never)]
fn fire_own<M: Machine>(
    rounds: &mut Rounds<'_, '_, M>,
    entity: Entity,
    own: &mut [u64],
    found: &[(Deadline, Place, EdgeIx)],
) {
    let (shape, entry) = (rounds.game.shape, |key: u64| found[key as u32 as usize]);
    own.sort_unstable_by_key(|&key| {
        (entry(key).0, shape.inner_first(shape[entry(key).2].source), entry(key).2)
    });
    // All are judged before any fires, as a state that is left gives up its words in the record.
    let (store, mut last, mut is_behind) = (&mut *rounds.game.store, None, false);
    let mut firing = 0;
    for at in 0..own.len() {
        let timeout @ (due, place, edge) = entry(own[at]);
        if last.replace(timeout) == Some(timeout)
            || is_frozen(shape, store, timeout)
            || is_held(store, timeout)
        {
            continue;
        }
        is_behind = (is_behind && !due.in_ticks()) || must_wait(shape, store, timeout);
        match (is_behind, store.time.is_early) {
            (true, true) => store.timeouts.postponed.push(timeout),
            (true, false) => store.timeouts.schedule.push(due, (place, edge)),
            (false, _) => (own[firing], firing) = (own[at], firing + 1),
        }
    }
    for (due, _, edge) in own[..firing].iter().map(|&key| entry(key)) {
        rounds.submit(Step::new(entity, Input::Timeout(edge, due), Cause::Timeout));
    }
}

/// One that was due as it started is on the schedule too, and may come up again while it is held.
#[inline]
fn is_held(store: &Store, (_, place, edge): (Deadline, Place, EdgeIx)) -> bool {
    store.entities.has(place, Flags::WAITING)
        && store.entities.extras(place).is_some_and(|it| it.waiting.has(What::Way(Way::Edge(edge))))
}

/// Whether the state's work is yet to run for the first time, or for the `n`th after `Ticks(n)`.
#[inline(always)]
fn must_wait(shape: &Shape, store: &Store, (due, place, edge): (Deadline, Place, EdgeIx)) -> bool {
    let state = shape[edge].source;
    shape[state].layout.gate.is_some() && is_before_gate(shape, store, (due, place, state))
}

#[inline]
fn is_before_gate(
    shape: &Shape,
    store: &Store,
    (due, place, state): (Deadline, Place, StateIx),
) -> bool {
    let Some(gate) = store.entities.times(shape, place, state).gate() else { return false };
    let (now, was_late) = (store.time.half_ticks(), gate % 2);
    let has_periodic_work_to_run = || {
        let mut inside = store.active(place).iter().filter(|&&inner| shape.contains(state, inner));
        inside.any(|&inner| store.entities.times(shape, place, inner).has_work_to_run())
    };
    now <= gate + was_late
        || (due.in_ticks() && now < 2 * due.at() + was_late)
        || (store.time.is_early
            && !(due.in_ticks() && shape[state].works)
            && has_periodic_work_to_run())
}
