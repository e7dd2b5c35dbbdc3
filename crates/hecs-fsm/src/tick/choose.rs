//! Choosing the edges that one step takes, where the table of reactions does not tell.

use super::{
    Rounds,
    step::{Input, Step},
};
use crate::{
    base::{Cause, EdgeIx, FaultKind, Machine, Place, StateIx},
    chart::{Needs, PlanId, Reaction, SetId, StateKind, Transition, Trigger, Way},
    hooks::Situation,
    log::{Fate, Refusal},
    store::{Store, What},
};
use alloc::vec::Vec;
use core::mem;

#[derive(Default)]
pub(super) struct Scratch {
    active: Vec<StateIx>,
    /// The ways that will be taken, each with the transition for taking it alone.
    open: Vec<(Way, Transition)>,
    /// The states that defer the message, or whose edges for it are held.
    waiting: Vec<StateIx>,
    ways: Vec<Way>,
    states: Vec<StateIx>,
}

#[derive(Clone, Copy)]
pub(super) struct Choice {
    pub transition: Transition,
    /// What becomes of the step if it takes no edge, or of the part of it that waits.
    pub fate: Fate,
    /// It is a condition that has reached its target already.
    pub is_idle: bool,
    /// It is to be tried again, by all regions but those `served`.
    pub waits: bool,
    pub served: SetId,
    pub holder: Option<StateIx>,
    /// A guard has turned it down, so another message of its kind might fare better.
    pub was_refused: bool,
    /// Every entity with the same active states would choose the same.
    is_universal: bool,
}

impl Choice {
    #[inline]
    pub fn nothing(is_idle: bool) -> Self {
        Self {
            is_idle,
            ..Self::taking(Transition {
                plan: PlanId::NONE,
                to: SetId::EMPTY,
                needs: Needs::default(),
            })
        }
    }

    #[inline]
    pub fn taking(transition: Transition) -> Self {
        Self {
            transition,
            fate: Fate::Unwanted,
            is_idle: false,
            waits: false,
            served: SetId::EMPTY,
            holder: None,
            was_refused: false,
            is_universal: true,
        }
    }

    pub fn reaction(&self) -> Reaction {
        match self.transition.plan {
            _ if !self.is_universal => Reaction::Look,
            PlanId::NONE => Reaction::Nothing,
            _ => Reaction::Take(self.transition),
        }
    }
}

/// How a state and those inside it have answered.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Reach {
    /// Every region has dealt with it.
    Settled,
    /// Some region has left it to the states further out.
    Open,
    /// Some region will deal with it later, so the states further out must wait too.
    Waits,
}

/// What came of trying a way.
enum Verdict {
    Taken,
    Idle,
    /// A later edge may be tried.
    Closed,
    /// It was open, and cannot be taken.
    Lost,
    Held,
}

/// One step being decided.
struct Search<'s> {
    step: &'s Step,
    situation: Situation<'s>,
    choice: Choice,
    /// The entity's chain is at its limit, so nothing will be taken, and nothing may be claimed.
    is_spent: bool,
    scratch: &'s mut Scratch,
}

impl<M: Machine> Rounds<'_, '_, M> {
    pub(super) fn choose(
        &mut self,
        step: &Step,
        place: Place,
        way: Option<Way>,
        is_spent: bool,
    ) -> Choice {
        let mut scratch = self.round.choosing.take().unwrap_or_default();
        let mut search = Search {
            step,
            situation: Situation::new(step.entity, place, step.message, step.cause),
            choice: Choice::nothing(false),
            is_spent,
            scratch: &mut scratch,
        };
        if let Input::Retry(What::Mail { served, .. }, _) = step.input {
            search.choice.served = served;
        }
        match way {
            Some(way) => match self.try_way(&mut search, way) {
                // A condition is polled again anyway.
                Verdict::Held => search.choice.waits = step.cause != Cause::Condition,
                verdict => search.choice.is_idle = matches!(verdict, Verdict::Idle),
            },
            None => {
                search.scratch.active.extend(self.game.store.active(place));
                self.search(&mut search, 0);
            }
        }
        self.combine(&mut search);
        if !search.scratch.waiting.is_empty() {
            self.leave_waiting(&mut search);
        }
        let Search { choice, scratch: Scratch { active, open, waiting, .. }, .. } = search;
        active.clear();
        open.clear();
        waiting.clear();
        self.round.choosing = Some(scratch);
        choice
    }

