//! Running timeouts. The record holds each deadline; the schedule only says when to look.

use super::Store;
use crate::{
    base::{Deadline, EdgeIx, Place, Schedule, StateIx},
    chart::Shape,
};
use alloc::vec::Vec;

#[derive(Clone, Default)]
pub(crate) struct Timeouts {
    /// An entry counts only while its state is active and the record has its deadline, so leaving
    /// a state costs nothing here.
    pub schedule: Schedule<(Place, EdgeIx)>,
    /// Those that are due, and wait for this tick's systems to run first.
    pub postponed: Vec<(Deadline, Place, EdgeIx)>,
    /// The length of the schedule after it was last weeded.
    weeded: usize,
}

impl Store {
    #[inline(always)]
    pub fn arm(&mut self, shape: &Shape, place: Place, timeout: EdgeIx, due: Option<Deadline>) {
        self.entities.set_deadline(place, &shape[timeout], due);
        if let Some(due) = due {
            self.timeouts.schedule.push(due, (place, timeout));
        }
    }

    /// Puts a state's running timeouts on the schedule, after their deadlines have moved.
    pub fn reschedule(&mut self, shape: &Shape, place: Place, state: StateIx) {
        for &timeout in &shape[state].layout.timeouts {
            if let Some(due) = self.entities.deadline(place, &shape[timeout]) {
                self.timeouts.schedule.push(due, (place, timeout));
            }
        }
    }

    /// The deadline of a timeout that is running.
    #[inline(always)]
    pub fn deadline(&self, shape: &Shape, place: Place, timeout: EdgeIx) -> Option<Deadline> {
        let timeout = &shape[timeout];
        self.entities.deadline(place, timeout).filter(|_| self.is_in(place, timeout.source))
    }

    /// Keeps the schedule within a constant factor of the running timeouts. `buffer` is scratch space.
    #[inline]
    pub fn weed_timeouts(&mut self, shape: &Shape, buffer: &mut Vec<(Deadline, Place, EdgeIx)>) {
        let most = self.entities.len() * shape.words;
        let usual = self.timeouts.weeded.max(self.entities.len()).min(most);
        if self.timeouts.schedule.len() > 2 * usual + 64 {
            self.weed(shape, buffer);
        }
    }

    #[cold]
    fn weed(&mut self, shape: &Shape, buffer: &mut Vec<(Deadline, Place, EdgeIx)>) {
        let entries = self.timeouts.schedule.iter().map(|(due, (place, edge))| (due, place, edge));
        buffer.extend(entries.filter(|e| self.deadline(shape, e.1, e.2) == Some(e.0)));
        buffer.sort_unstable();
        buffer.dedup();
        self.timeouts.weeded = buffer.len();
        self.timeouts.schedule.clear();
        for (due, place, timeout) in buffer.drain(..) {
            self.timeouts.schedule.push(due, (place, timeout));
        }
    }
}
