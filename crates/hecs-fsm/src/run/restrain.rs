//! What keeps an open edge from being taken: a hold, the stack, or an earlier request.

use super::{Run, Step, choose::Choice, step::Origin};
use crate::{
    Fate, FaultKind, Machine,
    engine::Books,
    plan::{PlanId, Way},
    roster::Waiting,
};

impl<M: Machine> Run<'_, '_, M> {
    /// The first request or condition from a state wins over the others of the tick.
    pub(super) fn outrank(&mut self, step: &Step, way: Way) {
        use crate::Cause::{Condition, Request};
        let shape = self.shape;
        let competes = |step: &Step, way: Way| {
            step.origin == Origin::Way
                && matches!(step.cause, Condition | Request)
                && way.edge().is_none_or(|edge| shape[edge].leads_somewhere())
        };
        let backlog = &mut self.engine.scratch.backlog;
        if backlog.is_watching() && competes(step, way) {
            let is_rival = |other: Way| other.source(shape) == way.source(shape);
            backlog.cancel(step.entity, |later| {
                later.way.is_some_and(|other| competes(later, other) && is_rival(other))
            });
        }
    }

    /// Asks the states that the plan would leave, and makes the way wait if one holds.
    pub(super) fn is_held(
        &mut self,
        step: &mut Step,
        way: Way,
        plan: PlanId,
        choice: &mut Choice,
    ) -> bool {
        for index in 0..self.engine.books.plans[plan].holders.len() {
            choice.universal = false;
            let state = self.engine.books.plans[plan].holders[index];
            let holds = &self.chart.behavior.states[state.index()].holds;
            if holds.iter().any(|busy| self.call(step, state, busy) == Some(true)) {
                // A condition is polled again anyway.
                let waits = step.cause == crate::Cause::Condition || self.wait(step, Some(way));
                choice.fate =
                    if waits { Fate::Held { by: state.declared() } } else { Fate::OverLimit };
                return true;
            }
        }
        false
    }

    pub(super) fn stack_allows(
        &mut self,
        step: &Step,
        way: Way,
        plan: PlanId,
        choice: &mut Choice,
    ) -> bool {
        let Books { plans, roster, .. } = &self.engine.books;
        let depth = || roster.extra(step.entity).map_or(0, |extra| extra.stack.frames().count());
        let pushes = !plans[plan].pushes.is_empty();
        let full = pushes && depth() >= self.engine.mail.limits.stack;
        choice.universal &= !pushes;
        if full || plans[plan].pops_empty_stack {
            let kind = if full { FaultKind::StackFull } else { FaultKind::EmptyStack };
            self.fault(step.entity, way.source(self.shape), kind);
        }
        if full {
            choice.fate = Fate::OverLimit;
        }
        !full
    }

    /// Puts a held way or a deferred message in the entity's line, if there is room.
    pub(super) fn wait(&mut self, step: &mut Step, way: Option<Way>) -> bool {
        let Books { roster, letters, .. } = &mut self.engine.books;
        roster.holding.extend(way.map(|_| step.entity));
        let Some(line) = roster.extra_mut(step.entity).map(|extra| &mut extra.line) else {
            return false;
        };
        let retried = matches!(step.origin, Origin::Retry { .. });
        if step.letter.is_none() && line.iter().any(|waiting| waiting.way == way) {
            return true;
        }
        if !retried && line.len() >= self.engine.mail.limits.deferred {
            self.fault(step.entity, self.leaf(step), FaultKind::TooManyDeferred);
            return false;
        }
        let letter = step.letter.as_mut().map(|letter| letters.share(letter));
        let waiting = Waiting { way, letter, raised: step.is_raised() };
        if retried {
            line.put_back(waiting)
        } else {
            line.push(waiting)
        }
        true
    }
}
