//! The recent past, for rewinding.

use std::collections::VecDeque;

use guards::{Game, GameError, Snapshot};

/// Ticks that can be rewound.
const REACH: u64 = 900;
/// A crowd is recorded less often, to keep the cost of a tick near that of copying this many guards.
const GUARDS_A_TICK: u64 = 500;

/// A game as it was, and which edit of the chart it ran.
pub struct Moment {
    pub snapshot: Snapshot,
    pub edition: u64,
}

/// Moments, oldest first.
#[derive(Default)]
pub struct History(VecDeque<Moment>);

impl History {
    /// Notes the game as it is before a step.
    pub fn record(&mut self, game: &Game, edition: u64) -> Result<(), GameError> {
        let stride = 1 + game.level.roster().len() as u64 / GUARDS_A_TICK;
        if self.0.is_empty() || game.level.tick.is_multiple_of(stride) {
            if self.0.len() as u64 > REACH / stride {
                self.0.pop_front();
            }
            self.0.push_back(Moment { snapshot: game.snapshot()?, edition });
        }
        Ok(())
    }

    /// Takes out the latest moment, if any is left.
    pub fn pop(&mut self) -> Option<Moment> {
        self.0.pop_back()
    }
}
