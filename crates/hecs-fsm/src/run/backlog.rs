//! Steps that wait for their round.

use super::{Step, step::Origin};
use crate::{limits::recycle, mail::Letter, stops::Stops};
use alloc::vec::Vec;
use core::mem;
use hecs::Entity;

/// Round `n` takes each entity's `n`th step, in order of id, and costs only its own steps.
#[derive(Clone, Default)]
pub(crate) struct Backlog {
    steps: Vec<Step>,
    /// For each step, its entity's id above its own index. Sorted on demand.
    order: Vec<u64>,
    unsorted: bool,
    /// Places in `order`: the running round's steps from `taken` on, and the next round's.
    round: Vec<u32>,
    taken: usize,
    next: Vec<u32>,
    /// The steps still waiting that leaving a state could cancel.
    watched: usize,
    stops: Stops,
}

fn id(key: u64) -> u32 {
    (key >> 32) as u32
}

fn index(key: u64) -> usize {
    key as u32 as usize
}

/// Forced transitions and messages hold whatever state they meet.
fn is_watched(step: &Step) -> bool {
    step.origin == Origin::Way && step.cause != crate::Cause::Force
}

impl Backlog {
    pub fn push(&mut self, step: Step) {
        self.order.push(u64::from(step.entity.id()) << 32 | self.steps.len() as u64);
        self.watched += usize::from(is_watched(&step));
        self.unsorted = true;
        self.steps.push(step);
    }

    /// The steps not cancelled, in the order pushed.
    #[cfg(feature = "serde")]
    pub fn iter(&self) -> impl Iterator<Item = &Step> {
        let steps = self.steps.iter().enumerate();
        steps
            .filter(|(index, step)| !step.is_void() && !self.is_stopped(*index))
            .map(|found| found.1)
    }

    /// Voids all the entity's steps so far, without the sorting that `cancel` needs.
    pub fn void(&mut self, entity: Entity) {
        self.stops.note(entity, self.steps.len());
    }

    fn is_stopped(&self, index: usize) -> bool {
        self.stops.voids(index, self.steps[index].entity)
    }

    pub fn is_empty(&self) -> bool {
        self.steps.is_empty()
    }

    /// Whether a transition made now could cancel one of the steps.
    pub fn is_watching(&self) -> bool {
        self.watched > 0
    }

    fn sort(&mut self) {
        if mem::take(&mut self.unsorted) {
            self.order.sort_unstable();
        }
    }

    /// Cancels those of the entity's waiting steps that are `stale`.
    pub fn cancel(&mut self, entity: Entity, stale: impl Fn(&Step) -> bool) {
        self.sort();
        let first = self.order.partition_point(|&key| id(key) < entity.id());
        for &key in self.order[first..].iter().take_while(|&&key| id(key) == entity.id()) {
            let step = &mut self.steps[index(key)];
            if step.entity == entity && !step.is_void() && stale(step) {
                self.watched -= usize::from(is_watched(step));
                step.cancel();
            }
        }
    }

    /// Passes the letters of the steps that a stop has voided to `release`.
    pub fn begin(&mut self, mut release: impl FnMut(Option<Letter>)) {
        if !self.stops.is_empty() {
            // They take no place in a round, just as they take none in a save.
            let mut order = mem::take(&mut self.order);
            order.retain(|&key| {
                let (step, is_stopped) = (&self.steps[index(key)], self.is_stopped(index(key)));
                self.watched -= usize::from(is_stopped && is_watched(step));
                release(step.letter.filter(|_| is_stopped));
                !is_stopped
            });
            self.order = order;
            self.stops.clear();
        }
        self.sort();
        let order = &self.order;
        let firsts = (0..order.len())
            .filter(|&place| place == 0 || id(order[place - 1]) != id(order[place]));
        self.round.extend(firsts.map(|place| place as u32));
        if self.round.len() == order.len() {
            // With one step for each entity, none can cancel another.
            self.watched = 0;
        }
    }

    /// Adds up to `most` steps of the running round, or of the next if that is over.
    pub fn next_round(&mut self, steps: &mut Vec<Step>, most: usize) {
        if self.taken == self.round.len() && !self.next.is_empty() {
            self.round.clear();
            mem::swap(&mut self.round, &mut self.next);
            self.taken = 0;
        }
        for &place in self.round[self.taken..].iter().take(most) {
            let key = self.order[place as usize];
            let step = &mut self.steps[index(key)];
            self.watched = self.watched.saturating_sub(usize::from(is_watched(step)));
            step.join(steps);
            step.cancel();
            if self.order.get(place as usize + 1).is_some_and(|&next| id(next) == id(key)) {
                self.next.push(place + 1);
            }
        }
        self.taken += steps.len();
    }

    pub fn clear(&mut self) {
        recycle(&mut self.steps);
        recycle(&mut self.order);
        recycle(&mut self.round);
        recycle(&mut self.next);
        (self.taken, self.watched) = (0, 0);
    }
}
