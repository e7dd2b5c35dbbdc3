//! The workers workload: Resting → Working{Walking → Gathering → Carrying} → Resting.
//!
//! Timeouts end Resting and Gathering, and conditions end the two walks. About 0.7% of the workers
//! change state in each tick.

mod body;
mod by_hand;
mod markers;
mod moves;
mod with_enum;
mod with_fsm;

use anyhow::Result;

use crate::cycle::{BATCHED, ENUM, PLAIN, UNMARKED};
use crate::race::{Contender, Standings, Track};
use crate::table;

/// The same markers moved by hand, in column batches where those pay.
pub const BY_HAND: &str = "by-hand";
/// The same markers moved by hand, one entity at a time.
pub const BY_HAND_SINGLE: &str = "by-hand-single";

/// The entity counts of the default table.
pub const COUNTS: [u32; 4] = [100, 1_000, 10_000, 100_000];

/// Everyone starts at rest. After this many ticks they are spread over the states.
const WARM_UP: usize = 1_500;

type Spawn = fn(u32) -> Result<Box<dyn Contender>>;

const ROSTER: &[(&str, Spawn)] = &[
    (BATCHED, with_fsm::listed),
    (PLAIN, with_fsm::plain),
    (UNMARKED, with_fsm::without_markers),
    (ENUM, with_enum::spawn),
    (BY_HAND, by_hand::batched),
    (BY_HAND_SINGLE, by_hand::single),
];

/// The name of every contender.
pub fn names() -> Vec<&'static str> {
    ROSTER.iter().map(|&(name, _)| name).collect()
}

/// Races the contenders in `names` with `entities` workers each.
pub fn race(track: &Track, entities: u32, names: &[&str]) -> Result<Standings> {
    let entrants = ROSTER.iter().filter(|(name, _)| names.contains(name)).map(|&(name, spawn)| {
        let mut contender = spawn(entities)?;
        (0..WARM_UP).try_for_each(|_| contender.frame())?;
        Ok((name, contender))
    });
    track.race(&format!("{} workers", table::count(entities)), entities, entrants)
}
