//! Building a world from a save's tables.

use super::{codec_named, format::Body};
use crate::{
    base::Types,
    persist::{PersistError, fit::entity, handles::Vacant},
};
use alloc::{format, vec::Vec};
use hecs::{EntityBuilder, World};

pub(super) fn world(types: &Types, body: &Body) -> Result<World, PersistError> {
    let handles = body.tables.iter().flat_map(|table| &table.entities);
    let live = handles.map(|&handle| entity(handle)).collect::<Result<Vec<_>, _>>()?;
    let free = body.free.check(live.iter().copied())?;
    let (mut loaded, mut builder) = (Vacant::new(live.len() + free.len()), EntityBuilder::new());
    let mut live = live.into_iter();
    for table in &body.tables {
        let mut columns = Vec::new();
        for (name, values) in &table.columns {
            let codec = codec_named(types, name)?;
            if values.len() != table.entities.len()
                || columns.iter().any(|&(key, _, _)| key == codec.key)
            {
                return Err(PersistError::Impossible(format!(
                    "its entities do not have one {name:?} each"
                )));
            }
            columns.push((codec.key, codec, values));
        }
        for (row, entity) in live.by_ref().take(table.entities.len()).enumerate() {
            for (_, codec, values) in &columns {
                (codec.decode_component)(&values[row], &mut builder).map_err(|reason| {
                    PersistError::Payload { name: (*codec.name).into(), reason }
                })?;
            }
            loaded.world.spawn_at(entity, builder.build());
        }
    }
    Ok(loaded.finish(&free))
}
