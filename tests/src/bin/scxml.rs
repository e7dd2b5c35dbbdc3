//! Runs a folder of SCXML cases and reports those that fail.

use clap::Parser;
use std::{path::PathBuf, process::ExitCode};

/// Runs statechart cases on a hecs world, each with marker components and without.
#[derive(Parser)]
struct Options {
    /// Searched, with its subfolders, for pairs of NAME.scxml and NAME.json
    dir: PathBuf,
}

fn main() -> ExitCode {
    let report = tests::scxml::run_folder(&Options::parse().dir);
    for (case, error) in &report.failed {
        println!("FAILED {}: {error}", case.display());
    }
    println!("scxml: {} passed, {} failed", report.passed, report.failed.len());
    if report.failed.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
