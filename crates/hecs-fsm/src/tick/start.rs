//! The start phase: newcomers start, queued orders are carried out, and paces take effect.

use super::{Rounds, game::Game};
use crate::{
    base::{Agent, Cause, FaultKind, Machine, Paced, Place, Start, StateIx},
    mail::{Class, FULL_PACE, Mark, Order},
    moves::{self, Lookup},
    store::{Flags, Pace, Store},
};
use alloc::vec::Vec;
use hecs::Entity;

pub(super) fn run<M: Machine>(rounds: &mut Rounds<'_, '_, M>) {
    rounds.audit();
    if !rounds.game.store.paces.is_empty() && rounds.game.store.time.is_mid_tick {
        skip_frozen(&mut rounds.game);
    }
    // A stop from another machine is for the life that was running when it was given.
    if rounds.game.store.mail.queue.is_mixed {
        take_orders(rounds, |order, is_running| order == Order::Stop && is_running);
    }
    if rounds.game.is_anyone_starting() {
        let joining = rounds.game.world.query_mut::<Entity>().with::<&Start<M>>();
        let mut joining: Vec<_> = joining.into_iter().collect();
        joining.sort_unstable();
        rounds.start(&joining, Cause::Start);
    }
    if rounds.game.store.mail.queue.is_mixed {
        take_orders(rounds, |_, _| true);
    }
    // From here on, whatever the game has sent is for a life that has begun.
    rounds.game.store.mail.seen = rounds.game.began;
    if !rounds.game.store.paces.is_empty() && rounds.game.store.time.is_mid_tick {
        keep_paces(&mut rounds.game);
    }
}

/// Carries out the queued orders that are `due`, given whether their entity is running.
fn take_orders<M: Machine>(rounds: &mut Rounds<'_, '_, M>, due: fn(Order, bool) -> bool) {
    let mail = &rounds.game.store.mail;
    for index in 0..(mail.sealed.queued - mail.first) as usize {
        let game = &mut rounds.game;
        let mail = &mut game.store.mail;
        if mail.queue.classes[index] != Class::Order {
            continue;
        }
        let (entity, slot) = (mail.queued_target(index), mail.queue.slots[index]);
        let place = game.store.entities.find(entity);
        let order = mail.queue.payloads.get(slot).and_then(|order| order.downcast_ref().copied());
        let Some(order) = order.filter(|&order| due(order, place.is_some())) else { continue };
        mail.queue.payloads.remove(slot);
        let after = Mark { queued: mail.first + index as u64, delayed: mail.seen.delayed };
        mail.queue.set_gone(index);
        match (order, place) {
            (Order::Recall(handle), _) if game.store.mail.cancel(handle) => {}
            (Order::Pace(rate), Some(place)) => set_pace(game, entity, place, rate),
            (_, None) if game.has_other_machine(entity) => {
                let name = match order {
                    Order::Stop => "stop",
                    Order::Restart => "restart",
                    Order::Despawn => "despawn",
                    Order::Pace(_) => "set_pace",
                    Order::Recall(_) => "cancel",
                };
                game.fault(entity, StateIx::ROOT, FaultKind::OtherMachine(name));
            }
            (Order::Pace(_) | Order::Recall(_), _) => {}
            _ => {
                game.output.orders.push((entity, order, after));
                rounds.finish_orders();
                rounds.finish_restarts();
            }
        }
    }
}

fn set_pace<M: Machine>(game: &mut Game<'_, '_, M>, entity: Entity, place: Place, rate: u32) {
    let (store, is_paced) = (&mut *game.store, rate != FULL_PACE);
    if is_paced {
        store.paces.entry(place).or_insert(Pace::new(rate, store.time.before)).rate = rate;
    } else if store.paces.remove(&place).is_some() {
        for index in 0..store.active(place).len() {
            let state = store.active(place)[index];
            store.reschedule(game.shape, place, state);
            store.note_return(game.shape, place, state, 0);
        }
    }
    if store.entities.has(place, Flags::PACED) != is_paced {
        store.entities.set(place, Flags::PACED, is_paced);
        moves::set(game.world, entity, is_paced.then(Paced::<M>::default));
    }
}

/// Keeps the timeouts of states that were frozen in the last tick waiting for their work's first run.
fn skip_frozen<M: Machine>(game: &mut Game<'_, '_, M>) {
    let (shape, Store { time, paces, entities, sets, .. }) = (game.shape, &mut *game.store);
    for (&place, _) in paces.iter().filter(|paced| paced.1.is_frozen()) {
        for &state in sets[entities.active(place)].iter().filter(|&&it| !shape[it].ignores_pace) {
            entities.times_mut(shape, place, state).skip_run(time.half_ticks());
        }
    }
}

/// Moves each paced entity's times by what its clock has lost or gained in this tick.
fn keep_paces<M: Machine>(game: &mut Game<'_, '_, M>) {
    let (shape, Store { time, paces, entities, sets, .. }) = (game.shape, &mut *game.store);
    let mut agents = Lookup::<&mut Agent<M>>::new(game.world, paces.len());
    for (&place, pace) in paces {
        let lag = pace.advance(time.now.since(time.before));
        let Some(agent) = entities.entity(place).and_then(|entity| agents.get(entity)) else {
            continue;
        };
        // One that has started in this phase has no past to stretch.
        if agent.in_state_for(time.now).ticks == 0 {
            continue;
        }
        if !shape[agent.state().ix()].ignores_pace {
            agent.set_entered(agent.entered(time.now).shifted(lag));
        }
        for &state in
            sets[entities.active(place)].iter().filter(|&&state| !shape[state].ignores_pace)
        {
            entities.times_mut(shape, place, state).shift(lag);
        }
    }
}
