//! The systems phase: systems and update hooks, then conditions.

use super::{Rounds, game::Game};
use crate::{
    base::{Cause, Delay, FaultKind, Machine, Place, Slot, StateIx, Turn, recycle},
    chart::{Way, Work},
    hooks::{Act, Effects, Hook, Job, LoopScratch, Pass, Situation, SystemLoop, Whole},
    mail::Message,
    store::{Flags, Request, Store, Time},
};
use alloc::vec::Vec;
use hecs::Entity;

/// With this many archetypes for each member, looking the members up beats a query.
const ARCHETYPES_PER_LOOKUP: usize = 16;

#[derive(Default)]
pub(super) struct Scratch {
    /// The entities that the work is for, each with its `dt`, but for those in whole archetypes.
    listed: Vec<(Entity, f32)>,
    places: Vec<(Entity, Place)>,
    loops: LoopScratch,
    /// For each act: its sender's id, its part of the loop and its index there.
    order: Vec<(u32, u32, u32)>,
}

pub(super) fn run<M: Machine>(rounds: &mut Rounds<'_, '_, M>, scratch: &mut Scratch) {
    let (chart, shape) = (rounds.game.chart, rounds.game.shape);
    for (index, job) in &chart.behavior.jobs {
        let work = &shape.work[*index];
        if rounds.populations.count(work.state) == 0 {
            continue;
        }
        #[cfg(feature = "tracing")]
        let _span = tracing::trace_span!("system", state = &*shape[work.state].name).entered();
        match job {
            Job::Loop(each) => run_loop(rounds, scratch, work, each),
            Job::Update(hook) => run_updates(rounds, scratch, work, hook),
            Job::Poll => {
                list(rounds, scratch, work);
                scratch
                    .listed
                    .iter()
                    .for_each(|listed| request_edge(&mut rounds.game, work, listed.0, None));
            }
        }
        if !scratch.listed.is_empty() {
            recycle(&mut scratch.listed);
        }
    }
    if !rounds.game.store.owed.is_empty() {
        rounds.game.store.owed.clear();
    }
    rounds.game.store.time.is_early = false;
}

/// Lists everyone whom the work is for in this tick.
fn list<M: Machine>(rounds: &mut Rounds<'_, '_, M>, scratch: &mut Scratch, work: &Work) {
    rounds.game.discover();
    let Game { shape, store, homes, world, .. } = &mut rounds.game;
    let (Scratch { listed, places, .. }, state) = (scratch, work.state);
    let (table, archetypes) = ((*shape, &store.sets, &store.entities), (&**homes, &**world));
    let has_paces = !store.paces.is_empty() && !shape[state].ignores_pace;
    let is_normal = |place| !(has_paces && store.entities.has(place, Flags::PACED));
    let Some(period) = work.period else {
        let dt = store.time.seconds;
        rounds.populations.for_each_member(
            table,
            archetypes,
            state,
            |_| true,
            |entity, place| {
                if is_normal(place) {
                    listed.push((
                        entity,
                        if store.owed.is_empty() {
                            dt
                        } else {
                            dt_of(store, work, place, store.time.dt())
                        },
                    ));
                }
            },
        );
        return list_paced(&rounds.game, work, listed);
    };
    let add = |entity, place| places.extend(is_normal(place).then_some((entity, place)));
    match Turn::of(period, store.time.before, store.time.now) {
        Some(turn) => rounds.populations.for_each_member(
            table,
            archetypes,
            state,
            |id| turn.includes(id),
            add,
        ),
        None => rounds.populations.for_each_member(table, archetypes, state, |_| true, add),
    }
    if has_paces || !store.timeouts.postponed.is_empty() {
        add_irregular_turns(&rounds.game, work, period, places);
    }
    let Game { shape, store, .. } = &mut rounds.game;
    for &(entity, place) in &*places {
        let (now, mut times) = (store.time.now, store.entities.times_mut(shape, place, state));
        listed.push((entity, Time::seconds(times.since_run(work.word, now).0)));
        times.set_run(work.word, now.nanos, true);
    }
    recycle(places);
}

fn dt_of(store: &Store, work: &Work, place: Place, dt: u64) -> f32 {
    Time::seconds(
        dt.saturating_add_signed(store.owed.get(&(place, work.state)).copied().unwrap_or(0)),
    )
}

/// Lists the members that have a pace of their own and are not frozen, for work without a period.
fn list_paced<M: Machine>(game: &Game<'_, '_, M>, work: &Work, listed: &mut Vec<(Entity, f32)>) {
    let store = &*game.store;
    for (&place, pace) in store.paces.iter().take_while(|_| !game.shape[work.state].ignores_pace) {
        if !pace.is_frozen() && store.active(place).contains(&work.state) {
            listed.extend(
                store
                    .entities
                    .entity(place)
                    .map(|entity| (entity, dt_of(store, work, place, pace.dt()))),
            );
        }
    }
}

