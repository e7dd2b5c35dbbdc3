//! What every other layer builds on: ids, time, faults, limits and typed storage.

mod agent;
mod bits;
mod change;
#[cfg(feature = "serde")]
mod codec;
mod column;
mod fault;
mod fetch;
mod ids;
mod limits;
mod machines;
mod marker;
mod names;
mod pages;
mod payloads;
mod schedule;
mod time;
mod types;

pub use agent::{Agent, Machine, Start};
pub use change::{Cause, Change};
pub use column::{Movable, MoveList, Take};
pub use fault::{Fault, FaultKind, Faults, HookResult, IntoHookResult};
pub use ids::{EdgeId, StateId, StateRef};
pub use limits::Limits;
pub use marker::{Marker, Untyped};
pub use time::{Clock, Delay, Ticks};
#[cfg(feature = "serde")]
pub use types::SaveList;
pub use types::{CloneList, Types};

pub(crate) use agent::Paced;
pub(crate) use bits::ones;
#[cfg(feature = "serde")]
pub(crate) use codec::Codec;
pub(crate) use column::{Listed, write};
pub(crate) use fault::write_lines;
pub(crate) use fetch::fetch;
pub(crate) use ids::{EdgeIx, Kind, StateIx, StateKey, Tag};
pub(crate) use limits::recycle;
pub(crate) use machines::{has_other_machine, is_for_other_machine, register_machine};
pub(crate) use marker::owns_data;
pub(crate) use names::{Short, TypeKey, fingerprint};
pub(crate) use pages::{Pages, Place};
pub(crate) use payloads::{Payloads, Slot, Unknown};
pub(crate) use schedule::Schedule;
pub(crate) use time::{Deadline, Turn};
