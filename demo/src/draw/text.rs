//! Lines of text, placed by their baseline.

use glam::Vec2;
use macroquad::color::Color;
use macroquad::text::{draw_text, measure_text};

pub fn width(text: &str, size: u16) -> f32 {
    measure_text(text, None, size, 1.0).width
}

/// Draws from `start` rightwards, and returns the x at which the text ends.
pub fn left(text: &str, start: Vec2, size: u16, colour: Color) -> f32 {
    // Glyphs blur between pixels.
    let start = start.round();
    start.x + draw_text(text, start.x, start.y, size.into(), colour).width
}

pub fn centred(text: &str, middle: Vec2, size: u16, colour: Color) {
    left(text, middle - Vec2::X * width(text, size) / 2.0, size, colour);
}