/// Adds those whose own clock says that it is their turn, and those that a timeout is about to take
/// away before their first.
fn add_irregular_turns<M: Machine>(
    game: &Game<'_, '_, M>,
    work: &Work,
    period: Delay,
    places: &mut Vec<(Entity, Place)>,
) {
    let (shape, store, state) = (game.shape, &*game.store, work.state);
    let member = |place| {
        let is_frozen = store.pace(shape, place, state).is_some_and(|pace| pace.is_frozen());
        store.entities.entity(place).filter(|_| store.active(place).contains(&state) && !is_frozen)
    };
    for (&place, pace) in store.paces.iter().take_while(|_| !shape[state].ignores_pace) {
        let is_turn = |entity: &Entity| {
            Turn::of(period, pace.before, pace.now).is_none_or(|turn| turn.includes(entity.id()))
        };
        places.extend(member(place).filter(is_turn).map(|entity| (entity, place)));
    }
    let regular = places.len();
    for &(_, place, edge) in &store.timeouts.postponed {
        let has_run =
            || store.entities.times(shape, place, state).since_run(work.word, store.time.now).1;
        let leaving =
            member(place).filter(|_| shape.contains(shape[edge].source, state) && !has_run());
        places.extend(leaving.map(|entity| (entity, place)));
    }
    if places.len() > regular {
        places.sort_unstable_by_key(|found| found.1);
        places.dedup();
    }
}

fn run_loop<M: Machine>(
    rounds: &mut Rounds<'_, '_, M>,
    scratch: &mut Scratch,
    work: &Work,
    each: &SystemLoop<M>,
) {
    let (shape, state, store) = (rounds.game.shape, work.state, &*rounds.game.store);
    let mut expected = rounds.populations.count(state);
    let is_whole = work.period.is_none()
        && (shape[state].marker.is_some() || state == StateIx::ROOT)
        && expected * ARCHETYPES_PER_LOOKUP >= rounds.game.homes.len()
        && (store.owed.is_empty() || !store.owed.keys().any(|owed| owed.1 == state));
    let has_paces = !store.paces.is_empty() && !shape[state].ignores_pace;
    if !is_whole {
        list(rounds, scratch, work);
        expected = scratch.listed.len();
    } else if has_paces {
        list_paced(&rounds.game, work, &mut scratch.listed);
        let frozen = store.paces.iter().filter(|paced| paced.1.is_frozen());
        expected -= frozen.filter(|paced| store.active(*paced.0).contains(&state)).count();
    }
    if expected == 0 {
        return;
    }
    let Game { store, world, context, .. } = &mut rounds.game;
    let is_chosen = |entity| {
        store.entities.find(entity).is_some_and(|place| {
            store.active(place).contains(&state)
                && !(has_paces && store.entities.has(place, Flags::PACED))
        })
    };
    let whole = match is_whole {
        false => Whole::None,
        true if has_paces || !(each.is_typed || state == StateIx::ROOT) => Whole::Where(&is_chosen),
        true => Whole::All,
    };
    let pass =
        Pass { clock: store.time.now, whole, dt: store.time.seconds, listed: &scratch.listed };
    if (each.run)(world, context, pass, &mut scratch.loops) != expected {
        if is_whole {
            scratch.listed.clear();
            list(rounds, scratch, work);
        }
        report_unmatched(&mut rounds.game, &mut scratch.listed, state, each);
    }
    let has_effects =
        |part: &Effects| !part.acts.is_empty() || !part.hits.is_empty() || part.mistake.is_some();
    if scratch.loops.effects.iter().any(has_effects) {
        apply_effects(&mut rounds.game, scratch, work);
        rounds.finish_orders();
    }
}

#[cold]
fn report_unmatched<M: Machine>(
    game: &mut Game<'_, '_, M>,
    listed: &mut [(Entity, f32)],
    state: StateIx,
    each: &SystemLoop<M>,
) {
    listed.sort_unstable_by_key(|listed| listed.0);
    for &(entity, _) in &*listed {
        if game.is_alive(entity) && !(each.matches)(game.world, entity) {
            game.fault(entity, state, FaultKind::MissingComponent(each.query));
        }
    }
}

/// In order of sender, so that neither hecs' order nor the threads can be seen in the result.
fn apply_effects<M: Machine>(game: &mut Game<'_, '_, M>, scratch: &mut Scratch, work: &Work) {
    let (Scratch { loops: LoopScratch { effects, .. }, order, .. }, shape) = (scratch, game.shape);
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
            Act::Found(slot) => {
                let found = adopt(slot);
                request_edge(game, work, sender, found);
            }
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
    for part in effects {
        part.hits.iter().for_each(|&entity| request_edge(game, work, entity, None));
        part.clear();
    }
}

fn run_updates<M: Machine>(
    rounds: &mut Rounds<'_, '_, M>,
    scratch: &mut Scratch,
    work: &Work,
    hook: &Hook<M>,
) {
    list(rounds, scratch, work);
    scratch.listed.sort_unstable_by_key(|listed| listed.0);
    for &(entity, dt) in &scratch.listed {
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

#[inline]
fn request_edge<M: Machine>(
    game: &mut Game<'_, '_, M>,
    work: &Work,
    entity: Entity,
    message: Option<Message>,
) {
    let request = work
        .edge
        .map(|edge| Request { message, ..Request::of(game.shape, entity, Way::Edge(edge)) });
    game.store.requests.list.extend(request);
}
