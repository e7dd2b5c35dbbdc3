//! Why the demo stopped early.

use std::io;
use std::path::PathBuf;

use guards::GameError;

/// Each message is one line, complete with its cause.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot read {0}: {1}")]
    Read(PathBuf, io::Error),
    #[error("cannot load {0}: {1}")]
    Load(PathBuf, GameError),
    #[error("cannot write {0}: {1}")]
    Write(PathBuf, io::Error),
    #[error("cannot write {0}: {1}")]
    Picture(PathBuf, image::ImageError),
    #[error("cannot print: {0}")]
    Print(#[from] io::Error),
    #[error("no display to draw on; try running under xvfb-run")]
    NoDisplay,
    #[error("cannot load the font: {0}")]
    Font(#[from] macroquad::Error),
    #[error("cannot start the threads: {0}")]
    Threads(#[from] rayon::ThreadPoolBuildError),
    #[error(transparent)]
    Game(#[from] GameError),
}
