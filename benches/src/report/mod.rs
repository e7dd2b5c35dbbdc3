//! Measures all that `docs/performance.md` publishes, and writes it there.

mod churn;
mod page;
mod plot;
mod programs;
mod races;

use std::fs;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};
use clap::ValueEnum;

use crate::race::Track;
use crate::table::Titled;

/// A group of tables that can be measured without the others.
#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum Part {
    /// The workers workload
    Workers,
    /// The guard game
    Guards,
    /// The cycle workload
    Cycle,
    /// What each feature costs
    Features,
    /// Bytes per entity
    Memory,
    /// The time that a chart adds to a release build
    BuildTime,
}

impl Part {
    fn measure(self, track: &Track, plots: &Path) -> Result<Vec<Titled>> {
        match self {
            Self::Workers => races::workers(track, plots),
            Self::Guards => races::guards(track),
            Self::Cycle => races::cycle(track, plots),
            Self::Features => programs::features(),
            Self::Memory => programs::memory(),
            Self::BuildTime => programs::build_time(),
        }
    }
}

/// Measures each of `parts`. As each ends, its tables go to `out` and replace those in the Markdown
/// file `page`, and its plots go into the folder `plots`.
pub fn write(
    parts: &[Part],
    plots: &Path,
    page: Option<&Path>,
    out: &mut impl Write,
) -> Result<()> {
    for part in parts {
        let tables = part.measure(&Track::default(), plots)?;
        tables.iter().try_for_each(|table| writeln!(out, "{table}"))?;
        if let Some(path) = page {
            refresh(path, &tables).with_context(|| format!("cannot refresh {}", path.display()))?;
        }
    }
    Ok(())
}

fn refresh(path: &Path, tables: &[Titled]) -> Result<()> {
    let text = fs::read_to_string(path)?;
    let text = tables.iter().try_fold(text, |text, table| page::replace(&text, table))?;
    Ok(fs::write(path, text)?)
}
