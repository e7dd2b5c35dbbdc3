//! Batch moves give what single moves give.

use crate::game::*;
use std::{cell::Cell, sync::Arc};

thread_local! {
    /// How many parcels have been made empty, which only a batch move does.
    static HUSKS: Cell<usize> = const { Cell::new(0) };
}

struct Parcel(Option<(String, Arc<()>)>);

impl Default for Parcel {
    fn default() -> Self {
        HUSKS.set(HUSKS.get() + 1);
        Self(None)
    }
}

fn deep() -> ChartBuilder<Npc> {
    chart()
        .state::<P>(|s| {
            _ = s.state::<A>(|s| _ = s.state::<B>(|s| _ = s.on::<Quarry>().hand_to::<Hunting>()))
        })
        .state::<C>(|s| {
            s.state::<Hunting>(|s| _ = s.on::<Quarry>().to::<P>());
        })
        .batch::<(u32, Take<Parcel>)>()
}

/// Sends `movers` of 200 entities through both edges, checks them, and returns how many parcels
/// went in batches.
fn there_and_back(movers: usize, prepare: impl FnOnce(&mut World, &[Entity])) -> (usize, Game) {
    let (mut game, token) = (Game::new(deep()), Arc::new(()));
    let parcel = |id: u32| Parcel(Some((id.to_string(), token.clone())));
    let crowd: Vec<_> =
        (0..200).map(|id| game.world.spawn((id, parcel(id), Start::<Npc>::default()))).collect();
    game.tick();
    prepare(&mut game.world, &crowd);
    let buffer =
        |game: &Game| game.world.get::<&Parcel>(crowd[199]).unwrap().0.as_ref().unwrap().0.as_ptr();
    let before = (HUSKS.get(), buffer(&game));
    for hunting in [true, false] {
        crowd
            .iter()
            .rev()
            .take(movers)
            .for_each(|&npc| game.fsm.send(npc, Quarry(npc.id().to_string())));
        game.tick();
        for (npc, id, parcel, quarry) in
            game.world.query_mut::<(Entity, &u32, &Parcel, Option<&Quarry>)>()
        {
            assert_eq!(
                (npc, &parcel.0.as_ref().unwrap().0),
                (crowd[*id as usize], &id.to_string())
            );
            let has_moved = hunting && *id as usize >= 200 - movers;
            assert_eq!(quarry, has_moved.then_some(&Quarry(id.to_string())));
        }
        let moved = if hunting { movers } else { 0 };
        assert_eq!(game.world.query_mut::<(&C, &Hunting)>().into_iter().len(), moved);
        assert_eq!(game.world.query_mut::<(&P, &A, &B)>().into_iter().len(), 200 - moved);
    }
    assert_eq!(
        (buffer(&game), Arc::strong_count(&token)),
        (before.1, 201),
        "contents are neither cloned nor dropped"
    );
    (HUSKS.get() - before.0, game)
}

#[test]
fn a_crowd_moves_in_batches_across_levels_and_a_few_move_singly() {
    assert_eq!(there_and_back(150, |_, _| {}).0, 300);
    assert_eq!(there_and_back(3, |_, _| {}).0, 0);
}

#[test]
fn an_unlisted_type_slows_only_its_own_archetype_and_can_be_found() {
    let (batched, game) = there_and_back(200, |world, crowd| {
        crowd.iter().skip(1).step_by(4).for_each(|&npc| world.insert_one(npc, 0.5f32).unwrap());
    });
    assert_eq!(batched, 300);
    let unlisted = game.fsm.chart().unlisted(&game.world);
    assert!(matches!(&unlisted[..], [found] if found.is::<f32>()));
    assert_eq!(
        unlisted[0].to_string(),
        "entity 1v1 has an unlisted component beside [A, Agent<Npc>, B, P, Parcel, u32], \
         as do 49 more; compare 1v1 with 0v1, which lacks it"
    );
}

#[test]
fn later_spawns_get_the_same_handles_whatever_the_free_list() {
    for (freed, expected) in [(10, 300), (1000, 300), (50_000, 0)] {
        let mut free_list = Vec::new();
        let (batched, mut game) = there_and_back(150, |world, _| {
            let mut doomed: Vec<_> = world.spawn_batch((0..freed).map(|_| (0u8,))).collect();
            fastrand::Rng::with_seed(2).shuffle(&mut doomed);
            doomed.into_iter().for_each(|entity| world.despawn(entity).unwrap());
            let reserved = world.reserve_entity();
            free_list.extend(world.freelist().chain([reserved]));
        });
        assert_eq!(batched, expected, "with {freed} freed ids");
        assert!(game.world.contains(free_list.pop().unwrap()));
        assert!(free_list.into_iter().rev().all(|handle| game.world.spawn(()) == handle));
    }
}
