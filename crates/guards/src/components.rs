//! What guards and intruders are made of, apart from their state.

use glam::Vec2;
use hecs::Entity;
use serde::{Deserialize, Serialize};

/// A fresh guard's hit points.
pub const GUARD_HEALTH: u8 = 3;
/// A fresh intruder's hit points.
pub const INTRUDER_HEALTH: u8 = 5;

/// Radians a second.
const TURN: f32 = 6.0;

/// Where a guard or an intruder stands in its compound, and which way it looks.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pose {
    /// Metres from the compound's top left corner.
    pub position: Vec2,
    /// A unit vector.
    pub facing: Vec2,
}

impl Pose {
    /// Turns towards the unit vector `direction`, as far as `dt` seconds allow.
    #[inline]
    pub(crate) fn turn(&mut self, direction: Vec2, dt: f32) {
        let most = TURN * dt;
        self.facing = if self.facing.distance_squared(direction) <= most * most {
            direction
        } else {
            let side = self.facing.perp_dot(direction).signum();
            (self.facing + self.facing.perp() * (side * most)).normalize()
        };
    }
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

/// The component that makes an entity an intruder.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Intruder {
    /// Ticks since the last strike, up to 255.
    pub since_strike: u8,
    /// Ticks since the last wound, up to 255.
    pub since_hurt: u8,
    /// Ticks since the last throw, up to 255.
    pub since_throw: u8,
    /// Where the last stone was thrown from, and where it lands.
    pub stone: [Vec2; 2],
    /// A random number that sets this intruder's habits when a script plays it.
    pub habits: u64,
}

/// The components that every intruder has.
pub type IntruderBundle = (Pose, Health, Intruder);
