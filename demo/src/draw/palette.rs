//! The colours.

use guards::Guard;
use hecs_fsm::{Chart, StateId};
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
pub struct Look<'a> {
    pub colour: Color,
    /// Written over its head.
    pub sign: &'a str,
}

/// The look of each state. They go by name, since a chart from a file need not use the markers.
pub fn looks(chart: &Chart<Guard>) -> impl Iterator<Item = (StateId, Look<'_>)> {
    let mut spare = [0xff8ad8, 0xb5e853, 0xd9a066, 0x9fa8ff].into_iter().cycle();
    chart.states().map(move |state| {
        // `check-window.sh` counts pixels of the first colour.
        let (hex, sign) = match state.name {
            "Patrolling" => (0x4cc38a, ""),
            "Suspicious" => (0xf5e05a, "?"),
            "Searching" => (0x58a6ff, "?"),
            "Returning" => (0x5fd4d9, ""),
            "Chasing" => (0xff9440, "!"),
            "Attacking" => (0xff4560, "!!"),
            "Stunned" => (0xc58bff, "zZ"),
            "Dead" => (0x78819a, ""),
            "Alive" | "Watching" | "Hunting" => (0x7aa2f7, ""),
            name => (spare.next().unwrap_or_default(), name),
        };
        (state.id, Look { colour: Color::from_hex(hex), sign })
    })
}
