//! A small stealth game with no window, shared by the demo, the tests and the benchmarks.

pub mod behaviour;
pub mod components;
pub mod intruder;
mod level;
pub mod messages;
pub mod paths;
pub mod plan;
mod script;

use std::time::Duration;

pub use level::{Compound, GARRISON, Level, Outcome, Target};

/// The fixed step: a sixtieth of a second, rounded up so that twelve of them cover a glance.
pub const STEP: Duration = Duration::from_nanos(16_666_667);
