//! Contenders on other ECS libraries.

mod bevy;
mod with_bevy_gearbox;
mod with_bevy_markers;
mod with_flecs;
mod with_seldom_state;

pub use bevy::{Sparse, Table};
pub use with_bevy_gearbox::WithBevyGearbox;
pub use with_bevy_markers::WithBevyMarkers;
pub use with_flecs::WithFlecs;
pub use with_seldom_state::WithSeldomState;
