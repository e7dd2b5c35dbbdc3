//! Strings that remember where they were written.

use serde::{Deserialize, Deserializer, de};
use std::{fmt, ops::Deref, sync::Arc};

/// A name, label or duration in a file. Make one with `"Chasing".into()`.
#[derive(Clone)]
pub struct Text {
    text: Arc<str>,
    /// Serde tells no positions, but a string that is lent lies inside the text being read, so
    /// its address gives its line. One with escapes is not lent.
    pub(crate) address: Option<usize>,
}

impl Text {
    /// Other words, written in the same place.
    pub(crate) fn reworded(&self, text: &str) -> Self {
        Self { text: text.into(), address: self.address }
    }
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        Self { text: text.into(), address: None }
    }
}

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.text
    }
}

impl PartialEq for Text {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl fmt::Debug for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.text.fmt(f)
    }
}

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Visitor;

        impl<'de> de::Visitor<'de> for Visitor {
            type Value = Text;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("text in double quotes")
            }

            fn visit_str<E>(self, text: &str) -> Result<Text, E> {
                Ok(text.into())
            }

            fn visit_borrowed_str<E>(self, text: &'de str) -> Result<Text, E> {
                Ok(Text { text: text.into(), address: Some(text.as_ptr().addr()) })
            }
        }

        deserializer.deserialize_str(Visitor)
    }
}
