//! Moving many entities a column at a time.
//!
//! The movers' rows are gathered into a batch of the target archetype, which is then spawned over
//! their own handles. hecs tells no entity's row, so it is worked out from its agent's address.

use super::{Cargo, Mover, Relabel, write};
use crate::{
    Agent, Machine,
    chart::Shape,
    plan::{Plan, PlanId, Plans},
};
use alloc::vec::Vec;
use core::{any::TypeId, cmp::Reverse, ops::Range};
use hecs::{Archetype, ColumnBatch, ColumnBatchBuilder, ColumnBatchType, Entity, World};

/// Below this many movers from one archetype, making a batch costs more than it saves.
pub(super) const SMALLEST_BATCH: usize = 12;
/// hecs searches its free list for every handle of a batch. Up to this length that is cheap.
const SHORT_FREE_LIST: usize = 32;
/// Setting a longer list aside costs about as much for this many ids as one batch move saves.
const FREE_IDS_PER_MOVER: usize = 64;

/// An archetype that holds agents, and the addresses of its agent column.
struct Home {
    archetype: usize,
    addresses: Range<usize>,
}

/// The movers of one plan that lie in one archetype.
struct Group {
    archetype: usize,
    plan: PlanId,
    /// Their places among the plan's movers.
    movers: Range<usize>,
    /// The address of the archetype's first agent.
    base: usize,
}

#[derive(Default)]
pub(super) struct Batcher {
    /// Where agents were last seen. Addresses decide, so a stale entry does no harm.
    homes: Vec<Home>,
    groups: Vec<Group>,
    moved: Vec<(PlanId, Range<usize>)>,
    rows: Vec<u32>,
    handles: Vec<Entity>,

    free_list: Vec<Entity>,
}

impl Batcher {
    /// Whether batches of this many movers in all would repay a survey and the free list.
    pub fn pays(&self, world: &World, movers: usize) -> bool {
        movers > self.homes.len() / 2
            && world.freelist().len() <= SHORT_FREE_LIST.max(movers * FREE_IDS_PER_MOVER)
    }

    /// Reads the addresses of the known homes. Call it before `group` if the world has changed.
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

    /// Sorts one plan's movers by archetype, and notes each run that is long enough for a batch.
    pub fn group<M: Machine>(&mut self, world: &World, plan: PlanId, movers: &mut [Mover]) {
        let (mut done, mut sorted) = (0, false);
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
            if count >= SMALLEST_BATCH {
                self.groups.push(Group {
                    archetype,
                    plan,
                    movers: done..done + count,
                    base: addresses.start,
                });
            }
            done += count;
        }
    }

    /// Moves the groups that can go in batches, and takes their movers out of `by_plan`.
    ///
    /// Removing rows shifts others, so all the groups of an archetype are gathered before any is
    /// spawned. Going an archetype at a time finds those rows still in the cache.
    pub fn apply<M: Machine>(
        &mut self,
        shape: &Shape,
        plans: &Plans,
        world: &mut World,
        by_plan: &mut [Vec<Mover>],
        cargo: &mut Cargo,
        advance: &mut impl FnMut(&Mover, &Plan, &mut Agent<M>),
    ) {
        let Self { groups, rows, handles, moved, free_list, .. } = self;
        let mut world = FreeListAside { world, free_list };
        let mut batches = Vec::new();
        groups.sort_unstable_by_key(|group| (group.archetype, group.plan.0));
        for groups in groups.chunk_by(|a, b| a.archetype == b.archetype) {
            let Some(source) = world.world.archetypes().nth(groups[0].archetype) else { continue };
            for group in groups {
                let movers = &by_plan[group.plan.index()][group.movers.clone()];
                let row =
                    |mover: &Mover| ((mover.address - group.base) / size_of::<Agent<M>>()) as u32;
                rows.clear();
                rows.extend(movers.iter().map(row));
                let plan = &plans[group.plan];
                let Some(batch) = fill(shape, &plan.relabel, source, rows, movers, cargo) else {
                    continue;
                };
                if let Some(column) = source.get::<&Agent<M>>() {
                    write(
                        &batch,
                        rows.iter().zip(movers).map(|(&row, mover)| {
                            let mut agent = column[row as usize];
                            advance(mover, plan, &mut agent);
                            agent
                        }),
                    );
                }
                batches.push((group, batch.build().expect("every column was written in full")));
            }
            for (group, batch) in batches.drain(..) {
                let movers = &by_plan[group.plan.index()][group.movers.clone()];
                handles.clear();
                handles.extend(movers.iter().map(|mover| mover.entity));
                world.spawn(handles, batch);
                moved.push((group.plan, group.movers.clone()));
            }
        }
        groups.clear();
        moved.sort_unstable_by_key(|(_, movers)| Reverse(movers.start));
        for (plan, movers) in moved.drain(..) {
            by_plan[plan.index()].drain(movers);
        }
    }
}

/// The batch for these rows, but for their agents, or `None` if one of them needs the care of a
/// single move.
fn fill(
    shape: &Shape,
    relabel: &Relabel,
    source: &Archetype,
    rows: &[u32],
    movers: &[Mover],
    cargo: &mut Cargo,
) -> Option<ColumnBatchBuilder> {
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
    Some(batch)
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
