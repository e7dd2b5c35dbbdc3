//! The systems phase: systems and update hooks, then conditions.

use super::{Rounds, game::Game, members::Members};
use crate::{
    base::{Cause, FaultKind, Machine, Slot, StateIx, recycle},
    chart::{Shape, Way, Work},
    hooks::{Act, Effects, Hook, Job, LoopScratch, Pass, Situation, SystemLoop, Whole},
    mail::Message,
    store::{Flags, Request, Requests, Store},
};
use alloc::vec::Vec;
use hecs::Entity;

/// With this many archetypes for each member, looking the members up beats a query.
const ARCHETYPES_PER_LOOKUP: usize = 16;

#[derive(Default)]
pub(super) struct Scratch {
    members: Members,
    loops: LoopScratch,
    /// For each act: its sender's id, its part of the loop and its index there.
    order: Vec<(u32, u32, u32)>,
}

pub(super) fn run<M: Machine>(rounds: &mut Rounds<'_, '_, M>, scratch: &mut Scratch) {
    let (chart, shape) = (rounds.game.chart, rounds.game.shape);
    for (index, job) in &chart.behavior.jobs {
        let work = &shape.work[*index];
        let count = rounds.populations.count(work.state);
        if count == 0 {
            continue;
        }
        #[cfg(feature = "tracing")]
        let _span = tracing::trace_span!("system", state = &*shape[work.state].name).entered();
        match job {
            Job::Loop(each) => run_loop(rounds, scratch, work, each, count),
            Job::Update(hook) => run_updates(rounds, &mut scratch.members, work, hook),
            Job::Poll => poll(rounds, &mut scratch.members, work),
        }
        if !scratch.members.listed.is_empty() {
            recycle(&mut scratch.members.listed);
        }
    }
    if !rounds.game.store.owed.is_empty() {
        rounds.game.store.clear_owed();
    }
    rounds.game.store.time.is_early = false;
}

/// `count` is the population of the work's state.
#[inline]
fn run_loop<M: Machine>(
    rounds: &mut Rounds<'_, '_, M>,
    scratch: &mut Scratch,
    work: &Work,
    each: &SystemLoop<M>,
    count: usize,
) {
    let Game { store, world, context, homes, .. } = &mut rounds.game;
    let is_whole = work.period.is_none() && count * ARCHETYPES_PER_LOOKUP >= homes.len();
    let is_plain = store.paces.is_empty() && store.owed.is_empty();
    if is_whole && is_plain && (each.is_typed || work.state == StateIx::ROOT) {
        let (clock, dt) = (store.time.now, store.time.seconds);
        let pass = Pass { clock, whole: Whole::All, dt, is_sieved: false, listed: &[] };
        if (each.run)(world, context, &pass, &mut scratch.loops) != count {
            report_unmatched(rounds, &mut scratch.members, work, each, true);
        }
    } else if !run_for_members(rounds, scratch, work, each, is_whole) {
        return;
    }
    let has_effects =
        |part: &Effects| !part.acts.is_empty() || !part.hits.is_empty() || part.mistake.is_some();
    if scratch.loops.effects.iter().any(has_effects) {
        apply_effects(&mut rounds.game, scratch, work);
        rounds.finish_orders();
    }
}

/// Runs a loop whose types do not say all about whom it is for. Returns false if it is for nobody.
#[inline(never)]
fn run_for_members<M: Machine>(
    rounds: &mut Rounds<'_, '_, M>,
    Scratch { members, loops, .. }: &mut Scratch,
    work: &Work,
    each: &SystemLoop<M>,
    is_whole: bool,
) -> bool {
    let (shape, state, store) = (rounds.game.shape, work.state, &*rounds.game.store);
    let is_whole = is_whole && (shape[state].marker.is_some() || state == StateIx::ROOT);
    let has_paces = !store.paces.is_empty() && !shape[state].ignores_pace;
    let expected = if is_whole {
        members.list_paced(shape, store, work);
        members.note_owed(shape, store, work);
        let frozen = store.paces.iter().filter(|paced| has_paces && paced.1.is_frozen());
        rounds.populations.count(state)
            - frozen.filter(|paced| store.is_in(*paced.0, state)).count()
    } else {
        members.list(rounds, work);
        members.listed.len()
    };
    if expected == 0 {
        return false;
    }
    let Game { store, world, context, .. } = &mut rounds.game;
    let is_chosen = |entity| {
        store.entities.find(entity).is_some_and(|place| {
            store.is_in(place, state) && !(has_paces && store.entities.has(place, Flags::PACED))
        })
    };
    let whole = match is_whole {
        false => Whole::None,
        true if has_paces || !(each.is_typed || state == StateIx::ROOT) => Whole::Where(&is_chosen),
        true => Whole::All,
    };
    let (clock, dt) = (store.time.now, store.time.seconds);
    let pass =
        Pass { clock, whole, dt, is_sieved: !members.owed.is_empty(), listed: &members.listed };
    loops.dts.set(&members.owed);
    if (each.run)(world, context, &pass, loops) != expected {
        report_unmatched(rounds, members, work, each, is_whole);
    }
    loops.dts.unset(&members.owed);
    recycle(&mut members.owed);
    true
}

