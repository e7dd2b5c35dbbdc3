//! State machines for hecs.
#![no_std]

extern crate alloc;

/// Calls a macro with the type parameters of each tuple up to 24 long.
macro_rules! for_each_tuple {
    ($implement:ident) => {
        for_each_tuple!($implement: A B C D E F G H I J K L M N O P Q R S T U V W X);
    };
    ($implement:ident:) => {};
    ($implement:ident: $first:ident $($rest:ident)*) => {
        $implement!($first $($rest)*);
        for_each_tuple!($implement: $($rest)*);
    };
}

mod agent;
mod batch;
mod builder;
mod census;
mod change;
mod chart;
mod cx;
mod debug;
mod engine;
mod fault;
mod fsm;
mod limits;
mod lookup;
mod mail;
mod marker;
mod moves;
mod persist;
mod plan;
mod roster;
mod run;
mod schedule;
mod system;
mod time;

pub use agent::{Agent, Machine, Start};
pub use batch::{Batch, Outcomes, Received};
pub use builder::{
    BuildError, ChartBuilder, ChartFault, DynMarker, EdgeBuilder, On, StateBuilder, SystemBuilder,
    Untyped,
};
pub use change::{Cause, Change};
pub use chart::{Chart, EdgeInfo, History, StateInfo, StateKind};
pub use cx::Cx;
pub use debug::{Event, Fate, Flap, Inspection, Pending, Record, Traced};
pub use fault::{Fault, FaultKind, Faults, HookResult, IntoHookResult};
pub use fsm::{Fsm, Phase};
pub use limits::Limits;
pub use mail::{Done, Dropped, MailHandle, Mailbox, Outbox};
pub use marker::{EdgeId, Marker, StateId, StateRef};
pub use moves::{Movable, MoveList, Take, Unlisted};
#[cfg(feature = "serde")]
pub use persist::Save;
pub use persist::{CloneList, PersistError, Snapshot, WorldCopier};
pub use system::{SystemCx, TakesQuery};
pub use time::{Clock, Delay, Ticks};
