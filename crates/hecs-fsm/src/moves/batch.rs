//! Moving many entities a column at a time.
//!
//! The movers' rows are gathered into a batch of the target archetype, which is then spawned over
//! their own handles. hecs tells no entity's row, so it is worked out from its agent's address and
//! checked against the archetype's ids. No address has a say in the order of anything.

use super::{Components, Homes, Mover, PendingData, homes::archetype};
use crate::{
    base::{Agent, Listed, Machine},
    chart::{Plan, PlanId, Plans},
};
use alloc::vec::Vec;
use core::ops::Range;
use hecs::{Archetype, ColumnBatch, ColumnBatchType, Entity, World};

/// hecs searches its free list for every handle of a batch. Up to this length that is cheap.
const SHORT_FREE_LIST: usize = 32;
/// Setting a longer list aside costs as much for this many ids as a batch saves on one component.
const FREE_IDS_PER_COMPONENT: usize = 3;

/// Whether a batch costs less than single moves. It has a fixed price, and one for each column. A
/// single move of more than one marker for another costs double, as hecs must look for its target.
#[inline]
pub(super) fn pays(movers: usize, columns: usize, plan: &Plan) -> bool {
    let single = if plan.removed.len() + plan.inserted.len() > 2 { 4 } else { 2 };
    movers * single * (columns + 2) >= 3 * columns + 110
}

/// An archetype that movers of this round lie in.
#[derive(Clone, Default)]
struct Source {
    round: u64,
    archetype: u32,
    /// Of its agent column.
    addresses: Range<usize>,
    /// Counts the sources in the order in which their first movers came.
    rank: Option<u32>,
}

/// The movers of one plan that lie in one archetype.
struct Group {
    rank: u32,
    archetype: u32,
    plan: PlanId,
    /// Their places in [`Batcher::movers`].
    movers: Range<usize>,
}

#[derive(Default)]
pub(super) struct Batcher {
    round: u64,
    /// By home.
    sources: Vec<Source>,
    ranks: u32,
    /// For each mover of one plan: its source's rank, its own index, its archetype and its row.
    located: Vec<(u32, u32, u32, u32)>,
    groups: Vec<Group>,
    movers: Vec<Mover>,
    rows: Vec<u32>,
    /// The components that the groups have in all.
    size: usize,
    handles: Vec<Entity>,
    columns: Vec<Listed>,
    free_list: Vec<Entity>,
}

impl Batcher {
    pub fn begin(&mut self, homes: &Homes) {
        self.sources.resize_with(homes.len(), Source::default);
        (self.round, self.ranks, self.size) = (self.round + 1, 0, 0);
    }

    /// The source whose agent column holds the mover's address.
    fn source<M: Machine>(
        &mut self,
        world: &World,
        homes: &Homes,
        mover: &Mover,
    ) -> Option<Source> {
        homes.with_markers(mover.markers).iter().find_map(|home| {
            let source = &mut self.sources[home.number as usize];
            if source.round != self.round {
                let found = archetype(world, home.archetype).filter(|found| !found.is_empty());
                let column = found.and_then(Archetype::get::<&Agent<M>>);
                let range = column.map(|column| column.as_ptr_range());
                let addresses = range.map_or(0..0, |range| range.start.addr()..range.end.addr());
                *source =
                    Source { round: self.round, archetype: home.archetype, addresses, rank: None };
            }
            source.addresses.contains(&mover.address).then(|| {
                self.ranks += u32::from(source.rank.is_none());
                source.rank.get_or_insert(self.ranks);
                source.clone()
            })
        })
    }

    /// Takes those of one plan's movers that make up a batch, and leaves the rest.
    pub fn group<M: Machine>(
        &mut self,
        world: &World,
        homes: &Homes,
        (id, plan): (PlanId, &Plan),
        movers: &mut Vec<Mover>,
    ) {
        let mut source = Source::default();
        self.located.clear();
        for (mover, index) in movers.iter().zip(0..) {
            if !source.addresses.contains(&mover.address) {
                let Some(found) = self.source::<M>(world, homes, mover) else { continue };
                source = found;
            }
            let row = (mover.address - source.addresses.start) / size_of::<Agent<M>>();
            self.located.push((source.rank.unwrap_or(0), index, source.archetype, row as u32));
        }
        if !self.located.is_sorted_by_key(|located| located.0) {
            self.located.sort_unstable();
        }
        for run in self.located.chunk_by(|a, b| a.0 == b.0) {
            let (rank, _, index, _) = run[0];
            let Some(found) = archetype(world, index) else { continue };
            let columns = found.component_types().len();
            let is_there = |&(_, mover, _, row): &(u32, u32, u32, u32)| {
                found.ids().get(row as usize) == Some(&movers[mover as usize].entity.id())
            };
            if !pays(run.len(), columns, plan) || !run.iter().all(is_there) {
                continue;
            }
            let range = self.movers.len()..self.movers.len() + run.len();
            self.groups.push(Group { rank, archetype: index, plan: id, movers: range });
            self.size += run.len() * columns;
            self.rows.extend(run.iter().map(|located| located.3));
            self.movers.extend(run.iter().map(|located| {
                let mover = &mut movers[located.1 as usize];
                Mover { address: core::mem::take(&mut mover.address), ..*mover }
            }));
        }
        movers.retain(|mover| mover.address != 0);
    }

