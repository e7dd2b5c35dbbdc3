//! Messages: how they are stored, queued and delayed.

mod delayed;
mod letters;
mod mailbox;
mod outbox;
mod payloads;

pub use delayed::MailHandle;
pub use mailbox::{Dropped, Mailbox};
pub use outbox::Outbox;

pub(crate) use delayed::Delayed;
pub(crate) use letters::{Kind, Letter, Letters, Raised};
pub(crate) use outbox::Priority;
pub(crate) use payloads::{CloneColumn, Payloads, Slot, clone_column};

/// The message that a nested state raises when it reaches a final child, and that a parallel
/// state raises when all its regions have. It holds the state that is done.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Done(pub crate::StateId);
