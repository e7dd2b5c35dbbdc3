//! Messages: how they are queued, delayed, handed between machines and held in flight.

mod cuts;
mod delayed;
mod in_flight;
mod mailbox;
mod order;
mod outbox;
mod peers;
mod relay;

pub use delayed::MailHandle;
pub use mailbox::{Dropped, Mailbox};
pub use outbox::Outbox;
pub use relay::relay;

pub(crate) use cuts::{Cut, Mark};
pub(crate) use in_flight::{InFlight, Message};
pub(crate) use order::{FULL_PACE, Order};
pub(crate) use outbox::{Class, Queue};
pub(crate) use peers::{End, Peers};
