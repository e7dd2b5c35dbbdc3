//! Taking entities out of a machine.

use super::Fsm;
use crate::{
    base::{Agent, Faults, Machine, Start, StateId},
    moves,
    tick::Ending,
};
use alloc::vec::Vec;
use hecs::{Entity, Or, World};

impl<M: Machine> Fsm<M> {
    /// Takes entities out of the machine now: runs their exit hooks, removes all that the machine
    /// added, and drops their mail.
    #[doc = example!(running: "
    guards.stop(&mut world, &mut (), [guard])?;
    assert!(!world.satisfies::<&Patrolling>(guard));")]
    pub fn stop(
        &mut self,
        world: &mut World,
        context: &mut M::Context<'_>,
        entities: impl IntoIterator<Item = Entity>,
    ) -> Result<(), Faults> {
        self.end(world, context, entities, Ending::Stop(self.mark()))
    }

    /// [Stops](Self::stop) running entities and starts them in the initial state, now, with
    /// [`Cause::Interruption`](crate::Cause::Interruption). Others stay as they are.
    pub fn restart(
        &mut self,
        world: &mut World,
        context: &mut M::Context<'_>,
        entities: impl IntoIterator<Item = Entity>,
    ) -> Result<(), Faults> {
        self.end(world, context, entities, Ending::Restart(self.mark()))
    }

    /// [Stops](Self::stop) entities and despawns them. One that another machine runs too is
    /// despawned by that machine, after the next [`relay`](crate::relay).
    ///
    /// A plain [`World::despawn`] is safe too, but runs no hook; see [`despawned`](Self::despawned).
    pub fn despawn(
        &mut self,
        world: &mut World,
        context: &mut M::Context<'_>,
        entities: impl IntoIterator<Item = Entity>,
    ) -> Result<(), Faults> {
        self.end(world, context, entities, Ending::Despawn)
    }

    /// [Stops](Self::stop) every entity, and takes the `Start` from those that have run no hook yet.
    pub fn shutdown(
        &mut self,
        world: &mut World,
        context: &mut M::Context<'_>,
    ) -> Result<(), Faults> {
        let everyone = world.query_mut::<Entity>().with::<Or<&Agent<M>, &Start<M>>>();
        let everyone: Vec<_> = everyone.into_iter().collect();
        self.stop(world, context, everyone)
    }

    fn end(
        &mut self,
        world: &mut World,
        context: &mut M::Context<'_>,
        entities: impl IntoIterator<Item = Entity>,
        ending: Ending,
    ) -> Result<(), Faults> {
        let mut entities: Vec<_> = entities.into_iter().collect();
        entities.sort_unstable();
        entities.dedup();
        if !matches!(ending, Ending::Restart(_)) {
            entities.iter().for_each(|&entity| moves::set::<Start<M>>(world, entity, None));
        }
        self.engine.run(&self.chart, world, context, |rounds, _| {
            rounds.audit();
            rounds.end(&entities, ending);
            rounds.finish_orders();
            rounds.finish_restarts();
        })
    }

    /// The entities that a plain [`World::despawn`] has taken, as found by the latest tick, each
    /// with the states whose exit hooks did not run: those that were active or suspended.
    #[doc = example!(running: "
    world.despawn(guard)?;
    guards.tick(&mut world, &mut (), Duration::ZERO)?;
    for (entity, mut states) in guards.despawned() {
        let was_patrolling = states.any(|state| Some(state) == guards.chart().id(Patrolling));
        assert!(entity == guard && was_patrolling);
    }")]
    pub fn despawned(
        &self,
    ) -> impl Iterator<Item = (Entity, impl Iterator<Item = StateId> + Clone)> {
        self.engine.log.despawned.latest().iter().map(|(entity, states)| {
            (*entity, states.iter().filter_map(|&state| self.chart.shape.declared_id(state)))
        })
    }

    /// Returns to time zero with no mail and no running entity, and runs no hook.
    ///
    /// It is the way on after a hook has panicked. Limits and what is traced stay as they are.
    pub fn reset(&mut self, world: &mut World) {
        let old = self.engine.renew(&self.chart);
        // No handle from before may cancel what is sent from now on.
        self.engine.store.mail.skip_handles_to(old.store.mail.delayed.next_handle);
        self.engine.log.trace.rewind(0);
        let running: Vec<_> = world.query_mut::<Entity>().with::<&Agent<M>>().into_iter().collect();
        let mut editor = self.engine.moves.editor(&self.chart.components, world);
        running.into_iter().for_each(|entity| editor.strip::<M>(&self.chart.shape, entity));
    }
}
