//! Items by deadline.

use crate::time::{Clock, Deadline};
use alloc::collections::{BinaryHeap, VecDeque};
use core::cmp::Reverse;

/// Looking costs nothing while no item is due.
///
/// Of items with one deadline, those pushed in ascending order come out in that order.
#[derive(Clone)]
pub(crate) struct Schedule<T> {
    by_unit: [Queue<T>; 2],
    len: usize,
}

/// A fixed delay gives deadlines that only rise, so most items find a plain queue to join.
#[derive(Clone)]
struct Queue<T> {
    rising: [VecDeque<(Deadline, T)>; 4],
    others: BinaryHeap<Reverse<(Deadline, T)>>,
}

impl<T: Ord + Copy> Queue<T> {
    fn pop_if(&mut self, wanted: impl Fn((Deadline, T)) -> bool) -> Option<(Deadline, T)> {
        let fronts = self.rising.iter_mut().filter_map(|run| Some((*run.front()?, run)));
        let top = self.others.peek().map(|top| top.0);
        match fronts.min_by_key(|front| front.0).filter(|front| top.is_none_or(|top| front.0 < top))
        {
            Some((front, run)) => wanted(front).then(|| run.pop_front())?,
            None => wanted(top?).then(|| self.others.pop())?.map(|top| top.0),
        }
    }
}

impl<T: Ord> Default for Schedule<T> {
    fn default() -> Self {
        let queue = |()| Queue { rising: Default::default(), others: BinaryHeap::new() };
        Self { by_unit: [(); 2].map(queue), len: 0 }
    }
}

impl<T: Ord + Copy> Schedule<T> {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn push(&mut self, deadline: Deadline, item: T) {
        let queue = &mut self.by_unit[usize::from(deadline.in_ticks())];
        match queue.rising.iter_mut().find(|run| run.back().is_none_or(|last| last.0 <= deadline)) {
            Some(run) => run.push_back((deadline, item)),
            None => queue.others.push(Reverse((deadline, item))),
        }
        self.len += 1;
    }

    /// Takes the earliest item of either unit if it is due and `ready`, time before ticks.
    #[inline]
    pub fn pop_due(&mut self, now: Clock, ready: impl Fn(T) -> bool) -> Option<(Deadline, T)> {
        if self.len == 0 {
            return None;
        }
        let wanted = |(deadline, item): (Deadline, T)| deadline.is_due(now) && ready(item);
        self.by_unit.iter_mut().find_map(|queue| queue.pop_if(wanted)).inspect(|_| self.len -= 1)
    }

    pub fn retain(&mut self, mut keep: impl FnMut(Deadline, T) -> bool) {
        self.len = 0;
        for Queue { rising, others } in &mut self.by_unit {
            rising.iter_mut().for_each(|run| run.retain(|&(deadline, item)| keep(deadline, item)));
            others.retain(|&Reverse((deadline, item))| keep(deadline, item));
            self.len += others.len() + rising.iter().map(VecDeque::len).sum::<usize>();
        }
    }

    /// Every item, in no particular order.
    pub fn iter(&self) -> impl Iterator<Item = (Deadline, T)> {
        self.by_unit.iter().flat_map(|queue| {
            queue.rising.iter().flatten().copied().chain(queue.others.iter().map(|entry| entry.0))
        })
    }
}
