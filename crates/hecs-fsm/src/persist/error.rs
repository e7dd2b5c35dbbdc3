//! Why a snapshot, copy, save, restore, load or swap was refused.

use crate::{base::Short, debug::Unlisted};
use alloc::{format, string::String, vec::Vec};
use core::{error::Error, fmt};
use hecs::Entity;

/// A refusal. The machine and the world are as they were.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum PersistError {
    /// These types are not listed as [`cloned`](crate::Types::cloned).
    NotCloneable(Vec<&'static str>),
    /// These types are not listed as `saved`.
    NotSaved(Vec<&'static str>),
    /// The world has components that the [`WorldCopier`](crate::WorldCopier) does not list.
    Unlisted(Vec<Unlisted>),
    /// hecs' `ChangeTracker` follows this type, so the copy needs a mutable world.
    Tracked(&'static str),
    /// The world has reserved entities, which are neither in it nor free.
    Unflushed,
    /// Two types or two machines have this name in saves.
    NameTaken(String),
    /// Game code panicked in a tick, so the machine's state cannot be trusted.
    Poisoned,
    /// An [`Agent`](crate::Agent) had been put on an entity by hand, and no tick had seen it yet.
    ForeignAgent,
    /// A save or a swap was asked for between the phases of a tick.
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
    /// A state's timeouts have been edited, and what one of them should do now cannot be told.
    Timeout {
        /// The name of the state.
        state: String,
        /// What is unclear.
        reason: &'static str,
    },
    /// Some entity would have no place in the new chart, for this reason.
    CannotSwap(String),
    /// The machines that were passed are not those that the save holds.
    OtherMachines {
        /// The names of those in the save.
        saved: Vec<String>,
        /// The names of those that were passed.
        given: Vec<String>,
    },
    /// The save's content does not match its checksum.
    Corrupted,
}

impl fmt::Display for PersistError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotCloneable(names) => write_unlisted(f, names, "snapshotted", "cloned"),
            Self::NotSaved(names) => write_unlisted(f, names, "saved", "saved"),
            Self::Unlisted(types) => {
                write!(
                    f,
                    "{} component type(s) are not listed: add each to the `Types`, each chart with \
                     `machine`, and each type that a `ChangeTracker` follows with `tracked`",
                    types.len()
                )?;
                types.iter().try_for_each(|unlisted| write!(f, "\n{unlisted}"))
            }
            Self::Tracked(name) => {
                write!(f, "a `ChangeTracker` follows `{}`: copy with `copy_tracked`", Short(name))
            }
            Self::Unflushed => f.write_str("the world has reserved entities: `flush` it first"),
            Self::NameTaken(name) => write!(
                f,
                "two types or machines are saved as {name:?}: rename one with `saved_as` or `stored_as`"
            ),
            Self::Poisoned => {
                f.write_str("game code panicked in a tick: reset or restore the machine")
            }
            Self::ForeignAgent => {
                f.write_str("an entity had an `Agent` from elsewhere: tick first")
            }
            Self::MidTick => {
                f.write_str("a tick is under way: wait for `Phase::Requests` to end it")
            }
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
            Self::Timeout { state, reason } => {
                write!(f, "the timeouts of {state} have changed, and {reason}")
            }
            Self::CannotSwap(reason) => write!(f, "the chart cannot be swapped in: {reason}"),
            Self::OtherMachines { saved, given } => {
                write!(f, "the save holds the machines {saved:?}, and those passed are {given:?}")
            }
            Self::Corrupted => f.write_str("the save is corrupted: its checksum does not match"),
        }
    }
}

fn write_unlisted(
    f: &mut fmt::Formatter<'_>,
    names: &[&str],
    done: &str,
    call: &str,
) -> fmt::Result {
    let names: Vec<_> = names.iter().map(|name| format!("{}", Short(name))).collect();
    let (quoted, listed) = (names.join("`, `"), names.join(", "));
    write!(f, "`{quoted}` cannot be {done}: add `.{call}::<({listed},)>()` to the chart's `Types`")
}

// `unwrap` and `main` print the debug form, so that is the readable one too.
impl fmt::Debug for PersistError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Error for PersistError {}
