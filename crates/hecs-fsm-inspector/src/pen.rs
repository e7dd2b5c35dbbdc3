//! The panel's colours and lettering.

use macroquad::prelude::*;

pub(crate) const PAPER: Color = Color::from_hex(0x10141d);
pub(crate) const RULE: Color = Color::from_hex(0x2c3448);
pub(crate) const FAINT: Color = Color::from_hex(0x8b94a9);
pub(crate) const INK: Color = Color::from_hex(0xe6e9f0);
pub(crate) const ACCENT: Color = Color::from_hex(0x7aa2f7);
pub(crate) const GLOW: Color = Color::from_hex(0xffd866);

pub(crate) fn mix(from: Color, to: Color, amount: f32) -> Color {
    Color::from_vec(from.to_vec().lerp(to.to_vec(), amount))
}

/// Writes single lines in macroquad's default font, at this size.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pen(pub u16);

impl Pen {
    pub fn width(self, text: &str) -> f32 {
        measure_text(text, None, self.0, 1.0).width
    }

    pub fn line_height(self) -> f32 {
        f32::from(self.0) + 4.0
    }

    /// Writes from `left`, centred on its height, and cuts the text short to fit in `room`.
    pub fn write(self, text: &str, left: Vec2, room: f32, color: Color) {
        let baseline = (left + Vec2::Y * f32::from(self.0) * 0.33).round();
        let draw = |text: &str| draw_text(text, baseline.x, baseline.y, self.0.into(), color);
        let width = self.width(text);
        if width <= room {
            draw(text);
        } else {
            let fitting = (text.chars().count() as f32 * room / width) as usize;
            let kept = text.chars().take(fitting.saturating_sub(2));
            draw(&kept.chain("..".chars()).collect::<String>());
        }
    }

    /// Writes `name` from `left` and `value` at the far end of `room`.
    pub fn write_pair(self, name: &str, value: &str, left: Vec2, room: f32, colors: [Color; 2]) {
        let taken = self.width(value);
        self.write(name, left, room - taken - 4.0, colors[0]);
        self.write(value, left + Vec2::X * (room - taken), taken, colors[1]);
    }
}

/// A count in at most four characters, up to a thousand million.
pub(crate) fn brief(count: u64) -> String {
    match count {
        ..10_000 => count.to_string(),
        10_000..1_000_000 => format!("{}k", count / 1000),
        1_000_000..10_000_000 => format!("{}.{}M", count / 1_000_000, count / 100_000 % 10),
        _ => format!("{}M", count / 1_000_000),
    }
}
