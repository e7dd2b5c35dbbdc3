//! Seeing what a machine does: its chart as values, one entity's standing, and the trace.

mod describe;
mod diagram;
mod explain;
mod inspect;
mod unlisted;
mod watch;

pub use crate::{
    base::EdgeId,
    chart::StateKind,
    log::{Event, Fate, Flap, Record},
    mail::Dropped,
};
pub use describe::{EdgeInfo, StateInfo};
pub use inspect::{Inspection, Pending};
pub use unlisted::Unlisted;
