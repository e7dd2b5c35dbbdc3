//! A machine's state in a form that does not depend on its chart.
//!
//! States go by name, and each brings an [`Outline`] of what it was like. A save is an image whose
//! values are text, and a swap carries the crowd across in one whose values stay where they are.
//!
//! These types are format version 2. Changing a field, a name or an order makes a new version. To
//! suit TOML, an `Option` appears only as a field.

mod capture;
mod outline;
mod wide;

#[cfg(feature = "serde")]
pub(super) use capture::handle;
pub(super) use capture::{Capture, Source};
pub(super) use outline::{Outline, Timeout};
pub(super) use wide::Wide;

use crate::base::{Clock, Deadline, Delay};
use alloc::vec::Vec;
use core::time::Duration;

/// An index into [`Image::states`].
pub(super) type StateIndex = u32;
/// `Entity::to_bits`.
pub(super) type Handle = Wide;

/// Equal machines have equal images. `V` is a message or a state's data.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Image<V> {
    pub clock: Reading,
    /// The nanoseconds of the latest tick, by which the next is judged to be a stall.
    pub dt: Wide,
    /// The first is the root.
    pub states: Vec<Outline>,
    /// In order of entity.
    pub agents: Vec<Agent<V>>,
    pub starts: Vec<Start<V>>,
    pub mail: Mail<V>,
    pub requests: Vec<(Handle, Request)>,
}

/// Nanoseconds and ticks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Reading(pub Wide, pub Wide);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) enum Span {
    Nanos(Wide),
    Ticks(Wide),
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Agent<V> {
    pub entity: Handle,
    /// A plain despawn has taken it, which the next tick will report.
    pub is_gone: bool,
    /// The root first.
    pub active: Vec<State<V>>,
    pub previous: Option<StateIndex>,
    /// Each state with a history, and what was last active inside it.
    pub histories: Vec<(StateIndex, Vec<StateIndex>)>,
    /// The oldest push first.
    pub stack: Vec<Push<V>>,
    /// In order of arrival.
    pub waiting: Vec<Waiter<V>>,
    pub pace: Option<Pace>,
}

/// An active or a suspended state. The times of a suspended one are as they were at the push.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct State<V> {
    pub state: StateIndex,
    pub age: Reading,
    /// The half-tick in which it was entered, if its timeouts wait for its work.
    pub gate: Option<Wide>,
    /// One for each in its outline.
    pub timeouts: Vec<Timer>,
    /// For each period in its outline: the nanoseconds since the work ran or else since the entry,
    /// and whether it has run.
    pub runs: Vec<(Wide, bool)>,
    /// The nanoseconds of its age that its work is still to be given as `dt`.
    pub owed: Option<Wide<i64>>,
    pub data: Option<V>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) enum Timer {
    Fired,
    /// At this reading of the clock.
    Due(Span),
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Push<V> {
    pub at: Reading,
    /// It came before its tick's systems.
    pub was_early: bool,
    pub states: Vec<State<V>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Waiter<V> {
    pub what: What<V>,
    /// The state that holds it. With the root, it is tried again in the next tick.
    pub holder: Option<StateIndex>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) enum What<V> {
    /// With the regions that have handled it already.
    Mail {
        message: V,
        served: Vec<StateIndex>,
    },
    /// By its place in the state's outline.
    Timeout {
        state: StateIndex,
        nth: u32,
    },
    Request(Request),
    Immediate,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Request {
    /// `None` for a forcing.
    pub from: Option<StateIndex>,
    pub to: StateIndex,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Pace {
    pub millionths: u32,
    pub before: Reading,
    pub now: Reading,
    pub remainders: [u32; 2],
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Start<V> {
    pub entity: Handle,
    pub state: Option<StateIndex>,
    pub with_data: bool,
    /// The state data that lies beside it.
    pub data: Vec<V>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Mail<V> {
    pub queue: Vec<Queued<V>>,
    /// In order of handle.
    pub delayed: Vec<Delayed<V>>,
    pub next_handle: Wide,
    /// How many of the delayed messages are tied to their targets' lives.
    pub bound: u32,
    /// How much of the queue, and which handles, had been sent when the machine last saw the world.
    pub seen_queued: u32,
    pub seen_handle: Wide,
    /// The lives that have ended since the last relay, each with its place among those of all the
    /// relay's machines, and whether a `Start` ended it.
    pub ends: Vec<(Handle, u32, bool)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Queued<V> {
    pub address: Address,
    /// It was sent while its target had a `Start`.
    pub is_early: bool,
    /// How many lives had ended since the last relay when it was sent.
    pub after_ends: u32,
    pub message: V,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) enum Address {
    Normal(Handle),
    Urgent(Handle),
    Broadcast(StateIndex),
    Order(Handle),
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Delayed<V> {
    pub handle: Wide,
    pub target: Handle,
    pub deadline: Span,
    pub is_early: bool,
    pub after_ends: u32,
    /// It has been relayed, and the message is the order that recalls it.
    pub is_receipt: bool,
    pub message: V,
}

impl From<Clock> for Reading {
    fn from(clock: Clock) -> Self {
        Self(Wide(clock.nanos), Wide(clock.ticks))
    }
}

impl From<Reading> for Clock {
    fn from(Reading(Wide(nanos), Wide(ticks)): Reading) -> Self {
        Self { nanos, ticks }
    }
}

impl From<Delay> for Span {
    fn from(delay: Delay) -> Self {
        match delay {
            Delay::Time(_) => Self::Nanos(Wide(delay.amount())),
            Delay::Ticks(ticks) => Self::Ticks(Wide(ticks)),
        }
    }
}

impl From<Span> for Delay {
    fn from(span: Span) -> Self {
        match span {
            Span::Nanos(Wide(nanos)) => Self::Time(Duration::from_nanos(nanos)),
            Span::Ticks(Wide(ticks)) => Self::Ticks(ticks),
        }
    }
}

impl From<Deadline> for Span {
    fn from(deadline: Deadline) -> Self {
        deadline.remaining(Clock::default()).into()
    }
}

impl From<Span> for Deadline {
    fn from(span: Span) -> Self {
        Self::after(Clock::default(), span.into())
    }
}
