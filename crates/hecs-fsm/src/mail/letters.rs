//! Messages that have left the queue: being delivered, raised, deferred or held.

use super::{CloneColumn, Payloads, Slot};
use crate::chart::Shape;
use alloc::vec::Vec;
use core::{
    any::{Any, TypeId},
    num::NonZeroU64,
};
use hecs::Component;

/// A message type's number in the chart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Kind(pub u16);

impl Kind {
    /// Any type that the chart does not name.
    pub const OTHER: Self = Self(0);
}

/// One recipient's claim on a payload in [`Letters`].
///
/// Its row, column, kind and whether it is kept share one word, which travels in a register.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Letter(NonZeroU64);

impl Letter {
    const PRESENT: NonZeroU64 = NonZeroU64::new(1 << 63).unwrap();
    const KEPT: u64 = 1 << 62;

    #[inline]
    pub fn in_inbox(slot: Slot, kind: Kind) -> Self {
        Self(
            Self::PRESENT
                | (u64::from(kind.0) << 48 | u64::from(slot.column) << 32 | u64::from(slot.row)),
        )
    }

    #[inline]
    pub fn kind(self) -> Kind {
        Kind((self.0.get() << 2 >> 50) as u16)
    }

    fn slot(self) -> Slot {
        Slot { column: (self.0.get() >> 32) as u16, row: self.0.get() as u32 }
    }

    #[inline]
    fn is_kept(self) -> bool {
        self.0.get() & Self::KEPT != 0
    }
}

#[derive(Default)]
pub(crate) struct Letters {
    /// The payloads of the mail being delivered, dropped together afterwards.
    pub inbox: Payloads,
    /// Payloads that outlive the delivery or have many recipients.
    kept: Payloads,
    /// The number of letters that claim each kept payload, by column and row.
    claims: Vec<Vec<u32>>,
}

impl Letters {
    fn home(&self, letter: Letter) -> &Payloads {
        if letter.is_kept() { &self.kept } else { &self.inbox }
    }

    pub fn get(&self, letter: Letter) -> Option<&dyn Any> {
        self.home(letter).get(letter.slot())
    }

    pub fn name(&self, letter: Letter) -> &'static str {
        self.home(letter).key(letter.slot()).name
    }

    /// A copy of what is kept, or the name of a type that `cloner` does not know.
    pub fn try_clone(
        &self,
        cloner: impl Fn(TypeId) -> Option<CloneColumn>,
    ) -> Result<Self, &'static str> {
        Ok(Self {
            inbox: Payloads::default(),
            kept: self.kept.try_clone(cloner)?,
            claims: self.claims.clone(),
        })
    }

    /// Takes over a payload from elsewhere, with one claim.
    pub fn adopt(&mut self, from: &mut Payloads, slot: Slot, shape: &Shape) -> Letter {
        let slot = from.move_to(slot, &mut self.kept);
        self.first_claim(slot, shape.kind(self.kept.key(slot).id))
    }

    fn first_claim(&mut self, slot: Slot, kind: Kind) -> Letter {
        let (column, row) = (usize::from(slot.column), slot.row as usize);
        if self.claims.len() <= column {
            self.claims.resize_with(column + 1, Vec::new);
        }
        let claims = &mut self.claims[column];
        claims.resize(claims.len().max(row + 1), 0);
        claims[row] = 1;
        Letter(Letter::in_inbox(slot, kind).0 | Letter::KEPT)
    }

    fn claims(&mut self, letter: Letter) -> &mut u32 {
        &mut self.claims[usize::from(letter.slot().column)][letter.slot().row as usize]
    }

    /// Makes a second claim on the payload, which from now on outlives the delivery.
    pub fn share(&mut self, letter: &mut Letter) -> Letter {
        if !letter.is_kept() {
            let slot = self.inbox.move_to(letter.slot(), &mut self.kept);
            *letter = self.first_claim(slot, letter.kind());
        }
        *self.claims(*letter) += 1;
        *letter
    }

    /// Gives up a claim. The last one drops the payload.
    #[inline]
    pub fn release(&mut self, letter: Option<Letter>) {
        if let Some(letter) = letter.filter(|letter| letter.is_kept()) {
            let claims = self.claims(letter);
            *claims -= 1;
            if *claims == 0 {
                self.kept.remove(letter.slot());
            }
        }
    }
}

/// Messages that hooks have just raised, each with the lane of the step that ran the hook.
#[derive(Default)]
pub(crate) struct Raised {
    pub payloads: Payloads,
    pub list: Vec<(u32, Slot)>,
}

impl Raised {
    pub fn push(&mut self, lane: u32, message: impl Component) {
        self.list.push((lane, self.payloads.push(message)));
    }
}
