//! Moving many entities a column at a time.
//!
//! The movers' rows are gathered into a batch of the target archetype, which is then spawned over
//! their own handles. hecs tells no entity's row, so it is worked out from its agent's address.

use super::{Cargo, Mover, Relabel};
use crate::{Agent, Machine, chart::Shape};
use alloc::vec::Vec;
use core::{any::TypeId, ops::Range};
use hecs::{Archetype, ColumnBatch, ColumnBatchType, Entity, World};

/// Below this many movers from one archetype, making a batch costs more than it saves.
pub(super) const SMALLEST_BATCH: usize = 12;
/// hecs searches its free list for every handle of a batch. Up to this length that is cheap.
const SHORT_FREE_LIST: usize = 32;
/// Setting a longer list aside costs about as much for this many ids as one batch move saves.
const FREE_IDS_PER_MOVER: usize = 32;

/// An archetype that holds agents, and the addresses of its agent column.
struct Home {
    archetype: usize,
    addresses: Range<usize>,
}

/// Each with the number of its entities. Not kept in the `Batcher`, since a batch is not `Send`.
pub(super) type Batches = Vec<(ColumnBatch, usize)>;

#[derive(Default)]
pub(super) struct Batcher {
    /// Where agents were last seen. Addresses decide, so a stale entry does no harm.
    homes: Vec<Home>,
    rows: Vec<u32>,
    handles: Vec<Entity>,

    free_list: Vec<Entity>,
}

impl Batcher {
    /// Whether batches of this many movers in all would repay the state of the free list.
    pub fn pays(world: &World, movers: usize) -> bool {
        movers > 0 && world.freelist().len() <= SHORT_FREE_LIST.max(movers * FREE_IDS_PER_MOVER)
    }

    /// Reads the addresses of the known homes. Call it before `gather` if the world has changed.
    pub fn survey<M: Machine>(&mut self, world: &World) {
        for home in &mut self.homes {
            let column =
                world.archetypes().nth(home.archetype).and_then(Archetype::get::<&Agent<M>>);
            home.addresses = column.map_or(0..0, |column| {
                let range = column.as_ptr_range();
                range.start.addr()..range.end.addr()
            });
        }
        self.homes.sort_unstable_by_key(|home| (home.addresses.start, home.addresses.end));
    }

    fn home<M: Machine>(&mut self, world: &World, address: usize) -> Option<&Home> {
        let find = |homes: &[Home]| {
            let index =
                homes.partition_point(|home| home.addresses.start <= address).checked_sub(1)?;
            homes[index].addresses.contains(&address).then_some(index)
        };
        let index = find(&self.homes).or_else(|| {
            let archetypes =
                world.archetypes().enumerate().filter(|found| found.1.has::<Agent<M>>());
            self.homes.clear();
            self.homes.extend(archetypes.map(|(archetype, _)| Home { archetype, addresses: 0..0 }));
            self.survey::<M>(world);
            find(&self.homes)
        })?;
        Some(&self.homes[index])
    }

    /// Gathers those of one plan's movers that can go in batches, and leaves the rest in `movers`.
    pub fn gather<M: Machine>(
        &mut self,
        shape: &Shape,
        relabel: &Relabel,
        world: &World,
        movers: &mut Vec<Mover>,
        cargo: &mut Cargo,
        batches: &mut Batches,
    ) {
        let (mut done, mut left, mut sorted) = (0, 0, false);
        while let Some(first) = movers.get(done) {
            let Some(home) = self.home::<M>(world, first.address) else { break };
            let (archetype, addresses) = (home.archetype, home.addresses.clone());
            let rest = &mut movers[done..];
            let count = rest.iter().take_while(|mover| addresses.contains(&mover.address)).count();
            if count < rest.len() && !sorted {
                rest.sort_unstable_by_key(|mover| mover.address);
                sorted = true;
                continue;
            }
            let source = world.archetypes().nth(archetype).filter(|_| count >= SMALLEST_BATCH);
            let group = &rest[..count];
            self.rows.clear();
            self.rows.extend(
                group.iter().map(|mover| {
                    ((mover.address - addresses.start) / size_of::<Agent<M>>()) as u32
                }),
            );
            match source.and_then(|source| fill(shape, relabel, source, &self.rows, group, cargo)) {
                Some(batch) => {
                    self.handles.extend(group.iter().map(|mover| mover.entity));
                    batches.push((batch, count));
                }
                None => {
                    movers.copy_within(done..done + count, left);
                    left += count;
                }
            }
            done += count;
        }
        movers.drain(left..done);
    }

