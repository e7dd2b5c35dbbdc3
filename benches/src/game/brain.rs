//! A guard's state and timer, written by hand.

use std::time::Duration;

use guards::behaviour::{RELIEF, SEARCH, STARE, STUN, SWING};
use guards::components::Quarry;

#[derive(Clone, Copy, PartialEq)]
pub enum State {
    Patrolling,
    Suspicious,
    Searching,
    Returning,
    Chasing(Quarry),
    Attacking(Quarry),
    Stunned,
    Dead,
}

impl State {
    pub fn is_watching(self) -> bool {
        matches!(self, Self::Patrolling | Self::Suspicious | Self::Searching | Self::Returning)
    }

    pub fn is_hunting(self) -> bool {
        matches!(self, Self::Chasing(_) | Self::Attacking(_))
    }

    /// The name of the same state in the chart.
    pub fn name(self) -> &'static str {
        match self {
            Self::Patrolling => "Patrolling",
            Self::Suspicious => "Suspicious",
            Self::Searching => "Searching",
            Self::Returning => "Returning",
            Self::Chasing(_) => "Chasing",
            Self::Attacking(_) => "Attacking",
            Self::Stunned => "Stunned",
            Self::Dead => "Dead",
        }
    }

    fn timeout(self) -> Option<Duration> {
        match self {
            Self::Suspicious => Some(STARE),
            Self::Searching => Some(SEARCH),
            Self::Attacking(_) => Some(SWING),
            Self::Stunned => Some(STUN),
            Self::Dead => Some(RELIEF),
            Self::Patrolling | Self::Returning | Self::Chasing(_) => None,
        }
    }
}

/// Times are nanoseconds of game time.
#[derive(Clone, Copy)]
pub struct Brain {
    pub state: State,
    pub deadline: u64,
}

impl Brain {
    /// Enters `state` at the time `now`.
    pub fn new(state: State, now: u64) -> Self {
        let deadline = state.timeout().map_or(u64::MAX, |delay| now + nanos(delay));
        Self { state, deadline }
    }

    pub fn suspend(self, now: u64) -> Suspended {
        Suspended { state: self.state, time_left: self.deadline.saturating_sub(now) }
    }
}

/// What a stun interrupted. It is a component of its own to keep [`Brain`] small.
#[derive(Clone, Copy)]
pub struct Suspended {
    state: State,
    time_left: u64,
}

impl Suspended {
    pub fn resume(self, now: u64) -> Brain {
        Brain { state: self.state, deadline: now.saturating_add(self.time_left) }
    }
}

pub const fn nanos(duration: Duration) -> u64 {
    duration.as_nanos() as u64
}
