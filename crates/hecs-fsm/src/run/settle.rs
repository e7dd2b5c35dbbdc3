//! What follows a step in the same tick: immediate edges, then raised messages, then what waited.

use super::{Run, Step, step::Origin};
use crate::{
    Cause, Fate, FaultKind, Machine,
    engine::Books,
    mail::Letter,
    plan::{Needs, PlanId, SetId},
};
use alloc::vec::Vec;
use hecs::Entity;

#[derive(Clone, Copy, Default)]
struct Lane {
    /// The steps taken since the last message that was not raised.
    length: u32,
    /// The first and last of its raised messages.
    ends: Option<(u32, u32)>,
}

/// For each entity of a round, its queue of raised messages. Empty until some step needs it.
#[derive(Default)]
pub(super) struct Lanes {
    count: usize,
    lanes: Vec<Lane>,
    /// Each with the index of the next in its lane.
    raised: Vec<(Letter, u32)>,
}

impl Lanes {
    pub fn begin(&mut self, count: usize) {
        self.count = count;
        self.lanes.clear();
        self.raised.clear();
    }

    fn push(&mut self, lane: u32, letter: Letter) {
        let index = self.raised.len() as u32;
        self.raised.push((letter, index));
        let (_, last) = self.lanes[lane as usize].ends.get_or_insert((index, index));
        self.raised[*last as usize].1 = index;
        *last = index;
    }

    fn pop(&mut self, lane: u32) -> Option<Letter> {
        let ends = &mut self.lanes[lane as usize].ends;
        let (first, last) = (*ends)?;
        let (letter, next) = self.raised[first as usize];
        *ends = (first != last).then_some((next, last));
        Some(letter)
    }
}

impl<M: Machine> Run<'_, '_, M> {
    /// Replaces each step by the one that follows it, if any does.
    pub(super) fn settle(&mut self, steps: &mut Vec<Step>, needs: Needs) {
        self.cancel_stale_requests(steps);
        let engine = &mut *self.engine;
        steps.iter().for_each(|step| engine.books.letters.release(step.letter));
        let lanes = &mut engine.scratch.lanes;
        if lanes.lanes.is_empty()
            && engine.raised.list.is_empty()
            && !needs.has(Needs::RECHECK)
            && !self.shape.has_extras
        {
            return steps.clear();
        }
        lanes.lanes.resize(lanes.count, Lane::default());
        for (lane, slot) in engine.raised.list.drain(..) {
            lanes.push(
                lane,
                engine.books.letters.adopt(&mut engine.raised.payloads, slot, self.shape),
            );
        }
        steps.retain_mut(|step| {
            self.successor(step).map(|next| *step = Step { lane: step.lane, ..next }).is_some()
        });
    }

    /// Drops the requests and due timeouts whose state the steps have left.
    fn cancel_stale_requests(&mut self, steps: &[Step]) {
        let (shape, engine) = (self.shape, &mut *self.engine);
        for backlog in [&mut engine.requests, &mut engine.scratch.backlog] {
            for step in steps {
                if !backlog.is_watching() {
                    break;
                }
                let plan = &engine.books.plans[step.plan];
                // A stop voids them in its own way.
                if !plan.exits.is_empty() && plan.to != SetId::EMPTY {
                    backlog.cancel(step.entity, |later| {
                        later.way.is_some_and(|way| plan.leaves(way.source(shape)))
                    });
                }
            }
        }
    }

