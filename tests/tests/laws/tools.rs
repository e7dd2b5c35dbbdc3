//! What several laws' tests need.

use crate::game::*;

pub fn secs(seconds: u64) -> Duration {
    Duration::from_secs(seconds)
}

/// Every dropped message, whatever the reason.
pub fn lost<M: Machine>(fsm: &Fsm<M>) -> u64 {
    let dropped = fsm.dropped();
    dropped.unwanted + dropped.undeliverable + dropped.over_limit + dropped.discarded
}

pub fn count<T: hecs::Component>(world: &mut World) -> usize {
    world.query_mut::<&T>().into_iter().len()
}

/// The log of `ticks` ticks of `dt`, as the words and the tick of each, counted from 1.
pub fn timeline(game: &mut Game, ticks: u32, dt: Duration) -> Vec<String> {
    let logs = (1..=ticks).map(|tick| (tick, game.pass(dt)));
    logs.filter(|(_, log)| !log.is_empty()).map(|(tick, log)| format!("{tick}: {log}")).collect()
}

/// The numbers in `range`, as a log of notes shows them.
pub fn numbers(range: impl Iterator<Item = u32>) -> String {
    range.map(|n| n.to_string()).collect::<Vec<_>>().join(" ")
}

/// Leaves holes of many sizes in the heap for as long as the result lives, so that what is
/// allocated next lands in an order that depends on `seed`.
pub fn litter(seed: u64) -> Vec<Vec<u8>> {
    let mut rng = fastrand::Rng::with_seed(seed);
    let mut blocks: Vec<_> = (0..400).map(|_| Vec::with_capacity(8 << rng.usize(..10))).collect();
    rng.shuffle(&mut blocks);
    blocks.truncate(200);
    blocks
}

pub fn query_order(world: &mut World) -> Vec<Entity> {
    world.query_mut::<Entity>().into_iter().collect()
}
