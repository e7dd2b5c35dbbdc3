//! What waits for one entity: deferred and held messages, and held timeouts and requests.

use crate::{
    base::{Kind, StateIx},
    chart::{SetId, Way},
    mail::Message,
};
use alloc::{collections::VecDeque, vec::Vec};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum What {
    /// Messages of one kind, with the regions that have handled them already.
    Mail { kind: Kind, served: SetId },
    /// A timeout or a request. A held timeout also stays armed in the record.
    Way(Way),
    /// An immediate edge.
    Immediate,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Waiter {
    /// Its place in the order of arrival.
    pub arrival: u64,
    pub message: Option<Message>,
}

/// Waiters that would all meet the same fate, so that trying the first is enough.
#[derive(Clone)]
struct Line {
    what: What,
    waiters: VecDeque<Waiter>,
    /// Those that arrived from here on are due another try, up to the last that was there to be woken.
    untried: u64,
    last_woken: u64,
    /// The state to ask each tick whether it still holds. The root never does.
    holder: Option<StateIx>,
}

const ALL_TRIED: u64 = u64::MAX;

#[derive(Clone, Default)]
pub(crate) struct Waiting {
    /// Empty lines are kept for their buffers.
    lines: Vec<Line>,
    len: usize,
}

impl Waiting {
    pub fn len(&self) -> usize {
        self.len
    }

    /// Each waiter with what it is and who holds its line, in no particular order.
    pub fn iter(&self) -> impl Iterator<Item = (What, Option<StateIx>, Waiter)> {
        self.lines.iter().flat_map(|line| line.waiters.iter().map(|&w| (line.what, line.holder, w)))
    }

    pub fn has(&self, what: What) -> bool {
        self.lines.iter().any(|line| line.what == what && !line.waiters.is_empty())
    }

    /// The states that hold something back, each maybe more than once.
    pub fn holders(&self) -> impl Iterator<Item = StateIx> {
        self.lines.iter().filter(|line| !line.waiters.is_empty()).filter_map(|line| line.holder)
    }

    /// Adds a waiter that has just been tried. If it `blocks`, the rest of its line need no try.
    pub fn put(&mut self, what: What, waiter: Waiter, holder: Option<StateIx>, blocks: bool) {
        let known = self.lines.iter().position(|line| line.what == what);
        let spare = || self.lines.iter().position(|line| line.waiters.is_empty());
        let at = known.or_else(spare).unwrap_or(self.lines.len());
        if at == self.lines.len() {
            let waiters = VecDeque::new();
            self.lines.push(Line { what, waiters, untried: ALL_TRIED, last_woken: 0, holder });
        }
        let line = &mut self.lines[at];
        if line.waiters.is_empty() {
            (line.what, line.untried, line.holder) = (what, ALL_TRIED, None);
        }
        let at = line.waiters.partition_point(|other| other.arrival < waiter.arrival);
        let is_next = at == 0 || line.waiters[at - 1].arrival < line.untried;
        if is_next && line.untried != ALL_TRIED {
            line.untried = if blocks { ALL_TRIED } else { waiter.arrival + 1 };
        }
        line.waiters.insert(at, waiter);
        line.holder = match (line.holder, holder) {
            (Some(a), Some(b)) if a != b => Some(StateIx::ROOT),
            (a, b) => a.or(b),
        };
        self.len += 1;
    }

    /// Makes the lines due another try whose holder `is_released`. With `None`, all lines.
    pub fn wake(&mut self, released: Option<StateIx>) {
        for line in
            self.lines.iter_mut().filter(|line| released.is_none() || line.holder == released)
        {
            (line.untried, line.holder) = (0, None);
            line.last_woken = line.waiters.back().map_or(0, |last| last.arrival);
        }
    }

    /// Leaves what is due another try for the next tick.
    pub fn put_off(&mut self) {
        for line in self.lines.iter_mut().filter(|line| line.untried != ALL_TRIED) {
            (line.untried, line.holder) = (ALL_TRIED, Some(StateIx::ROOT));
        }
    }

    /// Takes the earliest waiter that is due another try.
    pub fn take_next(&mut self) -> Option<(What, Waiter)> {
        let next = self.lines.iter_mut().filter_map(|line| {
            let at = line.waiters.partition_point(|waiter| waiter.arrival < line.untried);
            let next =
                line.waiters.get(at).map(|next| next.arrival).filter(|&it| it <= line.last_woken);
            if next.is_none() {
                line.untried = ALL_TRIED;
            }
            Some((next?, at, line))
        });
        let (_, at, line) = next.min_by_key(|found| found.0)?;
        self.len -= 1;
        Some((line.what, line.waiters.remove(at)?))
    }

    /// Empties the lines that are not to be kept, and hands over their waiters.
    pub fn retain(
        &mut self,
        mut keep: impl FnMut(What) -> bool,
        mut lose: impl FnMut(What, Waiter),
    ) {
        for line in
            self.lines.iter_mut().filter(|line| !line.waiters.is_empty() && !keep(line.what))
        {
            self.len -= line.waiters.len();
            line.waiters.drain(..).for_each(|waiter| lose(line.what, waiter));
        }
    }

    pub(super) fn map_sets(&mut self, map: &mut impl FnMut(SetId) -> SetId) {
        for line in &mut self.lines {
            if let What::Mail { served, .. } = &mut line.what {
                *served = map(*served);
            }
        }
    }
}
