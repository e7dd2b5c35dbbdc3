//! A message along the foot of the map.

use std::borrow::Cow;
use std::time::Duration;

use glam::vec2;
use macroquad::color::Color;
use macroquad::shapes::draw_rectangle;

use super::palette::{BLOOD, GOLD, NIGHT, TEXT};
use super::text;
use crate::camera::Area;
use crate::stopwatch::Stopwatch;

const SIZE: u16 = 13;
const LINE: f32 = 18.0;
const MARGIN: f32 = 14.0;
/// How long good news stays.
const GLANCE: Duration = Duration::from_secs(3);

pub struct Notice {
    text: String,
    colour: Color,
    /// `None` for one that stays until it is replaced.
    age: Option<Stopwatch>,
}

impl Notice {
    pub fn good(text: impl ToString) -> Self {
        Self { text: text.to_string(), colour: GOLD, age: Some(Stopwatch::start()) }
    }

    pub fn bad(text: impl ToString) -> Self {
        Self { text: text.to_string(), colour: BLOOD, age: None }
    }

    pub fn is_stale(&self) -> bool {
        self.age.as_ref().is_some_and(|age| age.elapsed() > GLANCE)
    }

    /// Whether it stays until it is replaced, and so must not hide the map.
    pub fn lasts(&self) -> bool {
        self.age.is_none()
    }

    /// The pixels that it covers at the foot of `map`.
    pub fn height(&self, map: Area) -> f32 {
        self.lines(map).len() as f32 * LINE + MARGIN
    }

    /// The text, wrapped and cut short to cover at most a third of `map`.
    fn lines(&self, map: Area) -> Vec<Cow<'_, str>> {
        let columns = ((map.size().x - 2.0 * MARGIN) / text::width("m", SIZE)) as usize;
        let rows = ((map.size().y / 3.0 / LINE) as usize).max(3);
        let wrapped = self.text.lines().flat_map(|line| textwrap::wrap(line, columns.max(1)));
        let mut lines: Vec<_> = wrapped.take(rows + 1).collect();
        if lines.len() > rows {
            lines.splice(rows - 1.., ["...".into()]);
        }
        lines
    }

    pub fn draw(&self, map: Area) {
        let (lines, height) = (self.lines(map), self.height(map));
        let top = map.max.y - height;
        draw_rectangle(map.min.x, top, map.size().x, height, NIGHT.with_alpha(0.94));
        draw_rectangle(map.min.x, top, map.size().x, 3.0, self.colour);
        for (row, line) in lines.iter().enumerate() {
            let start = vec2(map.min.x + MARGIN, top + 4.0 + LINE * (row + 1) as f32);
            text::left(line, start, SIZE, if row == 0 { self.colour } else { TEXT });
        }
    }
}
