//! Times several contenders on one workload, and checks that they all computed the same thing.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use indicatif::{ProgressBar, ProgressStyle};

/// One way to run a workload.
pub trait Contender {
    /// Does the untimed work for the next `frames` frames, such as choosing who gets mail.
    fn prepare(&mut self, _frames: usize) {}

    /// Runs one frame.
    fn frame(&mut self) -> Result<()>;

    /// Sums up the state of the whole workload.
    fn checksum(&mut self) -> Result<u64>;
}

/// A contender and its name. Of several entrants with one name, the fastest is reported.
pub type Entrant = (&'static str, Box<dyn Contender>);

/// Hashes `items` in order.
pub fn checksum<T: Hash>(items: impl IntoIterator<Item = Result<T>>) -> Result<u64> {
    let mut hasher = DefaultHasher::new();
    for item in items {
        item?.hash(&mut hasher);
    }
    Ok(hasher.finish())
}

/// One contender's result.
#[derive(Clone, Copy, Debug)]
pub struct Timing {
    /// The contender's name.
    pub name: &'static str,
    /// Its median frame time in nanoseconds.
    pub frame_ns: f64,
}

/// The results of a race in which every contender agreed.
#[derive(Clone, Debug)]
pub struct Standings {
    /// How many entities each contender ran.
    pub entities: u32,
    /// One timing per name, in the order of entry.
    pub timings: Vec<Timing>,
    /// The checksum that they all ended with.
    pub checksum: u64,
}

impl Standings {
    /// The median frame time of `name` in nanoseconds, if it took part.
    pub fn frame_ns(&self, name: &str) -> Option<f64> {
        Some(self.fastest(&[name])?.frame_ns)
    }

    /// How many times as fast `name` was as the fastest of `rivals`, if both sides took part.
    pub fn speedup(&self, name: &str, rivals: &[&str]) -> Option<f64> {
        Some(self.fastest(rivals)?.frame_ns / self.frame_ns(name)?)
    }

    /// The fastest of those in `names` that took part.
    pub fn fastest(&self, names: &[&str]) -> Option<&Timing> {
        (self.timings.iter())
            .filter(|timing| names.contains(&timing.name))
            .min_by(|a, b| a.frame_ns.total_cmp(&b.frame_ns))
    }
}

/// Where races are run.
pub struct Track {
    /// How many times each contender gets the processor. Taking turns spreads noise evenly.
    pub turns: u32,
    /// How many frames of one entity a timing must cover to dwarf the clock's own cost.
    pub sample_size: u32,
}

impl Default for Track {
    /// The settings behind the published figures.
    fn default() -> Self {
        Self { turns: 5, sample_size: 20_000 }
    }
}

impl Track {
    /// Runs every entrant for the same number of frames, in turns, showing progress as `label`.
    ///
    /// # Errors
    ///
    /// If there is no entrant, one fails, or two end with different checksums.
    pub fn race(
        &self,
        label: &str,
        entities: u32,
        entrants: impl IntoIterator<Item = Result<Entrant>>,
    ) -> Result<Standings> {
        let progress = ProgressBar::new(self.turns.into())
            .with_style(ProgressStyle::with_template("{bar:20} {msg}")?)
            .with_message(label.to_owned());
        progress.tick();
        let mut entrants: Vec<Entrant> = entrants.into_iter().collect::<Result<_>>()?;
        ensure!(!entrants.is_empty(), "a race needs a contender");

        let mut samples = vec![Vec::new(); entrants.len()];
        for _ in progress.wrap_iter(0..self.turns) {
            for ((_, contender), samples) in entrants.iter_mut().zip(&mut samples) {
                self.take_turn(contender.as_mut(), entities, samples)?;
            }
        }

        let mut timings: Vec<Timing> = Vec::new();
        for (&(name, _), samples) in entrants.iter().zip(&mut samples) {
            let frame_ns = median(samples);
            match timings.iter_mut().find(|timing| timing.name == name) {
                Some(timing) => timing.frame_ns = timing.frame_ns.min(frame_ns),
                None => timings.push(Timing { name, frame_ns }),
            }
        }
        Ok(Standings {
            entities,
            timings,
            checksum: agreed_checksum(&mut entrants).context(label.to_owned())?,
        })
    }

    fn take_turn(
        &self,
        contender: &mut dyn Contender,
        entities: u32,
        samples: &mut Vec<f64>,
    ) -> Result<()> {
        let frames = self.sample_size.div_ceil(entities);
        // A turn is long enough to refill the caches that the previous contender emptied, unless
        // the crowd is too large to fit in them anyway.
        let count = (3_200_000 / entities).clamp(4, 32);
        contender.prepare((count * frames) as usize);
        for _ in 0..count {
            let start = Instant::now();
            for _ in 0..frames {
                contender.frame()?;
            }
            samples.push(start.elapsed().as_nanos() as f64 / f64::from(frames));
        }
        Ok(())
    }
}

/// The middle one of `samples`, which must not be empty.
pub fn median(samples: &mut [f64]) -> f64 {
    *samples.select_nth_unstable_by(samples.len() / 2, f64::total_cmp).1
}

fn agreed_checksum(entrants: &mut [Entrant]) -> Result<u64> {
    let first = entrants[0].0;
    let expected = entrants[0].1.checksum()?;
    for (name, contender) in &mut entrants[1..] {
        let found = contender.checksum()?;
        ensure!(
            found == expected,
            "checksum mismatch: {name} ended with {found:016x}, {first} with {expected:016x}"
        );
    }
    Ok(expected)
}
