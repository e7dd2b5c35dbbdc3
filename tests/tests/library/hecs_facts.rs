//! What the library relies on and hecs does not promise. docs/architecture.md lists the uses.

use hecs::{ColumnBatchType, Entity, World};
use std::ptr;

fn mixed_world() -> (World, Vec<Entity>) {
    let mut world = World::new();
    let spawn =
        |n: u32| if n.is_multiple_of(3) { world.spawn((n, true)) } else { world.spawn((n,)) };
    let entities: Vec<_> = (0..90).map(spawn).collect();
    entities.iter().step_by(7).for_each(|&entity| world.despawn(entity).unwrap());
    (world, entities)
}

#[test]
fn an_address_tells_the_row() {
    let (mut world, _) = mixed_world();
    let rows = world.query_mut::<(Entity, &u32)>().into_iter();
    let addresses: Vec<_> = rows.map(|(entity, n)| (entity, ptr::from_ref(n))).collect();
    assert_eq!(addresses.len(), 77);
    for (entity, address) in addresses {
        let found = world.archetypes().find_map(|archetype| {
            let column = archetype.get::<&u32>()?.as_ptr_range();
            let row = address.addr().checked_sub(column.start.addr())? / size_of::<u32>();
            column.contains(&address).then(|| archetype.ids()[row])
        });
        assert_eq!(found, Some(entity.id()));
    }
}

#[test]
fn a_free_list_set_aside_round_a_batch_hands_out_the_same_handles() {
    let ((mut world, entities), (mut untouched, _)) = (mixed_world(), mixed_world());
    let free: Vec<_> = world.freelist().collect();
    world.set_freelist(&[]);
    let mut types = ColumnBatchType::new();
    types.add::<u8>();
    let batch = types.into_batch(1);
    batch.writer().unwrap().push(1u8).unwrap();
    world.spawn_column_batch_at(&entities[1..2], batch.build().unwrap());
    world.set_freelist(&free);
    assert_eq!(world.len(), untouched.len());
    assert_eq!([(); 20].map(|()| world.spawn(())), [(); 20].map(|()| untouched.spawn(())));
}

#[test]
fn archetypes_keep_their_places() {
    let list = |world: &World| -> Vec<Vec<_>> {
        world.archetypes().map(|archetype| archetype.component_types().collect()).collect()
    };
    let (mut world, _) = mixed_world();
    let before = list(&world);
    world.clear();
    world.spawn(("new",));
    assert_eq!(list(&world)[..before.len()], before);
}

#[test]
fn a_query_in_unlimited_batches_goes_an_archetype_at_a_time() {
    let (mut world, _) = mixed_world();
    let emptied = world.spawn((0u32, 'x'));
    world.despawn(emptied).unwrap();
    let occupied = world.archetypes().filter(|archetype| !archetype.is_empty());
    let expected: Vec<_> = occupied.map(|archetype| archetype.ids().to_vec()).collect();
    for _ in 0..2 {
        let parts = world.query_mut::<Entity>().with::<&u32>().into_iter_batched(u32::MAX);
        let parts: Vec<Vec<_>> = parts.map(|part| part.map(Entity::id).collect()).collect();
        assert_eq!(parts, expected);
    }
}

#[test]
fn the_latest_despawn_is_last_in_the_free_list() {
    let (mut world, entities) = mixed_world();
    world.despawn(entities[2]).unwrap();
    assert_eq!(world.freelist().last().map(Entity::id), Some(entities[2].id()));
}
