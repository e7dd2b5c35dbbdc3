//! Random charts, for the model and for the laws' property tests.
//!
//! `MODEL_SEEDS=5000` tries more seeds in either, and `MODEL_FIRST` sets the first.

pub mod declare;
pub mod generate;
pub mod spec;
pub mod types;

use std::{env, ops::Range};

pub fn seeds(default_count: u64) -> Range<u64> {
    let number = |name| env::var(name).ok().map(|text| text.parse().expect("a number"));
    let first = number("MODEL_FIRST").unwrap_or(0);
    first..first + number("MODEL_SEEDS").unwrap_or(default_count)
}
