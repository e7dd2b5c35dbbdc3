//! The model's time.

use hecs_fsm::Delay;
use std::time::Duration;

#[derive(Clone, Copy, Default)]
pub struct Time {
    pub time: Duration,
    pub ticks: u64,
}

#[derive(Clone, Copy, Default)]
pub struct Pulse {
    pub dt: Duration,
    pub is_stall: bool,
}

/// When something is due. Those in time sort before those in ticks.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Due {
    Time(Duration),
    Tick(u64),
}

impl Time {
    pub fn after(self, delay: Delay) -> Due {
        match delay {
            Delay::Time(time) => Due::Time(self.time + time),
            Delay::Ticks(ticks) => Due::Tick(self.ticks + ticks),
        }
    }

    pub fn has_reached(self, due: Due) -> bool {
        match due {
            Due::Time(time) => time <= self.time,
            Due::Tick(tick) => tick <= self.ticks,
        }
    }
}