    /// Replaces the gathered entities by their batches. This shifts rows, so it comes last.
    pub fn spawn(&mut self, world: &mut World, batches: Batches) {
        if batches.is_empty() {
            return;
        }
        let world = FreeListAside::new(world, &mut self.free_list);
        let mut handles = &self.handles[..];
        for (batch, count) in batches {
            world.world.spawn_column_batch_at(&handles[..count], batch);
            handles = &handles[count..];
        }
        self.handles.clear();
    }
}

/// The batch for these rows, or `None` if one of them needs the care of a single move.
fn fill(
    shape: &Shape,
    relabel: &Relabel,
    source: &Archetype,
    rows: &[u32],
    movers: &[Mover],
    cargo: &mut Cargo,
) -> Option<ColumnBatch> {
    let removed = relabel.removed.iter().map(|&state| shape.marker(state));
    let inserted = relabel.inserted.iter().map(|&state| shape.marker(state));
    let owns = |marker: &super::MarkerOps, id: TypeId| {
        marker.key.id == id || marker.data.is_some_and(|data| data.key.id == id)
    };
    let carried =
        || source.component_types().filter(|&id| !removed.clone().any(|marker| owns(marker, id)));
    let loaded = || relabel.loaded.iter().filter_map(|loaded| shape.marker(loaded.0).data);

    let mut types = ColumnBatchType::new();
    for id in carried() {
        if inserted.clone().any(|marker| owns(marker, id)) {
            return None;
        }
        types.add_dynamic(shape.listed.get(&id)?.info);
    }
    let count = relabel.loaded.len();
    if !removed.clone().all(|marker| source.has_dynamic(marker.key.id))
        || (count > 0 && movers.iter().any(|mover| cargo.slots[mover.slots(count)].contains(&None)))
    {
        return None;
    }
    for info in
        inserted.clone().map(|marker| marker.listed.info).chain(loaded().map(|data| data.info))
    {
        types.add_dynamic(info);
    }

    let batch = types.into_batch(rows.len() as u32);
    for listed in carried().map(|id| shape.listed[&id]).chain(inserted.map(|marker| marker.listed))
    {
        (listed.gather)(source, rows, &batch);
    }
    for (index, data) in loaded().enumerate() {
        let mut slots = movers.iter().filter_map(|mover| cargo.slots[mover.slots(count)][index]);
        (data.fill)(&batch, &mut cargo.data, &mut slots);
    }
    Some(batch.build().expect("every column was written in full"))
}

/// A world whose long free list is set aside until this is dropped, even by a panic.
///
/// No id is taken or freed meanwhile, so later spawns get the handles they would have got.
struct FreeListAside<'a> {
    world: &'a mut World,
    free_list: &'a mut Vec<Entity>,
}

impl<'a> FreeListAside<'a> {
    fn new(world: &'a mut World, free_list: &'a mut Vec<Entity>) -> Self {
        free_list.clear();
        if world.freelist().len() > SHORT_FREE_LIST {
            free_list.extend(world.freelist());
            world.set_freelist(&[]);
        }
        Self { world, free_list }
    }
}

impl Drop for FreeListAside<'_> {
    fn drop(&mut self) {
        if !self.free_list.is_empty() {
            self.world.set_freelist(self.free_list);
        }
    }
}
