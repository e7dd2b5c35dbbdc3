//! Copying a world with its handles intact.

use super::{PersistError, handles::Vacant};
use crate::{
    base::{Agent, CloneList, Listed, Machine, Paced, Start, TypeKey, Types},
    debug::Unlisted,
    hooks::Chart,
};
use alloc::vec::Vec;
use core::any::TypeId;
use hecs::{Archetype, ColumnBatch, ColumnBatchType, Entity, TypeIdMap, World};

/// Copies a [`World`], which hecs cannot clone, for rollback.
///
/// The copy has the same handles, hands out the same new ones, and is iterated in the same order.
/// The cost is linear in the entities and freed ids.
#[derive(Clone, Default)]
pub struct WorldCopier {
    columns: TypeIdMap<Listed>,
    /// Types that a chart knows by name, so that an error can name them.
    named: Vec<TypeKey>,
}

impl WorldCopier {
    /// A copier that knows no component yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Lists all that a machine adds to its entities, and takes over its chart's [`Types`].
    #[must_use]
    pub fn machine<M: Machine>(mut self, chart: &Chart<M>) -> Self {
        self.add([Listed::cloned::<Agent<M>>(), Listed::cloned::<Start<M>>()]);
        self.add([Listed::marker::<Paced<M>>()]);
        self.add(chart.components.markers.iter().flatten().map(|marker| marker.listed));
        self.named.extend(chart.known_types());
        self.types(&chart.types)
    }

    /// Lists types that no chart does.
    #[must_use]
    pub fn types(mut self, types: &Types) -> Self {
        self.add(types.cloners().map(|cloner| cloner.listed));
        self
    }

    /// Lists more components, as a tuple. Calls add up.
    #[must_use]
    pub fn components<L: CloneList>(self) -> Self {
        self.types(&Types::new().cloned::<L>())
    }

    fn add(&mut self, columns: impl IntoIterator<Item = Listed>) {
        self.columns.extend(columns.into_iter().map(|listed| (listed.info.id(), listed)));
    }

    /// Makes the copy. A component type that is not listed is an error, never left out.
    ///
    /// Entities that are reserved and not yet [flushed](World::flush) are not in the world yet.
    pub fn copy(&self, world: &World) -> Result<World, PersistError> {
        let is_listed = |id| self.columns.contains_key(&id);
        let is_whole = |archetype: &&Archetype| archetype.component_types().all(is_listed);
        if world.archetypes().any(|archetype| !archetype.is_empty() && !is_whole(&archetype)) {
            return Err(self.refusal(world, is_listed, PersistError::NotCloneable));
        }
        let live = by_id(world);
        let free: Vec<_> = world.freelist().collect();
        let id_count =
            free.iter().map(|entity| entity.id() as usize + 1).fold(live.len(), usize::max);
        let mut copy = Vacant::new(id_count);
        let longest = world.archetypes().map(Archetype::len).max().unwrap_or(0);
        let (rows, mut handles) = (Vec::from_iter(0..longest), Vec::new());
        // Empty archetypes too, since query order is the order in which they were made.
        for archetype in world.archetypes().filter(is_whole) {
            let columns = archetype.component_types().map(|id| (self.columns[&id], archetype));
            let batch = gather(&columns.collect::<Vec<_>>(), &rows[..archetype.len() as usize]);
            handles.clear();
            handles.extend(archetype.ids().iter().map(|&id| live[id as usize]));
            copy.world.spawn_column_batch_at(&handles, batch);
        }
        Ok(copy.finish(|id| live.get(id).is_some_and(|&entity| entity != Entity::DANGLING), &free))
    }

    /// The error for a world with types that are not listed. `named` is for when all have a name.
    fn refusal(
        &self,
        world: &World,
        is_listed: impl Fn(TypeId) -> bool,
        named: fn(Vec<&'static str>) -> PersistError,
    ) -> PersistError {
        let listed = self.columns.iter().map(|(&id, listed)| TypeKey { id, name: listed.name });
        let known: Vec<_> = listed.chain(self.named.iter().copied()).collect();
        let unlisted = Unlisted::find(world, |_| true, |_, id| is_listed(id), &known);
        let names: Option<Vec<_>> = unlisted.iter().map(|found| found.name).collect();
        names.map_or(PersistError::Unlisted(unlisted), named)
    }
}

/// The handle for each id up to the highest in use, and a dangling one for the others.
fn by_id(world: &World) -> Vec<Entity> {
    let ids = world.archetypes().flat_map(Archetype::ids);
    let mut live = alloc::vec![Entity::DANGLING; ids.max().map_or(0, |&id| id as usize + 1)];
    world.query::<Entity>().iter().for_each(|entity| live[entity.id() as usize] = entity);
    live
}

/// Clones these rows of each column, from the archetype that is given with it.
fn gather(columns: &[(Listed, &Archetype)], rows: &[u32]) -> ColumnBatch {
    let mut types = ColumnBatchType::new();
    columns.iter().for_each(|(column, _)| _ = types.add_dynamic(column.info));
    let batch = types.into_batch(rows.len() as u32);
    columns.iter().for_each(|(column, source)| (column.gather)(source, rows, &batch));
    batch.build().expect("every column was written in full")
}
