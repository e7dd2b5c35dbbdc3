//! The envelope of a save: its version, its checksum and a body of that version.

use super::{payloads::Payload, v1};
use crate::persist::image::Image;
use alloc::{format, string::String, vec::Vec};
use core::fmt;
use serde::{
    Deserialize, Deserializer, Serialize, Serializer,
    de::{Error, IgnoredAny, MapAccess, SeqAccess, Visitor},
    ser::SerializeStruct,
};

/// A machine's state, ready for any serde format. Make it a field of the game's own save.
///
/// It has a format version and a checksum. Deserializing one of a later version is an error.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Save {
    pub(super) checksum: u32,
    pub(super) body: Body,
}

/// Each version has a field of its own name, as a format may give the fields in any order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Body {
    V1(v1::Body),
    V2(Image<Payload>),
}

impl Body {
    fn version(&self) -> u32 {
        match self {
            Self::V1(_) => 1,
            Self::V2(_) => 2,
        }
    }

    pub fn checksum(&self) -> u32 {
        match self {
            Self::V1(body) => checksum(body),
            Self::V2(image) => checksum(image),
        }
    }
}

/// The CRC-32 of a body's CBOR form, so it is the same whatever format the game uses.
pub(in crate::persist) fn checksum(body: &impl Serialize) -> u32 {
    let mut bytes = Vec::new();
    ciborium::into_writer(body, &mut bytes).expect("plain data fits a vector");
    crc32fast::hash(&bytes)
}

impl Serialize for Save {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_struct("Save", 3)?;
        fields.serialize_field("version", &self.body.version())?;
        fields.serialize_field("checksum", &self.checksum)?;
        match &self.body {
            Body::V1(body) => fields.serialize_field("body", body)?,
            Body::V2(image) => fields.serialize_field("machine", image)?,
        }
        fields.end()
    }
}

impl<'de> Deserialize<'de> for Save {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_struct("Save", &["version", "checksum", "body", "machine"], Fields)
    }
}

#[derive(Deserialize)]
#[serde(field_identifier, rename_all = "lowercase")]
enum Field {
    Version,
    Checksum,
    Body,
    Machine,
    /// Of a later version, if the version says so.
    Other(String),
}

struct Fields;

fn known<E: Error>(version: u32) -> Result<u32, E> {
    match version {
        1 | 2 => Ok(version),
        _ => Err(E::custom(format!(
            "the save has format version {version}, and this hecs-fsm reads versions 1 and 2"
        ))),
    }
}

impl<'de> Visitor<'de> for Fields {
    type Value = Save;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a hecs-fsm save")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut fields: A) -> Result<Save, A::Error> {
        let short = |length| A::Error::invalid_length(length, &self);
        let version = known(fields.next_element()?.ok_or_else(|| short(0))?)?;
        let checksum = fields.next_element()?.ok_or_else(|| short(1))?;
        let body = match version {
            1 => fields.next_element()?.map(Body::V1),
            _ => fields.next_element()?.map(Body::V2),
        };
        Ok(Save { checksum, body: body.ok_or_else(|| short(2))? })
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<Save, A::Error> {
        let (mut version, mut checksum, mut body, mut other) = (None, None, None, None);
        while let Some(field) = fields.next_key()? {
            match field {
                Field::Version => version = Some(known(fields.next_value()?)?),
                Field::Checksum => checksum = Some(fields.next_value()?),
                Field::Body => body = Some(Body::V1(fields.next_value()?)),
                Field::Machine => body = Some(Body::V2(fields.next_value()?)),
                Field::Other(name) => {
                    other = fields.next_value::<IgnoredAny>().map(|_| Some(name))?
                }
            }
        }
        let version = version.ok_or_else(|| A::Error::missing_field("version"))?;
        let checksum = checksum.ok_or_else(|| A::Error::missing_field("checksum"))?;
        match (body.filter(|body| body.version() == version), other) {
            (_, Some(name)) => {
                Err(A::Error::custom(format!("the save has an unknown field `{name}`")))
            }
            (Some(body), None) => Ok(Save { checksum, body }),
            (None, None) => {
                Err(A::Error::custom(format!("the save has no content of version {version}")))
            }
        }
    }
}
