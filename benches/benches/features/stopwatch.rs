//! Runs criterion, and keeps its medians for the tables that end the run.

use std::cell::LazyCell;
use std::time::{Duration, Instant};

use anyhow::Result;
use benches::{race, table};
use criterion::{Criterion, SamplingMode};

/// One repeatable piece of work.
pub type Step = Box<dyn FnMut() -> Result<()>>;

/// criterion's minimum, since one step over a million entities can take half a second.
const SAMPLES: usize = 10;

pub struct Stopwatch(Criterion);

impl Stopwatch {
    pub fn from_arguments() -> Self {
        let criterion = Criterion::default()
            .sample_size(SAMPLES)
            .warm_up_time(Duration::from_millis(100))
            .measurement_time(Duration::from_millis(300))
            .nresamples(2_000);
        Self(criterion.configure_from_args())
    }

    /// The median nanoseconds of a step. If the filter rules it out, it is not even set up.
    pub fn time(
        &mut self,
        name: &str,
        entities: u32,
        set_up: impl FnOnce() -> Result<Step>,
    ) -> Option<f64> {
        let mut step = LazyCell::new(|| set_up().expect("the set-up failed"));
        let mut samples = Vec::new();
        let mut group = self.0.benchmark_group(name);
        group.sampling_mode(SamplingMode::Flat);
        group.bench_function(table::count(entities), |bencher| {
            let step = &mut *step;
            bencher.iter_custom(|steps| {
                let start = Instant::now();
                (0..steps).try_for_each(|_| step()).expect("a step failed");
                let elapsed = start.elapsed();
                samples.push(elapsed.as_nanos() as f64 / steps as f64);
                elapsed
            });
        });
        // The samples before the last few are criterion's warm-up.
        samples.rchunks_mut(SAMPLES).next().map(race::median)
    }
}

/// Lays out rows of labels and results, without the rows that the filter left empty.
pub fn table<H: Into<String>>(
    header: impl IntoIterator<Item = H>,
    rows: impl IntoIterator<Item = (Vec<String>, Vec<Option<String>>)>,
) -> Option<String> {
    let rows: Vec<_> = (rows.into_iter())
        .filter(|(_, results)| results.iter().any(Option::is_some))
        .map(|(mut row, results)| {
            row.extend(results.into_iter().map(Option::unwrap_or_default));
            row
        })
        .collect();
    (!rows.is_empty()).then(|| table::markdown(header, rows))
}
