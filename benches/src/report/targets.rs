//! The project's speed targets, each beside its measurement.

use anyhow::{Context, Result};

use super::{ChurnSweep, TYPICAL};
use crate::cycle::{self, BATCHED, ENUM, OBJECTS, PEERS, PLAIN, STATIG, Scene};
use crate::race::{Standings, Track};
use crate::table;
use crate::threads::{self, ONE_THREAD, TWO_THREADS};

/// A result that is required, and one that is hoped for.
#[derive(Clone, Copy)]
struct Target {
    floor: f64,
    goal: f64,
}

impl Target {
    fn verdict(self, measured: f64) -> String {
        let verdict = if measured >= self.goal {
            "goal met"
        } else if measured >= self.floor {
            "floor met"
        } else {
            "**below the floor**"
        };
        verdict.to_owned()
    }
}

/// Runs the races that `sizes` and `churn` leave out, and lays out every target.
pub fn measure(track: &Track, sizes: &[Standings], churn: &ChurnSweep) -> Result<String> {
    let sized = |entities| {
        let race = sizes.iter().find(|race| race.entities == entities);
        race.context("an entity count is missing")
    };
    let (small, typical, large) = (sized(100)?, sized(100_000)?, sized(1_000_000)?);
    let (_, still) = &churn.0[0];
    let freed = Scene { freed: 50_000, ..TYPICAL };
    let freed = &cycle::race(track, &freed, &[BATCHED, PLAIN])?;
    let heavy = &threads::race(track, threads::ENTITIES)?;

    #[rustfmt::skip]
    let speedups: [(_, _, _, &[&str], _, _); _] = [
        ("100k, no churn",          still,   BATCHED,     &[ENUM],       20.0, 28.0),
        ("100k, 1%, plain",         typical, PLAIN,       &[ENUM],       3.3,  4.5),
        ("100k, 1%",                typical, BATCHED,     &[ENUM],       6.0,  10.0),
        ("100k, 1%",                typical, BATCHED,     &[STATIG],     6.0,  10.0),
        ("100k, 1%",                typical, BATCHED,     &PEERS,        2.0,  3.0),
        ("1M, 1%",                  large,   BATCHED,     &[ENUM],       2.2,  4.0),
        ("1M, 1%",                  large,   BATCHED,     &PEERS,        2.0,  4.0),
        ("100k, 1%, 50k freed ids", freed,   BATCHED,     &[PLAIN],      0.9,  2.0),
        ("100, 1%",                 small,   BATCHED,     &[OBJECTS],    1.0,  2.0),
        ("heavy work, 2 threads",   heavy,   TWO_THREADS, &[ONE_THREAD], 1.5,  1.9),
    ];
    let mut rows = Vec::from(speedups.map(|(case, race, name, rivals, floor, goal)| {
        speedup_row(case, race, name, rivals, Target { floor, goal })
    }));
    rows.push(break_even_row(churn, Target { floor: 0.09, goal: 0.2 }));

    let header = ["Case", "Against", "Measured", "Floor", "Goal", "Verdict"];
    Ok(table::markdown(header, rows))
}

fn speedup_row(
    case: &str,
    race: &Standings,
    name: &str,
    rivals: &[&str],
    target: Target,
) -> Vec<String> {
    let speedup = race.speedup(name, rivals);
    let against = match (rivals, race.fastest(rivals)) {
        ([rival], _) => format!("`{rival}`"),
        (_, Some(peer)) => format!("the fastest peer, `{}`", peer.name),
        (_, None) => "the fastest peer".to_owned(),
    };
    vec![
        case.to_owned(),
        against,
        speedup.map_or("not measured".to_owned(), table::ratio),
        format!("{}×", target.floor),
        format!("{}×", target.goal),
        speedup.map_or("needs `--features peers`".to_owned(), |speedup| target.verdict(speedup)),
    ]
}

fn break_even_row(churn: &ChurnSweep, target: Target) -> Vec<String> {
    let (prefix, measured) = match churn.break_even(BATCHED) {
        Some((churn, _)) => ("", churn),
        None => ("above ", churn.highest()),
    };
    vec![
        "100k, break-even churn".to_owned(),
        format!("`{ENUM}`"),
        format!("{prefix}{}", table::percent(measured)),
        table::percent(target.floor),
        table::percent(target.goal),
        target.verdict(measured),
    ]
}
