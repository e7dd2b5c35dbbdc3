//! The systems phase.

use super::{Run, Step, step::Origin};
use crate::{
    Cause, Delay, FaultKind, Machine, StateId,
    chart::{Hook, System, Work},
    limits::recycle,
    plan::Way,
    system::{Act, Effects, Pass, SystemLoop},
    time::Turn,
};
use alloc::vec::Vec;
use core::mem;

#[derive(Default)]
pub(super) struct Scratch {
    effects: Vec<Effects>,
    /// For each act: its sender's id, its part of the loop and its index there.
    order: Vec<(u32, u32, u32)>,
}

impl<M: Machine> Run<'_, '_, M> {
    pub(super) fn run_systems(&mut self) {
        for system in &self.chart.behavior.systems {
            if self.engine.census.population(system.state) == 0 {
                continue;
            }
            #[cfg(feature = "tracing")]
            let _span =
                tracing::trace_span!("system", state = &*self.shape[system.state].name).entered();
            let pass = self.pass(system.period);
            match &system.work {
                Work::Loop(each) => self.run_loop(system, each, pass),
                Work::Update(hook) => self.run_updates(system.state, hook, pass),
                Work::Poll => {
                    self.list_members(system.state, pass.turn);
                    let engine = &mut *self.engine;
                    request_edge(&mut engine.requests, system, &engine.scratch.entities);
                }
            }
        }
    }

    fn pass(&self, period: Option<Delay>) -> Pass {
        let books = &self.engine.books;
        let dt = match period {
            None => books.dt,
            Some(Delay::Time(period)) => period.as_secs_f32().max(books.dt),
            Some(Delay::Ticks(ticks)) => books.dt * ticks as f32,
        };
        Pass {
            dt,
            clock: books.now,
            turn: period.and_then(|period| Turn::of(period, books.before, books.now)),
        }
    }

    fn run_loop(&mut self, system: &System<M>, each: &SystemLoop<M>, pass: Pass) {
        let effects = &mut self.engine.scratch.systems.effects;
        if effects.is_empty() {
            effects.push(Effects::default());
        }
        let matched = (each.run)(self.world, self.context, pass, effects);
        if effects.iter().any(|part| !part.acts.is_empty() || !part.hits.is_empty()) {
            self.apply_effects(system);
        }

        if matched != self.engine.census.population(system.state)
            && matched != self.count_members(system.state)
        {
            self.list_members(system.state, pass.turn);
            let engine = &mut *self.engine;
            for &entity in engine
                .scratch
                .entities
                .iter()
                .filter(|&&entity| !(each.matches)(self.world, entity))
            {
                engine.faults.push(
                    Some(entity),
                    self.shape.name(system.state),
                    FaultKind::MissingComponent(each.query),
                );
            }
        }
    }

    /// In order of sender, so that neither hecs' order nor the threads can be seen in the result.
    fn apply_effects(&mut self, system: &System<M>) {
        let (shape, engine) = (self.shape, &mut *self.engine);
        let Scratch { effects, order } = &mut engine.scratch.systems;
        for (part, effects) in (0..).zip(effects.iter()) {
            order.extend((0..).zip(&effects.acts).map(|(index, act)| (act.0.id(), part, index)));
        }
        order.sort_unstable();
        for &(_, part, index) in order.iter() {
            let Effects { acts, payloads, .. } = &mut effects[part as usize];
            let (sender, act) = acts[index as usize];
            match act {
                Act::Send(target, priority, slot) => {
                    engine.mail.transfer(target, priority, payloads, slot)
                }
                Act::Raise(slot) => {
                    let letter = engine.books.letters.adopt(payloads, slot, shape);
                    engine.requests.push(Step::by_message(sender, letter, Origin::Raised));
                }
                Act::Request(to) => match shape.resolve(to) {
                    Ok(to) => {
                        let way = Way::Request { from: system.state, to };
                        engine.requests.push(Step::by_way(sender, way, Cause::Request));
                    }
                    Err(kind) => engine.faults.push(Some(sender), shape.name(system.state), kind),
                },
            }
        }
        recycle(order);
        for part in effects {
            request_edge(&mut engine.requests, system, &part.hits);
            part.clear();
        }
    }

    fn run_updates(&mut self, state: StateId, hook: &Hook<M>, pass: Pass) {
        self.list_members(state, pass.turn);
        let entities = mem::take(&mut self.engine.scratch.entities);
        let dt = mem::replace(&mut self.engine.books.dt, pass.dt);
        for &entity in &entities {
            self.call(&Step::new(entity, Origin::Idle, Cause::Condition), state, hook);
            let engine = &mut *self.engine;
            for (_, slot) in engine.raised.list.drain(..) {
                let letter =
                    engine.books.letters.adopt(&mut engine.raised.payloads, slot, self.shape);
                engine.requests.push(Step::by_message(entity, letter, Origin::Raised));
            }
        }
        self.engine.books.dt = dt;
        self.engine.scratch.entities = entities;
    }
}

fn request_edge<M: Machine>(
    requests: &mut super::Backlog,
    system: &System<M>,
    entities: &[hecs::Entity],
) {
    if let Some(edge) = system.edge {
        for &entity in entities {
            requests.push(Step::by_way(entity, Way::Edge(edge), Cause::Condition));
        }
    }
}
