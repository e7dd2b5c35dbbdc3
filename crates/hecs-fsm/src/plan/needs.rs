//! What a round can skip.

use super::Plan;

/// The passes over a round that some step of it needs. The others are skipped.
#[derive(Clone, Copy, Default)]
pub(crate) struct Needs(u8);

impl Needs {
    pub const CALLS_BEFORE: Self = Self(1);
    pub const ACTIONS: Self = Self(1 << 1);
    pub const DATA: Self = Self(1 << 2);
    /// The step writes to the entity's record.
    pub const RECORDS: Self = Self(1 << 3);
    pub const CALLS_AFTER: Self = Self(1 << 4);
    /// Immediate edges are tried afterwards.
    pub const RECHECK: Self = Self(1 << 5);
    pub const MOVE: Self = Self(1 << 7);
    /// The world may change between the choice and the move, so the agents are read again.
    pub const ANOTHER_LOOK: Self = Self(1 << 6);
    pub const BEFORE_THE_MOVE: Self = Self(
        Self::CALLS_BEFORE.0
            | Self::ACTIONS.0
            | Self::DATA.0
            | Self::RECORDS.0
            | Self::ANOTHER_LOOK.0,
    );

    pub(super) fn of(plan: &Plan, touches_record: bool, rechecks: bool) -> Self {
        let flags = [
            (!plan.before.is_empty(), Self::CALLS_BEFORE),
            (!plan.actions.is_empty(), Self::ACTIONS),
            (!plan.relabel.loaded.is_empty(), Self::DATA),
            (touches_record, Self::RECORDS),
            (!plan.after.is_empty(), Self::CALLS_AFTER),
            (rechecks, Self::RECHECK),
            (plan.changes_state(), Self::MOVE),
        ];
        Self(flags.into_iter().filter(|flag| flag.0).fold(0, |all, flag| all | flag.1.0))
    }

    #[inline]
    pub fn add(&mut self, other: Self) {
        self.0 |= other.0;
    }

    pub fn has(self, any: Self) -> bool {
        self.0 & any.0 != 0
    }
}
