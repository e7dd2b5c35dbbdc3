//! The other workloads' contenders agree. A race fails if their checksums differ.

use benches::race::Track;
use benches::{game, threads, workers};

const QUICK: Track = Track { turns: 2, sample_size: 1 };

#[test]
fn every_contender_runs_the_same_workers() {
    // The larger crowd has enough movers in a tick for batches.
    for entities in [3, 2_500] {
        let race = workers::race(&QUICK, entities, &workers::names()).unwrap();
        assert_eq!(race.timings.len(), workers::names().len());
    }
}

#[test]
fn the_enum_plays_the_same_guard_game_as_the_chart_and_its_file() {
    game::race(&QUICK, 200).unwrap();
}

#[test]
fn two_threads_compute_the_same_as_one() {
    threads::race(&QUICK, 300).unwrap();
}
