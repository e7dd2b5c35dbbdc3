//! The requests phase: what the game, systems and conditions have asked for, in order of entity.

use super::{
    Rounds,
    round::ROUND,
    step::{Input, Step},
};
use crate::{
    base::{Cause, Machine, recycle},
    chart::Key,
    log::Fate,
    store::Request,
};
use alloc::vec::Vec;
use core::mem;

/// `order` is scratch space: for each request, its entity's id above its index.
pub(super) fn run<M: Machine>(rounds: &mut Rounds<'_, '_, M>, order: &mut Vec<u64>) {
    let store = &mut *rounds.game.store;
    store.time.is_early = false;
    let requests = &mut store.requests;
    if requests.list.is_empty() {
        return;
    }
    let keys = requests.list.iter().zip(0..);
    order.extend(keys.map(|(request, index)| u64::from(request.entity.id()) << 32 | index));
    order.sort_unstable();
    let has_rivals = order.windows(2).any(|pair| pair[0] >> 32 == pair[1] >> 32);
    let rivals = (0..order.len()).take_while(|_| has_rivals).filter(|&at| !is_only(order, at));
    requests.watch_only(rivals.map(|at| order[at] as u32));

    for (at, index) in order.iter().map(|&key| key as u32).enumerate() {
        if at % ROUND == 0 && rounds.game.is_crowd() {
            let requests = mem::take(&mut rounds.game.store.requests.list);
            rounds
                .game
                .prefetch(order[at..].iter().map(|&key| requests[key as u32 as usize].entity));
            rounds.game.store.requests.list = requests;
        }
        let requests = &rounds.game.store.requests;
        let Request { entity, way, message, is_void, .. } = requests.list[index as usize];
        let cause = way.map_or(Cause::Message, |way| way.cause(rounds.game.shape));
        let step = Step { entity, input: Input::Request(index), message, cause };
        if requests.is_stopped(index as usize) {
            rounds.pass(&step, Fate::TargetGone);
        } else if let Some(way) = way.filter(|_| !is_void && (!has_rivals || is_only(order, at))) {
            rounds.submit_fresh(step, Key::way(way));
        } else {
            rounds.submit(step);
        }
    }
    rounds.finish();
    rounds.game.store.requests.clear();
    recycle(order);
}

/// Whether the request at this place in the order is its entity's only one.
#[inline]
fn is_only(order: &[u64], at: usize) -> bool {
    let shares_entity =
        |other| order.get(other).is_some_and(|key: &u64| key >> 32 == order[at] >> 32);
    !shares_entity(at.wrapping_sub(1)) && !shares_entity(at + 1)
}
