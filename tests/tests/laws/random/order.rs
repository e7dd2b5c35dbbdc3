//! Law 1: query order follows from the chart and the calls, not from an address or a cache.

use super::{cast::Body, for_each_chart, town::Town};
use crate::{
    charts::spec::Spec,
    tools::{litter, query_order},
};
use hecs::Entity;
use hecs_fsm::WorldCopier;

fn orders(spec: &Spec, seed: u64, heap: u64, restores: bool) -> Vec<Vec<Entity>> {
    let (mut held, mut no_law) = (vec![litter(heap)], ());
    let mut town = Town::new(spec, seed, &mut no_law);
    let copier = WorldCopier::new().components::<(Body, u8, u16)>().machine(town.fsm.chart());
    let play = |round| {
        held.push(litter(heap + round));
        if restores {
            let (world, snapshot) = (copier.copy(&town.world), town.fsm.snapshot(&town.world));
            let shared = &town.shared;
            let game = (shared.rng.clone(), shared.crowd.clone(), shared.energy);
            // A future that is thrown away fills the machine's caches in another order.
            town.shared.rng.seed(heap + round);
            town.play(2);
            (town.shared.rng, town.shared.crowd, town.shared.energy) = game;
            town.world = world.unwrap();
            town.fsm.restore(&mut town.world, &snapshot.unwrap()).unwrap();
        }
        town.play(3);
        query_order(&mut town.world)
    };
    (0..6).map(play).collect()
}

#[test]
fn query_order_does_not_depend_on_the_heap_or_on_restores() {
    for_each_chart(
        [&[], &[]],
        |_, _| {},
        |spec, seed| {
            let plain = orders(spec, seed, 0, false);
            assert_eq!(orders(spec, seed, 100, false), plain, "with another heap");
            assert_eq!(orders(spec, seed, 200, true), plain, "with restores");
            plain.iter().filter(|order| !order.is_sorted()).count()
        },
    );
}
