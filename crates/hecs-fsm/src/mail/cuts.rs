//! Which waiting mail ends with an entity's life.

use core::ops::Range;

/// A moment in the sending of mail: how many messages had been queued, and how many delayed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Mark {
    pub queued: u64,
    pub delayed: u64,
}

/// Voids the mail to one entity without a search of the queue.
#[derive(Clone, Debug)]
pub(crate) struct Cut {
    /// All sent before this is void,
    pub end: Mark,
    /// except what may have been meant for the entity's next life: this stretch,
    pub spared: Range<Mark>,
    /// and, unless the game itself ended the life, what was sent while the entity had a `Start`.
    pub spares_early: bool,
}

impl Cut {
    /// Whether it voids the message with this number in the count that `count` picks.
    pub fn voids(&self, count: fn(Mark) -> u64, number: u64, is_early: bool) -> bool {
        number < count(self.end)
            && !(count(self.spared.start)..count(self.spared.end)).contains(&number)
            && !(is_early && self.spares_early)
    }
}
