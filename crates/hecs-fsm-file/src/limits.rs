//! How large a file and its chart can be.

use crate::error::MistakeKind;

#[derive(Clone, Copy)]
pub(crate) struct Limit {
    pub most: usize,
    what: &'static str,
}

pub(crate) const BYTES: Limit = Limit { most: 1 << 20, what: "bytes in the file" };
pub(crate) const TEXT: Limit = Limit { most: 256, what: "bytes in one name" };
pub(crate) const DEPTH: Limit = Limit { most: 32, what: "levels of nesting" };
pub(crate) const PART_DEPTH: Limit = Limit { most: 16, what: "levels of parts within parts" };
pub(crate) const EVENTS: Limit = Limit { most: 1024, what: "events" };
pub(crate) const TARGETS: Limit = Limit { most: 64, what: "targets on one edge" };

// These count a part once for each use.
pub(crate) const STATES: Limit = Limit { most: 1024, what: "states and histories" };
pub(crate) const EDGES: Limit = Limit { most: 4096, what: "edges" };
pub(crate) const NAMES: Limit = Limit { most: 65_536, what: "mentions of names" };

impl Limit {
    pub fn passed(self) -> MistakeKind {
        MistakeKind::TooLarge { what: self.what, limit: self.most }
    }

    pub fn check(self, count: usize) -> Result<(), MistakeKind> {
        if count > self.most { Err(self.passed()) } else { Ok(()) }
    }
}
