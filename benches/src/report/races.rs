//! The tables and plots of the three workloads.

use std::path::Path;

use anyhow::{Context, Result};

use super::churn::ChurnSweep;
use super::plot;
use crate::cycle::{self, BATCHED, ENUM, LIBRARY, OBJECTS, PEERS, PLAIN, Scene, State, Width};
use crate::game;
use crate::race::{Standings, Track};
use crate::table::{self, Titled};
use crate::workers::{self, BY_HAND, BY_HAND_SINGLE};

/// The scene that the cycle's other cases vary.
pub const TYPICAL: Scene = Scene::new(100_000, 0.01);

pub fn workers(track: &Track, plots: &Path) -> Result<Vec<Titled>> {
    let races = each(&workers::COUNTS, |count| workers::race(track, count, &workers::names()))?;
    plot::workers(&races, &plots.join("workers.svg"))?;
    let mut pairs = Vec::from(LIBRARY.map(|name| (name, &[ENUM][..])));
    pairs.extend([(BATCHED, &[BY_HAND][..]), (PLAIN, &[BY_HAND_SINGLE])]);
    Ok(vec![
        Titled::new("Workers", table::by_entities(&races)),
        Titled::new("Workers, speed-ups", speedups(&races, &pairs)),
    ])
}

pub fn guards(track: &Track) -> Result<Vec<Titled>> {
    let races = each(&game::COUNTS, |count| game::race(track, count))?;
    Ok(vec![Titled::new("Guard game", table::by_entities(&races))])
}

pub fn cycle(track: &Track, plots: &Path) -> Result<Vec<Titled>> {
    let races = each(&cycle::COUNTS, |entities| {
        cycle::race(track, &Scene { entities, ..TYPICAL }, &cycle::names())
    })?;
    plot::by_entities(&races, &plots.join("frame-time-by-entities.svg"))?;
    plot::by_churn(&ChurnSweep::measure(track)?, &plots.join("frame-time-by-churn.svg"))?;
    let pairs = [(BATCHED, &[ENUM][..]), (BATCHED, &[OBJECTS]), (BATCHED, &PEERS)];
    Ok(vec![
        Titled::new("Cycle", table::by_entities(&races)),
        Titled::new("Cycle, speed-ups", speedups(&races, &pairs)),
        Titled::new("Cycle, other cases", other_cases(track)?),
    ])
}

fn each(counts: &[u32], race: impl Fn(u32) -> Result<Standings>) -> Result<Vec<Standings>> {
    counts.iter().copied().map(race).collect()
}

/// A row for each contender and its rivals, of whom the fastest counts, unless none took part.
fn speedups(races: &[Standings], pairs: &[(&str, &[&str])]) -> String {
    let rows = pairs.iter().filter_map(|&(name, rivals)| {
        let label = match rivals {
            [rival] => format!("`{name}` against `{rival}`"),
            _ => format!("`{name}` against the fastest peer"),
        };
        let cells = races.iter().map(|race| race.speedup(name, rivals).map(table::ratio));
        [Some(label)].into_iter().chain(cells).collect()
    });
    let counts = races.iter().map(|race| table::count(race.entities));
    table::markdown(["Times as fast".to_owned()].into_iter().chain(counts), rows)
}

fn other_cases(track: &Track) -> Result<String> {
    let churn = |churn| Scene { churn, ..TYPICAL };
    let wide = |churn| Scene { churn, width: Width::Wide, ..TYPICAL };
    let mostly = |state| Scene { mostly: Some(state), ..TYPICAL };
    let scenes = [
        churn(0.0),
        churn(0.1),
        churn(0.3),
        wide(0.01),
        wide(0.1),
        mostly(State::Idle),
        mostly(State::Chase),
        Scene { entities: 250_000, freed: 250_000, ..TYPICAL },
        Scene { entities: 10, ..TYPICAL },
    ];
    let row = |scene: &Scene| {
        let race = cycle::race(track, scene, &[&LIBRARY[..], &[ENUM]].concat())?;
        let speedups = LIBRARY.map(|name| race.speedup(name, &[ENUM]).map(table::ratio));
        let cells = [Some(scene.to_string()), race.frame_ns(ENUM).map(table::time)];
        cells.into_iter().chain(speedups).collect::<Option<_>>().context("a contender is missing")
    };
    let rows: Vec<_> = scenes.iter().map(row).collect::<Result<_>>()?;
    let header = ["Case", "`enum` frame"].map(str::to_owned);
    Ok(table::markdown(header.into_iter().chain(LIBRARY.map(|name| format!("`{name}`"))), rows))
}
