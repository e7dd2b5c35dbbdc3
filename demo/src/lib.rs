//! The guard game in a window.
