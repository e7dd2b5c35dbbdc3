//! What guards are told. A sender never knows the receiver's state: the chart decides what it means.

use glam::Vec2;
use hecs::Entity;
use serde::{Deserialize, Serialize};

use crate::components::Quarry;

/// The guard has a clear view of this intruder.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Spotted(pub Entity);

impl From<Spotted> for Quarry {
    fn from(Spotted(intruder): Spotted) -> Self {
        Self(intruder)
    }
}

/// The guard has lost sight of its quarry.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Escaped;

/// The guard heard or half saw something at this place.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Clue(pub Vec2);

/// Another guard shouted that an intruder is at this place.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shout(pub Vec2);

/// The guard was struck.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hit {
    /// Hit points lost.
    pub damage: u8,
    /// Where the attacker stood.
    pub from: Vec2,
}

/// The guard survived a hit.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Dazed;

/// The guard did not survive a hit. Sent as urgent mail.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Died;
