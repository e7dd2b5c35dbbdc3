//! Messages and state data as a save holds them.

use super::v1;
use crate::{
    base::{Codec, Payloads, Slot, Types, Unknown},
    chart::{Done, Shape},
    mail::{MailHandle, Order},
    persist::{
        PersistError,
        fit::{Values, stored_names},
    },
};
use alloc::{
    format,
    string::{String, ToString},
};
use core::any::Any;
use serde::{Deserialize, Serialize};

const DONE: &str = "hecs_fsm::Done";
const ORDER: &str = "hecs_fsm::Order";
/// Stands for mail that no edge could take, and whose type is not saved.
const UNKNOWN: &str = "hecs_fsm::Unknown";

/// The name that a type is saved under, and a value of it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Payload(String, String);

/// The types that a chart can save: the game's, and the library's own.
#[derive(Clone, Copy)]
pub(super) struct Codecs<'a> {
    pub shape: &'a Shape,
    pub types: &'a Types,
}

fn failed(name: &str) -> impl FnOnce(String) -> PersistError {
    move |reason| PersistError::Payload { name: name.into(), reason }
}

impl Codecs<'_> {
    pub fn encode(self, value: Option<&dyn Any>) -> Result<Payload, PersistError> {
        let value = value.unwrap_or(&Unknown);
        let (name, text) = if let Some(&Done(state)) = value.downcast_ref() {
            let state = self.shape.resolve(state.into()).map_err(|fault| fault.to_string());
            (DONE, state.map(|state| self.shape.stored_name(state).into()))
        } else if let Some(&order) = value.downcast_ref() {
            (ORDER, Ok(order_text(order)))
        } else if let Some(codec) =
            self.types.codecs.iter().find(|codec| codec.key.id == value.type_id())
        {
            (&*codec.name, (codec.encode)(value))
        } else {
            (UNKNOWN, Ok(String::new()))
        };
        Ok(Payload(name.into(), text.map_err(failed(name))?))
    }

    fn named(&self, name: &str) -> Result<&Codec, PersistError> {
        let codec = self.types.codecs.iter().find(|codec| &*codec.name == name);
        codec.ok_or_else(|| PersistError::UnknownType(name.into()))
    }

    /// No edge can be waiting for a state that is gone to be done.
    fn done(self, state: &str, into: &mut Payloads) -> Slot {
        match stored_names(self.shape).get(state) {
            Some(&state) => into.push(Done(self.shape.id(state))),
            None => into.push(Unknown),
        }
    }
}

impl Values<Payload> for Codecs<'_> {
    fn put(
        &mut self,
        Payload(name, text): &Payload,
        into: &mut Payloads,
    ) -> Result<Slot, PersistError> {
        let slot = match name.as_str() {
            DONE => Ok(self.done(text, into)),
            ORDER => {
                order(text).map(|order| into.push(order)).ok_or_else(|| "it is no order".into())
            }
            UNKNOWN => Ok(into.push(Unknown)),
            _ => (self.named(name)?.decode)(text, into),
        };
        slot.map_err(failed(name))
    }
}

impl Values<&v1::Payload> for Codecs<'_> {
    fn put(
        &mut self,
        v1::Payload(name, bytes): &&v1::Payload,
        into: &mut Payloads,
    ) -> Result<Slot, PersistError> {
        let slot = if name == DONE {
            let state = ciborium::from_reader::<String, _>(&bytes[..]);
            state.map(|state| self.done(&state, into)).map_err(|error| error.to_string())
        } else {
            (self.named(name)?.decode_cbor)(bytes, into)
        };
        slot.map_err(failed(name))
    }
}

fn order_text(order: Order) -> String {
    match order {
        Order::Stop => "stop".into(),
        Order::Restart => "restart".into(),
        Order::Despawn => "despawn".into(),
        Order::Pace(millionths) => format!("pace {millionths}"),
        Order::Recall(MailHandle(handle)) => format!("recall {handle}"),
    }
}

fn order(text: &str) -> Option<Order> {
    match text.split_once(' ').unwrap_or((text, "")) {
        ("stop", "") => Some(Order::Stop),
        ("restart", "") => Some(Order::Restart),
        ("despawn", "") => Some(Order::Despawn),
        ("pace", millionths) => millionths.parse().ok().map(Order::Pace),
        ("recall", handle) => handle.parse().ok().map(MailHandle).map(Order::Recall),
        _ => None,
    }
}
