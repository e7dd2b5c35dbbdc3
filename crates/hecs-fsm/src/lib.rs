//! State machines for hecs.
