//! The message types and values that a chart names.

use super::{Shape, Trigger};
use crate::base::{EdgeIx, Kind, StateIx, TypeKey};
use alloc::{boxed::Box, string::String, vec::Vec};
use core::any::{Any, TypeId};

/// A value that a message can equal.
pub(crate) struct Value {
    pub value: Box<dyn Any + Send + Sync>,
    equals: fn(&dyn Any, &dyn Any) -> bool,
    pub text: String,
}

impl Value {
    pub fn new<T: Any + Send + Sync + PartialEq>(value: T, text: String) -> Self {
        let equals = |a: &dyn Any, b: &dyn Any| a.downcast_ref::<T>() == b.downcast_ref();
        Self { value: Box::new(value), equals, text }
    }

    pub fn matches(&self, message: &dyn Any) -> bool {
        (self.equals)(self.value.as_ref(), message)
    }
}

/// A message type that the chart names, or one value of it.
pub(crate) struct KindInfo {
    pub key: TypeKey,
    /// The kind of the type as a whole.
    pub whole: Kind,
    pub value: Option<Value>,
    /// For a whole type, the kinds of its values.
    pub values: Vec<Kind>,
    /// Whether game code could have a say in what such a message does, in any state.
    pub asks: bool,
}

impl Shape {
    /// The kind of a type as a whole.
    pub fn kind(&self, message: TypeId) -> Kind {
        self.by_type.get(&message).copied().unwrap_or(Kind::OTHER)
    }

    /// The kind of one message, given that of its type.
    #[inline]
    pub fn narrow<'m>(&self, whole: Kind, message: impl FnOnce() -> Option<&'m dyn Any>) -> Kind {
        let values = &self[whole].values;
        if values.is_empty() {
            return whole;
        }
        let Some(message) = message() else { return whole };
        let matches = |kind: &Kind| self[*kind].value.iter().any(|value| value.matches(message));
        values.iter().copied().find(matches).unwrap_or(whole)
    }

    /// Whether a message of kind `given` is one of kind `wanted`.
    pub fn covers(&self, wanted: Kind, given: Kind) -> bool {
        wanted == given || wanted == self[given].whole
    }

    pub fn takes(&self, edge: EdgeIx, kind: Kind) -> bool {
        match self[edge].trigger {
            Trigger::Message(wanted) => self.covers(wanted, kind),
            other => other == Trigger::AnyMessage,
        }
    }

    pub fn defers(&self, state: StateIx, kind: Kind) -> bool {
        self[state].defers.iter().any(|&wanted| self.covers(wanted, kind))
    }

    /// Whether any state could do something with a message of this type.
    pub fn wants(&self, message: TypeId) -> bool {
        self.takes_any || self.by_type.contains_key(&message)
    }

    pub fn message_name(&self, kind: Kind) -> Option<&'static str> {
        (kind != Kind::OTHER).then(|| self[kind].key.name)
    }

    /// The message and state data types that the chart names.
    pub fn payload_types(&self) -> impl Iterator<Item = TypeKey> {
        let messages = self.kinds.iter().skip(1).filter(|kind| kind.value.is_none());
        messages.map(|kind| kind.key).chain(self.states.iter().filter_map(|state| state.data))
    }
}
