//! In debug builds and small worlds, a check after each tick that all records of an entity agree.

use super::{Rounds, audit, game::Game};
use crate::{
    base::{Agent, Machine, Place},
    store::Flags,
};
use hecs::Entity;

const MOST_ENTITIES: usize = 64;

pub(super) fn run<M: Machine>(rounds: &mut Rounds<'_, '_, M>) {
    let Game { shape, store, .. } = &rounds.game;
    if store.entities.len() > MOST_ENTITIES || shape.states.len() > MOST_ENTITIES {
        return;
    }
    for state in shape.all() {
        let members = store.entities.iter().filter(|found| store.is_in(found.1, state));
        assert_eq!(
            members.count(),
            rounds.populations.count(state),
            "population of {}",
            shape[state].name
        );
    }
    store.entities.iter().for_each(|(entity, place)| check_record(&rounds.game, entity, place));
    // The game can cause this, by edits that leave the counts as they were, so it is only a fault.
    if !store.entities.iter().all(|(entity, place)| world_agrees(&rounds.game, entity, place)) {
        audit::repair(rounds);
    }
}

fn check_record<M: Machine>(game: &Game<'_, '_, M>, entity: Entity, place: Place) {
    let (shape, store) = (game.shape, &*game.store);
    assert!(
        !store.entities.has(place, Flags::BUSY.or(Flags::QUEUED)),
        "{entity:?} is still in a round"
    );
    let is_paced = store.entities.has(place, Flags::PACED);
    assert_eq!(is_paced, store.paces.contains_key(&place), "pace of {entity:?}");
    let waits = store.entities.extras(place).is_some_and(|extras| extras.waiting.len() > 0);
    assert!(!waits || store.entities.has(place, Flags::WAITING), "waiting mail of {entity:?}");
    for &edge in store.active(place).iter().flat_map(|&state| &shape[state].layout.timeouts) {
        let Some(due) = store.deadline(shape, place, edge).filter(|_| !is_paced && !waits) else {
            continue;
        };
        let mut scheduled = store.timeouts.schedule.iter();
        assert!(
            scheduled.any(|entry| entry == (due, (place, edge))),
            "{entity:?} has an unscheduled timeout"
        );
    }
}

fn world_agrees<M: Machine>(game: &Game<'_, '_, M>, entity: Entity, place: Place) -> bool {
    let (shape, active) = (game.shape, game.store.active(place));
    let Ok(found) = game.world.entity(entity) else { return true };
    let has = |id| found.component_types().any(|other| other == id);
    let mut types =
        active.iter().flat_map(|&state| [shape[state].marker, shape[state].data]).flatten();
    let state = found.get::<&Agent<M>>().map(|agent| agent.state().ix());
    types.all(|key| has(key.id))
        && shape.marked(found.component_types()).all(|state| active.contains(&state))
        && state == shape.first_leaf(active)
}
