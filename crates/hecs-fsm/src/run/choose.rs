//! Choosing the edges that each step takes.

use super::{Run, Step, step::Origin};
use crate::{
    Cause, EdgeId, Event, Fate, Machine, StateId,
    chart::Trigger,
    engine::Books,
    plan::{Needs, PlanId, Way},
};
use alloc::vec::Vec;
use core::mem;

#[derive(Default)]
pub(super) struct Scratch {
    undecided: Vec<u32>,
    visited: Vec<StateId>,
    /// Each open way with the plan for taking it alone.
    open: Vec<(Way, PlanId)>,
    ways: Vec<Way>,
}

/// How the choice for one step stands.
pub(super) struct Choice {
    /// What becomes of the message if no edge is taken.
    pub fate: Fate,
    /// Whether every entity in these states would choose the same for this kind of message.
    pub universal: bool,
}

impl<M: Machine> Run<'_, '_, M> {
    pub(super) fn choose(&mut self, steps: &mut [Step]) -> Needs {
        self.read_agents(steps);
        let mut undecided = mem::take(&mut self.engine.scratch.choosing.undecided);
        let mut needs = Needs::default();
        let engine = &mut *self.engine;
        let plans = &engine.books.plans;

        for (index, step) in steps.iter_mut().enumerate() {
            let letter = step
                .letter
                .filter(|_| step.origin == Origin::Mail && !engine.trace.follows(step.entity));
            match letter.and_then(|letter| plans.reaction(step.active, letter.kind())) {
                Some(plan) => {
                    step.set_plan(plan);
                    needs.add(plans[plan].needs);
                    engine.mail.dropped.unwanted += u64::from(plan == PlanId::NONE);
                }
                None => undecided.push(index as u32),
            }
        }
        if !undecided.is_empty() {
            needs.add(Needs::ANOTHER_LOOK);
        }
        for index in undecided.drain(..) {
            let step = &mut steps[index as usize];
            self.decide(step);
            needs.add(self.engine.books.plans[step.plan].needs);
        }
        self.engine.scratch.choosing.undecided = undecided;
        needs
    }

    /// Chooses for one step the long way.
    fn decide(&mut self, step: &mut Step) {
        if step.is_void() || self.engine.books.plans.sets.get(step.active).is_none() {
            match step.is_void() {
                // Leaving a state is meant to cancel its timeouts, so that is no news.
                true if step.cause == Cause::Timeout => {}
                true => self.record_attempt(step, Fate::Unwanted),
                false => self.record_attempt(step, Fate::TargetGone),
            }
            step.cancel();
            return self.lose(step.entity, step.letter);
        }
        let mut choice = Choice { fate: Fate::Unwanted, universal: step.origin == Origin::Mail };
        self.engine.scratch.choosing.open.clear();
        match step.way {
            Some(way) => self.try_way(step, way, &mut choice),
            None if step.origin == Origin::Idle => return,
            None => self.search(step, &mut choice),
        }
        let plan = self.combine(step, &mut choice);
        step.set_plan(plan);
        if (plan != PlanId::NONE || step.is_raised()) && self.is_chain_too_long(step) {
            return;
        }
        if plan == PlanId::NONE
            && matches!(choice.fate, Fate::Deferred { .. })
            && !self.wait(step, None)
        {
            choice.fate = Fate::OverLimit;
        }
        let still_held = step.origin != Origin::Way
            && step.way.is_some()
            && matches!(choice.fate, Fate::Held { .. });
        let Some(letter) = step.letter else {
            if plan == PlanId::NONE && !still_held {
                self.record_attempt(step, choice.fate);
            }
            return;
        };
        let plans = &mut self.engine.books.plans;
        if choice.universal {
            plans.set_reaction(step.active, letter.kind(), plan);
        }
        if let Some(hop) = plans[plan].hops.first() {
            choice.fate = Fate::Handled { by: hop.way.source(self.shape).declared() };
        }
        if !still_held {
            self.record_fate(step.entity, letter, choice.fate);
        }
    }

    /// Conditions and immediate edges are left out, since failing is what they mostly do.
    fn record_attempt(&mut self, step: &Step, fate: Fate) {
        if step.way.is_some()
            && matches!(step.cause, Cause::Timeout | Cause::Request | Cause::Force)
        {
            let attempt = Event::Attempt { cause: step.cause, fate };
            self.engine.trace.record(self.engine.books.now, step.entity, attempt);
        }
    }

    /// Opens the way that a step came with, if its state is active and its guards pass.
    fn try_way(&mut self, step: &mut Step, way: Way, choice: &mut Choice) {
        let active = &self.engine.books.plans.sets[step.active];
        if !matches!(way, Way::Start(_)) && !active.contains(&way.source(self.shape)) {
            return;
        }
        let Some(edge) = way.edge() else {
            let plan = self.plan(step, &[way], choice);
            return self.engine.scratch.choosing.open.push((way, plan));
        };
        if step.origin == Origin::Way {
            if let Some(word) = self.shape.timeout_word(edge) {
                self.engine.books.roster.disarm(step.entity, word);
            }
        } else {
            // The guards of a held edge are asked on release, not every tick until then.
            let plan = self.plan(step, &[way], choice);
            if self.is_held(step, way, plan, choice) {
                return;
            }
        }
        if let Some(open) = self.try_edge(step, edge, choice) {
            self.engine.scratch.choosing.open.push(open);
        }
    }

