//! A small stealth game with no window, shared by the demo, the tests and the benchmarks.
//!
//! Start reading at [`chart`]. It calls the plain functions of [`behaviour`], and [`Game`] steps it.
//! `guard.ron` is the same chart as a file, in the words of [`vocabulary`].
//!
//! ```
//! use guards::{Game, states::Patrolling};
//!
//! let mut game = Game::new(10, 1)?;
//! game.step(game.scripted_input())?;
//! assert_eq!(game.world.query_mut::<&Patrolling>().into_iter().len(), 10);
//! # Ok::<(), guards::GameError>(())
//! ```

pub mod behaviour;
mod chart;
pub mod components;
mod error;
mod game;
mod hooks;
mod input;
pub mod intruder;
mod level;
mod machine;
pub mod messages;
pub mod paths;
pub mod plan;
mod save;
mod script;
mod snapshot;
pub mod states;
mod vocabulary;

use std::time::Duration;

pub use chart::chart;
pub use error::GameError;
pub use game::Game;
pub use level::{Compound, GARRISON, Level, Outcome, Target};
pub use machine::Guard;
pub use snapshot::Snapshot;
pub use vocabulary::{CHART_FILE, vocabulary};

/// The fixed step: a sixtieth of a second, rounded up so that twelve of them cover a glance.
pub const STEP: Duration = Duration::from_nanos(16_666_667);
