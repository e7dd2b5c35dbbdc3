//! Copies of a world in memory.

use crate::{
    game::*,
    snapshots::{copier, missing, play, rich},
};

#[test]
fn a_copied_world_is_iterated_like_the_original_from_then_on() {
    let build = || Game::new(rich().batch::<(u32,)>());
    let mut game = build();
    game.world.extend((0..200).map(|_| (7u32, Start::<Npc>::default())));
    (0..10).for_each(|_| _ = play(&mut game));
    let mut twin = build();
    twin.world = WorldCopier::new().machine(game.fsm.chart()).copy(&game.world).unwrap();
    twin.fsm.restore(&mut twin.world, &game.fsm.snapshot(&game.world).unwrap()).unwrap();
    let order = |game: &Game| game.world.query::<Entity>().iter().collect::<Vec<_>>();
    for _ in 0..40 {
        assert_eq!(order(&twin), order(&game));
        assert_eq!(play(&mut twin), play(&mut game));
    }
}

#[test]
fn a_world_copy_keeps_handles_order_and_later_spawns() {
    let mut world = World::new();
    let all: Vec<_> = (0..300u32)
        .map(|n| if n % 3 == 0 { world.spawn((n,)) } else { world.spawn((n, n.to_string())) })
        .collect();
    all.iter().rev().step_by(4).for_each(|&entity| world.despawn(entity).unwrap());
    world.spawn(());
    let mut copy = WorldCopier::new().components::<(u32, String)>().copy(&world).unwrap();
    let view = |world: &mut World| {
        let later: Vec<_> = (0..100).map(|_| world.spawn((0u32,))).collect();
        format!(
            "{later:?} {:?}",
            world
                .query_mut::<(Entity, Option<&u32>, Option<&String>)>()
                .into_iter()
                .collect::<Vec<_>>()
        )
    };
    assert_eq!(view(&mut copy), view(&mut world));
}

#[test]
fn a_world_copy_keeps_the_order_of_entities_with_no_components() {
    let mut world = World::new();
    (0..30u32).for_each(|n| _ = if n % 2 == 0 { world.spawn(()) } else { world.spawn((n,)) });
    let copy = WorldCopier::new().components::<(u32,)>().copy(&world).unwrap();
    assert!(copy.query::<Entity>().iter().eq(world.query::<Entity>().iter()));
}

#[test]
fn a_world_copy_never_leaves_a_component_out() {
    let mut world = World::new();
    let entity = world.spawn((1u32, 2u8));
    let Err(PersistError::Unlisted(found)) = WorldCopier::new().components::<(u32,)>().copy(&world)
    else {
        panic!("the copy should have been refused");
    };
    assert!(matches!(&found[..], [found] if found.is::<u8>() && found.entity == entity));
}

#[test]
fn a_world_copy_names_state_data_that_is_not_cloneable() {
    let (game, _) =
        Game::started(chart().state::<Hunting>(|s| _ = s.data(|_| Quarry(String::new()))));
    assert_eq!(missing(copier(&game).copy(&game.world)), ["Quarry"]);
}
