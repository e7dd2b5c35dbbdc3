//! The markers, state data and messages that the library is run with.

use super::spec::{Message, SLOTS, Spec, StateIx};
use hecs::EntityRef;
use hecs_fsm::{Cx, Machine, Marker};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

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
                type $marker = $crate::charts::types::$family<$number>;
                $body
            })*
            slot => panic!("there is no slot {slot}"),
        }
    };
}
pub(super) use with_marker;

/// The states whose markers an entity has. It asks hecs, not the machine.
pub fn markers(spec: &Spec, entity: EntityRef) -> Vec<StateIx> {
    let has = |slot| with_marker!(slot, S => entity.has::<S>());
    (0..spec.states.len()).filter(|&state| spec.states[state].slot.is_some_and(has)).collect()
}

/// The data on an entity, with the state that owns each.
pub fn data(spec: &Spec, entity: EntityRef) -> Vec<(StateIx, u64)> {
    let mut data = [None; SLOTS];
    data[12] = entity.get::<&Data<12>>().map(|data| *data.0);
    data[13] = entity.get::<&Data<13>>().map(|data| *data.0);
    data[14] = entity.get::<&Data<14>>().map(|data| *data.0);
    let states = spec.states.iter().enumerate();
    states.filter_map(|(ix, state)| Some((ix, data[state.slot?]?))).collect()
}

/// A value, and perhaps a tag by which a test follows this very message.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Note<const KIND: u8>(pub u32, #[serde(skip)] pub Option<Arc<usize>>);

impl<const KIND: u8> PartialEq for Note<KIND> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

/// Evaluates `$body` with `$note` as the typed form of a [`Message`].
macro_rules! with_note {
    ($message:expr, $note:ident => $body:expr) => {
        with_note!($message, None, $note => $body)
    };
    ($message:expr, $tag:expr, $note:ident => $body:expr) => {
        with_note!($message, $tag, $note => $body; 0 1 2 3)
    };
    ($message:expr, $tag:expr, $note:ident => $body:expr; $($kind:literal)*) => {
        match $message {
            $($crate::charts::spec::Message::Note($kind, value) => {
                let $note = $crate::charts::types::Note::<$kind>(value, $tag);
                $body
            })*
            other => panic!("{other:?} cannot be sent"),
        }
    };
}
pub(crate) use with_note;

/// The note that caused a step, and its tag.
pub fn note<M: Machine>(cx: &Cx<M>) -> Option<(Message, Option<usize>)> {
    fn read<M: Machine, const KIND: u8>(cx: &Cx<M>) -> Option<(Message, Option<usize>)> {
        let note = cx.message::<Note<KIND>>().ok()?;
        Some((Message::Note(KIND, note.0), note.1.as_deref().copied()))
    }
    [read::<M, 0>, read::<M, 1>, read::<M, 2>, read::<M, 3>].into_iter().find_map(|read| read(cx))
}
