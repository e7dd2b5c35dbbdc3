//! The game's functions: how they are kept, and what they are given.

mod behavior;
mod chart;
mod cx;
mod loops;
mod messages;
mod others;
mod system_cx;
mod visit;

pub use chart::Chart;
pub use cx::Cx;
pub use messages::{Messages, Outcomes, Received};
pub use others::ReadList;
pub use system_cx::{SystemCx, TakesQuery};

pub(crate) use behavior::{Action, Behavior, EdgeBehavior, Hook, Job, StateBehavior, Supplier};
pub(crate) use cx::{Output, Situation};
pub(crate) use loops::{LoopScratch, Pass, SystemLoop, Whole};
pub(crate) use messages::Recipient;
pub(crate) use system_cx::{Act, Effects};
