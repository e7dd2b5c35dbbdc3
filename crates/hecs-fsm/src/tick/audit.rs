//! Catching up with what the game has done to the world: despawns, and edits by hand.
//!
//! hecs announces neither. Counting the archetypes in use shows that something has happened, and
//! only then are entities looked at.

use super::{Rounds, game::Game};
use crate::{
    base::{Agent, Cause, FaultKind, Machine, Place, Start, StateIx},
    chart::PlanId,
    hooks::Situation,
    mail::Order,
    moves::{self, Homes},
};
use alloc::vec::Vec;
use core::mem;
use hecs::Entity;

/// In a world with far more archetypes than are in use, the empty ones are counted this seldom.
const TICKS_BETWEEN_FULL_COUNTS: u64 = 64;

impl<M: Machine> Rounds<'_, '_, M> {
    /// Makes the machine's records and the world agree. The round must be empty.
    pub fn audit(&mut self) {
        self.game.is_unaudited = false;
        if mem::take(&mut self.game.is_suspect) {
            investigate(self);
            repair(self);
        } else {
            count(self);
        }
    }
}

#[inline]
fn count<M: Machine>(rounds: &mut Rounds<'_, '_, M>) {
    rounds.game.discover();
    let Game { store, homes, world, .. } = &mut rounds.game;
    if store.entities.len() == 0 {
        // With nobody running, nothing would show that this is another world.
        let starting = world.query_mut::<&Start<M>>().into_iter().len();
        if starting + world.query_mut::<&Agent<M>>().into_iter().len() > 0 {
            investigate(rounds);
        }
        return;
    }
    let shortfall = rounds.populations.shortfall::<M>(homes, world);
    let counts_all = homes.len() <= 4 * rounds.populations.occupied() + 64
        || store.time.now.ticks % TICKS_BETWEEN_FULL_COUNTS == 0;
    match shortfall {
        Some(0) if !counts_all || homes.total(world) == store.entities.len() => {}
        Some(missing @ 1..) if missing < store.entities.len() && find_recent(rounds, missing) => {}
        _ => investigate(rounds),
    }
}

/// Looks for the despawned where they most likely are: at the end of hecs' free list, and under the
/// ids of newcomers, which lie at the end of their archetypes. Returns whether that accounts for all that are missing.
fn find_recent<M: Machine>(rounds: &mut Rounds<'_, '_, M>, missing: usize) -> bool {
    let Game { store, homes, world, .. } = &rounds.game;
    let (free, recent) = (world.freelist(), 4 * missing + 16);
    // Skipping along the list may take a step for each id.
    let skipped = free.len().saturating_sub(recent);
    let free = free.take(if skipped > store.entities.len() { 0 } else { usize::MAX }).skip(skipped);
    let despawned =
        |id| store.entities.by_id(id).filter(|found| !world.satisfies::<&Agent<M>>(found.0));
    let mut gone: Vec<_> =
        free.map(Entity::id).chain(homes.starting(world)).filter_map(despawned).collect();
    if gone.len() < missing && world.archetypes().len() * recent < store.entities.len() {
        let newest =
            world.archetypes().flat_map(|archetype| archetype.ids().iter().rev().take(recent));
        gone.extend(newest.copied().filter_map(despawned));
        gone.sort_unstable();
        gone.dedup();
    }
    gone.len() == missing && {
        note_despawns(rounds, &mut gone);
        agrees(rounds)
    }
}

fn note_despawns<M: Machine>(rounds: &mut Rounds<'_, '_, M>, gone: &mut [(Entity, Place)]) {
    gone.sort_unstable();
    gone.iter().for_each(|&(entity, place)| rounds.note_despawn(entity, place, PlanId::NONE));
}

fn agrees<M: Machine>(rounds: &mut Rounds<'_, '_, M>) -> bool {
    rounds.game.discover();
    rounds.populations.shortfall::<M>(rounds.game.homes, rounds.game.world) == Some(0)
}

