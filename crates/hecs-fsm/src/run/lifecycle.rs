//! Entities joining and leaving the machine.

use super::{Run, Step};
use crate::{
    Agent, Cause, FaultKind, Machine, Start, StateId, StateRef,
    limits::recycle,
    moves::{admit, set_agent, set_start},
    plan::Way,
};
use alloc::vec::Vec;
use core::mem;
use hecs::{Entity, Or};

impl<M: Machine> Run<'_, '_, M> {
    pub(super) fn start_new(&mut self) {
        let new = self.world.query_mut::<(Entity, &Start<M>)>().into_iter();
        if new.len() == 0 {
            return recycle(&mut self.engine.scratch.entities);
        }
        let mut new: Vec<_> =
            new.map(|(entity, start)| (entity, start.state, Cause::Start)).collect();
        new.sort_unstable_by_key(|joining| joining.0.id());
        for joining in new.iter_mut().filter(|joining| self.is_running(joining.0)) {
            joining.2 = Cause::Interruption;
        }
        let restarting = new.iter().filter(|joining| joining.2 == Cause::Interruption);
        self.stop(restarting.map(|joining| joining.0), Cause::Interruption);
        self.start(&new);
    }

    fn is_running(&self, entity: Entity) -> bool {
        self.engine.books.roster.seats(entity) && self.world.satisfies::<&Agent<M>>(entity)
    }

    /// Part by part, so that few entities wait in the archetype that has an agent and no marker.
    fn start(&mut self, joining: &[(Entity, Option<StateRef>, Cause)]) {
        let mut steps = mem::take(&mut self.engine.scratch.steps);
        for part in joining.chunks(super::ROUND) {
            for &(entity, state, cause) in part {
                if let Some(state) = self.seat(entity, state) {
                    Step::by_way(entity, Way::Start(state), cause).join(&mut steps);
                }
            }
            self.run_round(&mut steps);
        }
        self.engine.scratch.steps = steps;
    }

    /// Gives the entity a seat and an agent, and returns the state to start in.
    fn seat(&mut self, entity: Entity, state: Option<StateRef>) -> Option<StateId> {
        let shape = self.shape;
        let taken = shape.marked(self.world.entity(entity).ok()?.component_types()).min();
        let state = match taken {
            Some(taken) => Err((taken, FaultKind::MarkerTaken)),
            None => state
                .map_or(Ok(StateId::ROOT), |state| shape.resolve(state))
                .map_err(|kind| (StateId::ROOT, kind)),
        };
        let state = state.map_err(|(state, kind)| self.fault(entity, state, kind)).ok();
        if state.is_none() {
            set_start::<M>(self.world, entity, None);
            return None;
        }
        let engine = &mut *self.engine;
        if engine.books.roster.is_reused(entity) {
            engine.mail.delayed.cut_off(entity);
        }
        if let Some(despawned) = engine.books.roster.occupant(entity.id()) {
            engine.unseat(despawned);
        }
        engine.books.roster.seat(entity);
        admit::<M>(self.world, entity, engine.books.now);
        state
    }

    pub fn stop(&mut self, entities: impl IntoIterator<Item = Entity>, cause: Cause) {
        let mut stopping = mem::take(&mut self.engine.scratch.entities);
        stopping.clear();
        stopping.extend(entities);
        stopping.sort_unstable();
        stopping.dedup();
        self.run_each(stopping.iter().map(|&entity| Step::by_way(entity, Way::Stop, cause)));
        for &entity in &stopping {
            let engine = &mut *self.engine;
            if engine.books.roster.seats(entity) {
                engine.unseat(entity);
                set_agent::<M>(self.world, entity, None);
            }
            if self.world.contains(entity) {
                set_start::<M>(self.world, entity, None);
                engine.mail.void_queued(entity);
                engine.mail.delayed.cut_off(entity);
                engine.requests.cancel(entity, |_| true);
            }
        }
        self.engine.scratch.entities = stopping;
    }

    pub fn restart(&mut self, entities: impl IntoIterator<Item = Entity>) {
        let running = entities.into_iter().filter(|&entity| self.is_running(entity));
        let mut joining: Vec<_> =
            running.map(|entity| (entity, None, Cause::Interruption)).collect();
        joining.sort_unstable_by_key(|joining| joining.0);
        joining.dedup_by_key(|joining| joining.0);
        self.stop(joining.iter().map(|joining| joining.0), Cause::Interruption);
        self.start(&joining);
    }

    pub fn shutdown(&mut self) {
        let everyone = self.world.query_mut::<Entity>().with::<Or<&Agent<M>, &Start<M>>>();
        let everyone: Vec<_> = everyone.into_iter().collect();
        self.stop(everyone, Cause::Stop);
    }
}
