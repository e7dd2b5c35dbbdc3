//! The ways in which a case fails.

use super::Markers;
use std::{collections::BTreeSet, io, path::PathBuf};

/// Why a case failed.
#[derive(Debug, thiserror::Error)]
pub enum CaseError {
    /// A folder could not be searched.
    #[error("cannot search: {0}")]
    Search(#[from] walkdir::Error),
    /// The folder holds no case.
    #[error("no cases found")]
    NoCases,
    /// One of the two files could not be read.
    #[error("cannot read {}: {source}", path.display())]
    Read {
        /// The file.
        path: PathBuf,
        /// What the system said.
        source: io::Error,
    },
    /// The chart is not XML.
    #[error("malformed chart: {0}")]
    Xml(#[from] roxmltree::Error),
    /// The script is not in the expected form.
    #[error("malformed script: {0}")]
    Json(#[from] serde_json::Error),
    /// The chart uses a construct that the runner does not translate.
    #[error("unsupported: {0}")]
    Unsupported(String),
    /// An element lacks an attribute or child that it needs.
    #[error("malformed chart: <{element}> needs {needs}")]
    Incomplete {
        /// The element's name.
        element: String,
        /// What it lacks.
        needs: &'static str,
    },
    /// A `delay` is not a duration.
    #[error("malformed delay: {0}")]
    Delay(#[from] humantime::DurationError),
    /// A condition or the script names a state that the chart lacks.
    #[error("the chart has no state {0}")]
    UnknownState(String),
    /// The library refused the chart.
    #[error("chart refused: {0}")]
    Build(#[from] hecs_fsm_file::LoadError),
    /// A tick reported faults.
    #[error("faults: {0}")]
    Faults(#[from] hecs_fsm::Faults),
    /// The chart keeps sending events to itself.
    #[error("the chart never stops sending to itself")]
    Restless,
    /// The entity's states or markers are not those of the expected leaves and their ancestors.
    #[error("{moment}, {markers}: expected the {what} {expected:?}, found {found:?}")]
    Mismatch {
        /// Which of the case's two runs it was.
        markers: Markers,
        /// Either `"states"` or `"markers"`.
        what: &'static str,
        /// The place in the script.
        moment: String,
        /// The states that should be active, or whose markers should be there.
        expected: BTreeSet<String>,
        /// Those that are.
        found: BTreeSet<String>,
    },
}
