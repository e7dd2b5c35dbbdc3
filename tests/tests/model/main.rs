//! Compares the library with a plain model of its rules, over random charts and scripts.
//!
//! `MODEL_SEEDS=5000 cargo test --release -p tests --test model` tries more seeds, and
//! `MODEL_FIRST` sets the first.

mod generate;
mod mind;
mod plain;
mod real;
mod reduced;
mod report;
mod script;
mod spec;

use mind::Hook;
use rayon::prelude::*;
use real::{Detour, Outcome, Setup};
use script::{Frame, Sight};
use spec::{ROOT, Spec};
use std::{env, ops::Range};

/// Enough to make batch moves scan the free list for longer than they save.
const LONG_FREE_LIST: usize = 3000;

fn seeds() -> Range<u64> {
    let number = |name| env::var(name).ok().map(|text| text.parse().expect("a number"));
    let first = number("MODEL_FIRST").unwrap_or(0);
    first..first + number("MODEL_SEEDS").unwrap_or(24)
}

fn scene(seed: u64) -> (Spec, Vec<Frame>) {
    let mut rng = fastrand::Rng::with_seed(seed);
    let spec = generate::chart(&mut rng);
    let script = script::random(&mut rng, &spec);
    (spec, script)
}

#[test]
fn the_library_agrees_with_the_model_however_it_moves_and_restores() {
    let moved_in_batches: usize = seeds().into_par_iter().map(check_seed).sum();
    assert!(moved_in_batches > 0, "no crowd was large enough for a batch move");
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
        let found = real::play(&spec, &script, setup);
        if let Some(story) = report::difference(&spec, &script, &expected, &found.sights) {
            panic!("seed {seed} with {setup:?} differs from the model:\n{story}");
        }
        found
    };

    let freed = if seed % 5 == 4 { LONG_FREE_LIST } else { 0 };
    let single = play(Setup { batched: false, detour: None, freed });
    assert_eq!(single.moved_in_batches, 0);
    assert_enters_pair_with_exits(&spec, &single.sights, seed);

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

/// Holds without the model: an entity has a marker just while it has entered and not left.
fn assert_enters_pair_with_exits(spec: &Spec, sights: &[Vec<Sight>], seed: u64) {
    let entities = sights.last().map_or(0, Vec::len);
    let hooked = (0..spec.states.len()).filter(|&state| spec.states[state].hooked);
    for (entity, state) in hooked.flat_map(|state| (0..entities).map(move |e| (e, state))) {
        let (mut is_active, mut suspended) = (false, 0);
        for sight in sights.iter().filter_map(|tick| tick.get(entity)) {
            for call in &sight.calls {
                (is_active, suspended) = match (call.hook, is_active) {
                    (Hook::Enter(s), false) if s == state => (true, suspended),
                    (Hook::Exit(s), true) if s == state => (false, suspended),
                    (Hook::Suspend(s), true) if s == state => (false, suspended + 1),
                    (Hook::Resume(s), false) if s == state && suspended > 0 => {
                        (true, suspended - 1)
                    }
                    (Hook::Exit(s), false) if s == state && suspended > 0 => (false, suspended - 1),
                    (Hook::Enter(s) | Hook::Exit(s) | Hook::Suspend(s) | Hook::Resume(s), _) => {
                        assert_ne!(s, state, "seed {seed}, entity {entity}: unpaired {call:?}");
                        continue;
                    }
                    _ => continue,
                };
            }
            if sight.exists {
                let is_running = sight.state.is_some();
                let is_marked = sight.markers.contains(&state) || state == ROOT && is_running;
                assert_eq!(is_active, is_marked, "seed {seed}, entity {entity}, state {state}");
                assert!(is_running || suspended == 0, "seed {seed}: {state} never exited");
            }
        }
    }
}
