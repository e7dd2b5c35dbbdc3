//! Running timeouts. The record holds the deadline; the schedule only says when to look.

use super::{Roster, UNSET};
use crate::time::{Clock, Deadline};
use core::mem;
use hecs::Entity;

impl Roster {
    pub fn deadline(&self, entity: Entity, word: usize) -> Option<Deadline> {
        self.word(entity, word).map(Deadline)
    }

    pub fn arm(&mut self, entity: Entity, word: usize, deadline: Deadline) {
        self.drop_cancelled_timeouts();
        self.armed += usize::from(mem::replace(self.word_mut(entity, word), deadline.0) == UNSET);
        self.schedule.push(deadline, (entity.id(), word as u32));
    }

    pub fn disarm(&mut self, entity: Entity, word: usize) {
        self.armed -= usize::from(mem::replace(self.word_mut(entity, word), UNSET) != UNSET);
    }

    /// The next timeout that is due, as entity, word and deadline. It stays armed, and may come
    /// twice if it was armed twice with one deadline.
    pub fn pop_due(&mut self, now: Clock) -> Option<(Entity, usize, Deadline)> {
        loop {
            let (deadline, (id, word)) = self.schedule.pop_due(now, |_| true)?;
            if self.words[self.place(id, word as usize)] == deadline.0
                && let Some(entity) = self.occupant(id)
            {
                return Some((entity, word as usize, deadline));
            }
        }
    }

    /// Keeps the schedule within a constant factor of the running timeouts.
    pub(super) fn drop_cancelled_timeouts(&mut self) {
        if self.schedule.len() <= 2 * self.armed + 64 {
            return;
        }
        let mut schedule = mem::take(&mut self.schedule);
        // Clearing each word as its entry is kept weeds out duplicates.
        schedule.retain(|deadline, (id, word)| {
            let place = self.place(id, word as usize);
            let current = self.occupant(id).is_some() && self.words[place] == deadline.0;
            if current {
                self.words[place] = UNSET;
            }
            current
        });
        for (deadline, (id, word)) in schedule.iter() {
            let place = self.place(id, word as usize);
            self.words[place] = deadline.0;
        }
        self.schedule = schedule;
    }
}