    /// Asks the active state at this index, after all those inside it.
    fn search(&mut self, search: &mut Search<'_>, index: usize) -> Reach {
        let (shape, state) = (self.game.shape, search.scratch.active[index]);
        if self.game.store.sets.has(search.choice.served, state) {
            return Reach::Settled;
        }
        let mut inner = None;
        for child in index + 1..search.scratch.active.len() {
            if shape[search.scratch.active[child]].parent == state {
                inner = inner.max(Some(self.search(search, child)));
            }
        }
        if let Some(reach @ (Reach::Settled | Reach::Waits)) = inner {
            return reach;
        }
        let kind = search.step.message.map(|message| message.kind());
        for &edge in &shape[state].edges {
            if !kind
                .map_or(shape[edge].trigger == Trigger::Immediate, |kind| shape.takes(edge, kind))
            {
                continue;
            }
            match self.try_way(search, Way::Edge(edge)) {
                Verdict::Closed => {}
                Verdict::Idle => return Reach::Open,
                Verdict::Taken | Verdict::Lost => return Reach::Settled,
                Verdict::Held => {
                    search.scratch.waiting.push(state);
                    return Reach::Waits;
                }
            }
        }
        if !kind.is_some_and(|kind| shape.defers(state, kind)) {
            return Reach::Open;
        }
        if search.choice.holder.is_none() {
            search.choice.fate = Fate::Deferred { by: shape.declared_id(state) };
        }
        search.scratch.waiting.push(state);
        Reach::Waits
    }

    /// A supplier may claim something, so it comes last, when nothing else can stop the way.
    fn try_way(&mut self, search: &mut Search<'_>, way: Way) -> Verdict {
        let way = match way {
            Way::Edge(edge) => match self.pass_guards(search, edge) {
                Ok(way) => way,
                Err(refusal) => return self.refuse(search, way, refusal),
            },
            other => other,
        };
        let (shape, alone) = (self.game.shape, self.plan(search, &[way]));
        let plan = &self.plans[alone.plan];
        let edge = way.edge().map(|edge| &shape[edge]);
        if edge.is_some_and(|edge| edge.is_standing() && edge.leads_somewhere())
            && !plan.changes_state()
            && !plan.pops_empty_stack
        {
            return Verdict::Idle;
        }
        // Inner states and earlier regions are asked first, and so win.
        let mut open = search.scratch.open.iter();
        if open.any(|other| plan.exits.iter().any(|exit| self.plans[other.1.plan].leaves(exit.0))) {
            return self.refuse(search, way, Refusal::Preempted);
        }
        let is_plain = plan.pushes.is_empty() && plan.loads.is_empty() && !plan.pops_empty_stack;
        search.choice.is_universal &= is_plain;
        let game = &mut self.game;
        if let Some(&holder) =
            plan.holders.iter().find(|&&state| game.holds(&search.situation, state))
        {
            return self.refuse(search, way, Refusal::Held(holder));
        }
        let Store { entities, mail, .. } = &*game.store;
        let depth =
            entities.extras(search.situation.place).map(|extras| extras.stack.pushes().count());
        if !plan.pushes.is_empty() && depth.unwrap_or(0) >= mail.limits.stack {
            game.fault(search.step.entity, way.source(shape), FaultKind::StackFull);
            return self.refuse(search, way, Refusal::StackFull);
        }
        if plan.pops_empty_stack {
            game.fault(search.step.entity, way.source(shape), FaultKind::EmptyStack);
        }
        let adopts = matches!(search.step.input, Input::Start { with_data: true, .. });
        if !search.is_spent
            && plan.needs.has(Needs::DATA)
            && let Err(refusal) = self.secure_data(&search.situation, alone.plan, adopts)
        {
            return self.refuse(search, way, refusal);
        }
        search.scratch.open.push((way, alone));
        Verdict::Taken
    }

