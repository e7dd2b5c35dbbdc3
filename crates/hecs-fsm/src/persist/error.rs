//! Why a snapshot, copy, save, restore or load was refused.

use crate::{Unlisted, marker::Short};
use alloc::{string::String, vec::Vec};
use core::{error::Error, fmt};
use hecs::Entity;

/// A refusal. The machine and the world are as they were.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum PersistError {
    /// This message or state data type is not listed as [`cloneable`](crate::ChartBuilder::cloneable).
    NotCloneable(&'static str),
    /// This message or state data type is not listed as `saved`.
    NotSaved(&'static str),
    /// The world has components that the [`WorldCopier`](crate::WorldCopier) does not list.
    Unlisted(Vec<Unlisted>),
    /// Game code panicked in a tick, so the machine's state cannot be trusted.
    Poisoned,
    /// An [`Agent`](crate::Agent) had been put on an entity by hand, and no tick had seen it yet.
    ForeignAgent,
    /// A save was asked for between the phases of a tick.
    MidTick,
    /// The snapshot was taken with a different chart.
    OtherChart,
    /// The world lacks this entity. Restore or load the world first.
    MissingEntity(Entity),
    /// The save names a state that the chart lacks.
    UnknownState(String),
    /// The save holds a value of a type that the chart does not list under this name.
    UnknownType(String),
    /// A value could not be encoded or decoded.
    Payload {
        /// The name that its type is saved under.
        name: String,
        /// What went wrong.
        reason: String,
    },
    /// The save describes something that cannot be, or that this chart cannot hold.
    Impossible(String),
    /// The save's content does not match its checksum.
    Corrupted,
}

impl fmt::Display for PersistError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotCloneable(name) => {
                write!(
                    f,
                    "`{0}` cannot be snapshotted: add `.cloneable::<({0},)>()` to the chart",
                    Short(name)
                )
            }
            Self::NotSaved(name) => {
                write!(
                    f,
                    "`{0}` cannot be saved: add `.saved::<{0}>(\"a stable name\")` to the chart",
                    Short(name)
                )
            }
            Self::Unlisted(types) => {
                write!(
                    f,
                    "the copier lacks {} component type(s): add them with `components`, and each chart with `machine`",
                    types.len()
                )?;
                types
                    .chunk_by(|a, b| a.entity == b.entity)
                    .try_for_each(|same| write!(f, "\n{}", same[0]))
            }
            Self::Poisoned => {
                f.write_str("game code panicked in a tick: reset or restore the machine")
            }
            Self::ForeignAgent => {
                f.write_str("an entity had an `Agent` from elsewhere: tick first")
            }
            Self::MidTick => f.write_str("a tick is under way: save after `Phase::Requests`"),
            Self::OtherChart => f.write_str("the snapshot was taken with a different chart"),
            Self::MissingEntity(entity) => {
                write!(f, "the world has no entity {entity:?}: restore or load the world first")
            }
            Self::UnknownState(name) => {
                write!(f, "the save names the state {name:?}, which the chart lacks")
            }
            Self::UnknownType(name) => {
                write!(f, "the save holds a {name:?}, and the chart saves no type by that name")
            }
            Self::Payload { name, reason } => {
                write!(f, "a {name:?} could not be encoded or decoded: {reason}")
            }
            Self::Impossible(reason) => write!(f, "the save cannot be loaded: {reason}"),
            Self::Corrupted => f.write_str("the save is corrupted: its checksum does not match"),
        }
    }
}

// `unwrap` and `main` print the debug form, so that is the readable one too.
impl fmt::Debug for PersistError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Error for PersistError {}
