//! The markers, messages and components that the library is run with.

use crate::{mind::Message, spec::SLOTS};
use hecs::EntityRef;
use hecs_fsm::Marker;
use serde::{Deserialize, Serialize};
use std::cell::Cell;

#[derive(Default)]
pub struct Plain<const SLOT: usize>;

pub struct Owner<const SLOT: usize>;

#[derive(Clone, Serialize, Deserialize)]
pub struct Data<const SLOT: usize>(pub Box<u64>);

impl<const SLOT: usize> Marker for Owner<SLOT> {
    type Data = Data<SLOT>;

    fn marker() -> Self {
        Self
    }
}

/// Evaluates `$body` with `$marker` as the marker type of a slot.
macro_rules! with_marker {
    ($slot:expr, $marker:ident => $body:expr) => {
        with_marker!($slot, $marker => $body;
            Plain 0, Plain 1, Plain 2, Plain 3, Plain 4, Plain 5, Plain 6, Plain 7, Plain 8,
            Plain 9, Plain 10, Plain 11, Owner 12, Owner 13, Owner 14)
    };
    ($slot:expr, $marker:ident => $body:expr; $($family:ident $number:literal),*) => {
        match $slot {
            $($number => {
                type $marker = $crate::real::types::$family<$number>;
                $body
            })*
            slot => panic!("there is no slot {slot}"),
        }
    };
}
pub(super) use with_marker;

pub fn has_marker(entity: EntityRef, slot: usize) -> bool {
    with_marker!(slot, S => entity.has::<S>())
}

/// The data on an entity, by slot.
pub fn data(entity: EntityRef) -> [Option<u64>; SLOTS] {
    let mut data = [None; SLOTS];
    data[12] = entity.get::<&Data<12>>().map(|data| *data.0);
    data[13] = entity.get::<&Data<13>>().map(|data| *data.0);
    data[14] = entity.get::<&Data<14>>().map(|data| *data.0);
    data
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Note<const KIND: u8>(pub u32);

/// Evaluates `$body` with `$note` as the typed form of a [`Message`].
macro_rules! with_note {
    ($message:expr, $note:ident => $body:expr) => {
        with_note!($message, $note => $body; 0 1 2 3)
    };
    ($message:expr, $note:ident => $body:expr; $($kind:literal)*) => {
        match $message {
            $($crate::mind::Message::Note($kind, value) => {
                let $note = $crate::real::types::Note::<$kind>(value);
                $body
            })*
            other => panic!("{other:?} cannot be sent"),
        }
    };
}
pub(super) use with_note;

impl<const KIND: u8> From<&Note<KIND>> for Message {
    fn from(note: &Note<KIND>) -> Self {
        Self::Note(KIND, note.0)
    }
}

/// The entity's place in the order of spawning.
#[derive(Clone, Copy)]
pub struct Index(pub usize);

/// A component that is not `Copy`. Only a batch move makes a default one, so counting those shows
/// whether batches were used.
#[derive(Clone)]
pub struct Name(pub String);

/// A component that no chart lists, which keeps some entities out of batches.
#[derive(Clone)]
pub struct Oddity;

thread_local! {
    pub static MOVED_IN_BATCHES: Cell<usize> = const { Cell::new(0) };
}

impl Default for Name {
    fn default() -> Self {
        MOVED_IN_BATCHES.set(MOVED_IN_BATCHES.get() + 1);
        Self(String::new())
    }
}
