//! The machine's clock, and the times that a record holds for one state.

use crate::{
    base::{Clock, Deadline, EdgeIx, StateIx},
    chart::{Layout, Shape},
};
use core::time::Duration;

/// A word that holds nothing.
pub(super) const UNSET: u64 = u64::MAX;

#[inline]
pub(super) fn to_deadline(word: u64) -> Option<Deadline> {
    (word != UNSET).then_some(Deadline(word))
}

#[inline]
pub(super) fn to_word(deadline: Option<Deadline>) -> u64 {
    deadline.map_or(UNSET, |due| due.0)
}

/// No tick up to this many nanoseconds is a stall.
const SLOWEST_FRAME: u64 = 250_000_000;

#[derive(Clone, Copy, Default)]
pub(crate) struct Time {
    pub now: Clock,
    /// The clock before this tick.
    pub before: Clock,
    /// This tick's `dt` as systems are given it.
    pub seconds: f32,
    /// Whether this tick is far longer than the one before, so that time lost is not made up for.
    pub is_stall: bool,
    /// Whether a tick has begun and not ended.
    pub is_mid_tick: bool,
    /// Whether this tick's systems have yet to run.
    pub is_early: bool,
}

impl Time {
    /// Begins a tick. Returns false if `dt` would pass the end of the clock, and so counts as zero.
    pub fn advance(&mut self, dt: Duration) -> bool {
        let (last, next) = (self.dt(), self.now.advanced(dt));
        self.set(self.now, next.unwrap_or(Clock { ticks: self.now.ticks + 1, ..self.now }));
        self.is_stall = self.dt() > SLOWEST_FRAME && self.dt() / 2 > last;
        (self.is_mid_tick, self.is_early) = (true, true);
        next.is_some()
    }

    pub fn set(&mut self, before: Clock, now: Clock) {
        (self.before, self.now) = (before, now);
        self.seconds = Self::seconds(self.dt());
    }

    /// The nanoseconds that this tick covers.
    #[inline]
    pub fn dt(&self) -> u64 {
        self.now.nanos - self.before.nanos
    }

    #[inline]
    pub fn seconds(nanos: u64) -> f32 {
        // The same to the last bit, and one division less.
        match u32::try_from(nanos) {
            Ok(nanos @ ..1_000_000_000) => nanos as f32 / 1e9,
            _ => Duration::from_nanos(nanos).as_secs_f32(),
        }
    }

    /// Counts two for each tick: before its systems, and after.
    #[inline]
    pub fn half_ticks(&self) -> u64 {
        2 * self.now.ticks + u64::from(!self.is_early)
    }
}

/// One state's words, in a record or on a stack.
pub(crate) struct Times<'a, W> {
    shape: &'a Shape,
    layout: &'a Layout,
    pub words: W,
}

impl<'a, W: AsRef<[u64]>> Times<'a, W> {
    #[inline]
    pub fn new(shape: &'a Shape, state: StateIx, words: W) -> Self {
        Self { shape, layout: &shape[state].layout, words }
    }

    /// When the state was entered, unless the agent holds that.
    #[inline]
    pub fn entered(&self) -> Option<Clock> {
        let (words, at) = (self.words.as_ref(), self.layout.entered?);
        Some(Clock { nanos: words[at], ticks: words[at + 1] })
    }

    /// The half-tick in which the state was entered, if its timeouts wait for its work.
    #[inline]
    pub fn gate(&self) -> Option<u64> {
        Some(self.words.as_ref()[self.layout.gate?])
    }

    /// `None` once the timeout has fired.
    #[inline]
    pub fn deadline(&self, timeout: EdgeIx) -> Option<Deadline> {
        to_deadline(self.words.as_ref()[self.shape[timeout].word])
    }

    /// The nanoseconds since periodic work last ran or else since the entry, and whether it has run.
    #[inline]
    pub fn since_run(&self, word: usize, now: Clock) -> (u64, bool) {
        let word = self.words.as_ref()[word];
        ((now.nanos << 1).wrapping_sub(word & !1) >> 1, word & 1 == 1)
    }

    /// Whether some periodic work has not run since the entry.
    pub fn has_work_to_run(&self) -> bool {
        self.words.as_ref()[self.layout.periodic.clone()].iter().any(|word| word & 1 == 0)
    }
}

impl<W: AsRef<[u64]> + AsMut<[u64]>> Times<'_, W> {
    /// Sets all but the deadlines as for a state that has just been entered.
    #[inline]
    pub fn begin(&mut self, entered: Clock, gate: u64) {
        let words = self.words.as_mut();
        if let Some(at) = self.layout.entered {
            (words[at], words[at + 1]) = (entered.nanos, entered.ticks);
        }
        if let Some(at) = self.layout.gate {
            words[at] = gate;
        }
        self.layout.periodic.clone().for_each(|word| self.set_run(word, entered.nanos, false));
    }

    #[inline]
    pub fn set_deadline(&mut self, timeout: EdgeIx, deadline: Option<Deadline>) {
        self.words.as_mut()[self.shape[timeout].word] = to_word(deadline);
    }

    #[inline]
    pub fn set_run(&mut self, word: usize, nanos: u64, has_run: bool) {
        self.words.as_mut()[word] = nanos << 1 | u64::from(has_run);
    }

    /// Moves every time by a span in which the state's time did not pass, or passed twice if it is
    /// negative.
    pub fn shift(&mut self, by: Clock) {
        if let Some((entered, at)) = self.entered().zip(self.layout.entered) {
            let Clock { nanos, ticks } = entered.shifted(by);
            self.words.as_mut()[at..at + 2].copy_from_slice(&[nanos, ticks]);
        }
        self.shift_deadlines(by);
        for word in &mut self.words.as_mut()[self.layout.periodic.clone()] {
            *word = word.wrapping_add(by.nanos << 1);
        }
    }

    fn shift_deadlines(&mut self, by: Clock) {
        for &timeout in &self.layout.timeouts {
            self.set_deadline(timeout, self.deadline(timeout).map(|due| due.shifted(by)));
        }
    }

    /// If the last tick's systems were to be its first and passed it by, the state counts as entered
    /// after them.
    pub fn skip_run(&mut self, now: u64) {
        let was_first = self.gate().is_some_and(|gate| gate.saturating_add(gate % 2 + 2) == now);
        if let Some(at) = self.layout.gate.filter(|_| was_first) {
            self.words.as_mut()[at] = now - 1;
        }
    }

    /// Goes on after a suspension of length `pause`, in which the work missed `runs` ticks.
    pub fn resume(&mut self, pause: Clock, runs: u64) {
        self.shift(pause);
        if let Some(at) = self.layout.gate {
            self.words.as_mut()[at] += 2 * runs;
            self.shift_deadlines(Clock { nanos: 0, ticks: runs.wrapping_sub(pause.ticks) });
        }
    }
}
