//! One entity's deferred messages and held edges.

use crate::{mail::Letter, plan::Way};
use alloc::collections::VecDeque;

/// A held edge if it has a way, and otherwise a deferred message.
#[derive(Clone, Copy)]
pub(crate) struct Waiting {
    pub way: Option<Way>,
    pub letter: Option<Letter>,
    /// Its message was raised, so trying it again counts towards the chain limit.
    pub raised: bool,
}

/// In order of arrival. Each has a flag that says whether it is due another try.
#[derive(Clone, Default)]
pub(crate) struct WaitingLine {
    items: VecDeque<(Waiting, bool)>,
    /// No item before this one is flagged.
    cursor: usize,
}

impl WaitingLine {
    pub fn len(&self) -> usize {
        self.items.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Waiting> {
        self.items.iter().map(|item| &item.0)
    }

    pub fn push(&mut self, waiting: Waiting) {
        self.items.push_back((waiting, false));
    }

    /// Returns the item last taken to its place in the line.
    pub fn put_back(&mut self, waiting: Waiting) {
        self.items.insert(self.cursor, (waiting, false));
        self.cursor += 1;
    }

    /// Sets each item's flag as `judge` says, and drops those for which it says nothing.
    pub fn flag(&mut self, mut judge: impl FnMut(&Waiting) -> Option<bool>) {
        self.items
            .retain_mut(|(waiting, flag)| judge(waiting).map(|verdict| *flag = verdict).is_some());
        self.cursor = 0;
    }

    pub fn take_flagged(&mut self) -> Option<Waiting> {
        self.cursor += self.items.range(self.cursor..).take_while(|item| !item.1).count();
        Some(self.items.remove(self.cursor)?.0)
    }
}
