//! Runs the races that the command line asks for and prints their results.

mod cli;

use std::io::{Write, stdout};

use anyhow::Result;
use benches::race::{Standings, Track};
use benches::report::Part;
use benches::{cycle, game, report, table, threads, workers};
use clap::{Parser, ValueEnum};
use cli::{Cli, Command, RaceOptions};

fn main() -> Result<()> {
    let cli = Cli::parse();
    if cfg!(debug_assertions) {
        eprintln!("warning: this is a debug build; use --release for meaningful timings");
    }
    match cli.command {
        None => {
            let contenders = cli.cycle.contenders();
            let churn = Some(cli.cycle.churn);
            print_races(&cli.race, &cycle::COUNTS, churn, |track, entities| {
                cycle::race(track, &cli.cycle.scene(entities), &contenders)
            })
        }
        Some(Command::Workers { race, only }) => {
            let only: Vec<_> = only.iter().map(String::as_str).collect();
            print_races(&race, &workers::COUNTS, None, |track, entities| {
                workers::race(track, entities, &only)
            })
        }
        Some(Command::Threads(options)) => {
            print_races(&options, &[threads::ENTITIES], None, threads::race)
        }
        Some(Command::Guards(options)) => print_races(&options, &game::COUNTS, None, game::race),
        Some(Command::Report { parts, plots, page }) => {
            let parts = if parts.is_empty() { Part::value_variants() } else { &parts };
            report::write(parts, &plots, page.as_deref(), &mut stdout())
        }
    }
}

fn print_races(
    options: &RaceOptions,
    default_counts: &[u32],
    churn: Option<f64>,
    race: impl Fn(&Track, u32) -> Result<Standings>,
) -> Result<()> {
    let track = options.track();
    let counts = options.entities_or(default_counts).iter();
    let races: Vec<_> = counts.map(|&count| race(&track, count)).collect::<Result<_>>()?;
    let mut out = stdout();
    if options.json {
        return races.iter().try_for_each(|race| write_json(&mut out, race, churn));
    }
    writeln!(
        out,
        "Time per entity per frame. In brackets: how many times as long as the first row.\n"
    )?;
    Ok(writeln!(out, "{}", table::by_entities(&races))?)
}

fn write_json(out: &mut impl Write, race: &Standings, churn: Option<f64>) -> Result<()> {
    for timing in &race.timings {
        let line = serde_json::json!({
            "contender": timing.name,
            "entities": race.entities,
            "churn": churn,
            "ns_per_entity": timing.frame_ns / f64::from(race.entities),
            "checksum": format!("{:016x}", race.checksum),
        });
        writeln!(out, "{line}")?;
    }
    Ok(())
}
