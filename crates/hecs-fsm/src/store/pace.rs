//! The clock of an entity whose time passes at a rate of its own.

use crate::{base::Clock, mail::FULL_PACE};

/// Each tick the entity's times are moved by what its clock has lost or gained on the machine's,
/// so everything else goes on comparing them with the machine's clock.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Pace {
    /// In millionths.
    pub rate: u32,
    /// Its own readings before this tick and now, which its periods follow.
    pub before: Clock,
    pub now: Clock,
    /// The millionths of a nanosecond and of a tick that are left over.
    pub remainders: [u32; 2],
}

impl Pace {
    pub fn new(rate: u32, now: Clock) -> Self {
        Self { rate, before: now, now, remainders: [0; 2] }
    }

    pub fn factor(&self) -> f32 {
        (f64::from(self.rate) / f64::from(FULL_PACE)) as f32
    }

    pub fn is_frozen(&self) -> bool {
        self.rate == 0
    }

    /// The nanoseconds that this tick covers.
    pub fn dt(&self) -> u64 {
        self.now.nanos - self.before.nanos
    }

    /// Takes its share of a tick of the machine, and returns how far it has fallen behind in it.
    pub fn advance(&mut self, tick: Clock) -> Clock {
        let share = |amount: u64, remainder: &mut u32, reading: u64| {
            let (rate, full) = (u64::from(self.rate), u64::from(FULL_PACE));
            let rest = amount % full * rate + u64::from(*remainder);
            *remainder = (rest % full) as u32;
            (amount / full)
                .saturating_mul(rate)
                .saturating_add(rest / full)
                .min(Clock::END - reading)
        };
        let own = Clock {
            nanos: share(tick.nanos, &mut self.remainders[0], self.now.nanos),
            ticks: share(tick.ticks, &mut self.remainders[1], self.now.ticks),
        };
        (self.before, self.now) = (self.now, self.now.shifted(own));
        tick.since(own)
    }
}
