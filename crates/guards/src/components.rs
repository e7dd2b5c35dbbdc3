//! What guards are made of, apart from their state.

use glam::Vec2;
use hecs::Entity;
use serde::{Deserialize, Serialize};

/// Where a guard or an intruder stands in its compound, and which way it looks.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pose {
    /// Metres from the compound's top left corner.
    pub position: Vec2,
    /// A unit vector.
    pub facing: Vec2,
}

/// The job that a guard holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Post {
    /// An index into [`Level::compounds`](crate::Level::compounds).
    pub compound: u32,
    /// An index into [`ROUTES`](crate::plan::ROUTES).
    pub route: u8,
    /// The corner of the route that the guard makes for next.
    pub corner: u8,
}

/// What a guard has in mind.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mind {
    /// The last known position of an intruder, or the next place to search.
    pub lead: Vec2,
    /// The guard's own random state. A shared generator would make the game depend on query order.
    pub dice: u64,
}

/// Hit points.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Health(pub u8);

/// The intruder that a guard is after. Only hunting guards have it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Quarry(pub Entity);

/// The components that every guard has.
pub type GuardBundle = (Pose, Post, Mind, Health);
