//! State machines and statecharts for the [`hecs`] ECS.
//!
//! Each state is a zero-sized [`Marker`] component, so "everyone who is chasing" is a plain hecs
//! query, and a transition is an archetype move. Messages wait in one shared [`Mailbox`], and the
//! state that a message finds decides what it means.
//!
//! 1. Name a [`Machine`] and the game data that it borrows.
//! 2. Declare a [`Chart`]. [`StateBuilder`] and [`EdgeBuilder`] list all that it can say.
//! 3. Spawn entities with a [`Start`], and [`tick`](Fsm::tick) an [`Fsm`] every frame.
//!
//! ```
//! use hecs_fsm::{Chart, Fsm, Machine, Start};
//! use std::time::Duration;
//!
//! struct Door;
//! impl Machine for Door {
//!     type Context<'a> = ();
//! }
//!
//! #[derive(Default)]
//! struct Shut;
//! #[derive(Default)]
//! struct Open;
//! struct Knock;
//!
//! let chart = Chart::<Door>::builder()
//!     .state::<Shut>(|s| {
//!         s.on::<Knock>().to::<Open>();
//!     })
//!     .state::<Open>(|s| {
//!         s.after(Duration::from_secs(3)).to::<Shut>();
//!     })
//!     .build()?;
//!
//! let (mut doors, mut world) = (Fsm::new(chart), hecs::World::new());
//! let door = world.spawn((Start::<Door>::default(),));
//! doors.send(door, Knock);
//! doors.tick(&mut world, &mut (), Duration::from_millis(16))?;
//! assert!(world.satisfies::<&Open>(door));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Systems and conditions are tight loops that get a [`SystemCx`]. Hooks, guards and actions get a
//! [`Cx`], which reaches the whole world.
//!
//! # Features
//!
//! | Feature | Adds |
//! |---|---|
//! | `std` (default) | hecs' query cache; without it the crate is `no_std` + `alloc` |
//! | `rayon` | `par_system` and `par_when` |
//! | `serde` | `save` and `load`, of a machine or a whole world |
//! | `tracing` | spans for phases and systems, events for transitions |
#![no_std]

extern crate alloc;

/// Runs the README's program.
#[cfg(doctest)]
#[doc = include_str!(concat!("../", env!("CARGO_PKG_README")))]
struct Readme;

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

#[macro_use]
mod examples;

// Each layer imports only from those before it.
mod base;

mod chart;

mod mail;

mod store;

mod moves;

mod log;

mod hooks;

mod tick;

mod fsm;

pub mod build;
pub mod debug;
mod persist;

pub use base::{
    Agent, Cause, Change, Clock, Delay, Fault, FaultKind, Faults, HookResult, Limits, Machine,
    Marker, Start, StateId, StateRef, Take, Ticks, Types,
};
#[doc(inline)]
pub use build::{BuildError, ChartBuilder, DynMarker, EdgeBuilder, StateBuilder};
pub use chart::{Done, History};
pub use fsm::Fsm;
pub use hooks::{Chart, Cx, SystemCx};
pub use log::Traced;
pub use mail::{MailHandle, Mailbox, Outbox, relay};
#[cfg(feature = "serde")]
pub use persist::{AnyFsm, FreeList, Save, WorldSave};
pub use persist::{PersistError, Snapshot, Swapped, WorldCopier};
pub use tick::Phase;
