//! The controls of an intruder.

use glam::Vec2;
use serde::{Deserialize, Serialize};

/// What an intruder is told to do for one step.
///
/// Every input is serialized to the same size. ggrs needs that: it splits a peer's packet evenly
/// among that peer's players.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "Packed", into = "Packed")]
pub struct Input {
    /// The way to move, of any length. Zero stands still.
    pub heading: Vec2,
    /// Move slowly and silently.
    pub sneak: bool,
    /// Hit every guard within reach.
    pub strike: bool,
    /// Throw a stone towards this point of the compound.
    pub throw: Option<Vec2>,
}

/// An [`Input`] with no `Option`, whose size would vary.
#[derive(Serialize, Deserialize)]
struct Packed {
    heading: Vec2,
    sneak: bool,
    strike: bool,
    throws: bool,
    aim: Vec2,
}

impl From<Input> for Packed {
    fn from(Input { heading, sneak, strike, throw }: Input) -> Self {
        Self { heading, sneak, strike, throws: throw.is_some(), aim: throw.unwrap_or_default() }
    }
}

impl From<Packed> for Input {
    fn from(Packed { heading, sneak, strike, throws, aim }: Packed) -> Self {
        Self { heading, sneak, strike, throw: throws.then_some(aim) }
    }
}
