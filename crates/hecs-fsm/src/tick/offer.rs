//! Deciding one step: by the table if it can, and what comes of that.

use super::{
    Rounds,
    choose::Choice,
    step::{Input, NO_LANE, Step},
};
use crate::{
    base::{Cause, Deadline, EdgeIx, Machine, Place},
    chart::{Key, PlanId, Reaction, SetId, Way},
    log::{Event, Fate},
    mail::Message,
    store::What,
};

/// What came of offering a step.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Offer {
    Joined,
    /// It takes no edge, and is done with.
    Passed,
    /// Nothing has been done, as game code is to decide it.
    MustBeAlone,
}

impl<M: Machine> Rounds<'_, '_, M> {
    /// Decides a step and lets it join the round, unless game code must decide and it is not alone.
    pub(super) fn offer(&mut self, step: Step, place: Place, lane: u32, is_alone: bool) -> Offer {
        let (shape, way) = (self.game.shape, self.way(&step));
        if !self.still_applies(&step, place, way) {
            self.pass(&step, Fate::Unwanted);
            return Offer::Passed;
        }
        let active = self.game.store.entities.active(place);
        let kind = step.message.map(Message::kind);
        let key = way.map(Key::way).or(kind.map(Key::message)).unwrap_or(Key::IMMEDIATE);
        let known = self.plans.reaction(active, key);
        let states = &self.game.store.sets[active];
        let asks = match (known, way) {
            (Some(reaction), _) => matches!(reaction, Reaction::Ask),
            (None, Some(way)) => shape.way_asks(states, way),
            (None, None) => shape.search_asks(states, kind),
        };
        if asks && known.is_none() {
            self.plans.set_reaction(active, key, Reaction::Ask);
        }
        if asks && !is_alone {
            return Offer::MustBeAlone;
        }
        let is_partial = matches!(step.input, Input::Retry(What::Mail { served, .. }, _) if served != SetId::EMPTY);
        let choice = match known.filter(|_| !is_partial) {
            Some(Reaction::Take(transition)) => Choice::taking(transition),
            Some(Reaction::Nothing) => Choice::nothing(way.is_some()),
            _ => {
                let choice = self.choose(&step, place, way, self.is_chain_spent(&step, lane));
                if known.is_none() && !asks && !is_partial {
                    self.plans.set_reaction(active, key, choice.reaction());
                }
                choice
            }
        };
        if is_alone {
            self.collect_raised(lane);
        }
        self.conclude(step, place, lane, way, choice)
    }

    /// Whether a request or timeout has not been overtaken since it was made.
    #[inline]
    fn still_applies(&self, step: &Step, place: Place, way: Option<Way>) -> bool {
        let (shape, store) = (self.game.shape, &*self.game.store);
        match step.input {
            Input::Timeout(edge, due) => store.deadline(shape, place, edge) == Some(due),
            Input::Request(index) => {
                let request = &store.requests.list[index as usize];
                !request.is_void && store.is_in(place, request.source)
            }
            Input::Retry(What::Way(_), _) => {
                way.is_some_and(|way| store.is_in(place, way.source(shape)))
            }
            _ => true,
        }
    }

    #[inline]
    fn conclude(
        &mut self,
        mut step: Step,
        place: Place,
        lane: u32,
        way: Option<Way>,
        choice: Choice,
    ) -> Offer {
        let (shape, is_taken) = (self.game.shape, choice.transition.plan != PlanId::NONE);
        if let Some(edge) = way.and_then(Way::edge).filter(|_| step.cause == Cause::Timeout)
            && choice.holder.is_none()
        {
            self.disarm(place, edge);
        }
        if lane != NO_LANE && !self.extend_chain(&step, lane, &choice) {
            return Offer::Passed;
        }
        let requests = &mut self.game.store.requests;
        if let Input::Request(index) = step.input
            && (is_taken || choice.is_idle)
            && requests.is_watching()
            && requests.list[index as usize].competes
        {
            requests.void(step.entity, requests.list[index as usize].source, true);
        }
        let mut fate = choice.fate;
        if choice.waits && !self.wait(&mut step, place, way, &choice) {
            fate = Fate::OverLimit;
        }
        if !is_taken {
            self.pass(&step, fate);
            return Offer::Passed;
        }
        if let Some(message) = step.message.filter(|_| way.is_none() && self.game.log.trace.is_on())
        {
            let by =
                shape.declared_id(self.plans[choice.transition.plan].hops[0].way.source(shape));
            self.game.note_fate(step.entity, message, Fate::Handled { by });
        }
        if let Some(message) = step.message.filter(|_| way.is_none() && choice.waits) {
            self.game.note_fate(step.entity, message, fate);
        }
        let late = match step.input {
            Input::Timeout(edge, due) => self.lateness(place, edge, due, choice.transition.plan),
            Input::Immediate | Input::Raised => {
                self.made_up(self.round.lanes.late(lane), choice.transition.plan)
            }
            _ => 0,
        };
        self.join(step, place, lane, choice.transition, late);
        Offer::Joined
    }

    /// By how much the states that a timeout leads to are older than the tick. They count from its
    /// deadline, so that a loop keeps its rate at any frame rate.
    #[inline]
    pub(super) fn lateness(&self, place: Place, edge: EdgeIx, due: Deadline, plan: PlanId) -> u64 {
        let (shape, store) = (self.game.shape, &*self.game.store);
        if due.in_ticks() {
            return 0;
        }
        let late = due.overshoot(store.time.now).min(store.dt(shape, place, shape[edge].source));
        self.made_up(late, plan)
    }

    /// A stall is not made up for where that would fire one of the plan's timeouts at once.
    #[inline]
    fn made_up(&self, late: u64, plan: PlanId) -> u64 {
        if self.game.store.time.is_stall && late >= self.plans[plan].shortest_timeout {
            0
        } else {
            late
        }
    }

    /// Is done with a step that takes no edge.
    pub(super) fn pass(&mut self, step: &Step, fate: Fate) {
        let is_still_held = matches!((step.input, fate), (Input::Retry(..), Fate::Held { .. }));
        match (step.message, self.way(step)) {
            (Some(message), None) if fate == Fate::TargetGone => {
                return self.game.misdeliver(step.entity, message);
            }
            _ if is_still_held => {}
            (Some(message), None) => self.game.note_fate(step.entity, message, fate),
            // Leaving a state is meant to cancel its timeouts, and conditions mostly fail.
            _ if step.cause == Cause::Timeout && fate == Fate::Unwanted => {}
            _ if matches!(step.cause, Cause::Timeout | Cause::Request | Cause::Force) => {
                let attempt = Event::Attempt { cause: step.cause, fate };
                self.game.log.trace.record(self.game.store.time.now, step.entity, attempt);
            }
            _ => {}
        }
        self.game.store.messages.release(step.message);
    }
}
