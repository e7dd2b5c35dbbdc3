//! Compares the library with a plain model of its rules, over random charts and scripts.
//!
//! `MODEL_SEEDS=5000 cargo test --release -p tests --test model` tries more seeds, and
//! `MODEL_FIRST` sets the first.

mod charts;
mod mind;
mod plain;
mod real;
mod reduced;
mod report;
mod script;

use charts::{generate, seeds, spec::Spec};
use rayon::prelude::*;
use real::{Detour, Outcome, Setup};
use script::Frame;

/// Enough to make batch moves scan the free list for longer than they save.
const LONG_FREE_LIST: usize = 3000;

fn scene(seed: u64) -> (Spec, Vec<Frame>) {
    let mut rng = fastrand::Rng::with_seed(seed);
    let spec = generate::chart(&mut rng, &[], &[]);
    let script = script::random(&mut rng, &spec);
    (spec, script)
}

#[test]
fn the_library_agrees_with_the_model_however_it_moves_and_restores() {
    let moved_in_batches: usize = seeds(48).into_par_iter().map(check_seed).sum();
    assert!(moved_in_batches > 0, "no crowd was large enough for a batch move");
}

#[test]
fn mail_that_begins_to_wait_after_a_change_of_state_is_not_tried_again_for_it() {
    [252, 366].into_par_iter().for_each(|seed| _ = check_seed(seed));
}

#[test]
fn a_timeout_that_a_released_hold_makes_due_takes_its_turn_by_deadline() {
    [7802, 8131].into_par_iter().for_each(|seed| _ = check_seed(seed));
}

#[test]
fn the_end_of_a_hold_fires_all_that_is_due_though_a_computed_delay_changes_its_unit() {
    [15969, 23653].into_par_iter().for_each(|seed| _ = check_seed(seed));
}

#[test]
fn the_leaf_that_a_change_names_does_not_follow_an_initial_edge() {
    check_seed(4652);
}

#[test]
fn a_model_of_a_slightly_different_chart_is_caught() {
    let is_caught = |seed| {
        let (mut spec, script) = scene(seed);
        let found = real::play(&spec, &script, Setup::default());
        spec.edges.iter_mut().for_each(|edge| edge.reenter = false);
        report::difference(&spec, &script, &plain::play(&spec, &script), &found.sights).is_some()
    };
    assert!((0..24).any(is_caught));
}

/// Returns how many entities were moved in batches.
fn check_seed(seed: u64) -> usize {
    let (spec, script) = scene(seed);
    let expected = plain::play(&spec, &script);
    let play = |setup| {
        let mut found = real::play(&spec, &script, setup);
        if found.omits_faults {
            let sights = found.sights.iter_mut().flatten().zip(expected.iter().flatten());
            for (found, expected) in sights.filter(|it| it.1.faults.starts_with(&it.0.faults)) {
                found.faults.clone_from(&expected.faults);
            }
        }
        if let Some(story) = report::difference(&spec, &script, &expected, &found.sights) {
            panic!("seed {seed} with {setup:?} differs from the model:\n{story}");
        }
        found
    };

    let freed = if seed % 5 == 4 { LONG_FREE_LIST } else { 0 };
    let single = play(Setup { batched: false, detour: None, freed });
    assert_eq!(single.moved_in_batches, 0);

    let detour = [None, Some(Detour::Rollback), Some(Detour::Reload)][seed as usize % 3];
    let batched = play(Setup { batched: true, detour, freed });
    assert_same_interleaving(&single, &batched, seed);
    batched.moved_in_batches
}

/// The model leaves these open, but they must not depend on the setup.
fn assert_same_interleaving(a: &Outcome, b: &Outcome, seed: u64) {
    assert!(a.hooks == b.hooks, "seed {seed}: the entities' hooks ran in another order");
    assert!(a.changes == b.changes, "seed {seed}: the changes came in another order");
    assert_eq!(a.handles, b.handles, "seed {seed}");
    assert_eq!(a.unwanted, b.unwanted, "seed {seed}");
}
