//! Measures what `docs/performance.md` publishes: the targets, the weak cases and the two plots.

mod churn;
mod plot;
mod targets;

use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};

use crate::cycle::{self, BATCHED, ENUM, PLAIN, Scene, State, Width};
use crate::race::{Standings, Track};
use crate::table;
use churn::ChurnSweep;

/// The scene that the headline figures come from.
const TYPICAL: Scene = Scene::new(100_000, 0.01);

/// Writes the tables to `out` as their races end, and draws the plots into the folder `plots`.
pub fn write(track: &Track, plots: &Path, out: &mut impl Write) -> Result<()> {
    let everyone = cycle::names();
    let sizes: Vec<Standings> = (cycle::COUNTS.iter())
        .map(|&entities| cycle::race(track, &Scene { entities, ..TYPICAL }, &everyone))
        .collect::<Result<_>>()?;
    writeln!(out, "## By entity count\n\n{}\n", table::by_entities(&sizes))?;
    plot::by_entities(&sizes, &plots.join("frame-time-by-entities.svg"))?;

    let churn = ChurnSweep::measure(track)?;
    plot::by_churn(&churn, &plots.join("frame-time-by-churn.svg"))?;
    writeln!(out, "## Targets\n\n{}\n", targets::measure(track, &sizes, &churn)?)?;

    writeln!(out, "## Where markers lose\n\n{}", weak_cases(track)?)?;
    Ok(())
}

fn weak_cases(track: &Track) -> Result<String> {
    let wide = |churn| Scene { churn, width: Width::Wide, ..TYPICAL };
    let mostly = |state| Scene { mostly: Some(state), ..TYPICAL };
    let scenes = [
        Scene { churn: 0.3, ..TYPICAL },
        wide(0.01),
        wide(0.1),
        mostly(State::Idle),
        mostly(State::Patrol),
        mostly(State::Chase),
        Scene { entities: 10, ..TYPICAL },
    ];
    let row = |scene: &Scene| {
        let race = cycle::race(track, scene, &[BATCHED, PLAIN, ENUM])?;
        let speedup = |name| race.speedup(name, &[ENUM]).map(table::ratio);
        let cells = [
            Some(scene.to_string()),
            race.frame_ns(ENUM).map(table::time),
            speedup(BATCHED),
            speedup(PLAIN),
        ];
        cells.into_iter().collect::<Option<_>>().context("a contender is missing")
    };
    let rows: Vec<_> = scenes.iter().map(row).collect::<Result<_>>()?;
    let header = ["Case", "`enum` frame", "`hecs-fsm` speed-up", "`hecs-fsm-plain` speed-up"];
    Ok(table::markdown(header, rows))
}
