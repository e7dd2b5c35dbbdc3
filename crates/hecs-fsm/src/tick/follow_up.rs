//! What follows a step in the same tick: immediate edges, then raised messages, then what has
//! waited, then the entity's next step.

use super::{
    Rounds,
    choose::Choice,
    offer::Offer,
    step::{Decided, Input, NO_LANE, Step},
};
use crate::{
    base::{Cause, FaultKind, Machine, Place, StateIx},
    chart::{Needs, PlanId, SetId},
    log::Fate,
    mail::{Class, Message},
    store::{Flags, Store, Waiter, What},
};
use alloc::vec::Vec;
use core::{mem, ops::Range};
use hecs::Entity;

/// One entity's follow-ups.
struct Lane {
    entity: Entity,
    place: Place,
    /// The steps taken since the last one that was not set off by an earlier one.
    chain: u32,
    /// How many chains it may add up to: one for each message that its first step has raised.
    strands: u32,
    is_at_head: bool,
    /// What began to wait before this had its start outside the chain.
    first_arrival: u64,
    /// Whether to look for an immediate edge.
    recheck: bool,
    /// How late the step before was.
    late: u64,
    /// The first and last of its raised messages.
    raised: Option<(u32, u32)>,
    queued: Range<usize>,
}

#[derive(Default)]
pub(super) struct Lanes {
    lanes: Vec<Lane>,
    /// Each with the index of the next in its lane.
    raised: Vec<(Message, u32)>,
    /// The lanes that may have a step to offer, in this wave and the next.
    wave: Vec<u32>,
    ready: Vec<u32>,
}

impl Lanes {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.lanes.is_empty()
    }

    pub fn late(&self, lane: u32) -> u64 {
        self.lanes[lane as usize].late
    }

    pub fn set_ready(&mut self, lane: u32) {
        self.ready.push(lane);
    }

    fn push(&mut self, lane: u32, message: Message) {
        let index = self.raised.len() as u32;
        self.raised.push((message, index));
        let lane = &mut self.lanes[lane as usize];
        lane.strands += u32::from(lane.is_at_head && lane.raised.is_some());
        let (_, last) = lane.raised.get_or_insert((index, index));
        self.raised[*last as usize].1 = index;
        *last = index;
    }

    fn pop(&mut self, lane: u32) -> Option<Message> {
        let ends = &mut self.lanes[lane as usize].raised;
        let (first, last) = (*ends)?;
        let (message, next) = self.raised[first as usize];
        *ends = (first != last).then_some((next, last));
        Some(message)
    }
}

/// # Lanes
impl<M: Machine> Rounds<'_, '_, M> {
    /// Carries out the round and all that it sets off.
    #[inline]
    pub fn finish(&mut self) {
        if !self.round.is_idle() {
            self.run_waves();
        }
    }

    /// A wave takes one follow-up of each entity, as a round of its own.
    fn run_waves(&mut self) {
        self.round.queued.sort_unstable_by_key(|queued| (queued.0, queued.1));
        self.carry_out();
        while !self.round.lanes.ready.is_empty() {
            let lanes = &mut self.round.lanes;
            let mut wave = mem::replace(&mut lanes.ready, mem::take(&mut lanes.wave));
            wave.sort_unstable_by_key(|&lane| lanes.lanes[lane as usize].entity.id());
            wave.drain(..).for_each(|lane| self.advance(lane));
            self.round.lanes.wave = wave;
            self.carry_out();
        }
        self.round.queued.clear();
        self.round.lanes.lanes.clear();
        self.round.lanes.raised.clear();
    }

    pub(super) fn open_lane(&mut self, entity: Entity, place: Place) -> u32 {
        let (store, mut queued) = (&mut *self.game.store, 0..0);
        if store.entities.has(place, Flags::QUEUED) {
            store.entities.set(place, Flags::QUEUED, false);
            let all = &self.round.queued;
            queued = all.partition_point(|q| q.0 < place)..all.partition_point(|q| q.0 <= place);
        }
        let (first_arrival, lanes) = (store.arrivals, &mut self.round.lanes.lanes);
        lanes.push(Lane {
            entity,
            place,
            chain: 0,
            strands: 1,
            is_at_head: true,
            first_arrival,
            recheck: false,
            late: 0,
            raised: None,
            queued,
        });
        lanes.len() as u32 - 1
    }

