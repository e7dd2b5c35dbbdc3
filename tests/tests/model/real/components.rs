//! The components that the library is run with.

use std::cell::Cell;

/// The entity's place in the order of spawning.
#[derive(Clone, Copy)]
pub struct Index(pub usize);

/// A component that is not `Copy`. Only a batch move makes a default one, so counting those shows
/// whether batches were used.
#[derive(Clone)]
pub struct Name(pub String);

/// A component that no chart lists, which keeps some entities out of batches.
#[derive(Clone)]
pub struct Oddity;

thread_local! {
    pub static MOVED_IN_BATCHES: Cell<usize> = const { Cell::new(0) };
}

impl Default for Name {
    fn default() -> Self {
        MOVED_IN_BATCHES.set(MOVED_IN_BATCHES.get() + 1);
        Self(String::new())
    }
}
