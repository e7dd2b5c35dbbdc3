//! Saved games on disk.

use std::fs::{self, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use atomic_write_file::AtomicWriteFile;
use guards::{Game, Guard};
use hecs_fsm::Chart;

use super::error::Error;

pub fn read(path: &Path, chart: Chart<Guard>) -> Result<Game, Error> {
    let bytes = fs::read(path).map_err(|error| Error::Read(path.into(), error))?;
    Game::load_with_chart(chart, &bytes).map_err(|error| Error::Load(path.into(), error))
}

pub fn write(path: &Path, game: &Game) -> Result<(), Error> {
    store(path, &game.save()?).map_err(|error| Error::Write(path.into(), error))
}

/// Writes to whatever `path` leads to. Only an ordinary file is ever replaced.
fn store(path: &Path, bytes: &[u8]) -> io::Result<()> {
    match fs::metadata(path) {
        Ok(found) if found.is_file() => {
            // Replacing a file asks only its folder for permission.
            OpenOptions::new().write(true).open(path)?;
            replace(&fs::canonicalize(path)?, bytes)
        }
        Err(error) if error.kind() == ErrorKind::NotFound && is_plain_name(path) => {
            replace(path, bytes)
        }
        // No earlier save is at stake in a pipe or behind a loose link, and a folder refuses.
        _ => fs::write(path, bytes),
    }
}

fn is_plain_name(path: &Path) -> bool {
    !path.is_symlink() && !path.to_string_lossy().ends_with(std::path::is_separator)
}

/// Replaces the file in one step, so that a failure leaves an earlier save whole.
fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = AtomicWriteFile::open(path)?;
    file.write_all(bytes)?;
    file.commit()
}
