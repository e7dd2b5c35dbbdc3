//! A chart's structure, free of the machine's type, and what each step through it does.

mod asks;
mod entry;
mod kinds;
mod label;
mod layout;
mod plan;
mod plans;
mod route;
mod sets;
mod shape;
mod way;

pub use shape::{Done, History, StateKind};

pub(crate) use kinds::{KindInfo, Value};
pub(crate) use layout::Layout;
pub(crate) use plan::{Call, Hop, Needs, Plan, Source};
pub(crate) use plans::{Key, PlanId, Plans, Reaction, Transition};
pub(crate) use route::Question;
pub(crate) use sets::{SetId, Sets};
pub(crate) use shape::{
    Edge, HistoryNode, Moment, Motion, Shape, State, Supply, Target, Trigger, Work,
};
pub(crate) use way::Way;
