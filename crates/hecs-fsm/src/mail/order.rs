//! What can be asked of a machine itself on behalf of an entity.

use super::MailHandle;
use crate::base::FaultKind;

/// Paces are whole millionths, so that they give the same results on every platform.
pub(crate) const FULL_PACE: u32 = 1_000_000;

/// An order travels as mail when it must wait for the next tick or is for another machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Order {
    Stop,
    Restart,
    Despawn,
    Pace(u32),
    /// Cancels a delayed message that was relayed, by its handle at the receiver.
    Recall(MailHandle),
}

impl Order {
    pub fn pace(pace: f32) -> Result<Self, FaultKind> {
        let millionths = (f64::from(pace) * f64::from(FULL_PACE) + 0.5) as u32;
        (0.0..=1000.0).contains(&pace).then_some(Self::Pace(millionths)).ok_or(FaultKind::BadPace)
    }
}
