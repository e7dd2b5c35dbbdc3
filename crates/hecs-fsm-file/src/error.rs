//! What is wrong with a file, and where.

use hecs_fsm::build::ChartFault;
use std::{error::Error, fmt, io};

/// Everything that is wrong with a chart file. It displays as one line for each mistake.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct LoadError {
    /// The file's name, as it was given. It is empty for a chart that came without one.
    pub file: String,
    /// At least one, in the order of their places in the file.
    pub mistakes: Vec<Mistake>,
}

/// One mistake in a chart file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mistake {
    /// Where it is, unless it concerns the whole file.
    pub position: Option<Position>,
    /// What it is.
    pub kind: MistakeKind,
    /// Where in memory the name at fault was read from.
    address: Option<usize>,
}

/// A place in a text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    /// Counted from 1.
    pub line: usize,
    /// Counted from 1, in characters.
    pub column: usize,
}

/// The kinds of [`Mistake`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum MistakeKind {
    /// The file could not be read.
    #[error("cannot be read: {0}")]
    Unreadable(io::ErrorKind),
    /// The file is not text in UTF-8 or, after a byte-order mark, in UTF-16.
    #[error("this is not Unicode text: save the file as UTF-8")]
    Encoding,
    /// The text is not RON, or a field holds the wrong kind of value.
    #[error("{0}")]
    Syntax(String),
    /// The file or its chart is past a limit.
    #[error("there are more than {limit} {what}")]
    TooLarge {
        /// What there is too much of.
        what: &'static str,
        /// The most there can be.
        limit: usize,
    },
    /// Neither the file nor the vocabulary has this name.
    #[error("no {what} is called `{name}`{}", offer(nearest))]
    Unknown {
        /// What was wanted, such as `"state"` or `"guard"`.
        what: &'static str,
        /// The name in the file.
        name: String,
        /// The most similar name that would fit.
        nearest: Option<String>,
    },
    /// A name is declared twice, in the file or in the vocabulary.
    #[error("the {what} `{name}` is declared twice")]
    Duplicate {
        /// What it names.
        what: &'static str,
        /// The name.
        name: String,
    },
    /// A known name is used where it does not fit.
    #[error("`{name}` {reason}")]
    Misfit {
        /// The name.
        name: String,
        /// Why it does not fit.
        reason: String,
    },
    /// A text is not a duration.
    #[error("`{text}` is not a duration like \"900ms\", \"1.5 s\" or \"3 ticks\": {reason}")]
    Duration {
        /// The text.
        text: String,
        /// What is wrong with it.
        reason: String,
    },
    /// Fields contradict each other, or one is missing.
    #[error("{0}")]
    Fields(&'static str),
    /// The wiring is sound, but the chart is not.
    #[error("{}", describe(.0))]
    Chart(ChartFault),
}

/// The builder's words, unless they advise what only Rust can say.
fn describe(fault: &ChartFault) -> String {
    match fault {
        ChartFault::ShadowedEdge { state, trigger } => format!(
            "{state} never takes its later edge for `{trigger}`, as an earlier one has no guard: \
             guard that one, or join the two"
        ),
        other => other.to_string(),
    }
}

fn offer(nearest: &Option<String>) -> String {
    nearest.as_ref().map(|name| format!("; did you mean `{name}`?")).unwrap_or_default()
}

impl Mistake {
    pub(crate) fn new(kind: MistakeKind, address: Option<usize>) -> Self {
        Self { position: None, kind, address }
    }

    pub(crate) fn at(kind: MistakeKind, position: Position) -> Self {
        Self { position: Some(position), kind, address: None }
    }
}

impl Position {
    pub(crate) const START: Self = Self { line: 1, column: 1 };

    /// Where reading `text` from here ends.
    pub(crate) fn after(self, text: &str) -> Self {
        text.chars().fold(self, |Self { line, column }, character| match character {
            '\n' => Self { line: line + 1, column: 1 },
            _ => Self { line, column: column + 1 },
        })
    }
}

impl LoadError {
    pub(crate) fn new(mut mistakes: Vec<Mistake>) -> Self {
        mistakes.sort_by_key(|mistake| mistake.address);
        Self { file: String::new(), mistakes }
    }

    /// Names the file, and finds each mistake's position in the `text` that the chart was
    /// deserialized from. [`load`](crate::Vocabulary::load) has done this already.
    ///
    /// It must be that very string and not a copy, and the format must lend its strings, as
    /// `serde_json::from_str` does. Otherwise the mistakes stay without positions.
    #[must_use]
    pub fn locate(mut self, file: &str, text: &str) -> Self {
        self.file = file.into();
        let (mut read, mut position) = (0, Position::START);
        for mistake in &mut self.mistakes {
            let offset = mistake.address.take().and_then(|at| at.checked_sub(text.as_ptr().addr()));
            if let Some(between) = offset.and_then(|offset| text.get(read..offset)) {
                (read, position) = (read + between.len(), position.after(between));
                mistake.position = Some(position);
            }
        }
        self
    }
}

impl From<Mistake> for LoadError {
    fn from(mistake: Mistake) -> Self {
        Self::new(vec![mistake])
    }
}

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let file = if self.file.is_empty() { "chart" } else { &self.file };
        for (index, Mistake { position, kind, .. }) in self.mistakes.iter().enumerate() {
            let place = position.map(|at| format!(":{}:{}", at.line, at.column));
            let line = format!("{file}{}: {kind}", place.unwrap_or_default());
            let mut shown = String::from(if index == 0 { "" } else { "\n" });
            // A name can hold a line break or a terminal's escape codes.
            line.chars().for_each(|character| match character.is_control() {
                true => shown.extend(character.escape_default()),
                false => shown.push(character),
            });
            f.write_str(&shown)?;
        }
        Ok(())
    }
}

// `unwrap` and `main` print the debug form, so that is the readable one too.
impl fmt::Debug for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Error for LoadError {}
