//! Catching up with what the game has done to the world: despawns, and markers edited by hand.

use super::Run;
use crate::{
    Agent, FaultKind, Machine, Start, StateId,
    census::Census,
    lookup::Agents,
    moves::{set_markers, set_start, strip},
};
use alloc::vec::Vec;
use core::mem;

impl<M: Machine> Run<'_, '_, M> {
    pub(super) fn audit(&mut self) {
        let (shape, engine) = (self.shape, &mut *self.engine);
        engine.unaudited = false;
        let plausible = engine.census.recount::<M>(shape, &mut engine.books.plans.sets, self.world);
        if mem::take(&mut engine.suspect) || !plausible {
            self.repair();
            self.engine.census =
                Census::of::<M>(shape, &mut self.engine.books.plans.sets, self.world);
        }
        // A sweep looks at every seat, so it waits until the despawned have waited as long in all.
        let engine = &mut *self.engine;
        let despawned =
            engine.books.roster.seated().saturating_sub(engine.census.population(StateId::ROOT));
        engine.books.roster.sweep_debt += despawned;
        if despawned > 0
            && engine.books.roster.sweep_debt * 4
                >= engine.books.roster.capacity() + engine.mail.delayed.len()
        {
            self.sweep();
        }
    }

    /// Makes every entity's markers agree with its agent, and reports each that did not.
    #[cold]
    fn repair(&mut self) {
        let (shape, engine) = (self.shape, &mut *self.engine);
        let mut agents: Vec<_> = self
            .world
            .query_mut::<(hecs::Entity, &Agent<M>)>()
            .into_iter()
            .map(|(entity, agent)| (entity, *agent))
            .collect();
        agents.sort_unstable_by_key(|found| found.0);
        for (entity, agent) in agents {
            let active = engine.books.plans.sets.get(agent.active);
            match active
                .filter(|active| engine.books.roster.seats(entity) && active.contains(&agent.state))
            {
                Some(active) => set_markers(
                    shape,
                    self.world,
                    entity,
                    &mut engine.cargo.data,
                    active,
                    |state, added| {
                        let kind =
                            if added { FaultKind::MarkerMissing } else { FaultKind::MarkerStray };
                        engine.faults.push(Some(entity), shape.name(state), kind);
                    },
                ),
                None => {
                    let state = shape.resolve(agent.state.into()).ok();
                    engine.faults.push(
                        Some(entity),
                        state.and_then(|state| shape.name(state)),
                        FaultKind::ForeignAgent,
                    );
                    strip::<M>(shape, self.world, entity, &mut engine.cargo.data);
                    if !self.world.satisfies::<&Start<M>>(entity) {
                        set_start(
                            self.world,
                            entity,
                            Some(state.map_or_else(Start::<M>::default, Start::at)),
                        );
                    }
                }
            }
        }
    }

    /// Frees the seats of despawned entities, with their timeouts and mail.
    fn sweep(&mut self) {
        let engine = &mut *self.engine;
        let capacity = engine.books.roster.capacity();
        let mut agents = Agents::<M>::new(self.world, capacity);
        let (mail, roster) = (&mut engine.mail, &engine.books.roster);
        let unchecked = mail.delayed.unchecked;
        mail.dropped.undeliverable += mail.delayed.purge(0, &mut mail.delayed_payloads, |entry| {
            // New mail may be for an entity that is about to start.
            agents.get(entry.target).is_none()
                && (entry.handle.0 < unchecked || roster.seats(entry.target))
        });
        for id in 0..capacity as u32 {
            if let Some(entity) =
                engine.books.roster.occupant(id).filter(|&entity| agents.get(entity).is_none())
            {
                engine.unseat(entity);
            }
        }
        engine.books.roster.sweep_debt = 0;
    }
}