    fn pass_guards(&mut self, search: &Search<'_>, edge: EdgeIx) -> Result<Way, Refusal> {
        let (game, step) = (&mut self.game, &search.situation);
        let (shape, behavior) = (game.shape, &game.chart.behavior.edges[edge.index()]);
        let source = shape[edge].source;
        let mut guards = behavior.guards.iter();
        if let Some(nth) = guards.position(|guard| game.call(step, source, guard) != Some(true)) {
            return Err(Refusal::Guard(nth as u16));
        }
        let Some(target) = &behavior.target else { return Ok(Way::Edge(edge)) };
        let to = game.call_with(step, source, |cx| shape.resolve(target(cx)?.into()));
        to.map(|to| Way::Computed(edge, to)).ok_or(Refusal::Target)
    }

    fn refuse(&mut self, search: &mut Search<'_>, way: Way, refusal: Refusal) -> Verdict {
        let (shape, choice) = (self.game.shape, &mut search.choice);
        if let Some(edge) = way.edge() {
            let now = self.game.store.time.now;
            self.game.log.refusals.note(search.situation.place, edge, refusal, now);
        }
        choice.is_universal = false;
        match refusal {
            Refusal::Held(holder) => {
                // With several holders, it is simply tried again each tick.
                let is_first = choice.holder.is_none_or(|other| other == holder);
                choice.holder = Some(if is_first { holder } else { StateIx::ROOT });
                choice.fate = Fate::Held { by: shape.declared_id(holder) };
                Verdict::Held
            }
            Refusal::Preempted => Verdict::Lost,
            Refusal::StackFull => {
                choice.fate = Fate::OverLimit;
                Verdict::Lost
            }
            Refusal::Guard(_) | Refusal::Supplier | Refusal::Target | Refusal::Data(_) => {
                if choice.fate == Fate::Unwanted {
                    choice.fate = Fate::Refused { by: shape.declared_id(way.source(shape)) };
                }
                choice.was_refused = true;
                Verdict::Closed
            }
        }
    }

    /// Joins the open ways in one transition.
    #[inline]
    fn combine(&mut self, search: &mut Search<'_>) {
        match search.scratch.open[..] {
            [] => {}
            [(_, alone)] => search.choice.transition = alone,
            _ => {
                let mut ways = mem::take(&mut search.scratch.ways);
                ways.extend(search.scratch.open.iter().map(|open| open.0));
                search.choice.transition = self.plan(search, &ways);
                ways.clear();
                search.scratch.ways = ways;
            }
        }
    }

    /// Works out whether any region still waits, and which have been served.
    fn leave_waiting(&mut self, search: &mut Search<'_>) {
        let (shape, plan) = (self.game.shape, &self.plans[search.choice.transition.plan]);
        let Search { choice, scratch: Scratch { open, waiting, states, .. }, .. } = search;
        choice.is_universal = false;
        // An edge that leaves a waiting state has handled the message for that region too.
        waiting.retain(|&state| !plan.leaves(state));
        choice.waits |= !waiting.is_empty();
        if !waiting.is_empty() && !open.is_empty() && search.step.message.is_some() {
            // Only the nearest region: its siblings may have passed the message to a waiting state.
            let is_region =
                |state: &StateIx| shape[shape[*state].parent].kind == StateKind::Parallel;
            states.clear();
            states.extend(
                open.iter().filter_map(|open| shape.lineage(open.0.source(shape)).find(is_region)),
            );
            states.extend(&self.game.store.sets[choice.served]);
            states.sort();
            states.dedup();
            choice.served = self.game.store.sets.intern(states);
        }
    }

    fn plan(&mut self, search: &mut Search<'_>, ways: &[Way]) -> Transition {
        let (shape, place) = (self.game.shape, search.situation.place);
        let Store { sets, entities, .. } = &mut *self.game.store;
        self.plans.find(shape, sets, entities.active(place), ways, |sets, question| {
            search.choice.is_universal = false;
            entities.answer(shape, sets, place, question, &mut search.scratch.states)
        })
    }
}

impl<M: Machine> super::game::Game<'_, '_, M> {
    /// Whether a state holds back the edges that would leave it.
    pub(super) fn holds(&mut self, step: &Situation<'_>, state: StateIx) -> bool {
        let mut holds = self.chart.behavior.states[state.index()].holds.iter();
        holds.any(|busy| self.call(step, state, busy) == Some(true))
    }
}
