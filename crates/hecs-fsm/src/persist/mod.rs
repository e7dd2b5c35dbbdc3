//! Snapshots, world copies and saves.

mod copier;
mod copy;
mod error;
#[cfg(feature = "serde")]
mod fit;
mod handles;
#[cfg(feature = "serde")]
mod image;
mod placed;
mod restore;
#[cfg(feature = "serde")]
mod save;
mod snapshot;
mod tracked;
#[cfg(feature = "serde")]
mod world;

pub use copier::WorldCopier;
pub use error::PersistError;
#[cfg(feature = "serde")]
pub use save::Save;
pub use snapshot::Snapshot;
#[cfg(feature = "serde")]
pub use world::{AnyFsm, FreeList, WorldSave};
