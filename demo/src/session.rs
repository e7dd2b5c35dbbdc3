//! The game with a player at the keys, in a window or in a page.

use glam::UVec2;
use guards::{Game, GameError, Guard};
use hecs_fsm::Chart;
use macroquad::input::{self, KeyCode};
use macroquad::{conf::Conf, miniquad, text};

use crate::controls::{self, Pointer};
use crate::draw::batch;
use crate::draw::notice::Notice;
use crate::play::Play;
use crate::screens::{Command, Screen, Screens};
use crate::stopwatch::Stopwatch;
use crate::view::View;

/// The guards of the default game.
pub const GUARDS: u32 = 10;
/// The default seed, which brings a chase, a fight and an escape early.
pub const SEED: u64 = 20;

/// The settings for a window of `size` pixels.
pub fn conf(size: UVec2) -> Conf {
    Conf {
        miniquad_conf: miniquad::conf::Conf {
            window_title: "hecs-fsm: Ten Guards".into(),
            window_width: size.x as i32,
            window_height: size.y as i32,
            high_dpi: cfg!(target_arch = "wasm32"),
            sample_count: 4,
            ..Default::default()
        },
        draw_call_vertex_capacity: batch::VERTICES,
        draw_call_index_capacity: batch::INDICES,
        ..Default::default()
    }
}

/// Sets the font, once the window is open.
pub fn load_font() -> Result<(), macroquad::Error> {
    text::load_ttf_font_from_bytes(epaint_default_fonts::HACK_REGULAR).map(text::set_default_font)
}

pub struct Session {
    pub play: Play,
    pub view: View,
    screens: Screens,
    pointer: Pointer,
    /// For the games that the crowd keys start.
    seed: u64,
    frame: Stopwatch,
}

impl Session {
    /// Opens on the title screen.
    pub fn new(game: Game, seed: u64) -> Result<Self, GameError> {
        let (mut view, mut play) = (View::new(&game), Play::new(game)?);
        view.inspect(&mut play, None);
        let (screens, pointer) = (Screens::new()?, Pointer::default());
        Ok(Self { play, view, screens, pointer, seed, frame: Stopwatch::start() })
    }

    /// Skips the title, and shows the game paused as it stands.
    pub fn pause(&mut self) {
        self.screens.send(Command::NewGame);
        self.screens.send(Command::Pause);
    }

    /// Gives the guards an edited chart, and says what became of them.
    pub fn swap_chart(&mut self, chart: Chart<Guard>) -> Result<String, GameError> {
        let swapped = self.play.swap_chart(chart)?;
        self.view.recolour(&self.play.game);
        self.view.notice = Some(Notice::good(format!("Chart reloaded: {swapped}")));
        self.screens.send(Command::Edited);
        Ok(swapped.to_string())
    }

    /// Reads the controls, moves the game on and draws it.
    pub fn frame(&mut self) -> Result<Screen, GameError> {
        let Self { play, view, screens, .. } = self;
        if let Some(guards) = controls::crowd(play.game.level.roster().len() as u32) {
            play.attempt(|play| play.replace(guards, self.seed));
            view.show_all(&play.game.level);
            view.inspect(play, None);
            screens.send(Command::NewGame);
        }
        if let Some(point) = self.pointer.update(&mut view.camera) {
            let guard = view.pick(&play.game, point);
            view.inspect(play, guard);
        }
        if input::is_key_pressed(KeyCode::Tab) {
            view.toggle_inspector();
        }
        if input::is_key_pressed(KeyCode::H) {
            view.toggle_help();
        }
        if input::is_key_pressed(KeyCode::F) {
            view.show_player(&play.game.level);
        }
        controls::steer(&mut play.input, &view.camera);
        controls::commands().for_each(|command| screens.send(command));

        let dt = self.frame.lap();
        view.frame.note(dt);
        let screen = screens.tick(play, dt)?;
        view.draw(play, screen);
        Ok(screen)
    }
}
