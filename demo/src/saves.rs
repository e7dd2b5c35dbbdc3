//! Saved games on disk.

use std::io::Write;
use std::path::Path;

use atomic_write_file::AtomicWriteFile;
use guards::Game;

use crate::error::Error;

pub fn read(path: &Path) -> Result<Game, Error> {
    let bytes = std::fs::read(path).map_err(|error| Error::Read(path.into(), error))?;
    Game::load(&bytes).map_err(|error| Error::Load(path.into(), error))
}

/// Replaces the file in one step, so that a failure leaves an earlier save whole.
pub fn write(path: &Path, game: &Game) -> Result<(), Error> {
    let bytes = game.save()?;
    AtomicWriteFile::open(path)
        .and_then(|mut file| file.write_all(&bytes).and_then(|()| file.commit()))
        .map_err(|error| Error::Write(path.into(), error))
}
