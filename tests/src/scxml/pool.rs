//! Marker types to lend to the states of a chart that is read at run time.

use super::chart::Scxml;
use hecs::{Entity, World};
use hecs_fsm_file::Vocabulary;

#[derive(Default)]
struct Slot<const ROW: u8, const COLUMN: u8>;

/// One marker type.
#[derive(Clone, Copy)]
pub struct Pooled {
    /// Adds it to a vocabulary under a state's name.
    pub add: fn(Vocabulary<Scxml>, &str) -> Vocabulary<Scxml>,
    /// Asks hecs, not the machine, whether an entity has it.
    pub is_on: fn(&World, Entity) -> bool,
}

const fn slot<const ROW: u8, const COLUMN: u8>() -> Pooled {
    Pooled {
        add: Vocabulary::marker_as::<Slot<ROW, COLUMN>>,
        is_on: World::satisfies::<&Slot<ROW, COLUMN>>,
    }
}

const fn row<const R: u8>() -> [Pooled; 8] {
    [
        slot::<R, 0>(),
        slot::<R, 1>(),
        slot::<R, 2>(),
        slot::<R, 3>(),
        slot::<R, 4>(),
        slot::<R, 5>(),
        slot::<R, 6>(),
        slot::<R, 7>(),
    ]
}

/// The markers. A chart's states take them in document order.
pub const POOL: &[Pooled] = [
    row::<0>(),
    row::<1>(),
    row::<2>(),
    row::<3>(),
    row::<4>(),
    row::<5>(),
    row::<6>(),
    row::<7>(),
]
.as_flattened();
