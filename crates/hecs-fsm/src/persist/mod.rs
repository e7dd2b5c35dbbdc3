//! Snapshots, world copies, saves and swaps of the chart.

mod copier;
mod copy;
mod error;
mod fit;
mod handles;
mod image;
mod placed;
mod restore;
#[cfg(feature = "serde")]
mod save;
mod snapshot;
mod swap;
mod tracked;
#[cfg(feature = "serde")]
mod world;

pub use copier::WorldCopier;
pub use error::PersistError;
#[cfg(feature = "serde")]
pub use save::Save;
pub use snapshot::Snapshot;
pub use swap::Swapped;
#[cfg(feature = "serde")]
pub use world::{AnyFsm, FreeList, WorldSave};