    fn successor(&mut self, step: &Step) -> Option<Step> {
        let entity = step.entity;
        let plan = &self.engine.books.plans[step.plan];
        let rechecks = plan.needs.has(Needs::RECHECK);
        if step.is_void() || (plan.changes_state() && plan.to == SetId::EMPTY) {
            while let Some(letter) = self.engine.scratch.lanes.pop(step.lane) {
                self.lose(entity, Some(letter));
                self.engine.books.letters.release(Some(letter));
            }
            return None;
        }
        if self.shape.has_extras && plan.changes_state() {
            self.flag_waiting(entity, step.plan);
        }
        let lanes = &mut self.engine.scratch.lanes;
        lanes.lanes[step.lane as usize].length +=
            u32::from(step.plan != PlanId::NONE || step.is_raised());
        if rechecks {
            return Some(Step {
                late: step.late,
                ..Step::new(entity, Origin::Immediate, Cause::Immediate)
            });
        }
        if let Some(letter) = lanes.pop(step.lane) {
            return Some(Step::by_message(entity, letter, Origin::Raised));
        }
        let waiting = self.engine.books.roster.extra_mut(entity)?.line.take_flagged()?;
        let cause = waiting.way.map_or(Cause::Message, |way| way.cause(self.shape));
        let retry = Step::new(entity, Origin::Retry { raised: waiting.raised }, cause);
        Some(Step { way: waiting.way, letter: waiting.letter, ..retry })
    }

    /// After a change of state, all that waits is due another try, except edges of the states left.
    fn flag_waiting(&mut self, entity: Entity, plan: PlanId) {
        let (shape, engine) = (self.shape, &mut *self.engine);
        let Books { plans, roster, letters, now, .. } = &mut engine.books;
        let Some(extra) = roster.extra_mut(entity) else { return };
        extra.line.flag(|waiting| {
            let stale = waiting.way.is_some_and(|way| plans[plan].leaves(way.source(shape)));
            if let Some(letter) = waiting.letter.filter(|_| stale) {
                engine.trace.fate(
                    &mut engine.mail.dropped,
                    *now,
                    entity,
                    || letters.name(letter),
                    Fate::Unwanted,
                );
                letters.release(Some(letter));
            }
            (!stale).then_some(true)
        });
    }

    /// For a step that takes an edge or a raised message: ends the entity's chain with a fault if
    /// the step would pass the limit.
    pub(super) fn is_chain_too_long(&mut self, step: &mut Step) -> bool {
        let Some(lane) = self.engine.scratch.lanes.lanes.get_mut(step.lane as usize) else {
            return false;
        };
        // Sent mail is finite, so a message of it that is used up may begin a chain of its own.
        if step.origin == (Origin::Retry { raised: false }) && step.letter.is_some() {
            lane.length = 0;
        }
        if lane.length < self.engine.mail.limits.chain.max(1) {
            return false;
        }
        let hop = self.engine.books.plans[step.plan].hops.first();
        let state = hop.and_then(|hop| hop.from).unwrap_or(self.leaf(step));
        let next = hop.and_then(|hop| self.shape.name(hop.to?)).cloned();
        self.fault(step.entity, state, FaultKind::ChainTooLong { next });
        if let Some(letter) = step.letter {
            self.record_fate(step.entity, letter, Fate::OverLimit);
        }
        while let Some(letter) = self.engine.scratch.lanes.pop(step.lane) {
            self.record_fate(step.entity, letter, Fate::OverLimit);
            self.engine.books.letters.release(Some(letter));
        }
        if let Some(extra) = self.engine.books.roster.extra_mut(step.entity) {
            extra.line.flag(|_| Some(false));
            self.engine.books.roster.holding.push(step.entity);
        }
        step.cancel();
        true
    }

    pub(super) fn record_fate(&mut self, entity: Entity, letter: Letter, fate: Fate) {
        let engine = &mut *self.engine;
        let name = || engine.books.letters.name(letter);
        engine.trace.fate(&mut engine.mail.dropped, engine.books.now, entity, name, fate);
    }

    /// Notes that a step or message has found no running entity.
    #[cold]
    pub(super) fn lose(&mut self, entity: Entity, letter: Option<Letter>) {
        let is_stranger = !self.engine.books.roster.seats(entity) && self.has_agent(entity);
        self.engine.suspect |= is_stranger;
        if let Some(letter) = letter {
            self.record_fate(entity, letter, Fate::TargetGone);
        }
    }
}
