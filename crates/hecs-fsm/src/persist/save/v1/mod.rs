//! Format version 1, which is only read. No field, name or order here may change.

mod migrate;

use alloc::{string::String, vec::Vec};
use serde::{Deserialize, Serialize};

/// An index into [`Body::states`].
type StateIndex = u32;
/// `Entity::to_bits`.
type Handle = u64;
/// Nanoseconds and ticks.
type Reading = (u64, u64);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Body {
    clock: Reading,
    /// Stored names. The first stands for the root.
    states: Vec<String>,
    agents: Vec<Agent>,
    starts: Vec<(Handle, Option<StateIndex>)>,
    queue: Vec<(Address, Payload)>,
    delayed: Vec<Delayed>,
    next_handle: u64,
    first_unchecked_handle: u64,
    requests: Vec<(Handle, Way)>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Agent {
    entity: Handle,
    active: Vec<State>,
    previous: Option<StateIndex>,
    /// Each state with a history, and what was active inside it.
    histories: Vec<(StateIndex, Vec<StateIndex>)>,
    stack: Vec<Vec<State>>,
    waiting: Vec<Waiting>,
}

/// An active or suspended state.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct State {
    state: StateIndex,
    age: Reading,
    /// In order of declaration, and `None` once fired. A deadline if the state is active, and what
    /// is left if it is suspended.
    timeouts: Vec<Option<Span>>,
    data: Option<Payload>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
enum Span {
    Nanos(u64),
    Ticks(u64),
}

/// The name that a type is saved under, and a value of it in CBOR.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Payload(pub String, pub Vec<u8>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
enum Address {
    Normal(Handle),
    Urgent(Handle),
    Broadcast(StateIndex),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Delayed {
    handle: u64,
    target: Handle,
    deadline: Span,
    message: Payload,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Waiting {
    way: Option<Way>,
    message: Option<Payload>,
    raised: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
enum Way {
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
enum Trigger {
    Message,
    AnyMessage,
    Timeout,
    Immediate,
}
