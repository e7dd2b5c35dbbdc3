//! Opens the window and runs the game in it.

use std::time::Duration;

use guards::Game;
use macroquad::input::{self, KeyCode};
use macroquad::{conf::Conf, miniquad, text, time, window};

use crate::cli::Options;
use crate::controls::{self, Pointer};
use crate::draw::batch;
use crate::error::Error;
use crate::play::Play;
use crate::screens::{Command, Screens};
use crate::view::View;
use crate::{capture, saves};

/// The display, if there is one; with none, macroquad would panic. Keep it until the window has
/// opened, because an X server with no other client resets when this one leaves.
#[cfg(target_os = "linux")]
pub fn display() -> Option<impl Sized> {
    x11rb::connect(None).ok()
}

/// Other platforms always have a display.
#[cfg(not(target_os = "linux"))]
pub fn display() -> Option<impl Sized> {
    Some(())
}

/// Runs until the window closes. A failure ends the process, as not every platform returns here.
pub fn open(game: Game, options: Options) {
    let conf = Conf {
        miniquad_conf: miniquad::conf::Conf {
            window_title: "hecs-fsm: Ten Guards".into(),
            window_width: 1280,
            window_height: 720,
            sample_count: 4,
            ..Default::default()
        },
        draw_call_vertex_capacity: batch::VERTICES,
        draw_call_index_capacity: batch::INDICES,
        ..Default::default()
    };
    macroquad::Window::from_config(conf, async move {
        let code = crate::exit_code(run(game, &options).await);
        if code != 0 {
            std::process::exit(code.into());
        }
    });
}

async fn run(game: Game, options: &Options) -> Result<(), Error> {
    text::set_default_font(text::load_ttf_font_from_bytes(epaint_default_fonts::HACK_REGULAR)?);
    let mut view = View::new(&game.level);
    let mut play = Play::new(game)?;
    view.inspect(&mut play.game, None);
    if options.captures() {
        capture::run(&mut play, &mut view, options).await?;
    } else {
        interact(&mut play, &mut view, options).await?;
    }
    options.save.as_ref().map_or(Ok(()), |path| saves::write(path, &play.game))
}

async fn interact(play: &mut Play, view: &mut View, options: &Options) -> Result<(), Error> {
    // Closing the window has to reach `--save`.
    input::prevent_quit();
    let mut screens = Screens::new()?;
    if options.load.is_some() {
        screens.send(Command::NewGame);
        screens.send(Command::Pause);
    }
    let mut pointer = Pointer::default();
    while !input::is_quit_requested() && options.ticks.is_none_or(|last| play.steps < last) {
        if let Some(guards) = controls::crowd(play.game.level.roster().len() as u32) {
            play.replace(Game::new(guards, options.seed)?)?;
            view.show_all(&play.game.level);
            view.inspect(&mut play.game, None);
            screens.send(Command::NewGame);
        }
        if let Some(point) = pointer.update(&mut view.camera) {
            let guard = view.pick(&play.game, point);
            view.inspect(&mut play.game, guard);
        }
        if input::is_key_pressed(KeyCode::Tab) {
            view.inspector.toggle();
        }
        if input::is_key_pressed(KeyCode::F) {
            view.show_player(&play.game.level);
        }
        controls::steer(&mut play.input, &view.camera);
        controls::commands().for_each(|command| screens.send(command));

        let dt = Duration::from_secs_f32(time::get_frame_time());
        view.frame.note(dt);
        let screen = screens.tick(play, dt)?;
        view.draw(play, screen);
        window::next_frame().await;
    }
    Ok(())
}
