//! The components through which an entity belongs to a machine.

use super::{Clock, StateId, StateIx, StateRef, Tag};
use core::{fmt, marker::PhantomData};

/// Names a kind of state machine and the game data that its hooks borrow.
pub trait Machine: 'static {
    /// Passed to every tick and on to hooks, guards and systems. Use `()` if there is none.
    type Context<'a>;
}

/// Add this component to an entity, and machine `M` starts it in the next tick.
///
/// [`Default`] gives the chart's initial state. On a running entity it causes a restart.
pub struct Start<M> {
    pub(crate) state: Option<StateRef>,
    pub(crate) with_data: bool,
    machine: PhantomData<fn() -> M>,
}

impl<M> Start<M> {
    /// Starts in the chosen state.
    pub fn at(state: impl Into<StateRef>) -> Self {
        Self { state: Some(state.into()), ..Self::default() }
    }

    /// Starts in the chosen state, and takes the components spawned beside it as the data of the
    /// states that it enters: `world.spawn((Start::with_data(Chasing), Quarry(fox)))`.
    pub fn with_data(state: impl Into<StateRef>) -> Self {
        Self { with_data: true, ..Self::at(state) }
    }
}

impl<M> Default for Start<M> {
    fn default() -> Self {
        Self { state: None, with_data: false, machine: PhantomData }
    }
}

/// The state of a running entity as a value, for use in queries.
///
/// The machine adds it, keeps it up to date and removes it. With parallel regions it follows the
/// first region; the markers and [`Fsm::inspect`](crate::Fsm::inspect) cover them all.
// Every move copies it, so it is packed into 18 bytes.
#[repr(C, packed(2))]
pub struct Agent<M> {
    entered_nanos: u64,
    entered_ticks: u32,
    state: StateId,
    /// The previous state, below five more bits of `entered_ticks`.
    previous: u16,
    machine: PhantomData<fn() -> M>,
}

const STATE_MASK: u16 = (1 << StateIx::BITS) - 1;
const TICK_MASK: u64 = (1 << (48 - StateIx::BITS)) - 1;

impl<M> Agent<M> {
    pub(crate) fn new(tag: Tag, state: StateIx, previous: StateIx, entered: Clock) -> Self {
        Self {
            entered_nanos: entered.nanos,
            entered_ticks: entered.ticks as u32,
            state: StateId::new(tag, state),
            previous: ((entered.ticks >> 32) as u16) << StateIx::BITS | previous.0,
            machine: PhantomData,
        }
    }

    /// The innermost active state.
    pub fn state(&self) -> StateId {
        self.state
    }

    /// What [`state`](Self::state) was before it was last entered.
    pub fn previous(&self) -> Option<StateId> {
        Some(StateId::new(self.state().tag(), self.previous_ix().declared()?))
    }

    /// The time and ticks spent in [`state`](Self::state), given the machine's clock.
    /// Time spent suspended does not count, and the rest follows the entity's pace.
    pub fn in_state_for(&self, now: Clock) -> Clock {
        let ticks = u64::from(self.previous >> StateIx::BITS) << 32 | u64::from(self.entered_ticks);
        let age = now.since(Clock { nanos: self.entered_nanos, ticks });
        Clock { ticks: age.ticks & TICK_MASK, ..age }
    }

    pub(crate) fn previous_ix(&self) -> StateIx {
        StateIx(self.previous & STATE_MASK)
    }

    /// Reads both its ends, which may lie in two cache lines.
    #[inline]
    pub(crate) fn touch(&self) -> u64 {
        self.entered_nanos ^ u64::from(self.previous)
    }

    /// When its state was entered.
    pub(crate) fn entered(&self, now: Clock) -> Clock {
        now.since(self.in_state_for(now))
    }

    pub(crate) fn set_entered(&mut self, entered: Clock) {
        *self = Self::new(self.state().tag(), self.state().ix(), self.previous_ix(), entered);
    }
}

/// Keeps the entities with a pace of their own in separate archetypes, so that the loops over all
/// others need not ask.
pub(crate) struct Paced<M>(PhantomData<fn() -> M>);

// Deriving these would demand them of `M`.
impl<M> Default for Paced<M> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl<M> Clone for Start<M> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<M> Copy for Start<M> {}

impl<M> Clone for Agent<M> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<M> Copy for Agent<M> {}

impl<M> fmt::Debug for Start<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Start").field(&self.state).finish()
    }
}

impl<M> fmt::Debug for Agent<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Agent")
            .field("state", &self.state())
            .field("previous", &self.previous())
            .finish_non_exhaustive()
    }
}
