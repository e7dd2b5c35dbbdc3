//! Time that passes, whatever is done to the wall clock.

use std::time::Duration;

/// Runs from the moment that it is made.
pub struct Stopwatch(Duration);

impl Stopwatch {
    pub fn start() -> Self {
        Self(now())
    }

    pub fn elapsed(&self) -> Duration {
        now().saturating_sub(self.0)
    }

    /// Reads the watch and starts it again.
    pub fn lap(&mut self) -> Duration {
        let began = std::mem::replace(&mut self.0, now());
        self.0.saturating_sub(began)
    }
}

/// macroquad's own timer follows the wall clock, which can step back.
#[cfg(not(target_arch = "wasm32"))]
fn now() -> Duration {
    use std::{sync::LazyLock, time::Instant};
    static ORIGIN: LazyLock<Instant> = LazyLock::new(Instant::now);
    ORIGIN.elapsed()
}

/// A browser has no `Instant`. The page points this timer at `performance.now`.
#[cfg(target_arch = "wasm32")]
fn now() -> Duration {
    Duration::from_secs_f64(macroquad::miniquad::date::now())
}
