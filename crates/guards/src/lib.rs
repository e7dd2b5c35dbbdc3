//! The guard game, with no window.
