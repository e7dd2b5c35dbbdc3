//! The command line.

use std::path::PathBuf;

use clap::{Parser, ValueEnum, value_parser};

use crate::controls::MAX_GUARDS;
use crate::session::{GUARDS, SEED};

/// A small stealth game whose guards and screens run on hecs-fsm.
#[derive(Parser)]
#[command(version)]
pub struct Options {
    /// How many guards; the map grows by one compound for every ten
    #[arg(long, value_name = "N", default_value_t = GUARDS)]
    #[arg(value_parser = value_parser!(u32).range(..=i64::from(MAX_GUARDS)))]
    pub guards: u32,

    /// Seeds the guards and the scripted intruders
    #[arg(long, value_name = "N", default_value_t = SEED)]
    pub seed: u64,

    /// Run the guards by a chart file; a window reloads it whenever it is saved
    #[arg(long, value_name = "FILE")]
    pub chart: Option<PathBuf>,

    /// Stop after N ticks, 60 to a second [default: 1200 when the script plays]
    #[arg(long, value_name = "N")]
    pub ticks: Option<u64>,

    /// Let the script play with no window; print the transitions and a checksum
    #[arg(long, conflicts_with_all = ["screenshot", "frames"])]
    pub headless: bool,

    /// Let the script play, write the last tick to FILE as a PNG, and exit
    #[arg(long, value_name = "FILE")]
    pub screenshot: Option<PathBuf>,

    /// Let the script play, write 15 numbered PNGs a second into DIR, and exit
    #[arg(long, value_name = "DIR")]
    pub frames: Option<PathBuf>,

    /// Save the game to FILE at the end of the run
    #[arg(long, value_name = "FILE")]
    pub save: Option<PathBuf>,

    /// Start from a saved game; --ticks counts from there
    #[arg(long, value_name = "FILE", conflicts_with_all = ["guards", "seed"])]
    pub load: Option<PathBuf>,

    /// Threads for the guards' systems; the game comes out the same with any number
    #[arg(long, value_name = "N", default_value_t = 1)]
    #[arg(value_parser = value_parser!(u16).range(1..=256))]
    pub threads: u16,

    /// Print the guard chart and exit
    #[arg(long, value_name = "FORMAT")]
    pub diagram: Option<Diagram>,
}

/// A language to print the chart in.
#[derive(Clone, Copy, ValueEnum)]
pub enum Diagram {
    /// Graphviz
    Dot,
    /// A Mermaid state diagram
    Mermaid,
}

impl Options {
    /// The length of a run that nobody is there to end.
    pub fn scripted_ticks(&self) -> u64 {
        self.ticks.unwrap_or(1200)
    }

    /// Whether the run is for pictures, which need a display.
    pub fn captures(&self) -> bool {
        self.screenshot.is_some() || self.frames.is_some()
    }
}
