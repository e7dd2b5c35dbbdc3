//! Opens the window and runs the game in it.

use std::path::PathBuf;

use glam::{UVec2, uvec2};
use guards::{Game, Guard};
use hecs_fsm::Chart;
use hecs_fsm_file::LoadError;
use macroquad::{input, window};

use super::cli::Options;
use super::error::{self, Error};
use super::watch::Watch;
use super::{capture, saves};
use crate::draw::notice::Notice;
use crate::session::{self, Session};

/// The window's size on a display of ordinary density.
const SIZE: UVec2 = uvec2(1280, 720);

/// A display, and the size in pixels of a window that suits it.
pub struct Display {
    size: UVec2,
    /// An X server with no other client resets when this one leaves.
    #[cfg(target_os = "linux")]
    _connection: x11rb::rust_connection::RustConnection,
}

/// The display, if there is one; with none, macroquad would panic.
#[cfg(target_os = "linux")]
pub fn display() -> Option<Display> {
    use x11rb::{connection::Connection, resource_manager};

    let (connection, screen) = x11rb::connect(None).ok()?;
    // macroquad scales what it draws by this setting, but not the window.
    let resources = resource_manager::new_from_resource_manager(&connection).ok().flatten();
    let dpi = resources.and_then(|all| all.get_value::<f32>("Xft.dpi", "Xft.Dpi").ok().flatten());
    let wanted = (SIZE.as_vec2() * dpi.unwrap_or(96.0) / 96.0).as_uvec2();
    let screen = &connection.setup().roots[screen];
    let size = wanted.min(uvec2(screen.width_in_pixels.into(), screen.height_in_pixels.into()));
    Some(Display { size, _connection: connection })
}

/// Other platforms always have a display, and scale windows themselves.
#[cfg(not(target_os = "linux"))]
pub fn display() -> Option<Display> {
    Some(Display { size: SIZE })
}

/// Runs until the window closes. A failure ends the process, as not every platform returns here.
pub fn open(display: &Display, game: Game, options: Options) {
    macroquad::Window::from_config(session::conf(display.size), async move {
        let code = error::exit_code(run(game, &options).await);
        if code != 0 {
            std::process::exit(code.into());
        }
    });
}

async fn run(game: Game, options: &Options) -> Result<(), Error> {
    session::load_font()?;
    let mut session = Session::new(game, options.seed)?;
    if options.captures() {
        capture::run(&mut session.play, &mut session.view, options).await?;
    } else {
        interact(&mut session, options).await?;
    }
    options.save.as_ref().map_or(Ok(()), |path| saves::write(path, &session.play.game))
}

async fn interact(session: &mut Session, options: &Options) -> Result<(), Error> {
    // Closing the window has to reach `--save`.
    input::prevent_quit();
    if options.load.is_some() {
        session.pause();
    }
    let watch =
        |path: &PathBuf| Watch::new(path).map_err(|error| Error::Watch(path.clone(), error));
    let watch = options.chart.as_ref().map(watch).transpose()?;
    session.play.steps_left = options.ticks;
    while !input::is_quit_requested() && session.play.steps_left != Some(0) {
        if let Some(chart) = watch.as_ref().and_then(Watch::poll) {
            reload(session, chart);
        }
        session.frame()?;
        window::next_frame().await;
    }
    Ok(())
}

/// Swaps in an edited chart, and tells the terminal as well as the window how that went.
fn reload(session: &mut Session, chart: Result<Chart<Guard>, LoadError>) {
    match chart.map_err(Error::from).and_then(|chart| Ok(session.swap_chart(chart)?)) {
        Ok(moves) => error::remark(format!("Chart reloaded: {moves}")),
        Err(error) => {
            let text = format!("The guards keep their last sound chart.\n{error}");
            error::remark(&text);
            session.view.notice = Some(Notice::bad(text));
        }
    }
}
