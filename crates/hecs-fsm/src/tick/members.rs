//! Whom a system, update hook or condition is for in this tick, and with what `dt`.

use super::{Rounds, game::Game};
use crate::{
    base::{Delay, Machine, Place, Turn, recycle},
    chart::{Shape, Work},
    store::{Flags, Store, Time},
};
use alloc::vec::Vec;
use hecs::Entity;

#[derive(Default)]
pub(super) struct Members {
    /// Those that are visited one by one.
    pub listed: Vec<(Entity, f32)>,
    /// Those that are visited with their archetype, and are owed another `dt` than the tick's.
    pub owed: Vec<(Entity, f32)>,
    places: Vec<(Entity, Place)>,
}

impl Members {
    /// Lists everyone.
    pub fn list<M: Machine>(&mut self, rounds: &mut Rounds<'_, '_, M>, work: &Work) {
        rounds.game.discover();
        let Game { shape, store, homes, world, .. } = &mut rounds.game;
        let (Self { listed, places, .. }, state) = (&mut *self, work.state);
        let (table, archetypes) = ((*shape, &store.sets, &store.entities), (&**homes, &**world));
        let has_paces = !store.paces.is_empty() && !shape[state].ignores_pace;
        let is_normal = |place| !(has_paces && store.entities.has(place, Flags::PACED));
        let Some(period) = work.period else {
            let dt = |place| match store.entities.has(place, Flags::OWED) {
                true => dt_of(store, work, place, store.time.dt()),
                false => store.time.seconds,
            };
            let add = |entity, place| listed.extend(is_normal(place).then(|| (entity, dt(place))));
            rounds.populations.for_each_member(table, archetypes, (state, None), |_| true, add);
            return self.list_paced(shape, store, work);
        };
        let wanted = (state, Some(shape[state].layout.words.start + work.word));
        let add = |entity, place| places.extend(is_normal(place).then_some((entity, place)));
        match Turn::of(period, store.time.before, store.time.now) {
            Some(turn) => {
                let sieve = |id| turn.includes(id);
                rounds.populations.for_each_member(table, archetypes, wanted, sieve, add)
            }
            None => rounds.populations.for_each_member(table, archetypes, wanted, |_| true, add),
        }
        if has_paces || !store.timeouts.postponed.is_empty() || !store.owed.is_empty() {
            add_irregular_turns(shape, store, work, period, places);
        }
        let now = store.time.now;
        listed.extend(places.iter().map(|&(entity, place)| {
            let mut times = store.entities.times_mut(shape, place, state);
            let dt = Time::seconds(times.since_run(work.word, now).0);
            times.set_run(work.word, now.nanos, true);
            (entity, dt)
        }));
        recycle(places);
    }

    /// For work without a period: lists those that have a pace of their own and are not frozen.
    pub fn list_paced(&mut self, shape: &Shape, store: &Store, work: &Work) {
        for (&place, pace) in store.paces.iter().take_while(|_| !shape[work.state].ignores_pace) {
            if !pace.is_frozen() && store.is_in(place, work.state) {
                let dt = dt_of(store, work, place, pace.dt());
                self.listed.extend(store.entities.entity(place).map(|entity| (entity, dt)));
            }
        }
    }

    /// For work without a period: notes those at the machine's pace that have just been resumed.
    pub fn note_owed(&mut self, shape: &Shape, store: &Store, work: &Work) {
        for &(place, state) in store.owed.keys().filter(|owed| owed.1 == work.state) {
            if store.is_in(place, state) && store.pace(shape, place, state).is_none() {
                let dt = dt_of(store, work, place, store.time.dt());
                self.owed.extend(store.entities.entity(place).map(|entity| (entity, dt)));
            }
        }
    }
}

fn dt_of(store: &Store, work: &Work, place: Place, dt: u64) -> f32 {
    let owed = store.owed.get(&(place, work.state)).copied().unwrap_or(0);
    Time::seconds(dt.saturating_add_signed(owed))
}

/// Adds those whose own clock says that it is their turn, those that a timeout is about to take
/// away before their first, and those that have come back after missing several.
fn add_irregular_turns(
    shape: &Shape,
    store: &Store,
    work: &Work,
    period: Delay,
    places: &mut Vec<(Entity, Place)>,
) {
    let state = work.state;
    let member = |place| {
        let is_frozen = store.pace(shape, place, state).is_some_and(|pace| pace.is_frozen());
        let entity =
            store.entities.entity(place).filter(|_| store.is_in(place, state) && !is_frozen);
        entity.map(|entity| (entity, place))
    };
    for (&place, pace) in store.paces.iter().take_while(|_| !shape[state].ignores_pace) {
        let turn = Turn::of(period, pace.before, pace.now);
        places.extend(member(place).filter(|it| turn.is_none_or(|turn| turn.includes(it.0.id()))));
    }
    let regular = places.len();
    for &(_, place, edge) in &store.timeouts.postponed {
        let has_run =
            || store.entities.times(shape, place, state).since_run(work.word, store.time.now).1;
        places.extend(
            member(place).filter(|_| shape.contains(shape[edge].source, state) && !has_run()),
        );
    }
    for &(place, _) in store.owed.keys().filter(|owed| owed.1 == state) {
        places.extend(member(place).filter(|_| store.is_starved(shape, place, work)));
    }
    if places.len() > regular {
        places.sort_unstable_by_key(|found| found.1);
        places.dedup();
    }
}
