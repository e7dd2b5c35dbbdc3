//! What a transition does to an entity's record: entry times, history, timeouts and the stack.

use super::{Run, Step};
use crate::{
    Agent, Delay, Machine, StateId,
    chart::Moment,
    engine::Books,
    moves::stow,
    plan::{Needs, SetId, Way},
    roster::Kept,
    time::Deadline,
};
use alloc::vec::Vec;
use core::mem;

impl<M: Machine> Run<'_, '_, M> {
    pub(super) fn update_records(&mut self, steps: &[Step]) {
        let shape = self.shape;
        for step in steps {
            let (entity, id) = (step.entity, step.route);
            if !self.engine.books.plans[id].needs.has(Needs::RECORDS) {
                continue;
            }
            for index in 0..self.engine.books.plans[id].pushes.len() {
                self.suspend(step, self.engine.books.plans[id].pushes[index]);
            }
            let Books { plans, roster, now, .. } = &mut self.engine.books;
            let plan = &plans[id];
            for (from, to) in plan.hops.iter().filter_map(|hop| hop.from.zip(hop.to)) {
                // The agent covers the first region.
                if let Some(entered) = roster.entered(&shape[from], entity) {
                    self.engine.flapping.note(entity, step.cause, [from, to], now.minus(entered));
                }
            }
            for &(word, states) in &plan.remembers {
                roster.remember(entity, word, states);
            }
            for &(_, word) in plan.exits.iter().flat_map(|exit| &shape[exit.0].timeouts) {
                roster.disarm(entity, word);
            }
            for &(state, _) in &plan.entries {
                roster.set_entered(&shape[state], entity, *now);
            }
            for index in 0..plan.pops.len() {
                self.resume(step, self.engine.books.plans[id].pops[index]);
            }
        }
    }

    /// Puts the states on the stack with their ages, timeouts and data.
    fn suspend(&mut self, step: &Step, states: SetId) {
        let (shape, entity, engine) = (self.shape, step.entity, &mut *self.engine);
        let Ok(&agent) = self.world.query_one_mut::<&Agent<M>>(entity) else { return };
        let Books { plans, roster, now, .. } = &mut engine.books;
        let kept = &mut engine.scratch.kept;
        kept.push(Kept::Frame { scope: shape[plans.sets[states][0]].parent, states });
        for &state in &plans.sets[states] {
            kept.push(Kept::Age(state, roster.age(&shape[state], entity, &agent, *now)));
            for &(edge, word) in &shape[state].timeouts {
                // A timeout that has run out and is held back is due again on resuming.
                let mut line = roster.extra(entity).into_iter().flat_map(|extra| extra.line.iter());
                let is_held = line.any(|waiting| waiting.way.and_then(Way::edge) == Some(edge));
                let left = roster.deadline(entity, word).map(|due| due.remaining(*now));
                kept.extend(
                    left.or(is_held.then_some(Delay::Ticks(0)))
                        .map(|left| Kept::Timeout(edge, left)),
                );
            }
            let data = stow(shape, self.world, entity, &mut engine.cargo.data, state);
            kept.extend(data.map(|slot| Kept::Data(state, slot)));
        }
        if let Some(extra) = roster.extra_mut(entity) {
            extra.stack.0.append(kept);
        }
    }

    /// Gives back what the latest push in `scope` kept.
    fn resume(&mut self, step: &Step, scope: StateId) {
        let (shape, entity, engine) = (self.shape, step.entity, &mut *self.engine);
        let Books { plans, roster, now, .. } = &mut engine.books;
        if let Some(extra) = roster.extra_mut(entity) {
            extra.stack.pop(scope, &mut engine.scratch.kept);
        }
        for kept in engine.scratch.kept.drain(..) {
            match kept {
                Kept::Frame { .. } => {}
                Kept::Age(state, age) => {
                    if !roster.set_entered(&shape[state], entity, now.minus(age))
                        && let Ok(agent) = self.world.query_one_mut::<&mut Agent<M>>(entity)
                    {
                        agent.entered = now.minus(age);
                    }
                }
                Kept::Timeout(edge, left) => {
                    if let Some(word) = shape.timeout_word(edge) {
                        roster.arm(entity, word, Deadline::after(*now, left));
                    }
                }
                Kept::Data(state, slot) => {
                    let loaded = &plans[step.route].relabel.loaded;
                    if let Some(index) = loaded.iter().position(|loaded| loaded.0 == state) {
                        engine.cargo.slots[step.first_slot as usize + index] = Some(slot);
                    }
                }
            }
        }
    }

    /// Before a state exits, undoes the pushes inside it, so that each suspended state exits in
    /// turn with its marker and data in place.
    pub(super) fn unwind(&mut self, steps: &mut [Step], needs: &mut Needs) {
        let mut unwinding = mem::take(&mut self.engine.scratch.unwinding);
        loop {
            let mut unwinding_needs = Needs::ANOTHER_LOOK;
            for (place, step) in steps.iter().enumerate() {
                if let Some(scope) = self.stranded_scope(step) {
                    let Books { plans, roster, .. } = &mut self.engine.books;
                    let answer = |question| roster.answer(self.shape, step.entity, question);
                    let route = plans.find(
                        self.shape,
                        plans[step.route].from,
                        &[Way::Unwind(scope)],
                        answer,
                    );
                    unwinding_needs.add(self.engine.books.plans[route].needs);
                    unwinding.steps.push(Step { route, ..*step });
                    unwinding.places.push(place);
                }
            }
            if unwinding.steps.is_empty() {
                break;
            }
            needs.add(Needs::ANOTHER_LOOK);
            self.carry_out(&mut unwinding.steps, unwinding_needs);
            for (unwound, place) in unwinding.steps.drain(..).zip(unwinding.places.drain(..)) {
                let step = &mut steps[place];
                if unwound.is_void() {
                    step.cancel();
                    continue;
                }
                let Books { plans, roster, .. } = &mut self.engine.books;
                unwinding.ways.clear();
                unwinding.ways.extend(plans[step.plan].ways());
                let answer = |question| roster.answer(self.shape, step.entity, question);
                let active = plans[unwound.route].to;
                step.route =
                    plans.remainder(self.shape, active, &unwinding.ways, step.plan, answer);
                step.plan = plans.amended(step.plan, step.route);
                needs.add(plans[step.route].needs);
            }
        }
        self.engine.scratch.unwinding = unwinding;
    }

    fn stranded_scope(&self, step: &Step) -> Option<StateId> {
        let Books { plans, roster, .. } = &self.engine.books;
        let plan = &plans[step.route];
        let exits_a_parent = plan
            .exits
            .iter()
            .any(|&(state, moment)| moment == Moment::Exit && !self.shape.is_leaf(state));
        roster.extra(step.entity).filter(|_| exits_a_parent)?.stack.stranded_by(self.shape, plan)
    }
}

/// The extra steps that undo pushes, and the places of the steps that wait for them.
#[derive(Default)]
pub(super) struct Unwinding {
    steps: Vec<Step>,
    places: Vec<usize>,
    ways: Vec<Way>,
}
