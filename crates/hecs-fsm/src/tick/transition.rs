//! Carrying out a round. This is the one place that fixes the order of a transition.

use super::{Rounds, game::Game, step::Decided};
use crate::{
    base::{EdgeIx, Kind, Machine, Place, StateIx},
    chart::{Call, Done, Moment, Needs, Plan, Question},
    hooks::{Action, Recipient, Situation},
    log::Taken,
    mail::Message,
    store::{Flags, Frame},
};
use alloc::vec::Vec;
use core::mem;

#[derive(Default)]
pub(super) struct Scratch {
    /// For each edge with actions, the steps that take it.
    by_edge: Vec<Vec<u32>>,
    edges: Vec<EdgeIx>,
    recipients: Vec<Recipient>,
    pub states: Vec<StateIx>,
    pub frame: Frame,
    pub messages: Vec<Message>,
}

impl<M: Machine> Rounds<'_, '_, M> {
    /// Carries out the round's steps, and then what their hooks have ordered.
    #[inline]
    pub(super) fn carry_out(&mut self) {
        if !self.round.steps.is_empty() {
            self.take_steps();
        }
        if !self.game.output.discards.is_empty() {
            self.discard_deferred();
        }
        if !self.game.output.orders.is_empty() {
            self.obey();
        }
    }

    pub(super) fn take_steps(&mut self) {
        let (mut steps, needs) =
            (mem::take(&mut self.round.steps), mem::take(&mut self.round.needs));
        if needs.has(Needs::EXITS) {
            self.exit(&mut steps);
        }
        if needs.has(Needs::ACTIONS) {
            self.act(&steps);
        }
        if needs.has(Needs::DATA) {
            self.make_data(&mut steps);
        }
        if needs.has(Needs::RECORDS) {
            self.update_records(&steps);
        }
        self.move_entities(&mut steps);
        if needs.has(Needs::ENTRIES) {
            self.enter(&steps);
        }
        if needs.has(Needs::MOVE) {
            self.log_changes(&steps);
        }
        self.settle(&mut steps, needs);
        steps.clear();
        self.round.steps = steps;
    }

    fn exit(&mut self, steps: &mut [Decided]) {
        for (index, step) in steps.iter_mut().enumerate() {
            let plan = &self.plans[step.plan];
            let is_stacked = self.game.store.entities.has(step.place, Flags::STACKED);
            if !plan.needs.has(Needs::EXITS) && !is_stacked {
                continue;
            }
            step.has_exited = self.game.is_alive(step.entity);
            let (game, situation) = (&mut self.game, step.situation(plan, index));
            game.remember(step.place, plan, &mut self.round.carrying.states);
            for &(state, moment) in &plan.exits {
                if is_stacked && moment == Moment::Exit {
                    game.end_pushes_in(self.moves, &situation, state, 0);
                }
                game.run_hooks(&situation, state, moment);
            }
            if is_stacked {
                game.end_overtaken_pushes(self.moves, &situation, plan);
            }
        }
    }

    /// Edge by edge, in order of declaration, so that each drains its share of the round at once.
    fn act(&mut self, steps: &[Decided]) {
        let Scratch { by_edge, edges, recipients, .. } = &mut self.round.carrying;
        by_edge.resize_with(self.game.shape.edges.len(), Vec::new);
        for (step, index) in steps.iter().zip(0..) {
            for &edge in &self.plans[step.plan].actions {
                if by_edge[edge.index()].is_empty() {
                    edges.push(edge);
                }
                by_edge[edge.index()].push(index);
            }
        }
        edges.sort_unstable();
        for edge in edges.drain(..) {
            let takers = by_edge[edge.index()].iter().map(|&index| {
                let step = &steps[index as usize];
                step.situation(&self.plans[step.plan], index as usize)
            });
            self.game.run_actions(edge, takers, recipients);
            by_edge[edge.index()].clear();
        }
    }

    fn enter(&mut self, steps: &[Decided]) {
        for (index, step) in steps.iter().enumerate() {
            let plan = &self.plans[step.plan];
            if plan.after.is_empty() {
                continue;
            }
            let (game, situation) = (&mut self.game, step.situation(plan, index));
            for &call in &plan.after {
                match call {
                    Call::Hooks(state, moment) => game.run_hooks(&situation, state, moment),
                    Call::Actions(edge) => game.run_actions(
                        edge,
                        [situation].into_iter(),
                        &mut self.round.carrying.recipients,
                    ),
                    Call::Compute(edge) => {
                        game.compute_timeout(&situation, edge, step.late, &mut self.round.overdue)
                    }
                    Call::Done(state) => {
                        game.output.raise(situation.index, Done(game.shape.id(state)))
                    }
                }
            }
        }
    }

    fn log_changes(&mut self, steps: &[Decided]) {
        let Game { shape, store, log, .. } = &mut self.game;
        let (first, entries) = (log.changes.entries.len(), &mut log.changes.entries);
        entries.extend(steps.iter().map(|step| Taken {
            entity: step.entity,
            plan: step.plan,
            kind: step.message.map_or(Kind::OTHER, Message::kind),
            cause: step.cause,
        }));
        if log.trace.wants_changes() {
            for change in entries[first..].iter().flat_map(|taken| taken.changes(shape, self.plans))
            {
                log.trace.change(shape, store.time.now, change);
            }
        }
    }
}

impl<M: Machine> Game<'_, '_, M> {
    #[inline]
    pub(super) fn run_hooks(&mut self, step: &Situation<'_>, state: StateIx, moment: Moment) {
        for hook in &self.chart.behavior.states[state.index()].hooks[moment as usize] {
            self.call(step, state, hook);
        }
    }

    fn run_actions<'s>(
        &mut self,
        edge: EdgeIx,
        takers: impl Iterator<Item = Situation<'s>> + Clone,
        recipients: &mut Vec<Recipient>,
    ) {
        let source = self.shape[edge].source;
        for action in &self.chart.behavior.edges[edge.index()].actions {
            match action {
                Action::Each(hook) => {
                    takers.clone().for_each(|step| _ = self.call(&step, source, hook))
                }
                Action::Drain(drain) => {
                    let alive = takers.clone().filter(|step| self.is_alive(step.entity));
                    let Some(first) = alive.clone().next() else { continue };
                    recipients.clear();
                    recipients.extend(alive.map(|Situation { entity, message, index, .. }| {
                        Recipient { entity, message, index }
                    }));
                    if let Err(kind) = self.lend(&first, source, |cx| drain(cx, recipients)) {
                        self.log.faults.push(None, self.shape.name(source), kind);
                    }
                }
            }
        }
    }

    /// Notes what is active inside each state with a history that the plan exits.
    fn remember(&mut self, place: Place, plan: &Plan, buffer: &mut Vec<StateIx>) {
        let (shape, store) = (self.shape, &mut *self.store);
        for &(state, moment) in &plan.exits {
            if moment == Moment::Exit && shape[state].history_word.is_some() {
                let question = Question::Beneath(state);
                let inside = store.entities.answer(shape, &mut store.sets, place, question, buffer);
                store.entities.remember(shape, place, state, inside);
            }
        }
    }
}
