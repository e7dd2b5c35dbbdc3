//! A machine's state as plain data in memory.

use super::{PersistError, placed::Placed};
use crate::{
    base::{Machine, Payloads, TypeKey, Unknown, is_for_other_machine},
    chart::Shape,
    fsm::Fsm,
    mail::{Class, Order},
    store::Store,
};
use alloc::{sync::Arc, vec::Vec};
use core::{any::TypeId, fmt};
use hecs::World;

/// All of a machine's state at one moment: states, state data, history, stacks, timeouts, paces,
/// requests and every kind of waiting mail. Cloning shares it.
pub struct Snapshot<M: Machine>(pub(super) Arc<Contents<M>>);

pub(super) struct Contents<M> {
    pub shape: Arc<Shape>,
    pub store: Store,
    pub placed: Placed<M>,
    /// What the slots of `placed` refer to.
    pub values: Payloads,
}

impl<M: Machine> Fsm<M> {
    /// Copies the machine's state, which is cheap enough to do every frame. The cost is in
    /// proportion to its entities and mail, whatever else the world holds.
    ///
    /// The chart's [`Types`](crate::Types) must list its messages and state data, and mail that
    /// waits to be [relayed](crate::relay). A [`WorldCopier`](crate::WorldCopier) copies the rest
    /// of the game.
    #[doc = example!(running: "
    let snapshot = guards.snapshot(&world)?;
    guards.send(guard, Spotted);
    guards.tick(&mut world, &mut (), Duration::ZERO)?;
    guards.restore(&mut world, &snapshot)?;
    assert!(world.satisfies::<&Patrolling>(guard));")]
    pub fn snapshot(&self, world: &World) -> Result<Snapshot<M>, PersistError> {
        if self.engine.poisoned {
            return Err(PersistError::Poisoned);
        }
        let missing = self.unlisted_payloads(world, |id| self.chart.types.cloner(id).is_some());
        if !missing.is_empty() {
            return Err(PersistError::NotCloneable(missing));
        }
        Ok(Snapshot(Arc::new(self.contents(world))))
    }

    /// Copies the state. Mail of a type that is not listed as cloned becomes an [`Unknown`].
    pub(super) fn contents(&self, world: &World) -> Contents<M> {
        let (store, mut values) = (self.engine.store.clone(), Payloads::cloning(&self.chart.types));
        let placed = Placed::of(&self.chart, world, store.entities.len(), &mut values);
        Contents { shape: self.chart.shape.clone(), store, placed, values }
    }

    /// The names of the types that a copy must keep and a list lacks: those that the chart names,
    /// and those of mail that an `on_any` edge or another machine could take.
    pub(super) fn unlisted_payloads(
        &self,
        world: &World,
        is_listed: impl Fn(TypeId) -> bool,
    ) -> Vec<&'static str> {
        let (shape, Store { mail, messages, .. }) = (&self.chart.shape, &self.engine.store);
        let own = [TypeId::of::<Unknown>(), TypeId::of::<Order>()];
        let lacks = |key: &TypeKey| !is_listed(key.id) && !own.contains(&key.id);
        let mut missing: Vec<_> = shape.payload_types().filter(lacks).collect();
        let (queue, delayed) = (&mail.queue, &mail.delayed);
        let waiting = || queue.payloads.present().chain(delayed.payloads.present()).filter(lacks);
        if shape.takes_any {
            missing.extend(waiting().chain(messages.kept.present().filter(lacks)));
        } else if waiting().next().is_some() {
            let queued = (0..queue.len())
                .filter(|&index| matches!(queue.classes[index], Class::Normal | Class::Urgent))
                .map(|index| (mail.queued_target(index), queue.payloads.key(queue.slots[index])));
            // What is bound to a life is past relaying.
            let unbound = (delayed.bound..delayed.entries.len()).filter_map(|index| {
                Some((
                    mail.delayed_target(index),
                    delayed.payloads.key(delayed.entries[index].slot?),
                ))
            });
            for (target, key) in queued.chain(unbound).filter(|(_, key)| lacks(key)) {
                if !missing.contains(&key) && is_for_other_machine::<M>(world, target) {
                    missing.push(key);
                }
            }
        }
        let mut names: Vec<_> = missing.into_iter().map(|key| key.name).collect();
        names.sort_unstable();
        names.dedup();
        names
    }
}

impl<M: Machine> Clone for Snapshot<M> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<M: Machine> fmt::Debug for Snapshot<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Snapshot")
            .field("clock", &self.0.store.time.now)
            .field("agents", &self.0.placed.ids.len())
            .finish_non_exhaustive()
    }
}