    /// Moves the groups, and gives back to `by_plan` those that cannot go in a batch after all.
    ///
    /// Removing rows shifts others, so all the groups of an archetype are gathered before any is
    /// spawned. Going an archetype at a time finds those rows still in the cache.
    pub fn apply(
        &mut self,
        components: &Components,
        plans: &Plans,
        world: &mut World,
        by_plan: &mut [Vec<Mover>],
        data: &mut PendingData,
    ) {
        let Self { groups, movers, rows, handles, columns, free_list, .. } = self;
        let mut batches = Vec::new();
        // Reserved ids leave the free list here, as they would in a single move.
        world.flush();
        let pays =
            world.freelist().len() <= SHORT_FREE_LIST.max(self.size * FREE_IDS_PER_COMPONENT);
        let mut aside = FreeListAside { world, free_list };
        groups.sort_unstable_by_key(|group| (group.rank, group.movers.start));
        for groups in groups.chunk_by(|a, b| a.rank == b.rank) {
            for group in groups {
                let (movers, rows) = (&movers[group.movers.clone()], &rows[group.movers.clone()]);
                let source = archetype(aside.world, group.archetype).filter(|_| pays);
                let plan = &plans[group.plan];
                match source
                    .and_then(|source| fill(components, plan, source, rows, movers, data, columns))
                {
                    Some(batch) => batches.push((group.movers.clone(), batch)),
                    None => by_plan[group.plan.index()].extend(movers),
                }
            }
            for (range, batch) in batches.drain(..) {
                handles.clear();
                handles.extend(movers[range].iter().map(|mover| mover.entity));
                aside.spawn(handles, batch);
            }
        }
        groups.clear();
        movers.clear();
        rows.clear();
    }
}

/// The batch for these rows, or `None` if they need the care of single moves.
fn fill(
    components: &Components,
    plan: &Plan,
    source: &Archetype,
    rows: &[u32],
    movers: &[Mover],
    data: &mut PendingData,
    columns: &mut Vec<Listed>,
) -> Option<ColumnBatch> {
    let removed = plan.removed.iter().filter_map(|&state| components.marker(state));
    let inserted = plan.inserted.iter().filter_map(|&state| components.marker(state));
    let loaded = plan.loads.iter().filter_map(|load| components.data(load.0));
    let slots =
        |mover: &Mover| mover.first_slot as usize..mover.first_slot as usize + plan.loads.len();
    if !plan.loads.is_empty() && movers.iter().any(|mover| data.slots[slots(mover)].contains(&None))
    {
        return None;
    }

    columns.clear();
    for id in source.component_types().filter(|&id| !removed.clone().any(|old| old.owns(id))) {
        if inserted.clone().any(|new| new.owns(id)) {
            return None;
        }
        columns.push(*components.listed.get(&id)?);
    }
    columns.extend(inserted.map(|new| new.listed));
    // hecs keeps the types in a heap, which is quickest to fill from the greatest down.
    let mut types = ColumnBatchType::new();
    for info in
        columns.iter().rev().map(|listed| listed.info).chain(loaded.clone().map(|new| new.info))
    {
        types.add_dynamic(info);
    }

    let batch = types.into_batch(rows.len() as u32);
    columns.iter().for_each(|listed| (listed.gather)(source, rows, &batch));
    for (load, ops) in loaded.enumerate() {
        let mut slots = movers.iter().filter_map(|mover| data.slots[slots(mover)][load]);
        (ops.fill)(&batch, &mut data.values, &mut slots);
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

impl FreeListAside<'_> {
    fn spawn(&mut self, handles: &[Entity], batch: ColumnBatch) {
        if self.world.freelist().len() > SHORT_FREE_LIST {
            self.free_list.extend(self.world.freelist());
            self.world.set_freelist(&[]);
        }
        self.world.spawn_column_batch_at(handles, batch);
    }
}

impl Drop for FreeListAside<'_> {
    fn drop(&mut self) {
        if !self.free_list.is_empty() {
            self.world.set_freelist(self.free_list);
            self.free_list.clear();
        }
    }
}
