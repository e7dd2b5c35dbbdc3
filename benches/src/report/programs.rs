//! The tables that other programs measure, because they count allocations or run the compiler.

use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use crate::table::Titled;

/// This build's own features, so that cargo reuses what it has compiled.
const FEATURES: &str = if cfg!(feature = "peers") { "--features=peers" } else { "--features=" };

pub fn features() -> Result<Vec<Titled>> {
    tables(Command::new(env!("CARGO")).args(["bench", "--bench=features"]))
}

pub fn memory() -> Result<Vec<Titled>> {
    tables(Command::new(env!("CARGO")).args(["run", "--release", "--bin=memory"]))
}

pub fn build_time() -> Result<Vec<Titled>> {
    tables(Command::new("bash").arg("build-time.sh"))
}

fn tables(command: &mut Command) -> Result<Vec<Titled>> {
    command.arg(FEATURES).current_dir(env!("CARGO_MANIFEST_DIR")).stderr(Stdio::inherit());
    let output = command.output().with_context(|| format!("cannot run {command:?}"))?;
    ensure!(output.status.success(), "{command:?} failed");
    Ok(Titled::find_all(&String::from_utf8(output.stdout)?))
}