#[cold]
fn investigate<M: Machine>(rounds: &mut Rounds<'_, '_, M>) {
    let Game { store, homes, world, .. } = &mut rounds.game;
    let agents = world.view_mut::<&Agent<M>>();
    let mut gone: Vec<_> =
        store.entities.iter().filter(|found| !agents.contains(found.0)).collect();
    let count = world.query_mut::<&Agent<M>>().into_iter().len();
    if count == 0 || count != homes.total(world) {
        **homes = Homes::default();
    }
    note_despawns(rounds, &mut gone);
    if !agrees(rounds) || count != rounds.game.store.entities.len() {
        repair(rounds);
    }
}

/// Makes every entity's markers and data agree with the entity table, and reports each that did not.
#[cold]
pub(super) fn repair<M: Machine>(rounds: &mut Rounds<'_, '_, M>) {
    let agents = rounds.game.world.query_mut::<(Entity, &Agent<M>)>().into_iter();
    let mut agents: Vec<_> = agents.map(|(entity, agent)| (entity, *agent)).collect();
    agents.sort_unstable_by_key(|found| found.0);
    for (entity, agent) in agents {
        let Game { chart, shape, store, log, world, .. } = &mut rounds.game;
        let mut editor = rounds.moves.editor(&chart.components, world);
        let Some(place) = store.entities.find(entity) else {
            let state = shape.resolve(agent.state().into()).ok();
            log.fault(shape, entity, state.unwrap_or(StateIx::ROOT), FaultKind::ForeignAgent);
            editor.strip::<M>(shape, entity);
            if !world.satisfies::<&Start<M>>(entity) {
                let start =
                    state.map_or_else(Start::<M>::default, |state| Start::at(shape.id(state)));
                moves::set(world, entity, Some(start));
            }
            continue;
        };
        let leaf = shape.first_leaf(store.active(place)).unwrap_or(StateIx::ROOT);
        if agent.state() != shape.id(leaf) {
            log.fault(shape, entity, leaf, FaultKind::ForeignAgent);
            moves::set(
                editor.world,
                entity,
                Some(Agent::<M>::new(shape.tag, leaf, StateIx::ROOT, store.time.now)),
            );
        }
        editor.set_markers(shape, entity, store.active(place), |state, added| {
            log.fault(
                shape,
                entity,
                state,
                if added { FaultKind::MarkerMissing } else { FaultKind::MarkerStray },
            );
        });
        rebuild_data(rounds, entity, place);
    }
    *rounds.game.homes = Homes::default();
    agrees(rounds);
    rounds.finish_orders();
}

/// Builds again the data that an entity's states lack. If that cannot be done, it restarts.
fn rebuild_data<M: Machine>(rounds: &mut Rounds<'_, '_, M>, entity: Entity, place: Place) {
    let (chart, game) = (rounds.game.chart, &mut rounds.game);
    for state in game.store.sets.shared(game.store.entities.active(place)).iter().copied() {
        let Some(data) = game.shape[state].data else { continue };
        if !game
            .world
            .entity(entity)
            .is_ok_and(|found| found.component_types().all(|id| id != data.id))
        {
            continue;
        }
        game.fault(entity, state, FaultKind::DataMissing);
        let (situation, values) =
            (Situation::new(entity, place, None, Cause::Force), &mut rounds.moves.data.values);
        let build = chart.behavior.states[state.index()].data.as_ref();
        let built = build
            .and_then(|build| game.lend(&situation, state, |cx| build(cx, values)).ok().flatten());
        game.output.raised.clear();
        game.output.payloads.clear();
        match built {
            Some(slot) => {
                rounds.moves.editor(&chart.components, game.world).put_data(entity, state, slot)
            }
            None => return game.output.orders.push((entity, Order::Restart, game.store.mail.seen)),
        }
    }
}
