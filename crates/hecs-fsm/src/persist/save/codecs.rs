//! Encoding message and state data values.
//!
//! Each is CBOR inside the save, so a [`Save`](super::Save) deserializes without the chart and a
//! type can gain a field with a serde default.

use super::format::Payload;
use crate::{
    Done, PersistError,
    chart::Shape,
    mail::{Payloads, Slot},
};
use alloc::{
    format,
    string::{String, ToString},
    vec::Vec,
};
use core::any::{Any, TypeId};
use hecs::Component;
use serde::{Serialize, de::DeserializeOwned};

struct Codec {
    name: &'static str,
    id: TypeId,
    encode: fn(&dyn Any, &Shape) -> Result<Vec<u8>, String>,
    decode: fn(&[u8], &Shape, &mut Payloads) -> Result<Slot, String>,
}

pub(crate) struct Codecs(Vec<Codec>);

fn encode(value: &impl Serialize) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    ciborium::into_writer(value, &mut bytes).map_err(|error| error.to_string())?;
    Ok(bytes)
}

fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, String> {
    ciborium::from_reader(bytes).map_err(|error| error.to_string())
}

impl Codecs {
    pub fn new() -> Self {
        Self(alloc::vec![Codec {
            name: "hecs_fsm::Done",
            id: TypeId::of::<Done>(),
            encode: |done, shape| {
                let state =
                    done.downcast_ref::<Done>().and_then(|done| shape.resolve(done.0.into()).ok());
                encode(&shape.stored_name(state.ok_or("its state is not of this chart")?))
            },
            decode: |bytes, shape, into| {
                let name: String = decode(bytes)?;
                let state = shape.ids().find(|&state| shape.stored_name(state) == name);
                Ok(into
                    .push(Done(state.ok_or_else(|| format!("the chart has no state {name:?}"))?)))
            },
        }])
    }

    /// Returns false if the name or the type is taken.
    pub fn add<T: Component + Serialize + DeserializeOwned>(&mut self, name: &'static str) -> bool {
        let id = TypeId::of::<T>();
        let is_new = self.0.iter().all(|codec| codec.name != name && codec.id != id);
        self.0.push(Codec {
            name,
            id,
            encode: |value, _| encode(value.downcast_ref::<T>().ok_or("it is of another type")?),
            decode: |bytes, _, into| Ok(into.push(decode::<T>(bytes)?)),
        });
        is_new
    }

    pub fn name_of(&self, id: TypeId) -> Option<&'static str> {
        self.0.iter().find(|codec| codec.id == id).map(|codec| codec.name)
    }

    pub(super) fn encode(
        &self,
        shape: &Shape,
        value: Option<&dyn Any>,
        type_name: &'static str,
    ) -> Result<Payload, PersistError> {
        let found = value.and_then(|value| {
            Some((value, self.0.iter().find(|codec| codec.id == value.type_id())?))
        });
        let (value, codec) = found.ok_or(PersistError::NotSaved(type_name))?;
        match (codec.encode)(value, shape) {
            Ok(bytes) => Ok(Payload(codec.name.into(), bytes)),
            Err(reason) => Err(PersistError::Payload { name: codec.name.into(), reason }),
        }
    }

    pub(super) fn decode(
        &self,
        shape: &Shape,
        Payload(name, bytes): &Payload,
        into: &mut Payloads,
    ) -> Result<Slot, PersistError> {
        let codec = self.0.iter().find(|codec| codec.name == name);
        let codec = codec.ok_or_else(|| PersistError::UnknownType(name.clone()))?;
        (codec.decode)(bytes, shape, into)
            .map_err(|reason| PersistError::Payload { name: name.clone(), reason })
    }
}
