//! What a round can skip.

use super::Plan;

/// The passes over a round that some step of it needs. The others are skipped.
#[derive(Clone, Copy, Default)]
pub(crate) struct Needs(u8);

impl Needs {
    pub const CALLS_BEFORE: u8 = 1;
    pub const ACTIONS: u8 = 1 << 1;
    pub const DATA: u8 = 1 << 2;
    /// The step writes to the entity's record.
    pub const RECORDS: u8 = 1 << 3;
    pub const CALLS_AFTER: u8 = 1 << 4;
    /// Immediate edges are tried afterwards.
    pub const RECHECK: u8 = 1 << 5;

    pub(super) fn of(plan: &Plan, touches_record: bool, rechecks: bool) -> Self {
        let flags = [
            (!plan.before.is_empty(), Self::CALLS_BEFORE),
            (!plan.actions.is_empty(), Self::ACTIONS),
            (!plan.relabel.loaded.is_empty(), Self::DATA),
            (touches_record, Self::RECORDS),
            (!plan.after.is_empty(), Self::CALLS_AFTER),
            (rechecks, Self::RECHECK),
        ];
        Self(flags.into_iter().filter(|flag| flag.0).fold(0, |all, flag| all | flag.1))
    }

    #[inline]
    pub fn add(&mut self, other: Self) {
        self.0 |= other.0;
    }

    pub fn has(self, flag: u8) -> bool {
        self.0 & flag != 0
    }
}
