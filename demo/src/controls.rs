//! Keys and mouse.

use glam::{Vec2, vec2};
use guards::intruder::Input;
use macroquad::input::{self, KeyCode, MouseButton};

use crate::camera::Camera;
use crate::screens::Command;

/// The most guards that the command line and the crowd keys give.
pub const MAX_GUARDS: u32 = 2_000_000;

/// The keys and what they do, as shown on screen.
pub const HELP: [(&str, &str); 15] = [
    ("WASD", "move"),
    ("Shift", "sneak"),
    ("Space", "strike"),
    ("Right click", "throw a stone"),
    ("Click", "inspect a guard"),
    ("Tab", "inspector"),
    ("P", "pause"),
    ("N", "step"),
    ("R", "hold to rewind"),
    ("1-6", "crowd size"),
    ("+ -", "double, halve"),
    ("Drag, wheel", "pan, zoom"),
    ("F", "find me"),
    ("H", "fewer keys"),
    ("Esc", "title"),
];

/// What is shown of them where there is no room for all.
pub const SHORT_HELP: [(&str, &str); 4] =
    [("WASD", "move"), ("Space", "strike"), ("Tab", "inspector"), ("H", "all keys")];

const COMMANDS: [(KeyCode, Command); 6] = [
    (KeyCode::Enter, Command::Confirm),
    (KeyCode::KpEnter, Command::Confirm),
    (KeyCode::Escape, Command::Back),
    (KeyCode::P, Command::Pause),
    (KeyCode::N, Command::Step),
    (KeyCode::R, Command::Rewind),
];

const CROWD_KEYS: [KeyCode; 6] =
    [KeyCode::Key1, KeyCode::Key2, KeyCode::Key3, KeyCode::Key4, KeyCode::Key5, KeyCode::Key6];

pub fn cursor() -> Vec2 {
    input::mouse_position().into()
}

/// This frame's commands for the screens machine.
pub fn commands() -> impl Iterator<Item = Command> {
    let pressed = COMMANDS.into_iter().filter(|&(key, _)| input::is_key_pressed(key));
    let released = input::is_key_released(KeyCode::R).then_some(Command::Release);
    pressed.map(|(_, command)| command).chain(released)
}

/// Updates what the player wants. A press stays until a step uses it: some frames have no step.
pub fn steer(wanted: &mut Input, camera: &Camera) {
    let held = |keys: [KeyCode; 2]| keys.into_iter().any(input::is_key_down);
    let axis = |less, more| f32::from(held(more)) - f32::from(held(less));
    wanted.heading = vec2(
        axis([KeyCode::A, KeyCode::Left], [KeyCode::D, KeyCode::Right]),
        axis([KeyCode::W, KeyCode::Up], [KeyCode::S, KeyCode::Down]),
    );
    wanted.sneak = held([KeyCode::LeftShift, KeyCode::RightShift]);
    wanted.strike |= input::is_key_pressed(KeyCode::Space) || input::is_key_down(KeyCode::Space);
    if input::is_mouse_button_pressed(MouseButton::Right) && camera.viewport.contains(cursor()) {
        wanted.throw = Some(camera.to_map(cursor()));
    }
}

/// The number of guards asked for this frame, given the number now.
pub fn crowd(now: u32) -> Option<u32> {
    let pressed = |keys: [KeyCode; 2]| keys.into_iter().any(input::is_key_pressed);
    if pressed([KeyCode::Equal, KeyCode::KpAdd]) {
        Some((now * 2).clamp(1, MAX_GUARDS))
    } else if pressed([KeyCode::Minus, KeyCode::KpSubtract]) {
        Some((now / 2).max(1))
    } else {
        let key = CROWD_KEYS.into_iter().position(input::is_key_pressed)?;
        Some(10_u32.pow(key as u32 + 1))
    }
}

/// Tells a click from a drag.
#[derive(Default)]
pub struct Pointer {
    /// While the button is down: where the cursor was last frame, and how far it has come.
    grip: Option<(Vec2, f32)>,
}

impl Pointer {
    /// Pans and zooms `camera`, and returns the point of the map that was clicked, if any.
    pub fn update(&mut self, camera: &mut Camera) -> Option<Vec2> {
        let cursor = cursor();
        if camera.viewport.contains(cursor) {
            // Platforms disagree on the size of a notch.
            let notches = input::mouse_wheel().1.clamp(-1.0, 1.0);
            if notches != 0.0 {
                camera.zoom(1.3_f32.powf(notches), cursor);
            }
            if input::is_mouse_button_pressed(MouseButton::Left) {
                self.grip = Some((cursor, 0.0));
            }
        }
        let (last, travelled) = self.grip.take()?;
        let travelled = travelled + last.distance(cursor);
        let dragging = travelled > 4.0;
        if dragging {
            camera.pan(cursor - last);
        }
        if input::is_mouse_button_down(MouseButton::Left) {
            self.grip = Some((cursor, travelled));
        }
        (self.grip.is_none() && !dragging).then(|| camera.to_map(cursor))
    }
}
