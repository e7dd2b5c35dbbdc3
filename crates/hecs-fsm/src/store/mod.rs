//! All of a machine's run-time state that is not in the world, as one plain value.

mod entities;
mod owed;
mod pace;
mod requests;
mod stack;
mod timeouts;
mod times;
mod waiting;

pub(crate) use entities::{Entities, Flags};
pub(crate) use pace::Pace;
pub(crate) use requests::{Request, Requests};
pub(crate) use stack::{Frame, Stack, Suspended};
pub(crate) use timeouts::Timeouts;
pub(crate) use times::{Time, Times};
pub(crate) use waiting::{Waiter, Waiting, What};

use crate::{
    base::{Machine, Payloads, Place, StateIx, Types},
    chart::{SetId, Sets, Shape},
    mail::{InFlight, Mailbox},
};
use alloc::{collections::BTreeMap, sync::Arc, vec, vec::Vec};
use hecs::Entity;

/// A snapshot is a clone of this, with the agents and state data that lie in the world.
#[derive(Clone)]
pub(crate) struct Store {
    pub time: Time,
    /// The sets of states that everything else here refers to.
    pub sets: Sets,
    pub entities: Entities,
    pub timeouts: Timeouts,
    pub paces: BTreeMap<Place, Pace>,
    /// The states that have just come back and are owed something, each with the nanoseconds to add
    /// to its next `dt` so that those go on summing to its age.
    pub owed: BTreeMap<(Place, StateIx), i64>,
    /// The data of suspended states.
    pub suspended_data: Payloads,
    pub mail: Mailbox,
    pub messages: InFlight,
    /// The entities for which something may be held.
    pub holding: Vec<Entity>,
    /// How many things have begun to wait, which gives each its place in the order of arrival.
    pub arrivals: u64,
    pub requests: Requests,
}

impl Store {
    pub fn new<M: Machine>(shape: &Arc<Shape>, types: &Arc<Types>) -> Self {
        Self {
            time: Time::default(),
            sets: Sets::default(),
            entities: Entities::new(shape),
            timeouts: Timeouts::default(),
            paces: BTreeMap::new(),
            owed: BTreeMap::new(),
            suspended_data: Payloads::cloning(types),
            mail: Mailbox::new::<M>(shape, types),
            messages: InFlight::new(types),
            holding: Vec::new(),
            arrivals: 0,
            requests: Requests::default(),
        }
    }

    /// The active states of the entity at this place, the root first.
    #[inline]
    pub fn active(&self, place: Place) -> &[StateIx] {
        &self.sets[self.entities.active(place)]
    }

    #[inline]
    pub fn is_in(&self, place: Place, state: StateIx) -> bool {
        self.sets.has(self.entities.active(place), state)
    }

    /// The pace that a state of this entity follows, unless it is the machine's.
    #[inline]
    pub fn pace(&self, shape: &Shape, place: Place, state: StateIx) -> Option<&Pace> {
        let is_paced = self.entities.has(place, Flags::PACED) && !shape[state].ignores_pace;
        if is_paced { self.paces.get(&place) } else { None }
    }

    /// The nanoseconds that this tick covers for a state of this entity.
    #[inline]
    pub fn dt(&self, shape: &Shape, place: Place, state: StateIx) -> u64 {
        self.pace(shape, place, state).map_or(self.time.dt(), Pace::dt)
    }

    /// Forgets an entity, and drops the data and mail that were bound to its life.
    pub fn remove(&mut self, place: Place) {
        let mut lost = self.mail.delayed.drop_bound(place);
        if let Some(extras) = self.entities.extras_mut(place) {
            extras.waiting.retain(
                |_| false,
                |_, waiter| {
                    lost += u64::from(waiter.message.is_some());
                    self.messages.release(waiter.message);
                },
            );
            extras.stack.clear(|data| self.suspended_data.remove(data));
        }
        self.mail.dropped.undeliverable += lost;
        self.paces.remove(&place);
        let all_states = (place, StateIx::ROOT)..=(place, StateIx(u16::MAX));
        while let Some((&key, _)) = self.owed.range(all_states.clone()).next() {
            self.owed.remove(&key);
        }
        self.entities.remove(place);
    }

    /// Forgets the sets that nothing refers to. The others get new numbers.
    pub fn prune_sets(&mut self, shape: &Shape) {
        let old = core::mem::take(&mut self.sets);
        let mut renumbered = vec![None; old.len()];
        self.entities.map_sets(shape, |set: SetId| {
            *renumbered[set.index()].get_or_insert_with(|| self.sets.intern(&old[set]))
        });
    }
}
