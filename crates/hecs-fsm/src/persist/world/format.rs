//! What a save of a world holds.

use super::FreeList;
use crate::persist::{Save, image::Handle, save::checksum};
use alloc::{format, string::String, vec::Vec};
use serde::{Deserialize, Serialize};

/// A world and its machines, ready for any serde format. See
/// [`WorldCopier::save`](crate::WorldCopier::save).
///
/// It has a format version and a checksum. Deserializing one of a later version is an error.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct WorldSave {
    version: Version,
    checksum: u32,
    pub(super) world: Body,
}

impl WorldSave {
    pub(super) fn new(world: Body) -> Self {
        Self { version: Version, checksum: checksum(&world), world }
    }

    pub(super) fn is_intact(&self) -> bool {
        self.checksum == checksum(&self.world)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "u32", into = "u32")]
struct Version;

impl From<Version> for u32 {
    fn from(_: Version) -> Self {
        1
    }
}

impl TryFrom<u32> for Version {
    type Error = String;

    fn try_from(version: u32) -> Result<Self, String> {
        let refusal = || {
            format!(
                "the world save has format version {version}, and this hecs-fsm reads version 1"
            )
        };
        (version == u32::from(Self)).then_some(Self).ok_or_else(refusal)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Body {
    /// In order of their columns' names.
    pub tables: Vec<Table>,
    pub free: FreeList,
    /// In order of name.
    pub machines: Vec<(String, Save)>,
}

/// The entities that have the same saved components, in order of id.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Table {
    pub entities: Vec<Handle>,
    /// In order of name, each with a value for each entity.
    pub columns: Vec<(String, Vec<String>)>,
}
