//! Lives beginning and ending.
//!
//! There is one rule for the mail: a life takes with it all that the machine can know was sent to it.

use super::{
    Rounds,
    step::{Input, NO_LANE, Step},
};
use crate::{
    base::{Agent, Cause, FaultKind, Machine, Paced, Place, Start, StateIx},
    chart::{PlanId, SetId, Way},
    mail::{Cut, Mark, Order},
    moves,
    store::Flags,
};
use alloc::vec::Vec;
use core::mem;
use hecs::Entity;

/// A crowd of this many that starts at once fills buffers larger than play needs.
const CROWD: usize = 4096;

/// Why a life ends.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Ending {
    /// If it has been given a `Start` since this moment, what has been sent since is for that.
    Stop(Mark),
    Despawn,
    /// What has been sent since this moment is for the next life.
    Restart(Mark),
    /// The entity has been given a `Start`, at a moment that nobody knows.
    Replaced,
}

/// # Beginning
impl<M: Machine> Rounds<'_, '_, M> {
    /// Starts entities that have a `Start`, in order, after stopping those that are running.
    pub(super) fn start(&mut self, joining: &[Entity], cause: Cause) {
        let is_running = |entity: &Entity| self.game.store.entities.find(*entity).is_some();
        let running: Vec<_> = joining.iter().copied().filter(is_running).collect();
        self.end(&running, Ending::Replaced);
        self.finish_orders();
        for &entity in joining {
            let cause = running.binary_search(&entity).map_or(cause, |_| Cause::Interruption);
            if let Some(input) = self.admit(entity) {
                self.submit(Step::new(entity, input, cause));
            }
        }
        self.finish();
        // Those whose first states could not have their data.
        for &entity in joining {
            let entities = &self.game.store.entities;
            if let Some(place) =
                entities.find(entity).filter(|&place| entities.active(place) == SetId::EMPTY)
            {
                self.forget(place);
                moves::set::<Agent<M>>(self.game.world, entity, None);
            }
        }
        if joining.len() > self.game.store.entities.len() / 2 + CROWD {
            self.game.store.entities.shrink();
            (*self.moves, self.round.steps, self.round.moving) = Default::default();
        }
    }

    /// Trades the entity's `Start` for an agent and a place in the table.
    fn admit(&mut self, entity: Entity) -> Option<Input> {
        let (shape, world) = (self.game.shape, &mut *self.game.world);
        let start = *world.query_one_mut::<&Start<M>>(entity).ok()?;
        let taken = shape.marked(world.entity(entity).ok()?.component_types()).min();
        let state = match (taken, start.state) {
            (Some(_), _) => Err(FaultKind::MarkerTaken),
            (None, Some(state)) => shape.resolve(state),
            (None, None) => Ok(StateIx::ROOT),
        };
        let state = state.map_err(|kind| {
            self.game.fault(entity, taken.unwrap_or(StateIx::ROOT), kind);
            moves::set::<Start<M>>(self.game.world, entity, None);
        });
        let input = Input::Start { state: state.ok()?, with_data: start.with_data };
        if self.game.store.entities.by_id(entity.id()).is_some() {
            self.finish();
        }
        if let Some((despawned, place)) = self.game.store.entities.by_id(entity.id()) {
            self.note_despawn(despawned, place, PlanId::NONE);
        }
        self.game.store.entities.add(entity);
        self.populations.add(SetId::EMPTY, 1);
        let agent =
            Agent::<M>::new(shape.tag, StateIx::ROOT, StateIx::ROOT, self.game.store.time.now);
        moves::admit(self.game.world, entity, agent);
        Some(input)
    }

    /// Starts the entities that have been stopped for a restart. Those that their own first hooks
    /// restart keep their `Start` until the next tick.
    #[inline]
    pub fn finish_restarts(&mut self) {
        if !self.round.restarting.is_empty() {
            self.start_again();
        }
    }

    #[cold]
    fn start_again(&mut self) {
        let mut restarting = mem::take(&mut self.round.restarting);
        restarting.sort_unstable();
        restarting.dedup();
        self.start(&restarting, Cause::Interruption);
        self.round.restarting.clear();
    }
}

/// # Ending
impl<M: Machine> Rounds<'_, '_, M> {
    /// Runs the exit hooks of different entities and takes them out of the machine. The round must
    /// be empty. What the hooks order is left for [`finish_orders`](Self::finish_orders).
    pub fn end(&mut self, entities: &[Entity], ending: Ending) {
        let cause = match ending {
            Ending::Stop(_) | Ending::Despawn => Cause::Stop,
            Ending::Restart(_) | Ending::Replaced => Cause::Interruption,
        };
        let before = self.game.store.mail.mark();
        for part in entities.chunks(CROWD) {
            for &entity in part {
                let Some(place) = self.game.store.entities.find(entity) else {
                    self.release(entity, ending, before);
                    continue;
                };
                self.offer(Step::new(entity, Input::Way(Way::Stop), cause), place, NO_LANE, false);
                let vanishes = ending == Ending::Despawn && !self.game.has_other_machine(entity);
                self.round.steps.last_mut().into_iter().for_each(|step| step.vanishes = vanishes);
            }
            self.take_steps();
            // If a hook has despawned one, its handle may be a newcomer's by now.
            for &entity in part {
                if self.game.store.entities.find(entity).is_some() {
                    self.release(entity, ending, before);
                }
            }
        }
    }

