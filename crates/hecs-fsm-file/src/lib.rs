#![doc = include_str!("../README.md")]

mod error;
mod event;
mod expand;
pub mod format;
mod limits;
mod load;
mod parse;
mod report;
mod vocabulary;
mod wire;

pub use error::{LoadError, Mistake, MistakeKind, Position};
pub use event::NamedEvent;
pub use vocabulary::{Reading, Vocabulary};
