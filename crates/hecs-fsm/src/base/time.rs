//! Game time: the clock, delays, deadlines and the spreading of periodic work.

use core::{fmt, time::Duration};

/// A number of ticks, for games that count turns or frames and not seconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Ticks(pub u64);

/// A span of game time. Wherever one is wanted, pass a [`Duration`] or [`Ticks`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Delay {
    /// Measured in the `dt` given to each tick.
    Time(Duration),
    /// Measured in ticks, whatever their `dt`.
    Ticks(u64),
}

impl From<Duration> for Delay {
    fn from(duration: Duration) -> Self {
        Self::Time(duration)
    }
}

impl From<Ticks> for Delay {
    fn from(ticks: Ticks) -> Self {
        Self::Ticks(ticks.0)
    }
}

impl fmt::Display for Delay {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Time(duration) => write!(f, "{duration:?}"),
            Self::Ticks(1) => f.write_str("1 tick"),
            Self::Ticks(ticks) => write!(f, "{ticks} ticks"),
        }
    }
}

impl Delay {
    /// The length in nanoseconds or ticks.
    #[inline]
    pub(crate) fn amount(self) -> u64 {
        match self {
            Self::Time(duration) => u64::try_from(duration.as_nanos()).unwrap_or(u64::MAX),
            Self::Ticks(ticks) => ticks,
        }
    }
}

/// A reading of a machine's clock, or the span between two readings, in both time and ticks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Clock {
    pub(crate) nanos: u64,
    pub(crate) ticks: u64,
}

impl Clock {
    /// No clock reaches this reading, about 292 years, so a deadline set there never comes.
    pub(crate) const END: u64 = (1 << 63) - 2;

    /// The sum of the `dt` of the ticks counted.
    pub fn time(self) -> Duration {
        Duration::from_nanos(self.nanos)
    }

    /// The number of ticks counted.
    pub fn ticks(self) -> u64 {
        self.ticks
    }

    /// One tick and `dt` later, unless that is past the end.
    pub(crate) fn advanced(self, dt: Duration) -> Option<Self> {
        let nanos = self.nanos.saturating_add(Delay::Time(dt).amount());
        let ticks = self.ticks + 1;
        (nanos < Self::END).then_some(Self { nanos, ticks })
    }

    /// The span since `start`. An entity that runs fast can have entered a state before time zero,
    /// so entry times wrap round.
    #[inline]
    pub(crate) fn since(self, start: Self) -> Self {
        Self {
            nanos: self.nanos.wrapping_sub(start.nanos),
            ticks: self.ticks.wrapping_sub(start.ticks),
        }
    }

    /// Adds a span, which wraps round if it is negative.
    pub(crate) fn shifted(self, by: Self) -> Self {
        Self { nanos: self.nanos.wrapping_add(by.nanos), ticks: self.ticks.wrapping_add(by.ticks) }
    }

    /// The reading in the unit of `delay`.
    #[inline]
    pub(crate) fn in_unit_of(self, delay: Delay) -> u64 {
        match delay {
            Delay::Time(_) => self.nanos,
            Delay::Ticks(_) => self.ticks,
        }
    }
}

/// When something is due, in one word: nanoseconds, or ticks if the top bit is set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Deadline(pub u64);

impl Deadline {
    const IN_TICKS: u64 = 1 << 63;

    #[inline]
    pub fn after(now: Clock, delay: Delay) -> Self {
        let at = now.in_unit_of(delay).saturating_add(delay.amount());
        let unit = match delay {
            Delay::Time(_) => 0,
            Delay::Ticks(_) => Self::IN_TICKS,
        };
        Self(unit | at.min(Clock::END))
    }

    /// `delay` after a moment that lies `age` before `now`.
    pub fn after_entry(now: Clock, age: Clock, delay: Delay) -> Self {
        Self::after(now, delay).shifted(Clock::default().since(age))
    }

    /// The reading at which it is due.
    #[inline]
    pub fn at(self) -> u64 {
        self.0 & !Self::IN_TICKS
    }

    /// Moves it by a span, which wraps round if it is negative.
    pub fn shifted(self, by: Clock) -> Self {
        let by = if self.in_ticks() { by.ticks } else { by.nanos };
        let at = self.at().saturating_add_signed(by as i64).min(Clock::END);
        if self.at() == Clock::END { self } else { Self(self.0 & Self::IN_TICKS | at) }
    }

    #[inline]
    pub fn in_ticks(self) -> bool {
        self.0 & Self::IN_TICKS != 0
    }

    #[inline]
    pub fn is_due(self, now: Clock) -> bool {
        self.0 <= if self.in_ticks() { Self::IN_TICKS | now.ticks } else { now.nanos }
    }

    pub fn remaining(self, now: Clock) -> Delay {
        let at = self.at();
        if self.in_ticks() {
            Delay::Ticks(at.saturating_sub(now.ticks))
        } else {
            Delay::Time(Duration::from_nanos(at.saturating_sub(now.nanos)))
        }
    }

    /// By how many nanoseconds the clock has overshot. Ticks are never overshot.
    pub fn overshoot(self, now: Clock) -> u64 {
        now.nanos.saturating_sub(self.0)
    }
}

/// The entities whose turn it is in one tick of a period.
///
/// The period is a circle of 2^32 points. Each entity has a point, and a tick covers an arc.
#[derive(Clone, Copy)]
pub(crate) struct Turn {
    start: u32,
    length: u32,
}

impl Turn {
    /// The arc between two readings, or `None` if it is the whole circle.
    pub fn of(period: Delay, before: Clock, now: Clock) -> Option<Self> {
        let (before, now) = (before.in_unit_of(period), now.in_unit_of(period));
        let period = period.amount();
        let point = |at: u64| ((u128::from(at % period) << 32) / u128::from(period)) as u32;
        (now - before < period)
            .then(|| Self { start: point(before), length: point(now).wrapping_sub(point(before)) })
    }

    #[inline]
    pub fn includes(self, id: u32) -> bool {
        // Multiples of the golden ratio lie evenly round a circle for any run of ids.
        let point = id.wrapping_mul(0x9E37_79B9);
        point.wrapping_sub(self.start) < self.length
    }
}
