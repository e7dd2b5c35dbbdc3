//! Times repeatable pieces of work.

use std::time::{Duration, Instant};

use anyhow::Result;
use benches::race;

/// One repeatable piece of work.
pub type Step = Box<dyn FnMut() -> Result<()>>;

const SAMPLES: usize = 11;
/// Long enough to dwarf the clock's own cost, and to refill the caches after another's turn.
const SAMPLE: Duration = Duration::from_millis(10);

/// The median nanoseconds of a step.
pub fn time(step: Step) -> Result<f64> {
    Ok(in_turns([step])?[0])
}

/// The median nanoseconds of each step. Taking turns spreads noise evenly.
pub fn in_turns<const N: usize>(mut steps: [Step; N]) -> Result<[f64; N]> {
    let repeats: Vec<_> = steps.iter_mut().map(warm_up).collect::<Result<_>>()?;
    let mut samples = [[0.0; SAMPLES]; N];
    for turn in 0..SAMPLES {
        for ((step, &repeats), samples) in steps.iter_mut().zip(&repeats).zip(&mut samples) {
            let start = Instant::now();
            (0..repeats).try_for_each(|_| step())?;
            samples[turn] = start.elapsed().as_nanos() as f64 / f64::from(repeats);
        }
    }
    Ok(samples.map(|mut samples| race::median(&mut samples)))
}

/// Returns how many steps fill a sample. That is an even number, as the two directions of a toggle
/// may differ in cost.
fn warm_up(step: &mut Step) -> Result<u32> {
    let (start, mut repeats) = (Instant::now(), 0);
    while repeats == 0 || repeats % 2 == 1 || start.elapsed() < SAMPLE {
        step()?;
        repeats += 1;
    }
    Ok(repeats)
}