    /// Offers a lane's steps until one joins the round.
    fn advance(&mut self, lane: u32) {
        let place = self.round.lanes.lanes[lane as usize].place;
        while !self.game.store.entities.has(place, Flags::BUSY)
            && let Some(step) = self.next_step(lane)
        {
            if self.offer(step, place, lane, false) == Offer::MustBeAlone {
                self.carry_out();
                return self.run_alone(lane, Some(step));
            }
        }
    }

    /// Takes a step and all that follows it in its lane, one at a time. The round must be empty.
    pub(super) fn run_alone(&mut self, lane: u32, first: Option<Step>) {
        let Lane { entity, place, .. } = self.round.lanes.lanes[lane as usize];
        let mut next = first.or_else(|| self.next_step(lane));
        while let Some(step) = next {
            if self.is_running(entity, place) {
                self.offer(step, place, lane, true);
            } else {
                self.pass(&step, Fate::TargetGone);
            }
            self.carry_out();
            next = self.next_step(lane);
        }
        // No wave need look at it again.
        while self.round.lanes.ready.pop_if(|ready| *ready == lane).is_some() {}
    }

    fn is_running(&self, entity: Entity, place: Place) -> bool {
        self.game.store.entities.entity(place) == Some(entity) && self.game.is_alive(entity)
    }

    fn next_step(&mut self, index: u32) -> Option<Step> {
        let Lane { entity, place, .. } = self.round.lanes.lanes[index as usize];
        if !self.is_running(entity, place) {
            self.drop_raised(index, Fate::TargetGone);
            for queued in mem::take(&mut self.round.lanes.lanes[index as usize].queued) {
                let step = self.round.queued[queued].2;
                self.pass(&step, Fate::TargetGone);
            }
            return None;
        }
        let lane = &mut self.round.lanes.lanes[index as usize];
        if mem::take(&mut lane.recheck) {
            return Some(Step::new(entity, Input::Immediate, Cause::Immediate));
        }
        if let Some(message) = self.round.lanes.pop(index) {
            return Some(Step::message(entity, Input::Raised, message));
        }
        let Store { entities, arrivals, .. } = &mut *self.game.store;
        if entities.has(place, Flags::WAITING) {
            let next = entities.extras_mut(place).and_then(|extras| extras.waiting.take_next());
            if let Some((what, Waiter { arrival, message })) = next {
                let cause = match what {
                    What::Mail { .. } => Cause::Message,
                    What::Way(way) => way.cause(self.game.shape),
                    What::Immediate => Cause::Immediate,
                };
                return Some(Step { entity, input: Input::Retry(what, arrival), message, cause });
            }
            entities.tidy_extras(place);
        }
        let lane = &mut self.round.lanes.lanes[index as usize];
        let step = self.round.queued[lane.queued.next()?].2;
        (lane.chain, lane.strands, lane.first_arrival, lane.late) = (0, 1, *arrivals, 0);
        Some(step)
    }

    /// Puts what the code deciding a step has raised in the step's lane.
    pub(super) fn collect_raised(&mut self, lane: u32) {
        let (output, messages) = (&mut *self.game.output, &mut self.game.store.messages);
        for (_, slot) in output.raised.drain(..) {
            self.round
                .lanes
                .push(lane, messages.adopt(&mut output.payloads, slot, self.game.shape));
        }
    }

    /// Turns all raised messages into urgent mail, as no further step can be taken in this chart.
    pub(super) fn post_raised(&mut self) {
        for lane in 0..self.round.lanes.lanes.len() as u32 {
            let Lane { entity, place, .. } = self.round.lanes.lanes[lane as usize];
            if !self.is_running(entity, place) {
                self.drop_raised(lane, Fate::TargetGone);
            }
            while let Some(message) = self.round.lanes.pop(lane) {
                let Store { mail, messages, .. } = &mut *self.game.store;
                let slot = messages.seize(message, &mut mail.queue.payloads);
                mail.queue.address(entity, Class::Urgent, slot);
            }
        }
    }

    fn drop_raised(&mut self, lane: u32, fate: Fate) {
        while let Some(message) = self.round.lanes.pop(lane) {
            self.game.drop_message(self.round.lanes.lanes[lane as usize].entity, message, fate);
        }
    }

