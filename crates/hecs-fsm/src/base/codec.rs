//! Values of the game's types as text.
//!
//! The text is RON, which tells `Some(())` from `None` and names each field. A save therefore
//! deserializes without the chart, and a type can gain a field with a serde default.

use super::{Payloads, Slot, TypeKey};
use alloc::{
    format,
    string::{String, ToString},
    sync::Arc,
    vec::Vec,
};
use core::{any::Any, mem};
use hecs::{Component, EntityBuilder};
use ron::{Options, ser::PrettyConfig};
use serde::{Serialize, de::DeserializeOwned};

/// Bounds the stack that a value or a damaged text can take. RON counts up to three for a level.
const RECURSION_LIMIT: usize = 512;

/// How one type is saved. Errors are reasons, for [`PersistError`](crate::PersistError).
#[derive(Clone)]
pub(crate) struct Codec {
    pub key: TypeKey,
    /// What saves know it by.
    pub name: Arc<str>,
    /// Refuses a value that would not load equal.
    pub encode: fn(&dyn Any) -> Result<String, String>,
    pub decode: fn(&str, &mut Payloads) -> Result<Slot, String>,
    /// Adds the value to an entity that is being built.
    pub decode_component: fn(&str, &mut EntityBuilder) -> Result<(), String>,
    /// Reads a value as format version 1 wrote it.
    pub decode_cbor: fn(&[u8], &mut Payloads) -> Result<Slot, String>,
}

impl Codec {
    pub fn of<T: Component + Serialize + DeserializeOwned>(name: &str) -> Self {
        Self {
            key: TypeKey::of::<T>(),
            name: name.into(),
            encode: |value| encode(value.downcast_ref::<T>().ok_or("it is of another type")?),
            decode: |text, into| Ok(into.push(decode::<T>(text)?)),
            decode_component: |text, into| decode::<T>(text).map(|value| _ = into.add(value)),
            decode_cbor: |bytes, into| {
                let value: T = ciborium::from_reader(bytes).map_err(|error| error.to_string())?;
                Ok(into.push(value))
            },
        }
    }
}

fn options() -> Options {
    Options::default().with_recursion_limit(RECURSION_LIMIT)
}

fn decode<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    options().from_str(text).map_err(|error| error.to_string())
}

fn encode<T: Serialize + DeserializeOwned>(value: &T) -> Result<String, String> {
    let text = options().to_string(value).map_err(|error| error.to_string())?;
    let loaded = decode::<T>(&text).map_err(|reason| format!("it would not load: {reason}"))?;
    let is_same_variant = mem::discriminant(value) == mem::discriminant(&loaded);
    if is_same_variant && has_same_lines(&spelt_out(value)?, &spelt_out(&loaded)?) {
        Ok(text)
    } else {
        Err("it would load as another value: is it an untagged enum whose variants look alike?"
            .into())
    }
}

/// All that serde can tell of a value, with a line for each part. Saved types need not be `PartialEq`.
fn spelt_out(value: &impl Serialize) -> Result<String, String> {
    let config = PrettyConfig::new().struct_names(true).number_suffixes(true).indentor(" ");
    options().to_string_pretty(value, config).map_err(|error| error.to_string())
}

/// A hash map or set lists its entries in another order once it has been loaded.
fn has_same_lines(a: &str, b: &str) -> bool {
    fn sorted(text: &str) -> Vec<&str> {
        let mut lines: Vec<_> = text.lines().collect();
        lines.sort_unstable();
        lines
    }
    a == b || sorted(a) == sorted(b)
}
