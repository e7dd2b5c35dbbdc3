//! The ways from a file to a chart.

use crate::{
    error::{LoadError, Mistake, MistakeKind, Position},
    expand::expand,
    format::ChartFile,
    limits::BYTES,
    parse::parse,
    report::Report,
    vocabulary::Vocabulary,
    wire::wire,
};
use hecs_fsm::{Chart, Machine};
use std::{fs::File, io::Read, path::Path};

/// # Loading
impl<M: Machine> Vocabulary<M> {
    /// Builds the chart that a RON text describes. `file` is the name that errors go by.
    ///
    /// # Errors
    /// The first mistake in the syntax, or else all mistakes in the wiring and the chart.
    pub fn load(&self, file: &str, text: &str) -> Result<Chart<M>, LoadError> {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        let chart = parse(text).map_err(LoadError::from).and_then(|parsed| self.build(&parsed));
        chart.map_err(|error| error.locate(file, text))
    }

    /// Reads a file in UTF-8, or in UTF-16 with a byte-order mark, and [loads](Self::load) it.
    ///
    /// # Errors
    /// Also if the file cannot be read or decoded.
    pub fn load_file(&self, path: impl AsRef<Path>) -> Result<Chart<M>, LoadError> {
        let file = path.as_ref().to_string_lossy();
        let text = read(path.as_ref()).map_err(|error| LoadError::from(error).locate(&file, ""))?;
        self.load(&file, &text)
    }

    /// Builds a chart that was read from another format, or put together by code.
    ///
    /// # Errors
    /// All mistakes in the wiring and the chart. [`LoadError::locate`] adds their lines.
    pub fn build(&self, file: &ChartFile) -> Result<Chart<M>, LoadError> {
        let mut report = Report::new();
        let root = expand(file, &mut report)?;
        let chart = wire(self, &file.events, &root, &mut report);
        chart.filter(|_| report.count == 0).ok_or_else(|| report.into_error())
    }
}

fn read(path: &Path) -> Result<String, Mistake> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(BYTES.most as u64 + 1).read_to_end(&mut bytes))
        .map_err(|error| MistakeKind::Unreadable(error.kind()))
        .and_then(|length| BYTES.check(length))
        .map_err(|kind| Mistake::new(kind, None))?;
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    match text.split_once(char::REPLACEMENT_CHARACTER).filter(|_| is_malformed) {
        Some((before, _)) => Err(Mistake::at(MistakeKind::Encoding, Position::START.after(before))),
        None => Ok(text.into_owned()),
    }
}