    /// Finds the edges for a message or an immediate step: from each leaf outwards, the first open one.
    fn search(&mut self, step: &Step, choice: &mut Choice) {
        let shape = self.shape;
        self.engine.scratch.choosing.visited.clear();
        for index in 0..self.engine.books.plans.sets[step.active].len() {
            let leaf = self.engine.books.plans.sets[step.active][index];
            if !shape.is_leaf(leaf) {
                continue;
            }
            for state in shape.lineage(leaf) {
                let visited = &mut self.engine.scratch.choosing.visited;
                if visited.contains(&state) {
                    break;
                }
                visited.push(state);
                if self.search_state(step, state, choice) {
                    break;
                }
            }
        }
    }

    /// Returns whether the state has settled the matter, so that the search goes no further out.
    fn search_state(&mut self, step: &Step, state: StateId, choice: &mut Choice) -> bool {
        let shape = self.shape;
        for &id in &shape[state].edges {
            let edge = &shape[id];
            if !step
                .letter
                .map_or(edge.trigger == Trigger::Immediate, |letter| edge.takes(letter.kind()))
            {
                continue;
            }
            if let (Some(value), Some(letter)) = (&edge.value, step.letter) {
                choice.universal = false;
                if !self
                    .engine
                    .books
                    .letters
                    .get(letter)
                    .is_some_and(|message| value.matches(message))
                {
                    continue;
                }
            }
            if let Some((way, plan)) = self.try_edge(step, id, choice) {
                if self.is_idling(way, plan) {
                    return false;
                }
                self.open_unless_preempted(way, plan);
                return true;
            }
        }
        let defers = step.letter.is_some_and(|letter| shape[state].defers.contains(&letter.kind()));
        if defers {
            *choice = Choice { fate: Fate::Deferred { by: state.declared() }, universal: false };
        }
        defers
    }

    /// The edge's way and plan, if its guards pass.
    fn try_edge(
        &mut self,
        step: &Step,
        edge: EdgeId,
        choice: &mut Choice,
    ) -> Option<(Way, PlanId)> {
        let (source, behavior) =
            (self.shape[edge].source, &self.chart.behavior.edges[edge.index()]);
        choice.universal &= behavior.guards.is_empty() && behavior.target.is_none();
        if !behavior.guards.iter().all(|guard| self.call(step, source, guard) == Some(true)) {
            if choice.fate == Fate::Unwanted {
                choice.fate = Fate::Refused { by: source.declared() };
            }
            return None;
        }
        let way = match &behavior.target {
            Some(target) => {
                let shape = self.shape;
                Way::Computed(
                    edge,
                    self.call_with(step, source, |cx| shape.resolve(target(cx)?.into()))?,
                )
            }
            None => Way::Edge(edge),
        };
        Some((way, self.plan(step, &[way], choice)))
    }

    /// Whether this is a standing condition that has reached its target already.
    fn is_idling(&self, way: Way, plan: PlanId) -> bool {
        let plan = &self.engine.books.plans[plan];
        way.edge().map(|edge| &self.shape[edge]).is_some_and(|edge| {
            matches!(edge.trigger, Trigger::Immediate | Trigger::Polled)
                && edge.leads_somewhere()
                && !plan.changes_state()
                && !plan.pops_empty_stack
        })
    }

    /// Of two edges that would exit the same state, the inner one wins, and otherwise the first.
    fn open_unless_preempted(&mut self, way: Way, plan: PlanId) {
        let (shape, plans) = (self.shape, &self.engine.books.plans);
        let open = &mut self.engine.scratch.choosing.open;
        let conflicts = |other: &(Way, PlanId)| {
            plans[plan].exits.iter().any(|exit| plans[other.1].leaves(exit.0))
        };
        let beats =
            |other: &(Way, PlanId)| shape.encloses(other.0.source(shape), way.source(shape));
        if open.iter().all(|other| !conflicts(other) || beats(other)) {
            open.retain(|other| !conflicts(other));
            open.push((way, plan));
        }
    }

    /// The plan for those open ways that nothing holds back.
    fn combine(&mut self, step: &mut Step, choice: &mut Choice) -> PlanId {
        let mut ways = mem::take(&mut self.engine.scratch.choosing.ways);
        let mut only = PlanId::NONE;
        for index in 0..self.engine.scratch.choosing.open.len() {
            let (way, plan) = self.engine.scratch.choosing.open[index];
            if self.is_idling(way, plan) {
                self.outrank(step, way);
            } else if !self.is_held(step, way, plan, choice)
                && self.stack_allows(step, way, plan, choice)
            {
                self.outrank(step, way);
                ways.push(way);
                only = plan;
            }
        }
        let plan = if ways.len() > 1 { self.plan(step, &ways, choice) } else { only };
        ways.clear();
        self.engine.scratch.choosing.ways = ways;
        plan
    }

    fn plan(&mut self, step: &Step, ways: &[Way], choice: &mut Choice) -> PlanId {
        let Books { plans, roster, .. } = &mut self.engine.books;
        plans.find(self.shape, step.active, ways, |question| {
            choice.universal = false;
            roster.answer(self.shape, step.entity, question)
        })
    }

    /// The first innermost state that the entity was in when the step began.
    pub(super) fn leaf(&self, step: &Step) -> StateId {
        let mut active = self.engine.books.plans.sets[step.active].iter().copied();
        active.find(|&state| self.shape.is_leaf(state)).unwrap_or(StateId::ROOT)
    }
}
