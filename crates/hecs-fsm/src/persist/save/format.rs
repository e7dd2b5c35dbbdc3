//! Format version 1. Changing a field, a name or an order here makes a new version.

use crate::{Clock, Delay};
use alloc::{format, string::String, vec::Vec};
use core::time::Duration;
use serde::{Deserialize, Deserializer, Serialize, de::Error};

const VERSION: u32 = 1;

/// A machine's state, ready for any serde format. Make it a field of the game's own save.
///
/// It has a format version and a checksum. Deserializing one of a later version is an error.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Save {
    /// First, so that it is checked before anything whose layout may have changed.
    #[serde(deserialize_with = "known_version")]
    version: u32,
    pub(super) checksum: u32,
    pub(super) body: Body,
}

impl Save {
    pub(super) fn new(body: Body) -> Self {
        Self { version: VERSION, checksum: body.checksum(), body }
    }
}

fn known_version<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
    match u32::deserialize(deserializer)? {
        VERSION => Ok(VERSION),
        other => Err(D::Error::custom(format!(
            "the save has format version {other}, and this hecs-fsm reads version {VERSION}"
        ))),
    }
}

/// An index into [`Body::states`].
pub(super) type StateIndex = u32;
/// `Entity::to_bits`.
pub(super) type Handle = u64;
/// Nanoseconds and ticks.
pub(super) type Reading = (u64, u64);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Body {
    pub clock: Reading,
    /// Stored names. The first stands for the root.
    pub states: Vec<String>,
    pub agents: Vec<Agent>,
    pub starts: Vec<(Handle, Option<StateIndex>)>,
    pub queue: Vec<(Address, Payload)>,
    pub delayed: Vec<Delayed>,
    pub next_handle: u64,
    pub first_unchecked_handle: u64,
    pub requests: Vec<(Handle, Way)>,
}

impl Body {
    /// The CRC-32 of its CBOR form, so it is the same whatever format the game uses.
    pub fn checksum(&self) -> u32 {
        let mut bytes = Vec::new();
        ciborium::into_writer(self, &mut bytes).expect("plain data fits a vector");
        crc32fast::hash(&bytes)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Agent {
    pub entity: Handle,
    pub active: Vec<State>,
    pub previous: Option<StateIndex>,
    /// Each state with a history, and what was active inside it.
    pub histories: Vec<(StateIndex, Vec<StateIndex>)>,
    pub stack: Vec<Vec<State>>,
    pub waiting: Vec<Waiting>,
}

/// An active or suspended state.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct State {
    pub state: StateIndex,
    pub age: Reading,
    /// In order of declaration, and `None` once fired. A deadline if the state is active, and what
    /// is left if it is suspended.
    pub timeouts: Vec<Option<Span>>,
    pub data: Option<Payload>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Span {
    Nanos(u64),
    Ticks(u64),
}

impl Span {
    pub fn of(delay: Delay) -> Self {
        match delay {
            Delay::Time(_) => Self::Nanos(delay.amount()),
            Delay::Ticks(ticks) => Self::Ticks(ticks),
        }
    }

    pub fn delay(self) -> Delay {
        match self {
            Self::Nanos(nanos) => Delay::Time(Duration::from_nanos(nanos)),
            Self::Ticks(ticks) => Delay::Ticks(ticks),
        }
    }
}

pub(super) fn reading(clock: Clock) -> Reading {
    (clock.nanos, clock.ticks)
}

/// The name that a type is saved under, and a value of it in CBOR.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Payload(pub String, pub Vec<u8>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Address {
    Normal(Handle),
    Urgent(Handle),
    Broadcast(StateIndex),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Delayed {
    pub handle: u64,
    pub target: Handle,
    pub deadline: Span,
    pub message: Payload,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Waiting {
    pub way: Option<Way>,
    pub message: Option<Payload>,
    pub raised: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Way {
    /// The `nth` of the state's edges with this trigger. For a message, of those for its type.
    Edge {
        state: StateIndex,
        trigger: Trigger,
        nth: u32,
        /// The target that it has computed, if it computes one.
        to: Option<StateIndex>,
    },
    Request {
        from: StateIndex,
        to: StateIndex,
    },
    Force(StateIndex),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Trigger {
    Message,
    AnyMessage,
    Timeout,
    Immediate,
}

impl Trigger {
    /// The saved form of a trigger that could be waiting with a message of this kind.
    pub fn of(trigger: crate::chart::Trigger, message: Option<crate::mail::Kind>) -> Option<Self> {
        use crate::chart::Trigger as Declared;
        match (trigger, message) {
            (Declared::Message(kind), Some(waiting)) if kind == waiting => Some(Self::Message),
            (Declared::AnyMessage, Some(_)) => Some(Self::AnyMessage),
            (Declared::Timeout(_), None) => Some(Self::Timeout),
            (Declared::Immediate, None) => Some(Self::Immediate),
            _ => None,
        }
    }
}
