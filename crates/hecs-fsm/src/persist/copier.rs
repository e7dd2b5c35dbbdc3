//! Copying a world with its handles intact.

use super::{CloneList, Cloning, PersistError};
use crate::{Agent, Chart, Machine, Start, Unlisted, marker::TypeKey, moves::Listed};
use alloc::{vec, vec::Vec};
use core::iter;
use hecs::{ColumnBatchType, Entity, TypeIdMap, World};

/// Copies a [`World`], which hecs cannot clone, for rollback.
///
/// The copy has the same handles, hands out the same new ones, and is iterated in the same order.
/// The cost is linear in the entities and freed ids.
#[derive(Clone, Default)]
pub struct WorldCopier {
    columns: TypeIdMap<Listed>,
    /// State data, so that an error can name what is not cloneable.
    data: Vec<TypeKey>,
}

impl WorldCopier {
    /// A copier that knows no component yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Lists the game's components, as a tuple. Calls add up.
    pub fn components<L: CloneList>(mut self) -> Self {
        let mut cloners = TypeIdMap::default();
        L::list(&mut Cloning(&mut cloners));
        self.add(cloners.into_values().map(|cloner| cloner.listed));
        self
    }

    /// Lists all that a machine adds to its entities: markers, agents and cloneable state data.
    pub fn machine<M: Machine>(mut self, chart: &Chart<M>) -> Self {
        self.add([Listed::copied::<Agent<M>>(), Listed::copied::<Start<M>>()]);
        for marker in chart.shape.states.iter().filter_map(|state| state.marker.as_ref()) {
            let data = marker.data.and_then(|data| chart.registry.cloners.get(&data.key.id));
            self.data.extend(marker.data.map(|data| data.key));
            self.add(iter::once(marker.listed).chain(data.map(|cloner| cloner.listed)));
        }
        self
    }

    fn add(&mut self, columns: impl IntoIterator<Item = Listed>) {
        self.columns.extend(columns.into_iter().map(|listed| (listed.info.id(), listed)));
    }

    /// Makes the copy. A component type that is not listed is an error, never left out.
    ///
    /// Entities that are reserved and not yet [flushed](World::flush) are not in the world yet.
    pub fn copy(&self, world: &World) -> Result<World, PersistError> {
        let is_unlisted = |id| !self.columns.contains_key(&id);
        if world
            .archetypes()
            .any(|archetype| !archetype.is_empty() && archetype.component_types().any(is_unlisted))
        {
            let unlisted = Unlisted::find(world.iter(), &self.columns, &[]);
            let data =
                self.data.iter().find(|key| unlisted.iter().any(|found| found.type_id == key.id));
            return Err(data.map_or(PersistError::Unlisted(unlisted), |key| {
                PersistError::NotCloneable(key.name)
            }));
        }
        let free: Vec<_> = world.freelist().collect();
        let ids = world.archetypes().flat_map(|archetype| archetype.ids()).copied();
        let id_count =
            ids.chain(free.iter().map(|entity| entity.id())).max().map_or(0, |id| id as usize + 1);
        let mut live = vec![Entity::DANGLING; id_count];
        world.query::<Entity>().iter().for_each(|entity| live[entity.id() as usize] = entity);

        // Spawning at a handle searches the free list, so every id is taken first to keep it empty.
        let mut copy = World::new();
        let placeholders: Vec<_> = copy.spawn_batch(iter::repeat_n((), id_count)).collect();
        let longest = world.archetypes().map(|archetype| archetype.len()).max().unwrap_or(0);
        let rows: Vec<_> = (0..longest).collect();
        let mut handles = Vec::new();
        for archetype in
            world.archetypes().filter(|archetype| !archetype.component_types().any(is_unlisted))
        {
            let columns = || archetype.component_types().map(|id| self.columns[&id]);
            let mut types = ColumnBatchType::new();
            columns().for_each(|column| _ = types.add_dynamic(column.info));
            let batch = types.into_batch(archetype.len());
            columns().for_each(|column| {
                (column.gather)(archetype, &rows[..archetype.len() as usize], &batch)
            });
            handles.clear();
            handles.extend(archetype.ids().iter().map(|&id| live[id as usize]));
            copy.spawn_column_batch_at(
                &handles,
                batch.build().expect("every column was written in full"),
            );
        }
        for (&placeholder, _) in
            placeholders.iter().zip(&live).filter(|pair| *pair.1 == Entity::DANGLING)
        {
            _ = copy.despawn(placeholder);
        }
        copy.set_freelist(&free);
        Ok(copy)
    }
}
