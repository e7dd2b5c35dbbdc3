//! The command line.

use std::path::PathBuf;

use benches::cycle::{self, Scene, State, Width};
use benches::race::Track;
use benches::report::Part;
use benches::workers;
use clap::builder::PossibleValuesParser;
use clap::{Args, Parser, Subcommand, value_parser};

/// Races hecs-fsm against other ways to run state machines.
///
/// With no subcommand, runs the cycle workload: Idle -> Patrol -> Chase -> Attack -> Idle.
#[derive(Parser)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub race: RaceOptions,
    #[command(flatten)]
    pub cycle: CycleOptions,
}

#[derive(Subcommand)]
pub enum Command {
    /// Race a chart shaped like a game: timeouts, conditions, hooks, nesting and 14 components
    Workers {
        #[command(flatten)]
        race: RaceOptions,
        /// Run only these contenders, separated by commas
        #[arg(long, value_name = "NAME", value_delimiter = ',', hide_default_value = true)]
        #[arg(value_parser = PossibleValuesParser::new(workers::names()))]
        #[arg(default_values = workers::names())]
        only: Vec<String>,
    },
    /// Race the guard game's chart against an enum that calls the same functions
    Guards(RaceOptions),
    /// Race heavy per-entity work on one thread against the same on two
    Threads(RaceOptions),
    /// Measure all that docs/performance.md shows, print the tables and draw the plots
    Report {
        /// Measure only these parts [default: all]
        parts: Vec<Part>,
        /// The existing folder that gets the plots
        #[arg(long, value_name = "DIR", default_value = "docs", value_parser = folder)]
        plots: PathBuf,
        /// Also replace the tables in this Markdown file, such as docs/performance.md
        #[arg(long, value_name = "FILE", value_parser = file)]
        page: Option<PathBuf>,
    },
}

#[derive(Args)]
pub struct RaceOptions {
    /// How many entities; separate several counts with commas [default: a range of counts]
    #[arg(long, value_name = "N", value_delimiter = ',', value_parser = value_parser!(u32).range(1..))]
    entities: Vec<u32>,
    /// How many turns each contender gets; raise it when profiling
    #[arg(long, value_name = "N", default_value_t = Track::default().turns)]
    #[arg(value_parser = value_parser!(u32).range(1..))]
    turns: u32,
    /// Print one JSON object a line instead of a table
    #[arg(long)]
    pub json: bool,
}

impl RaceOptions {
    pub fn entities_or<'a>(&'a self, default: &'a [u32]) -> &'a [u32] {
        if self.entities.is_empty() { default } else { &self.entities }
    }

    pub fn track(&self) -> Track {
        Track { turns: self.turns, ..Track::default() }
    }
}

#[derive(Args)]
pub struct CycleOptions {
    /// The share of entities that get a message each frame, from 0 to 1
    #[arg(long, value_name = "F", default_value_t = 0.01, value_parser = share)]
    #[arg(allow_negative_numbers = true)]
    pub churn: f64,
    /// Components per entity
    #[arg(long, default_value = "4")]
    width: Width,
    /// Despawn this many other entities first
    #[arg(long, value_name = "N", default_value_t = 0)]
    freed: u32,
    /// Keep 90% of the entities in this state
    #[arg(long, value_name = "STATE")]
    mostly: Option<State>,
    /// Run only these contenders, separated by commas
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    #[arg(value_parser = PossibleValuesParser::new(cycle::names()))]
    only: Vec<String>,
}

impl CycleOptions {
    pub fn scene(&self, entities: u32) -> Scene {
        Scene {
            entities,
            churn: self.churn,
            width: self.width,
            freed: self.freed,
            mostly: self.mostly,
        }
    }

    pub fn contenders(&self) -> Vec<&str> {
        if self.only.is_empty() {
            cycle::names()
        } else {
            self.only.iter().map(String::as_str).collect()
        }
    }
}

fn share(text: &str) -> Result<f64, &'static str> {
    let share = text.parse().ok().filter(|share| (0.0..=1.0).contains(share));
    share.ok_or("expected a number from 0 to 1, such as 0.01 for 1%")
}

fn folder(text: &str) -> Result<PathBuf, &'static str> {
    let folder = Some(PathBuf::from(text)).filter(|path| path.is_dir());
    folder.ok_or("no such folder")
}

fn file(text: &str) -> Result<PathBuf, &'static str> {
    Some(PathBuf::from(text)).filter(|path| path.is_file()).ok_or("no such file")
}