    /// Takes away all that is left of an entity whose states have exited, and its mail.
    fn release(&mut self, entity: Entity, ending: Ending, before_exits: Mark) {
        let place = self.game.store.entities.find(entity);
        let vanishes = ending == Ending::Despawn && !self.game.has_other_machine(entity);
        if let Some(place) = place {
            if self.game.store.entities.has(place, Flags::PACED) && !vanishes {
                moves::set::<Paced<M>>(self.game.world, entity, None);
            }
            self.forget(place);
        }
        let (world, store) = (&mut *self.game.world, &mut *self.game.store);
        if vanishes {
            moves::despawn(world, entity);
        } else if place.is_some() {
            moves::set::<Agent<M>>(world, entity, None);
            store.mail.peers.note_end(world, entity, ending == Ending::Replaced);
        }
        let end = store.mail.mark();
        let starts_anew = matches!(ending, Ending::Stop(_)) && world.satisfies::<&Start<M>>(entity);
        let spared = match ending {
            Ending::Replaced => return self.cut_unnoticed(entity),
            Ending::Restart(_) if place.is_none() => return,
            Ending::Restart(since) => {
                if !world.satisfies::<&Start<M>>(entity) {
                    moves::set(world, entity, Some(Start::<M>::default()));
                }
                self.round.restarting.push(entity);
                since..before_exits
            }
            Ending::Stop(since) if starts_anew => since..before_exits,
            Ending::Stop(_) | Ending::Despawn => end..end,
        };
        if place.is_some() || world.contains(entity) {
            store.mail.cut(entity, Cut { end, spared, spares_early: starts_anew });
            store.requests.stop(entity);
        }
        // Its other machines have exit hooks to run too.
        if ending == Ending::Despawn && !vanishes {
            store.mail.order(entity, Order::Despawn);
        }
    }

    /// Cuts the mail of a life that the game has ended without telling. What the game has sent since
    /// the machine last saw the world may be for the next.
    fn cut_unnoticed(&mut self, entity: Entity) {
        let mail = &mut self.game.store.mail;
        let cut = Cut { end: mail.mark(), spared: mail.seen..self.game.began, spares_early: true };
        mail.cut(entity, cut);
    }

    /// Ends the life of an entity found to be despawned. The states that `exited` has left are not
    /// reported, since their exit hooks have run.
    pub(super) fn note_despawn(&mut self, entity: Entity, place: Place, exited: PlanId) {
        let store = &*self.game.store;
        let mut states = store.sets.shared(store.entities.active(place));
        if store.entities.has(place, Flags::STACKED) || exited != PlanId::NONE {
            let stack =
                store.entities.extras(place).into_iter().flat_map(|extras| &extras.stack.0.states);
            let active = states.iter().copied().filter(|&state| !self.plans[exited].leaves(state));
            let mut all: Vec<_> = active.chain(stack.map(|suspended| suspended.state)).collect();
            all.sort();
            all.dedup();
            states = all.into();
        }
        if store.entities.has(place, Flags::PACED) {
            moves::set::<Paced<M>>(self.game.world, entity, None);
        }
        // After `World::clear` a newcomer may have the handle.
        if self.game.world.contains(entity) {
            self.game.store.mail.peers.note_end(self.game.world, entity, true);
        }
        self.game.log.despawned.entries.push((entity, states));
        self.forget(place);
        self.cut_unnoticed(entity);
    }

    fn forget(&mut self, place: Place) {
        let store = &mut *self.game.store;
        let markers = self.plans.markers(store.entities.active(place));
        self.populations.remove(self.game.shape, place, store.active(place), markers);
        self.game.log.refusals.forget(place);
        store.remove(place);
    }
}

/// # Orders
impl<M: Machine> Rounds<'_, '_, M> {
    /// Stops, restarts and despawns whom hooks have named, in order. The round must be empty.
    pub(super) fn obey(&mut self) {
        let mut next = 0;
        while let Some(&(entity, order, mark)) = self.game.output.orders.get(next) {
            next += 1;
            match order {
                Order::Stop => self.end(&[entity], Ending::Stop(mark)),
                Order::Restart => self.end(&[entity], Ending::Restart(mark)),
                Order::Despawn => self.end(&[entity], Ending::Despawn),
                Order::Pace(_) | Order::Recall(_) => self.game.store.mail.order(entity, order),
            }
        }
        self.game.output.orders.clear();
    }

    /// Sees to all that hooks outside a round have asked for.
    pub fn finish_orders(&mut self) {
        self.carry_out();
        self.finish();
    }
}
