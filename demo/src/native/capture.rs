//! Scripted runs that write pictures of the window.

use std::path::Path;

use guards::states::{Hunting, Stunned};
use hecs::{Entity, Or};
use image::{ImageFormat, RgbImage};
use macroquad::texture::get_screen_data;
use macroquad::window::next_frame;

use super::cli::Options;
use super::error::Error;
use crate::play::Play;
use crate::screens::Screen;
use crate::view::View;

const TICKS_A_FRAME: u64 = 4;
/// Ticks drawn ahead of a screenshot, so that the inspector has seen the latest traffic and the
/// drawing time has settled.
const RUN_UP: u64 = 160;

pub async fn run(play: &mut Play, view: &mut View, options: &Options) -> Result<(), Error> {
    let ticks = options.scripted_ticks();
    if let Some(folder) = &options.frames {
        std::fs::create_dir_all(folder).map_err(|error| Error::Write(folder.clone(), error))?;
    }
    for tick in 0..ticks {
        if tick % TICKS_A_FRAME == 0 && (options.frames.is_some() || ticks - tick <= RUN_UP) {
            view.draw(play, Screen::Playing);
            if let Some(folder) = &options.frames {
                write_png(&folder.join(format!("{:05}.png", tick / TICKS_A_FRAME)))?;
            }
            next_frame().await;
        }
        play.step_scripted()?;
        follow_the_hunt(play, view);
    }
    view.draw(play, Screen::Playing);
    options.screenshot.as_deref().map_or(Ok(()), write_png)
}

/// Inspects a guard that hunts the player, and stays with it until another has more to show.
fn follow_the_hunt(play: &mut Play, view: &mut View) {
    let world = &play.game.world;
    let busy = |&guard: &Entity| world.satisfies::<Or<&Hunting, &Stunned>>(guard);
    let mut garrison = play.game.level.garrison(0).iter().copied();
    if view.inspector.selected().filter(busy).is_none()
        && let Some(hunter) = garrison.find(|&guard| world.satisfies::<&Hunting>(guard))
    {
        view.inspect(play, Some(hunter));
    }
}

fn write_png(path: &Path) -> Result<(), Error> {
    let screen = get_screen_data();
    let (width, height) = (u32::from(screen.width), u32::from(screen.height));
    let pixels = screen.get_image_data();
    // OpenGL's rows run upwards, and its alpha is only what blending left behind.
    let picture = RgbImage::from_fn(width, height, |x, y| {
        let [red, green, blue, _] = pixels[((height - 1 - y) * width + x) as usize];
        [red, green, blue].into()
    });
    picture
        .save_with_format(path, ImageFormat::Png)
        .map_err(|error| Error::Picture(path.into(), error))
}