#[inline(never)]
fn poll<M: Machine>(rounds: &mut Rounds<'_, '_, M>, members: &mut Members, work: &Work) {
    members.list(rounds, work);
    let everyone = members.listed.iter().map(|listed| (listed.0, None));
    request_edge(&mut rounds.game.store.requests, rounds.game.shape, work, everyone);
}

#[cold]
fn report_unmatched<M: Machine>(
    rounds: &mut Rounds<'_, '_, M>,
    members: &mut Members,
    work: &Work,
    each: &SystemLoop<M>,
    was_whole: bool,
) {
    if was_whole {
        members.listed.clear();
        members.list(rounds, work);
    }
    let (game, listed, state) = (&mut rounds.game, &mut members.listed, work.state);
    listed.sort_unstable_by_key(|listed| listed.0);
    for &(entity, _) in &*listed {
        if game.is_alive(entity) && !(each.matches)(game.world, entity) {
            game.fault(entity, state, FaultKind::MissingComponent(each.query));
        }
    }
}

#[inline(never)]
fn apply_effects<M: Machine>(game: &mut Game<'_, '_, M>, scratch: &mut Scratch, work: &Work) {
    let (Scratch { loops: LoopScratch { effects, .. }, order, .. }, shape) = (scratch, game.shape);
    if effects.iter().any(|part| !part.acts.is_empty() || part.mistake.is_some()) {
        apply_acts(game, effects, order, work);
    }
    for part in effects {
        let is_crowd = game.is_crowd();
        let Store { requests, entities, .. } = &mut *game.store;
        if is_crowd {
            entities.prefetch(part.hits.iter().filter_map(|&id| entities.place_of(id)));
        }
        let hits = part.hits.iter().filter_map(|&id| Some((entities.by_id(id)?.0, None)));
        request_edge(requests, shape, work, hits);
        part.clear();
    }
}

/// In order of sender, so that neither hecs' order nor the threads can be seen in the result.
#[inline(never)]
fn apply_acts<M: Machine>(
    game: &mut Game<'_, '_, M>,
    effects: &mut [Effects],
    order: &mut Vec<(u32, u32, u32)>,
    work: &Work,
) {
    let shape = game.shape;
    for (part, effects) in (0..).zip(effects.iter()) {
        order.extend((0..).zip(&effects.acts).map(|(index, act)| (act.0.id(), part, index)));
    }
    order.sort_unstable();
    let before = game.store.mail.mark();
    for &(_, part, index) in order.iter() {
        let Effects { acts, payloads, .. } = &mut effects[part as usize];
        let ((sender, act), Store { mail, messages, requests, entities, .. }) =
            (acts[index as usize], &mut *game.store);
        let mut adopt = |slot: Slot| Some(messages.adopt(payloads, slot, shape));
        match act {
            Act::Raise(slot) => requests.list.push(raised(sender, work.state, adopt(slot))),
            Act::Found(slot) => request_edge(requests, shape, work, [(sender, adopt(slot))]),
            Act::Send(target, class, slot) => mail.transfer(target, class, payloads, slot),
            Act::SendAfter(target, delay, slot) => {
                let slot = payloads.move_to(slot, &mut mail.delayed.payloads);
                mail.delay(target, delay, slot);
            }
            Act::Order(target, order) => {
                game.output.order::<M>(game.world, entities, mail, target, order)
            }
            Act::Request(to) => match shape.resolve(to) {
                Ok(to) => requests.list.push(Request::of(
                    shape,
                    sender,
                    Way::Request { from: work.state, to },
                )),
                Err(kind) => game.fault(sender, work.state, kind),
            },
        }
    }
    recycle(order);
    game.note_early(before..game.store.mail.mark());
    if let Some(mistake) = effects.iter_mut().filter_map(|part| part.mistake.take()).last() {
        game.log.faults.push(None, shape.name(work.state), mistake);
    }
}

#[inline(never)]
fn run_updates<M: Machine>(
    rounds: &mut Rounds<'_, '_, M>,
    members: &mut Members,
    work: &Work,
    hook: &Hook<M>,
) {
    members.list(rounds, work);
    members.listed.sort_unstable_by_key(|listed| listed.0);
    for &(entity, dt) in &members.listed {
        let game = &mut rounds.game;
        let Some(place) = game.store.entities.find(entity) else { continue };
        game.call_with(&Situation::new(entity, place, None, Cause::Condition), work.state, |cx| {
            cx.dt = dt;
            hook(cx)
        });
        for (_, slot) in game.output.raised.drain(..) {
            let message = game.store.messages.adopt(&mut game.output.payloads, slot, game.shape);
            game.store.requests.list.push(raised(entity, work.state, Some(message)));
        }
        rounds.finish_orders();
    }
}

fn raised(entity: Entity, source: StateIx, message: Option<Message>) -> Request {
    Request { entity, source, way: None, message, competes: false, is_void: false }
}

/// Requests the edge that `work` polls for each of these, with what its condition has found.
#[inline]
fn request_edge(
    requests: &mut Requests,
    shape: &Shape,
    work: &Work,
    hits: impl IntoIterator<Item = (Entity, Option<Message>)>,
) {
    let Some(edge) = work.edge else { return };
    let request = Request::of(shape, Entity::DANGLING, Way::Edge(edge));
    requests.list.extend(hits.into_iter().map(|(entity, message)| Request {
        entity,
        message,
        ..request
    }));
}
