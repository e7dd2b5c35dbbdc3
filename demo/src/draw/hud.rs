//! The bars above and below the map, and the card of each screen.

use glam::{Vec2, vec2};
use guards::Outcome;
use guards::components::{Health, INTRUDER_HEALTH};
use macroquad::color::Color;
use macroquad::shapes::{draw_poly, draw_rectangle};

use super::palette::{BLOOD, FAINT, GOLD, NIGHT, TEXT, WALL};
use super::text;
use crate::camera::Area;
use crate::play::{Meter, Play};
use crate::screens::Screen;

const SIZE: u16 = 13;
const LINE: f32 = 20.0;
/// Of a bar's first line.
const BASELINE: f32 = LINE + 2.0;
const MARGIN: f32 = 14.0;
/// Room kept for the hit points, left of the readings.
const HEALTH_WIDTH: f32 = 110.0;

/// Pairs of a bright word and a faint one, wrapped to a width.
pub struct Bar {
    entries: Vec<(Vec2, String, &'static str)>,
    width: f32,
    pub height: f32,
}

impl Bar {
    fn new(pairs: impl IntoIterator<Item = (String, &'static str)>, left: f32, width: f32) -> Self {
        let mut pen = vec2(left, BASELINE);
        let place = |(bright, faint): (String, &'static str)| {
            let length = text::width(&format!("{bright} {faint}"), SIZE);
            if pen.x > left && pen.x + length > width - MARGIN {
                pen = vec2(left, pen.y + LINE);
            }
            let start = pen;
            pen.x += length + 20.0;
            (start, bright, faint)
        };
        let entries = pairs.into_iter().map(place).collect();
        Self { entries, width, height: pen.y + MARGIN }
    }

    pub fn keys(keys: &[(&str, &'static str)], width: f32) -> Self {
        Self::new(keys.iter().map(|&(key, action)| (key.to_owned(), action)), MARGIN, width)
    }

    /// The numbers are padded so that the bar does not jitter. Those that do not fit on one line
    /// are left out.
    pub fn readings(play: &Play, drawing: Meter, frame: Meter, width: f32) -> Self {
        let level = &play.game.level;
        let time = |meter: Meter| format!("{:6.2} ms", meter.milliseconds().unwrap_or(0.0));
        let readings = [
            (level.roster().len().to_string(), "guards"),
            (format!("{:5}", level.tick), "ticks"),
            (time(play.simulation), "simulation"),
            (time(drawing), "drawing"),
        ];
        let rate = frame.milliseconds().map(|frame| (format!("{:3.0}", 1e3 / frame), "fps"));
        let mut bar = Self::new(readings.into_iter().chain(rate), MARGIN + HEALTH_WIDTH, width);
        bar.entries.retain(|(start, ..)| start.y == BASELINE);
        Self { height: BASELINE + MARGIN, ..bar }
    }

    pub fn draw(&self, top: f32) {
        draw_rectangle(0.0, top, self.width, self.height, NIGHT);
        for (start, bright, faint) in &self.entries {
            let start = *start + Vec2::Y * top;
            let end = text::left(bright, start, SIZE, TEXT);
            text::left(&format!(" {faint}"), start.with_x(end), SIZE, FAINT);
        }
    }
}

/// The player's hit points, unless it has left with the gem.
pub fn health(play: &Play) {
    let game = &play.game;
    if game.outcome() == Some(Outcome::Won) {
        return;
    }
    let health = game.player().and_then(|player| game.world.get::<&Health>(player).ok());
    let left = health.map_or(0, |health| health.0);
    for pip in 0..INTRUDER_HEALTH {
        let colour = if pip < left { BLOOD } else { WALL };
        draw_poly(MARGIN + 7.0 + f32::from(pip) * 18.0, 17.0, 4, 7.0, 0.0, colour);
    }
}

/// Whatever `screen` lays over the map.
pub fn screen(screen: Screen, map: Area) {
    const AGAIN: &str = "Enter plays again. Hold R to rewind.";
    match screen {
        Screen::Playing => {}
        Screen::Script => banner(map, "A script is playing. Enter to play yourself."),
        Screen::Paused => banner(map, "Paused. P resumes, N steps one tick."),
        Screen::Rewinding => banner(map, "<< Rewinding"),
        Screen::GameOver(Outcome::Won) => card(map, "The gem is yours", GOLD, &[AGAIN]),
        Screen::GameOver(Outcome::Lost) => card(map, "Cut down", BLOOD, &[AGAIN]),
        Screen::Title => card(
            map,
            "Ten Guards",
            GOLD,
            &[
                "You are the white one. Steal the gem.",
                "Keep out of the cones, and sneak: running is loud.",
                "",
                "Every guard runs one hecs-fsm chart.",
                "Click any of them to watch it think.",
                "",
                "Press Enter to play, or 4 for 10,000 guards.",
            ],
        ),
    }
}

fn banner(map: Area, message: &str) {
    let scale = (map.size().x / (text::width(message, 16) + 32.0)).clamp(0.1, 1.0);
    let size = (16.0 * scale) as u16;
    let (middle, width) = (map.centre().x, text::width(message, size) + 32.0);
    draw_rectangle(middle - width / 2.0, map.min.y + 12.0, width, 34.0, NIGHT.with_alpha(0.9));
    text::centred(message, vec2(middle, map.min.y + 35.0), size, GOLD);
}

/// A heading and some lines, shrunk if the map is too small for them.
fn card(map: Area, heading: &str, colour: Color, lines: &[&str]) {
    let full = vec2(540.0, 112.0 + 24.0 * lines.len() as f32);
    let scale = (map.size() / full).min_element().clamp(0.1, 1.0);
    let (size, font) = (full * scale, |size: f32| (size * scale) as u16);
    let corner = (map.centre() - size / 2.0).round();
    draw_rectangle(map.min.x, map.min.y, map.size().x, map.size().y, NIGHT.with_alpha(0.3));
    draw_rectangle(corner.x, corner.y, size.x, size.y, NIGHT.with_alpha(0.94));
    draw_rectangle(corner.x, corner.y, size.x, 3.0, colour);
    let at = |down: f32| vec2(map.centre().x, corner.y + down * scale);
    text::centred(heading, at(62.0), font(40.0), colour);
    for (row, line) in lines.iter().enumerate() {
        text::centred(line, at(104.0 + 24.0 * row as f32), font(16.0), TEXT);
    }
}
