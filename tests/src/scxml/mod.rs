//! Runs cases in the format of the SCION project's scxml-test-framework.
//!
//! A case is a chart, `NAME.scxml`, and a script, `NAME.json`, that lists the active leaf states at
//! the start and after each event. Charts may use all of SCXML's structure, `<raise>`, `<send>` and
//! conditions made of `In('id')`. Anything else, such as a data model, fails the case.
//!
//! Each chart is built through `hecs-fsm-file`, and run once with markers and once without.

mod chart;
mod condition;
mod document;
mod error;
mod pool;
mod script;

pub use error::CaseError;

use std::{
    collections::BTreeSet,
    fmt, fs,
    path::{Path, PathBuf},
};
use walkdir::WalkDir;

/// Whether a chart's states have markers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Markers {
    /// Every state has one.
    With,
    /// None has.
    Without,
}

impl fmt::Display for Markers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == Self::With { "with markers" } else { "without markers" })
    }
}

/// The outcome of a folder of cases.
#[derive(Debug, Default)]
pub struct Report {
    /// How many cases passed.
    pub passed: usize,
    /// Each case that failed, or folder that could not be searched, and why.
    pub failed: Vec<(PathBuf, CaseError)>,
}

/// Runs every case under `dir`, in order of path. Finding none is a failure.
pub fn run_folder(dir: &Path) -> Report {
    let mut report = Report::default();
    let mut charts = BTreeSet::new();
    for entry in WalkDir::new(dir).follow_links(true) {
        match entry {
            // Either file makes a case, so that one whose other half is missing fails.
            Ok(entry) if is_case_file(entry.path()) => {
                charts.insert(entry.path().with_extension("scxml"));
            }
            Ok(_) => {}
            Err(error) => report.failed.push((error.path().unwrap_or(dir).into(), error.into())),
        }
    }
    if charts.is_empty() && report.failed.is_empty() {
        report.failed.push((dir.into(), CaseError::NoCases));
    }
    for chart in charts {
        match run_files(&chart) {
            Ok(()) => report.passed += 1,
            Err(error) => report.failed.push((chart, error)),
        }
    }
    report
}

/// Runs one case with markers and without, given the text of its chart and of its script.
pub fn run_case(chart: &str, script: &str) -> Result<(), CaseError> {
    let (root, script) = (document::parse(chart)?, serde_json::from_str(script)?);
    script::play(&root, &script, Markers::With)?;
    script::play(&root, &script, Markers::Without)
}

fn is_case_file(path: &Path) -> bool {
    !path.is_dir() && path.extension().is_some_and(|end| end == "scxml" || end == "json")
}

fn run_files(chart: &Path) -> Result<(), CaseError> {
    let read = |path: &Path| {
        fs::read_to_string(path).map_err(|source| CaseError::Read { path: path.into(), source })
    };
    run_case(&read(chart)?, &read(&chart.with_extension("json"))?)
}
