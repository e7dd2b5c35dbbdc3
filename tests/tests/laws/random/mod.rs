//! The laws over seeded charts and crowds, with marked and unmarked states, moved singly and in
//! batches. No test here knows how a step is chosen: each checks only what must be true afterwards.

mod cast;
mod contention;
mod detours;
mod edits;
mod mail;
mod order;
mod payloads;
mod stays;
mod time;
mod town;
mod work;

use crate::charts::{
    self,
    generate::{self, Feature},
    spec::Spec,
};
use fastrand::Rng;
use hecs_fsm::Delay;
use std::time::Duration;

/// Names the seed and the chart if a check fails.
struct Blame<'a>(u64, &'a Spec);

impl Drop for Blame<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("seed {}:\n{}", self.0, self.1);
        }
    }
}

/// Gives every state hooks, and makes the work of most periodic.
fn add_periods(spec: &mut Spec, rng: &mut Rng) {
    for state in &mut spec.states {
        state.hooked = true;
        state.period = match rng.u8(..3) {
            0 => Some(Delay::Ticks(rng.u64(1..6))),
            1 => Some(Delay::Time(Duration::from_millis(rng.u64(1..200)))),
            _ => None,
        };
    }
}

/// Checks a chart for each seed, which `adapt` may change first. `check` returns how often it saw
/// what its law is about, so that a test which has lost its subject fails.
fn for_each_chart(
    [always, never]: [&[Feature]; 2],
    adapt: impl Fn(&mut Spec, &mut Rng),
    check: impl Fn(&Spec, u64) -> usize,
) {
    let check_seed = |seed| {
        let mut rng = Rng::with_seed(seed);
        let mut spec = generate::chart(&mut rng, always, never);
        adapt(&mut spec, &mut rng);
        let _blame = Blame(seed, &spec);
        check(&spec, seed)
    };
    let seen: usize = charts::seeds(40).map(check_seed).sum();
    assert!(seen >= charts::seeds(40).count(), "the law was put to the test only {seen} times");
}
