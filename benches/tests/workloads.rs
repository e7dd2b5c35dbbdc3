//! The other workloads' contenders agree. A race fails if their checksums differ.

use benches::race::Track;
use benches::{game, threads};

const QUICK: Track = Track { turns: 2, sample_size: 1 };

#[test]
fn the_enum_plays_the_same_guard_game_as_the_chart() {
    game::race(&QUICK, 200).unwrap();
}

#[test]
fn two_threads_compute_the_same_as_one() {
    threads::race(&QUICK, 300).unwrap();
}
