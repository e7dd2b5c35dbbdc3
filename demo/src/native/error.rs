//! Why the demo stopped early.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::PathBuf;

use guards::GameError;

/// Each message is complete with its cause.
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
    #[error("cannot watch {0}: {1}")]
    Watch(PathBuf, notify_debouncer_full::notify::Error),
    #[error(transparent)]
    Chart(#[from] hecs_fsm_file::LoadError),
    #[error(transparent)]
    Game(#[from] GameError),
}

/// Reports a failure. A reader that stops early, such as `head`, is not one.
pub fn exit_code(result: Result<(), Error>) -> u8 {
    match result {
        Ok(()) => 0,
        Err(Error::Print(error)) if error.kind() == io::ErrorKind::BrokenPipe => 0,
        Err(error) => {
            remark(format!("error: {error}"));
            1
        }
    }
}

/// Writes a line to the error stream, if anyone reads it. `eprintln!` would panic if not.
pub fn remark(line: impl Display) {
    let _ = writeln!(io::stderr(), "{line}");
}
