//! Writing the game's own components as tables.

use super::{AnyFsm, codec_named, format::Table};
use crate::{
    base::{Codec, Payloads},
    persist::{PersistError, WorldCopier, handles::by_id, image::handle},
};
use alloc::{collections::BTreeMap, string::String, vec::Vec};
use core::{any::TypeId, mem};
use hecs::{Archetype, Entity, TypeIdMap, World};

/// `missing` has the types that the machines have found to be unlisted, to be reported with the rest.
pub(super) fn tables(
    copier: &WorldCopier,
    world: &World,
    machines: &[&dyn AnyFsm],
    mut missing: Vec<&'static str>,
) -> Result<Vec<Table>, PersistError> {
    // Of two names for one type, the first is written and both are read.
    let codecs: TypeIdMap<_> =
        copier.types.codecs.iter().rev().map(|codec| (codec.key.id, codec)).collect();
    let private: Vec<_> =
        copier.tracked.iter().filter_map(|tracked| (tracked.private_type)(world)).collect();
    let is_left_out = |archetype: &Archetype, id: TypeId| {
        private.contains(&id)
            || copier.saving.unsaved.cloner(id).is_some()
            || machines.iter().any(|machine| machine.owns(archetype, id))
    };
    let unlisted = copier
        .unlisted(world, |archetype, id| codecs.contains_key(&id) || is_left_out(archetype, id));
    if missing.is_empty() && unlisted.iter().any(|found| found.name.is_none()) {
        return Err(PersistError::Unlisted(unlisted));
    }
    missing.extend(unlisted.iter().filter_map(|found| found.name));
    if !missing.is_empty() {
        missing.sort_unstable();
        missing.dedup();
        return Err(PersistError::NotSaved(missing));
    }

    let mut groups = BTreeMap::<Vec<&str>, Vec<&Archetype>>::new();
    for archetype in world.archetypes().filter(|archetype| !archetype.is_empty()) {
        let saved = archetype.component_types().filter(|&id| !is_left_out(archetype, id));
        let mut names: Vec<_> = saved.map(|id| &*codecs[&id].name).collect();
        names.sort_unstable();
        groups.entry(names).or_default().push(archetype);
    }
    let live = by_id(world);
    groups.iter().map(|(names, archetypes)| table(copier, names, archetypes, &live)).collect()
}

fn table(
    copier: &WorldCopier,
    names: &[&str],
    archetypes: &[&Archetype],
    live: &[Entity],
) -> Result<Table, PersistError> {
    let ids = archetypes.iter().flat_map(|archetype| archetype.ids()).copied();
    let mut order: Vec<(u32, usize)> = ids.zip(0..).collect();
    order.sort_unstable();
    let column = |&name: &&str| {
        let mut values = encode(copier, codec_named(&copier.types, name)?, archetypes)?;
        Ok((name.into(), order.iter().map(|&(_, row)| mem::take(&mut values[row])).collect()))
    };
    Ok(Table {
        entities: order.iter().map(|&(id, _)| handle(live[id as usize])).collect(),
        columns: names.iter().map(column).collect::<Result<_, PersistError>>()?,
    })
}

/// One column of each archetype in turn.
fn encode(
    copier: &WorldCopier,
    codec: &Codec,
    archetypes: &[&Archetype],
) -> Result<Vec<String>, PersistError> {
    let cloner = copier.types.cloner(codec.key.id).expect("a saved type is listed as cloned");
    let (mut values, mut slots) = (Payloads::default(), Vec::new());
    archetypes.iter().for_each(|archetype| (cloner.stow)(archetype, &mut values, &mut slots));
    let texts = slots.iter().filter_map(|&slot| values.get(slot)).map(codec.encode);
    texts
        .collect::<Result<_, _>>()
        .map_err(|reason| PersistError::Payload { name: (*codec.name).into(), reason })
}
