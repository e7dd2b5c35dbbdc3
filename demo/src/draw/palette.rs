//! The colours.

use guards::states::{
    Attacking, Chasing, Dead, Patrolling, Returning, Searching, Stunned, Suspicious,
};
use hecs_fsm::StateRef;
use macroquad::color::Color;

pub const NIGHT: Color = Color::from_hex(0x0b0e14);
pub const FLOOR: Color = Color::from_hex(0x171c28);
pub const SEAM: Color = Color::from_hex(0x1c2231);
pub const WALL: Color = Color::from_hex(0x39435c);
pub const WALL_FACE: Color = Color::from_hex(0x262d40);
pub const TEXT: Color = Color::from_hex(0xe6e9f0);
pub const FAINT: Color = Color::from_hex(0x8b94a9);
pub const PLAYER: Color = Color::from_hex(0xffffff);
pub const GOLD: Color = Color::from_hex(0xffc83d);
pub const BLOOD: Color = Color::from_hex(0xff5370);

/// How a guard in one state looks.
#[derive(Clone, Copy)]
pub struct Look {
    pub colour: Color,
    /// Written over its head.
    pub sign: &'static str,
}

/// Each innermost state's look. `check-window.sh` counts pixels of the first colour.
pub fn looks() -> [(StateRef, Look); 8] {
    let look = |hex, sign| Look { colour: Color::from_hex(hex), sign };
    [
        (Patrolling.into(), look(0x4cc38a, "")),
        (Suspicious.into(), look(0xf5e05a, "?")),
        (Searching.into(), look(0x58a6ff, "?")),
        (Returning.into(), look(0x5fd4d9, "")),
        (Chasing.into(), look(0xff9440, "!")),
        (Attacking.into(), look(0xff4560, "!!")),
        (Stunned.into(), look(0xc58bff, "zZ")),
        (Dead.into(), look(0x78819a, "")),
    ]
}
