//! Taking the chosen edges. This is the one place that fixes the order of a transition.

use super::{Run, Step};
use crate::{
    Done, EdgeId, Machine,
    batch::Share,
    change::Taken,
    chart::{Action, Moment},
    mail::Kind,
    plan::{Call, Needs, Plan},
};
use alloc::vec::Vec;
use core::mem;

#[derive(Default)]
pub(super) struct Scratch {
    /// For each edge, the steps that take it.
    by_edge: Vec<Vec<u32>>,
    edges: Vec<EdgeId>,
}

impl<M: Machine> Run<'_, '_, M> {
    pub(super) fn transition(&mut self, steps: &mut [Step], mut needs: Needs) {
        if self.shape.has_extras {
            self.unwind(steps, &mut needs);
        }
        self.carry_out(steps, needs);
        self.record_changes(steps);
    }

    pub(super) fn carry_out(&mut self, steps: &mut [Step], needs: Needs) {
        if needs.has(Needs::CALLS_BEFORE) {
            self.make_calls(steps, |plan| &plan.before);
        }
        if needs.has(Needs::ACTIONS) {
            self.run_actions(steps);
        }
        if needs.has(Needs::DATA) {
            self.build_data(steps);
        }
        if needs.has(Needs::RECORDS) {
            self.update_records(steps);
        }
        self.move_entities(steps, needs);
        if needs.has(Needs::CALLS_AFTER) {
            self.make_calls(steps, |plan| &plan.after);
        }
    }

    fn make_calls(&mut self, steps: &[Step], calls: fn(&Plan) -> &[Call]) {
        let behavior = &*self.chart.behavior;
        for (place, step) in steps.iter().enumerate() {
            for index in 0..calls(&self.engine.books.plans[step.route]).len() {
                match calls(&self.engine.books.plans[step.route])[index] {
                    Call::Hooks(state, moment) => {
                        for hook in &behavior.states[state.index()].hooks[moment as usize] {
                            self.call(step, state, hook);
                        }
                    }
                    Call::Actions(edge) => self.act(edge, steps, &[place as u32]),
                    Call::Arm(edge, word) => self.arm(step, edge, word),
                    Call::Done(state) => self.engine.raised.push(step.lane, Done(state)),
                }
            }
        }
    }

    /// Edge by edge, in order of declaration, so that each drains its share of the round at once.
    fn run_actions(&mut self, steps: &[Step]) {
        let Scratch { mut by_edge, mut edges } = mem::take(&mut self.engine.scratch.actions);
        by_edge.resize_with(self.shape.edges.len(), Vec::new);
        for (place, step) in steps.iter().enumerate() {
            for &edge in &self.engine.books.plans[step.route].actions {
                if by_edge[edge.index()].is_empty() {
                    edges.push(edge);
                }
                by_edge[edge.index()].push(place as u32);
            }
        }
        edges.sort_unstable();
        for edge in edges.drain(..) {
            let chosen = &mut by_edge[edge.index()];
            self.act(edge, steps, chosen);
            chosen.clear();
        }
        self.engine.scratch.actions = Scratch { by_edge, edges };
    }

    fn act(&mut self, edge: EdgeId, steps: &[Step], chosen: &[u32]) {
        let source = self.shape[edge].source;
        for action in &self.chart.behavior.edges[edge.index()].actions {
            match action {
                Action::Each(hook) => {
                    for &place in chosen {
                        self.call(&steps[place as usize], source, hook);
                    }
                }
                Action::Drain(drain) => {
                    let mut alive = mem::take(&mut self.engine.scratch.alive);
                    alive.clear();
                    alive.extend(
                        chosen
                            .iter()
                            .filter(|&&place| self.has_agent(steps[place as usize].entity)),
                    );
                    if let Some(&first) = alive.first() {
                        let cx = self.cx(&steps[first as usize], source);
                        if let Err(kind) = drain(Share { cx, steps, chosen: &alive }) {
                            self.engine.faults.push(None, self.shape.name(source), kind);
                        }
                    }
                    self.engine.scratch.alive = alive;
                }
            }
        }
    }

    /// Fills each step's slots in the cargo. Those of resumed states are left for the stack.
    fn build_data(&mut self, steps: &mut [Step]) {
        let mut cargo = mem::take(&mut self.engine.cargo);
        for step in steps {
            step.first_slot = cargo.slots.len() as u32;
            for index in 0..self.engine.books.plans[step.route].relabel.loaded.len() {
                let (state, moment) = self.engine.books.plans[step.route].relabel.loaded[index];
                let build = self.chart.behavior.states[state.index()]
                    .data
                    .as_ref()
                    .filter(|_| moment == Moment::Enter);
                let slot = build
                    .and_then(|build| self.call_with(step, state, |cx| build(cx, &mut cargo.data)));
                cargo.slots.push(slot);
            }
        }
        self.engine.cargo = cargo;
    }

    fn record_changes(&mut self, steps: &[Step]) {
        let engine = &mut *self.engine;
        let first = engine.changes.steps.len();
        let changed = steps.iter().filter(|step| engine.books.plans[step.plan].changes_state());
        engine.changes.steps.extend(changed.map(|step| Taken {
            entity: step.entity,
            plan: step.plan,
            kind: step.letter.map_or(Kind::OTHER, |letter| letter.kind()),
            cause: step.cause,
        }));
        if engine.trace.wants_changes() {
            for &taken in &engine.changes.steps[first..] {
                for change in engine.books.changes(self.shape, taken) {
                    engine.trace.change(self.shape, engine.books.now, change);
                }
            }
        }
    }
}
