//! What can go wrong in the game.

use hecs_fsm::{BuildError, Faults, PersistError};

/// Why a game could not be made, stepped, saved or loaded.
#[derive(Debug, thiserror::Error)]
pub enum GameError {
    /// A chart is unsound.
    #[error(transparent)]
    Chart(#[from] BuildError),
    /// A tick had faults.
    #[error(transparent)]
    Faults(#[from] Faults),
    /// The machine refused a snapshot, restore, save or load.
    #[error(transparent)]
    Persist(#[from] PersistError),
    /// The bytes do not begin as a save of this version does.
    #[error("it is not a save of this version of the game")]
    NotASave,
    /// The bytes do not match their hash.
    #[error("the save is truncated or corrupted")]
    Damaged,
    /// The save could not be encoded or decoded.
    #[error("the save is malformed: {0}")]
    Format(#[from] postcard::Error),
    /// The save is intact, but no game could have written it.
    #[error("the save describes an impossible game")]
    Impossible,
}
