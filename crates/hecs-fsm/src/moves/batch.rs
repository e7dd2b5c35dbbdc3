//! Moving many entities a column at a time.
//!
//! The movers' rows are gathered into a batch of the target archetype, which is then spawned over
//! their own handles. hecs tells no entity's row, so it is worked out from its agent's address and
//! checked against the archetype's ids. No address has a say in the order of anything.

use super::{Components, Homes, Mover, PendingData, homes::archetype, recipe::Recipes};
use crate::{
    base::{Agent, Machine},
    chart::{Plan, PlanId, Plans},
};
use alloc::vec::Vec;
use core::ops::Range;
use hecs::{Archetype, ColumnBatch, Entity, World};

/// hecs searches its free list for every handle of a batch. Up to this length that is cheap.
const SHORT_FREE_LIST: usize = 32;
/// Setting a longer list aside costs as much for this many ids as a batch saves on one component.
const FREE_IDS_PER_COMPONENT: usize = 3;

/// Whether a batch costs less than single moves. It has a fixed price, and one for each column. A
/// single move of more than one marker for another costs half as much again, as it takes two steps.
#[inline]
pub(super) fn pays(movers: usize, columns: usize, plan: &Plan) -> bool {
    let single = if plan.removed.len() + plan.inserted.len() > 2 { 3 } else { 2 };
    movers * single * (columns + 2) >= 9 * columns + 100
}

/// An archetype that movers of this round lie in.
#[derive(Clone, Default)]
struct Source {
    round: u64,
    archetype: u32,
    /// Of its agent column.
    addresses: Range<usize>,
    /// Counts the sources in the order in which their first movers came, from one.
    rank: u32,
}

/// The movers of one plan that lie in one archetype.
struct Group {
    rank: u32,
    archetype: u32,
    plan: PlanId,
    movers: Range<usize>,
    /// Whether they are enough for a batch, and their rows have passed the check.
    is_batch: bool,
}

#[derive(Default)]
pub(super) struct Batcher {
    round: u64,
    /// By home.
    sources: Vec<Source>,
    ranks: u32,
    groups: Vec<Group>,
    /// By mover.
    rows: Vec<u32>,
    /// The components that the batches have in all.
    size: usize,
    /// The movers of one plan while they are sorted, each with its source's rank.
    ranked: Vec<(u32, Mover)>,
    recipes: Recipes,
    handles: Vec<Entity>,
    free_list: Vec<Entity>,
}

impl Batcher {
    pub fn begin(&mut self, homes: &Homes, movers: usize) {
        self.sources.resize_with(homes.len(), Source::default);
        self.rows.resize(movers, 0);
        (self.round, self.ranks, self.size) = (self.round + 1, 0, 0);
    }

    /// The source whose agent column holds the mover's address, or else one that holds none.
    fn source<M: Machine>(&mut self, world: &World, homes: &Homes, mover: &Mover) -> Source {
        let found = homes.with_markers(mover.markers).iter().find_map(|home| {
            let source = &mut self.sources[home.number as usize];
            if source.round != self.round {
                let found = archetype(world, home.archetype).filter(|found| !found.is_empty());
                let column = found.and_then(Archetype::get::<&Agent<M>>);
                let range = column.map(|column| column.as_ptr_range());
                let addresses = range.map_or(0..0, |range| range.start.addr()..range.end.addr());
                *source =
                    Source { round: self.round, archetype: home.archetype, addresses, rank: 0 };
            }
            source.addresses.contains(&mover.address).then(|| {
                if source.rank == 0 {
                    self.ranks += 1;
                    source.rank = self.ranks;
                }
                source.clone()
            })
        });
        found.unwrap_or_default()
    }

    /// Splits this stretch of the movers, who all take one plan, by archetype.
    pub fn group<M: Machine>(
        &mut self,
        world: &World,
        homes: &Homes,
        (id, plan): (PlanId, &Plan),
        movers: &mut [Mover],
        Range { mut start, end }: Range<usize>,
    ) {
        let mut is_sorted = false;
        while start < end {
            let Source { archetype: index, addresses, rank, .. } =
                self.source::<M>(world, homes, &movers[start]);
            let found = archetype(world, index);
            let (ids, mut count) = (found.map_or(&[][..], Archetype::ids), 0);
            for (mover, row) in movers[start..end].iter().zip(&mut self.rows[start..end]) {
                let at = mover.address.wrapping_sub(addresses.start) / size_of::<Agent<M>>();
                if ids.get(at) != Some(&mover.entity.id()) {
                    break;
                }
                (*row, count) = (at as u32, count + 1);
            }
            if start + count < end && !is_sorted {
                self.sort::<M>(world, homes, &mut movers[start..end]);
                is_sorted = true;
                continue;
            }
            let columns = found.map_or(0, |found| found.component_types().len());
            let (movers, is_batch) = (start..start + count.max(1), pays(count, columns, plan));
            self.size += if is_batch { count * columns } else { 0 };
            start = movers.end;
            self.groups.push(Group { rank, archetype: index, plan: id, movers, is_batch });
        }
    }

    /// Brings the movers of each archetype together.
    fn sort<M: Machine>(&mut self, world: &World, homes: &Homes, movers: &mut [Mover]) {
        let mut source = Source::default();
        for mover in &*movers {
            if !source.addresses.contains(&mover.address) {
                source = self.source::<M>(world, homes, mover);
            }
            self.ranked.push((source.rank, *mover));
        }
        self.ranked.sort_unstable_by_key(|(rank, mover)| (*rank, mover.entity.id()));
        movers.iter_mut().zip(self.ranked.drain(..)).for_each(|(mover, ranked)| *mover = ranked.1);
    }

    /// Moves the groups, and adds to `singles` those that do not go in a batch after all.
    ///
    /// Removing rows shifts others, so all the groups of an archetype are gathered before any is
    /// spawned. Going an archetype at a time finds those rows still in the cache.
    pub fn apply(
        &mut self,
        components: &Components,
        plans: &Plans,
        world: &mut World,
        movers: &[Mover],
        data: &mut PendingData,
        singles: &mut Vec<(PlanId, Range<usize>)>,
    ) {
        let Self { groups, rows, recipes, handles, free_list, .. } = self;
        let mut batches = Vec::new();
        // Reserved ids leave the free list here, as they would in a single move.
        world.flush();
        let pays =
            world.freelist().len() <= SHORT_FREE_LIST.max(self.size * FREE_IDS_PER_COMPONENT);
        let mut aside = FreeListAside { world, free_list };
        groups.sort_unstable_by_key(|group| (group.rank, group.movers.start));
        for groups in groups.chunk_by(|a, b| a.rank == b.rank) {
            for group in groups {
                let (range, plan) = (group.movers.clone(), &plans[group.plan]);
                let source =
                    archetype(aside.world, group.archetype).filter(|_| pays && group.is_batch);
                let batch = source.and_then(|source| {
                    let recipe =
                        recipes.get(components, (group.plan, plan), (group.archetype, source))?;
                    recipe.fill(plan, source, &rows[range.clone()], &movers[range.clone()], data)
                });
                match batch {
                    Some(batch) => batches.push((range, batch)),
                    None => singles.push((group.plan, range)),
                }
            }
            for (range, batch) in batches.drain(..) {
                handles.clear();
                handles.extend(movers[range].iter().map(|mover| mover.entity));
                aside.spawn(handles, batch);
            }
        }
        groups.clear();
    }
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
