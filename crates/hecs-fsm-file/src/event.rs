//! Messages that are nothing but a name.

use serde::{Deserialize, Serialize};
use std::{fmt, sync::Arc};

/// An event that a file lists under `events`. Send or raise it as any other message.
///
/// Every chart from a file can clone it for a snapshot and write it to a save. An event that no
/// active state takes is dropped and counted, whether or not the file lists it. Cloning one does
/// not allocate.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct NamedEvent(Arc<str>);

impl NamedEvent {
    /// The event with this name.
    pub fn new(name: impl Into<Arc<str>>) -> Self {
        Self(name.into())
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.0
    }
}

// Diagrams and traces show a value in its debug form.
impl fmt::Debug for NamedEvent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
