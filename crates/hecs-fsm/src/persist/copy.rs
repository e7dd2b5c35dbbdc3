//! Copying a world with its handles and its query order intact.

use super::{
    PersistError, WorldCopier,
    handles::{Vacant, by_id},
    tracked::Memory,
};
use crate::base::Listed;
use alloc::{boxed::Box, vec::Vec};
use hecs::{Archetype, ColumnBatch, ColumnBatchType, Entity, EntityBuilder, TypeIdMap, World};

impl WorldCopier {
    /// Makes the copy. A component type that is not listed is an error, never left out.
    ///
    /// Entities that are reserved and not yet [flushed](World::flush) are not in the world yet.
    pub fn copy(&self, world: &World) -> Result<World, PersistError> {
        for tracked in &self.tracked {
            let is_in_use =
                |id| world.archetypes().any(|found| !found.is_empty() && found.has_dynamic(id));
            if (tracked.private_type)(world).is_some_and(is_in_use) {
                return Err(PersistError::Tracked(tracked.key.name));
            }
        }
        Copying { copier: self, source: world, memories: Vec::new() }.run()
    }

    /// Copies a world together with what its trackers last saw, so that they report of the copy
    /// just what they would have reported of the original. See [`tracked`](Self::tracked).
    ///
    /// hecs gives that away only through a mutable world, which is left as it was.
    pub fn copy_tracked(&self, world: &mut World) -> Result<World, PersistError> {
        let memories = self.tracked.iter().filter_map(|tracked| (tracked.recall)(world)).collect();
        Copying { copier: self, source: world, memories }.run()
    }
}

struct Copying<'a> {
    copier: &'a WorldCopier,
    source: &'a World,
    memories: Vec<Box<dyn Memory>>,
}

impl<'a> Copying<'a> {
    fn run(mut self) -> Result<World, PersistError> {
        let (copier, source) = (self.copier, self.source);
        let private: Vec<_> = self.memories.iter().map(|memory| memory.private_type()).collect();
        let is_listed = |id| copier.columns.contains_key(&id) || private.contains(&id);
        let is_whole = |archetype: &&Archetype| archetype.component_types().all(is_listed);
        if source.archetypes().any(|archetype| !archetype.is_empty() && !is_whole(&archetype)) {
            let unlisted = copier.unlisted(source, |_, id| is_listed(id));
            let names: Option<Vec<_>> = unlisted.iter().map(|found| found.name).collect();
            return Err(names.map_or(PersistError::Unlisted(unlisted), PersistError::NotCloneable));
        }
        let (live, free) = (by_id(source), source.freelist().collect::<Vec<_>>());
        let id_count =
            free.iter().map(|entity| entity.id() as usize + 1).fold(live.len(), usize::max);
        let mut copy = Vacant::new(id_count);
        if !private.is_empty() {
            self.lay_out(&mut copy, source.archetypes().filter(is_whole));
        }
        let longest = source.archetypes().map(Archetype::len).max().unwrap_or(0);
        let (rows, mut handles) = (Vec::from_iter(0..longest), Vec::new());
        // Empty archetypes too, since query order is the order in which they were made.
        for archetype in source.archetypes().filter(is_whole) {
            let columns: Vec<_> =
                self.columns(archetype).map(|column| (column, archetype)).collect();
            let batch = gather(&columns, &rows[..archetype.len() as usize]);
            handles.clear();
            handles.extend(archetype.ids().iter().map(|&id| live[id as usize]));
            self.spawn(&mut copy.world, archetype, &handles, batch);
        }
        Ok(copy.finish(&free))
    }

    fn columns(&self, archetype: &'a Archetype) -> impl Iterator<Item = Listed> + use<'a> {
        let listed = &self.copier.columns;
        archetype.component_types().filter_map(|id| listed.get(&id).copied())
    }

    /// Spawns a batch of an archetype's listed columns, with its trackers' components.
    fn spawn(
        &mut self,
        copy: &mut World,
        archetype: &Archetype,
        handles: &[Entity],
        batch: ColumnBatch,
    ) {
        let memories =
            self.memories.iter_mut().filter(|memory| archetype.has_dynamic(memory.private_type()));
        let mut memories: Vec<_> = memories.collect();
        if memories.is_empty() {
            return copy.spawn_column_batch_at(handles, batch);
        }
        // A batch cannot hold a type that has no name, so these go one by one.
        let (mut stage, mut builder) = (World::new(), EntityBuilder::new());
        let staged: Vec<_> = stage.spawn_column_batch(batch).collect();
        for (&handle, staged) in handles.iter().zip(staged) {
            builder.add_bundle(stage.take(staged).expect("it has just been spawned"));
            memories.iter_mut().for_each(|memory| memory.add(self.source, handle, &mut builder));
            copy.spawn_at(handle, builder.build());
        }
    }

    /// Makes the archetypes in order. Only an entity can make one with a tracker's component, so a
    /// stand-in passes through each, with values borrowed from wherever there are some.
    fn lay_out(&mut self, copy: &mut Vacant, archetypes: impl Iterator<Item = &'a Archetype>) {
        let mut donors = TypeIdMap::<&Archetype>::default();
        for archetype in self.source.archetypes().filter(|archetype| !archetype.is_empty()) {
            donors.extend(archetype.component_types().map(|id| (id, archetype)));
        }
        for archetype in archetypes {
            let donor = |column: Listed| {
                let id = column.info.id();
                let needs_none = self.copier.markers.contains(&id).then_some(archetype);
                Some((column, donors.get(&id).copied().or(needs_none)?))
            };
            match self.columns(archetype).map(donor).collect::<Option<Vec<_>>>() {
                Some(columns) => copy.lend(|world, stand_in| {
                    self.spawn(world, archetype, &[stand_in], gather(&columns, &[0]))
                }),
                None => {
                    let columns: Vec<_> =
                        self.columns(archetype).map(|column| (column, archetype)).collect();
                    self.spawn(&mut copy.world, archetype, &[], gather(&columns, &[]));
                }
            }
        }
    }
}

/// Clones these rows of each column, from the archetype that is given with it.
fn gather(columns: &[(Listed, &Archetype)], rows: &[u32]) -> ColumnBatch {
    let mut types = ColumnBatchType::new();
    columns.iter().for_each(|(column, _)| _ = types.add_dynamic(column.info));
    let batch = types.into_batch(rows.len() as u32);
    columns.iter().for_each(|(column, source)| (column.gather)(source, rows, &batch));
    batch.build().expect("every column was written in full")
}