    /// Is done with the steps of a round, and notes what follows them.
    pub(super) fn settle(&mut self, steps: &mut [Decided], needs: Needs) {
        let store = &mut *self.game.store;
        if needs.has(Needs::RELEASE) {
            steps.iter().for_each(|step| store.messages.release(step.message));
        }
        // A stop voids requests in its own way.
        let watched = if store.requests.is_watching() { &*steps } else { &[] };
        for step in watched.iter().filter(|step| step.to != SetId::EMPTY) {
            for &(state, _) in &self.plans[step.plan].exits {
                store.requests.void(step.entity, state, true);
                store.requests.void(step.entity, state, false);
            }
        }
        if !needs.has(Needs::FOLLOW_UP)
            && self.game.output.raised.is_empty()
            && self.round.queued.is_empty()
        {
            return;
        }
        let mut raised = mem::take(&mut self.game.output.raised);
        for (index, slot) in raised.drain(..) {
            let lane = self.lane_of(&mut steps[index as usize]);
            let message = self.game.store.messages.adopt(
                &mut self.game.output.payloads,
                slot,
                self.game.shape,
            );
            self.round.lanes.push(lane, message);
        }
        self.game.output.raised = raised;
        for step in steps {
            let (entities, changed) =
                (&self.game.store.entities, self.plans[step.plan].changes_state());
            let rechecks = step.plan != PlanId::NONE && self.plans.has_immediate_edge(step.to);
            let wakes = changed && entities.has(step.place, Flags::WAITING);
            if rechecks || wakes || step.lane != NO_LANE || entities.has(step.place, Flags::QUEUED)
            {
                let lane = self.lane_of(step);
                let own = &mut self.round.lanes.lanes[lane as usize];
                (own.recheck, own.late) = (rechecks, step.late);
                self.round.lanes.ready.push(lane);
            }
            if wakes && let Some(extras) = self.game.store.entities.extras_mut(step.place) {
                let (shape, plan) = (self.game.shape, &self.plans[step.plan]);
                let is_stale =
                    |what| matches!(what, What::Way(way) if plan.leaves(way.source(shape)));
                extras.waiting.retain(|what| !is_stale(what), |_, _| {});
                extras.waiting.wake(None);
            }
        }
    }

    pub(super) fn lane_of(&mut self, step: &mut Decided) -> u32 {
        if step.lane == NO_LANE {
            step.lane = self.open_lane(step.entity, step.place);
            self.round.lanes.lanes[step.lane as usize].chain = 1;
        }
        step.lane
    }
}

/// # Chains
impl<M: Machine> Rounds<'_, '_, M> {
    /// What waited from before the chain is finite, so each of it may begin a chain of its own.
    fn begins_chain(&self, step: &Step, lane: u32) -> bool {
        let first_arrival = self.round.lanes.lanes[lane as usize].first_arrival;
        matches!(step.input, Input::Retry(_, arrival) if arrival < first_arrival)
    }

    /// Whether one more step would pass the limit.
    pub(super) fn is_chain_spent(&self, step: &Step, lane: u32) -> bool {
        let Some(own) = self.round.lanes.lanes.get(lane as usize) else { return false };
        let limit = self.game.store.mail.limits.chain.max(1);
        own.chain >= limit.saturating_mul(own.strands) && !self.begins_chain(step, lane)
    }

    /// Counts a step towards its chain. Past the limit, ends the chain with a fault and returns false.
    pub(super) fn extend_chain(&mut self, step: &Step, lane: u32, choice: &Choice) -> bool {
        if choice.transition.plan == PlanId::NONE && step.input != Input::Raised {
            return true;
        }
        if !self.is_chain_spent(step, lane) {
            let begins = self.begins_chain(step, lane);
            let own = &mut self.round.lanes.lanes[lane as usize];
            own.is_at_head = begins || own.chain == 0;
            (own.chain, own.strands) = if begins { (1, 1) } else { (own.chain + 1, own.strands) };
            return true;
        }
        let (shape, place) = (self.game.shape, self.round.lanes.lanes[lane as usize].place);
        let hop = self.plans[choice.transition.plan].hops.first();
        let next = hop.and_then(|hop| shape.name(hop.to?)).cloned();
        let state = hop.and_then(|hop| hop.from).unwrap_or(self.leaf(place));
        self.game.fault(step.entity, state, FaultKind::ChainTooLong { next });
        self.pass(step, Fate::OverLimit);
        self.drop_raised(lane, Fate::OverLimit);
        if let Some(extras) = self.game.store.entities.extras_mut(place) {
            extras.waiting.put_off();
            self.game.store.holding.push(step.entity);
        }
        false
    }

    pub(super) fn leaf(&self, place: Place) -> StateIx {
        self.game.shape.first_leaf(self.game.store.active(place)).unwrap_or(StateIx::ROOT)
    }
}
