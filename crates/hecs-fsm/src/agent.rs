//! The two components through which an entity belongs to a machine.

use crate::{Clock, StateId, StateRef, plan::SetId};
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
    machine: PhantomData<fn() -> M>,
}

impl<M> Start<M> {
    /// Starts in the chosen state.
    pub fn at(state: impl Into<StateRef>) -> Self {
        Self { state: Some(state.into()), machine: PhantomData }
    }
}

impl<M> Default for Start<M> {
    fn default() -> Self {
        Self { state: None, machine: PhantomData }
    }
}

/// The state of a running entity as a value, for use in queries.
///
/// The machine adds it, keeps it up to date and removes it. With parallel regions it follows the
/// first region; the markers and [`Fsm::inspect`](crate::Fsm::inspect) cover them all.
pub struct Agent<M> {
    pub(crate) entered: Clock,
    pub(crate) active: SetId,
    pub(crate) state: StateId,
    pub(crate) previous: StateId,
    machine: PhantomData<fn() -> M>,
}

impl<M> Agent<M> {
    /// An agent that has entered no state yet.
    pub(crate) fn new(now: Clock) -> Self {
        Self {
            entered: now,
            active: SetId::EMPTY,
            state: StateId::ROOT,
            previous: StateId::ROOT,
            machine: PhantomData,
        }
    }

    /// The innermost active state.
    pub fn state(&self) -> StateId {
        self.state
    }

    /// What [`state`](Self::state) was before it was last entered.
    pub fn previous(&self) -> Option<StateId> {
        self.previous.declared()
    }

    /// The time and ticks spent in [`state`](Self::state), given the machine's clock.
    /// Time spent suspended does not count.
    pub fn in_state_for(&self, now: Clock) -> Clock {
        now.minus(self.entered)
    }
}

// Deriving these would demand them of `M`.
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
            .field("state", &self.state)
            .field("previous", &self.previous())
            .field("entered", &self.entered)
            .finish()
    }
}
