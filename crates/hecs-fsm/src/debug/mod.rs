//! Seeing what a machine does.

mod diagram;
mod flapping;
mod inspect;
mod trace;

pub use flapping::Flap;
pub use inspect::{Inspection, Pending};
pub use trace::{Event, Fate, Record, Traced};

pub(crate) use flapping::Flapping;
pub(crate) use trace::Trace;
