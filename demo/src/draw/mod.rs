//! Everything that is drawn, from the floor up.

pub mod batch;
pub mod figures;
pub mod hud;
pub mod map;
pub mod notice;
pub mod palette;
mod text;
