//! Entities joining and leaving the machine.

use super::{Run, Step};
use crate::{
    Agent, Cause, FaultKind, Machine, Start, StateId,
    limits::recycle,
    moves::{Moves, admit, set_agent, set_start},
    plan::Way,
};
use alloc::vec::Vec;
use core::mem;
use hecs::{Entity, Or};

impl<M: Machine> Run<'_, '_, M> {
    pub(super) fn start_new(&mut self) {
        let new = self.world.query_mut::<Entity>().with::<&Start<M>>().into_iter();
        if new.len() == 0 {
            return recycle(&mut self.engine.scratch.entities);
        }
        let new = new.collect();
        self.start(new);
    }

    /// Starts entities that have a `Start`, after stopping those that are running.
    fn start(&mut self, mut joining: Vec<Entity>) {
        joining.sort_unstable();
        joining.dedup();
        let running: Vec<_> =
            joining.iter().copied().filter(|&entity| self.is_running(entity)).collect();
        self.leave(&running, Cause::Interruption);

        // Part by part, so that few wait in the archetype that has an agent and no marker.
        let mut steps = mem::take(&mut self.engine.scratch.steps);
        for part in joining.chunks(super::ROUND) {
            for &entity in part {
                if let Some(state) = self.seat(entity) {
                    let cause = running
                        .binary_search(&entity)
                        .map_or(Cause::Start, |_| Cause::Interruption);
                    Step::by_way(entity, Way::Start(state), cause).join(&mut steps);
                }
            }
            self.run_round(&mut steps);
        }
        // The buffers that a level's first crowd has filled are larger than play needs.
        if joining.len() > self.engine.books.roster.seated() / 2 + super::ROUND {
            self.engine.moves = Moves::default();
        } else {
            self.engine.scratch.steps = steps;
        }
    }

    fn is_running(&self, entity: Entity) -> bool {
        self.engine.books.roster.seats(entity) && self.has_agent(entity)
    }

    /// Trades the entity's `Start` for a seat and an agent, and returns the state to start in.
    fn seat(&mut self, entity: Entity) -> Option<StateId> {
        let start = *self.world.query_one_mut::<&Start<M>>(entity).ok()?;
        let taken = self.shape.marked(self.world.entity(entity).ok()?.component_types()).min();
        let state = match (taken, start.state) {
            (Some(_), _) => Err(FaultKind::MarkerTaken),
            (None, Some(state)) => self.shape.resolve(state),
            (None, None) => Ok(StateId::ROOT),
        };
        let state = match state {
            Ok(state) => state,
            Err(kind) => {
                self.fault(entity, taken.unwrap_or(StateId::ROOT), kind);
                set_start::<M>(self.world, entity, None);
                return None;
            }
        };
        let engine = &mut *self.engine;
        if engine.books.roster.is_reused(entity) {
            engine.mail.delayed.cut_off(entity);
        }
        if let Some(despawned) = engine.books.roster.occupant(entity.id()) {
            engine.unseat(despawned);
        }
        engine.books.roster.seat(entity);
        admit::<M>(self.world, entity, engine.books.now);
        Some(state)
    }

    /// Exits the states of different entities and takes their agents and seats.
    fn leave(&mut self, entities: &[Entity], cause: Cause) {
        self.run_each(entities.iter().map(|&entity| Step::by_way(entity, Way::Stop, cause)));
        for &entity in entities {
            if self.is_running(entity) {
                self.engine.unseat(entity);
                set_agent::<M>(self.world, entity, None);
                self.void_mail(entity);
            }
        }
    }

    fn void_mail(&mut self, entity: Entity) {
        self.engine.mail.void_queued(entity);
        self.engine.mail.delayed.cut_off(entity);
        self.engine.requests.void(entity);
    }

    pub fn stop(&mut self, entities: impl IntoIterator<Item = Entity>) {
        let mut stopping = mem::take(&mut self.engine.scratch.entities);
        stopping.clear();
        stopping.extend(entities);
        stopping.sort_unstable();
        stopping.dedup();
        for &entity in &stopping {
            set_start::<M>(self.world, entity, None);
            if self.world.contains(entity) && !self.is_running(entity) {
                self.void_mail(entity);
            }
        }
        self.leave(&stopping, Cause::Stop);
        self.engine.scratch.entities = stopping;
    }

    pub fn restart(&mut self, entities: impl IntoIterator<Item = Entity>) {
        let running: Vec<_> =
            entities.into_iter().filter(|&entity| self.is_running(entity)).collect();
        for &entity in &running {
            set_start(self.world, entity, Some(Start::<M>::default()));
        }
        self.start(running);
    }

    pub fn shutdown(&mut self) {
        let everyone = self.world.query_mut::<Entity>().with::<Or<&Agent<M>, &Start<M>>>();
        let everyone: Vec<_> = everyone.into_iter().collect();
        self.stop(everyone);
    }
}
