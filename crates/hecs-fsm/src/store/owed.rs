//! What a state is owed when it comes back from a suspension or from a pace of its own.

use super::{Flags, Store};
use crate::{
    base::{Delay, Place, StateIx},
    chart::{Shape, Work},
};

impl Store {
    /// Adds `nanos` to the state's next `dt`, and has its periodic work run if that is starved.
    pub fn owe(&mut self, place: Place, state: StateIx, nanos: i64) {
        *self.owed.entry((place, state)).or_default() += nanos;
        self.entities.set(place, Flags::OWED, true);
    }

    /// Notes that an active state follows the machine's clock again, if it is owed anything.
    pub fn note_return(&mut self, shape: &Shape, place: Place, state: StateIx, nanos: i64) {
        let mut own = shape.work.iter().filter(|work| work.state == state);
        let is_starved = !shape[state].layout.periodic.is_empty()
            && own.any(|work| self.is_starved(shape, place, work));
        if is_starved || (nanos != 0 && shape[state].works) {
            self.owe(place, state, nanos);
        }
    }

    /// Whether two periods of the state's own time have passed since this work ran. That takes
    /// being away at each turn.
    pub fn is_starved(&self, shape: &Shape, place: Place, work: &Work) -> bool {
        let period = work.period.map(|period| match period {
            Delay::Time(_) => period.amount(),
            Delay::Ticks(ticks) => ticks.saturating_mul(self.time.dt()),
        });
        let times = self.entities.times(shape, place, work.state);
        period.is_some_and(|period| times.since_run(work.word, self.time.now).0 / 2 >= period)
    }

    /// Forgets what is owed, once the systems have run.
    pub fn clear_owed(&mut self) {
        while let Some(((place, _), _)) = self.owed.pop_first() {
            self.entities.set(place, Flags::OWED, false);
        }
    }
}
