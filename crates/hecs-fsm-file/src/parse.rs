//! From RON to a [`ChartFile`].

use crate::{
    error::{Mistake, MistakeKind, Position},
    format::ChartFile,
    limits::{BYTES, DEPTH, TEXT},
    report::Report,
};
use ron::{Error, Options, error::SpannedError, extensions::Extensions};

/// RON counts four levels for each state, and a few for what the innermost one holds.
const RECURSION: usize = 4 * DEPTH.most + 24;

pub(crate) fn parse(text: &str) -> Result<ChartFile, Mistake> {
    BYTES.check(text.len()).map_err(|kind| Mistake::new(kind, None))?;
    if text.trim().is_empty() {
        return Err(Mistake::at(MistakeKind::Syntax("The file is empty".into()), Position::START));
    }
    let options = Options::default()
        .with_default_extension(Extensions::IMPLICIT_SOME)
        .with_recursion_limit(RECURSION);
    options.from_str(text).map_err(explain)
}

fn explain(SpannedError { code, span }: SpannedError) -> Mistake {
    let (kind, at) = match code {
        Error::ExceededRecursionLimit => (DEPTH.passed(), span.end),
        Error::NoSuchStructField { found, .. } if found.len() > TEXT.most => {
            (TEXT.passed(), span.start)
        }
        Error::NoSuchStructField { expected, found, .. } => {
            let nearest = Report::new().nearest(&found, expected.iter().copied());
            let nearest = nearest.map(|(_, field)| field.into());
            (MistakeKind::Unknown { what: "field", name: found, nearest }, span.start)
        }
        Error::ExpectedString => {
            (MistakeKind::Syntax("Expected text in double quotes".into()), span.end)
        }
        other => (MistakeKind::Syntax(other.to_string()), span.end),
    };
    Mistake::at(kind, Position { line: at.line, column: at.col })
}
