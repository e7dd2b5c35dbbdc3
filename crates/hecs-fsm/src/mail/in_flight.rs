//! Messages that have left the queue: being delivered, raised, deferred or held.

use crate::{
    base::{Kind, Payloads, Slot, TypeKey, Types},
    chart::Shape,
};
use alloc::{sync::Arc, vec::Vec};
use core::{any::Any, num::NonZeroU64};

/// One recipient's claim on a payload [`InFlight`].
///
/// Its row, column, kind and whether it is kept share one word, which travels in a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Message(NonZeroU64);

impl Message {
    const PRESENT: NonZeroU64 = NonZeroU64::new(1 << 63).unwrap();
    const KEPT: u64 = 1 << 62;

    #[inline]
    pub fn in_inbox(slot: Slot, kind: Kind) -> Self {
        let parts = u64::from(kind.0) << 48 | u64::from(slot.column) << 32 | u64::from(slot.row);
        Self(Self::PRESENT | parts)
    }

    #[inline]
    pub fn kind(self) -> Kind {
        Kind((self.0.get() << 2 >> 50) as u16)
    }

    fn slot(self) -> Slot {
        Slot { column: (self.0.get() >> 32) as u16, row: self.0.get() as u32 }
    }

    #[inline]
    pub fn is_kept(self) -> bool {
        self.0.get() & Self::KEPT != 0
    }
}

#[derive(Clone)]
pub(crate) struct InFlight {
    /// The payloads of the mail being delivered, dropped together afterwards.
    pub inbox: Payloads,
    /// Payloads that outlive the delivery or have many recipients.
    pub kept: Payloads,
    /// The number of claims on each kept payload, by column and row.
    claims: Vec<Vec<u32>>,
}

impl InFlight {
    pub fn new(types: &Arc<Types>) -> Self {
        Self { inbox: Payloads::cloning(types), kept: Payloads::cloning(types), claims: Vec::new() }
    }

    fn home(&self, message: Message) -> &Payloads {
        if message.is_kept() { &self.kept } else { &self.inbox }
    }

    pub fn get(&self, message: Message) -> Option<&dyn Any> {
        self.home(message).get(message.slot())
    }

    pub fn key(&self, message: Message) -> TypeKey {
        self.home(message).key(message.slot())
    }

    /// Takes over a payload from elsewhere, with one claim.
    pub fn adopt(&mut self, from: &mut Payloads, slot: Slot, shape: &Shape) -> Message {
        let slot = from.move_to(slot, &mut self.kept);
        let kind = shape.narrow(shape.kind(self.kept.key(slot).id), || self.kept.get(slot));
        self.first_claim(slot, kind)
    }

    fn first_claim(&mut self, slot: Slot, kind: Kind) -> Message {
        let (column, row) = (usize::from(slot.column), slot.row as usize);
        if self.claims.len() <= column {
            self.claims.resize_with(column + 1, Vec::new);
        }
        let claims = &mut self.claims[column];
        claims.resize(claims.len().max(row + 1), 0);
        claims[row] = 1;
        Message(Message::in_inbox(slot, kind).0 | Message::KEPT)
    }

    fn claims(&mut self, message: Message) -> &mut u32 {
        &mut self.claims[usize::from(message.slot().column)][message.slot().row as usize]
    }

    /// Whether anyone else has a claim on the payload.
    pub fn is_shared(&self, message: Message) -> bool {
        let Slot { column, row } = message.slot();
        message.is_kept() && self.claims[usize::from(column)][row as usize] > 1
    }

    /// Makes a second claim on the payload, which from now on outlives the delivery.
    pub fn share(&mut self, message: &mut Message) -> Message {
        if !message.is_kept() {
            let slot = self.inbox.move_to(message.slot(), &mut self.kept);
            *message = self.first_claim(slot, message.kind());
        }
        *self.claims(*message) += 1;
        *message
    }

    /// Moves the payload into `to`, or a clone of it if it is shared. The claim is still to be
    /// released.
    pub fn extract(&mut self, message: Message, types: &Types, to: &mut Payloads) -> Option<Slot> {
        let value = self.get(message)?;
        if self.is_shared(message) {
            return (types.cloner(self.key(message).id)?.value)(value, to);
        }
        Some(self.seize(message, to))
    }

    /// Moves the payload into `to`, whoever else has a claim on it.
    pub fn seize(&mut self, message: Message, to: &mut Payloads) -> Slot {
        let home = if message.is_kept() { &mut self.kept } else { &mut self.inbox };
        home.move_to(message.slot(), to)
    }

    /// Gives up a claim. The last one drops the payload.
    #[inline]
    pub fn release(&mut self, message: Option<Message>) {
        if let Some(message) = message.filter(|message| message.is_kept()) {
            let claims = self.claims(message);
            *claims -= 1;
            if *claims == 0 {
                self.kept.remove(message.slot());
            }
        }
    }
}
