//! The recent past, for rewinding.

use std::collections::VecDeque;

use guards::{Game, GameError, Snapshot};

/// Ticks that can be rewound.
const REACH: u64 = 900;
/// A crowd is recorded less often, to keep the cost of a tick near that of copying this many guards.
const GUARDS_A_TICK: u64 = 500;

/// Snapshots, oldest first.
#[derive(Default)]
pub struct History(VecDeque<Snapshot>);

impl History {
    /// Notes the game as it is before a step.
    pub fn record(&mut self, game: &Game) -> Result<(), GameError> {
        let stride = 1 + game.level.roster().len() as u64 / GUARDS_A_TICK;
        if self.0.is_empty() || game.level.tick.is_multiple_of(stride) {
            if self.0.len() as u64 > REACH / stride {
                self.0.pop_front();
            }
            self.0.push_back(game.snapshot()?);
        }
        Ok(())
    }

    /// Takes the game back to the latest snapshot, if any is left.
    pub fn rewind(&mut self, game: &mut Game) -> Result<(), GameError> {
        self.0.pop_back().map_or(Ok(()), |snapshot| game.restore(&snapshot))
    }
}
