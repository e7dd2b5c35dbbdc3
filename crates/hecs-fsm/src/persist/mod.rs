//! Snapshots, world copies and saves.

mod copier;
mod error;
mod registry;
mod restore;
#[cfg(feature = "serde")]
mod save;
mod snapshot;

pub use copier::WorldCopier;
pub use error::PersistError;
pub use registry::CloneList;
#[cfg(feature = "serde")]
pub use save::Save;
pub use snapshot::Snapshot;

pub(crate) use registry::{Cloning, Registry};
