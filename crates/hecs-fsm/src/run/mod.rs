//! A tick at work.
//!
//! Every phase makes [`Step`]s and runs them in rounds of at most one for each entity. A round
//! chooses edges (`choose`), takes them (`transition`), and goes on with whatever they set off
//! (`settle`).

mod agents;
mod audit;
mod backlog;
mod choose;
mod deliver;
mod lifecycle;
mod members;
mod records;
mod restrain;
mod settle;
mod step;
mod systems;
mod timeouts;
mod transition;

pub(crate) use backlog::Backlog;
pub(crate) use step::Step;

use crate::{
    Agent, Chart, Cx, FaultKind, HookResult, Machine, Phase, StateId,
    chart::{Hook, Shape},
    engine::Engine,
};
use alloc::vec::Vec;
use core::mem;
use hecs::{Entity, World};

/// A longer round is run in parts of this many steps, which keeps its data in the cache.
const ROUND: usize = 4096;

/// Buffers that are kept between ticks only to be reused.
#[derive(Default)]
pub(crate) struct Scratch {
    steps: Vec<Step>,
    /// The steps that wait for a later round of the running phase.
    backlog: Backlog,
    entities: Vec<Entity>,
    choosing: choose::Scratch,
    delivery: deliver::Scratch,
    lanes: settle::Lanes,
    kept: Vec<crate::roster::Kept>,
    unwinding: records::Unwinding,
    systems: systems::Scratch,
    timeouts: timeouts::Scratch,
    actions: transition::Scratch,
    alive: Vec<u32>,
}

/// A machine together with what it borrows for one call.
pub(crate) struct Run<'a, 'c, M: Machine> {
    pub chart: &'a Chart<M>,
    pub shape: &'a Shape,
    pub engine: &'a mut Engine,
    pub world: &'a mut World,
    pub context: &'a mut M::Context<'c>,
}

impl<'c, M: Machine> Run<'_, 'c, M> {
    pub fn phase(&mut self, phase: Phase) {
        #[cfg(feature = "tracing")]
        let _span =
            tracing::debug_span!("phase", ?phase, machine = core::any::type_name::<M>()).entered();
        match phase {
            Phase::Start => {
                self.audit();
                self.start_new();
            }
            Phase::Mail => self.deliver(),
            Phase::Timeouts => self.fire_timeouts(),
            Phase::Systems => self.run_systems(),
            Phase::Requests => {
                mem::swap(&mut self.engine.requests, &mut self.engine.scratch.backlog);
                self.run_backlog();
                self.end_tick();
            }
        }
    }

    fn end_tick(&mut self) {
        if self.engine.unaudited || self.engine.suspect {
            self.audit();
        }
        let engine = &mut *self.engine;
        engine.flapping.end_tick(engine.books.now, &mut engine.trace);
        engine.changes.end_tick();
        engine.mail.mid_tick = false;
    }

    /// Runs steps of different entities, and all that they set off. Leaves `steps` empty.
    fn run_round(&mut self, steps: &mut Vec<Step>) {
        self.engine.scratch.lanes.begin(steps.len());
        while !steps.is_empty() {
            let needs = self.choose(steps);
            self.transition(steps, needs);
            self.settle(steps, needs);
        }
    }

    /// Runs steps of different entities, however many.
    fn run_each(&mut self, mut source: impl Iterator<Item = Step>) {
        self.run_rounds(|_, steps| source.by_ref().take(ROUND).for_each(|step| step.join(steps)));
    }

    fn run_backlog(&mut self) {
        if !self.engine.scratch.backlog.is_empty() {
            let engine = &mut *self.engine;
            engine.scratch.backlog.begin(|letter| engine.books.letters.release(letter));
            self.run_rounds(|engine, steps| engine.scratch.backlog.next_round(steps, ROUND));
        }
        self.engine.scratch.backlog.clear();
    }

    /// Runs rounds for as long as `fill` finds steps.
    fn run_rounds(&mut self, mut fill: impl FnMut(&mut Engine, &mut Vec<Step>)) {
        let mut steps = mem::take(&mut self.engine.scratch.steps);
        fill(self.engine, &mut steps);
        while !steps.is_empty() {
            self.run_round(&mut steps);
            fill(self.engine, &mut steps);
        }
        self.engine.scratch.steps = steps;
    }

    fn cx<'s>(&'s mut self, step: &'s Step, state: StateId) -> Cx<'s, 'c, M> {
        self.engine.unaudited = true;
        Cx {
            entity: step.entity,
            world: self.world,
            context: self.context,
            mail: &mut self.engine.mail,
            chart: self.chart,
            books: &self.engine.books,
            raised: &mut self.engine.raised,
            step,
            state,
        }
    }

    /// Runs game code that `state` declared, unless an earlier hook has despawned the entity.
    #[inline]
    fn call_with<T>(
        &mut self,
        step: &Step,
        state: StateId,
        hook: impl FnOnce(&mut Cx<'_, 'c, M>) -> HookResult<T>,
    ) -> Option<T> {
        if !self.has_agent(step.entity) {
            return None;
        }
        let result = hook(&mut self.cx(step, state));
        result.map_err(|kind| self.fault(step.entity, state, kind)).ok()
    }

    /// A live handle is not enough: after `World::clear` in a hook, it may be a newcomer's.
    #[inline]
    fn has_agent(&self, entity: Entity) -> bool {
        self.world.satisfies::<&Agent<M>>(entity)
    }

    fn call<T>(&mut self, step: &Step, state: StateId, hook: &Hook<M, T>) -> Option<T> {
        self.call_with(step, state, |cx| hook(cx))
    }

    fn fault(&mut self, entity: Entity, state: StateId, kind: FaultKind) {
        self.engine.faults.push(Some(entity), self.shape.name(state), kind);
    }
}
