//! Moving many entities a column at a time.
//!
//! The movers' rows are gathered into a batch of the target archetype, which is then spawned over
//! their own handles. hecs tells no entity's row, so it is worked out from its agent's address and
//! checked against the archetype's ids. No address has a say in the order of anything.

use super::{Components, Group, Homes, Mover, PendingData, homes::archetype, recipe::Recipes};
use crate::{
    base::{Agent, Machine},
    chart::{Plan, Plans},
};
use alloc::vec::Vec;
use core::ops::Range;
use hecs::{Archetype, ColumnBatch, Entity, World};

/// hecs searches its free list for every handle of a batch. Up to this length that is cheap.
const SHORT_FREE_LIST: usize = 32;
/// Setting a longer list aside costs as much for this many ids as a batch saves on one component.
const FREE_IDS_PER_COMPONENT: usize = 3;

/// Stands in for a mover that a batch has taken.
const MOVED: Entity = Entity::DANGLING;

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

/// The movers of one group that lie in one archetype, and are enough for a batch.
struct Part {
    rank: u32,
    archetype: u32,
    group: usize,
    movers: Range<usize>,
    /// Where their rows begin in the batcher's list.
    first_row: usize,
}

#[derive(Default)]
pub(super) struct Batcher {
    round: u64,
    /// By home.
    sources: Vec<Source>,
    ranks: u32,
    parts: Vec<Part>,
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
    pub fn begin(&mut self, homes: &Homes) {
        self.sources.resize_with(homes.len(), Source::default);
        self.rows.clear();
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

    /// Splits the group with this index by archetype.
    pub fn split<M: Machine>(
        &mut self,
        world: &World,
        homes: &Homes,
        plan: &Plan,
        (group, Group { movers, .. }): (usize, &mut Group),
    ) {
        let (mut start, mut is_sorted, earlier) = (0, false, self.rows.len());
        self.rows.resize(earlier + movers.len(), 0);
        while let Some(first) = movers.get(start) {
            let Source { archetype: index, addresses, rank, .. } =
                self.source::<M>(world, homes, first);
            let (found, first_row) = (archetype(world, index), earlier + start);
            let (ids, rest) = (found.map_or(&[][..], Archetype::ids), &movers[start..]);
            let rows = rest.iter().zip(&mut self.rows[first_row..]).map_while(|(mover, row)| {
                let at = mover.address.wrapping_sub(addresses.start) / size_of::<Agent<M>>();
                (ids.get(at) == Some(&mover.entity.id())).then(|| *row = at as u32)
            });
            let count = rows.count();
            if count < rest.len() && !is_sorted {
                self.sort::<M>(world, homes, &mut movers[start..]);
                is_sorted = true;
                continue;
            }
            let columns = found.map_or(0, |found| found.component_types().len());
            if pays(count, columns, plan) {
                self.size += count * columns;
                let movers = start..start + count;
                self.parts.push(Part { rank, archetype: index, group, movers, first_row });
            }
            start += count.max(1);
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

    /// Moves the parts, and takes their movers out of the groups.
    ///
    /// Removing rows shifts others, so all the parts of an archetype are gathered before any is
    /// spawned. Going an archetype at a time finds those rows still in the cache.
    pub fn apply(
        &mut self,
        components: &Components,
        plans: &Plans,
        world: &mut World,
        groups: &mut [Group],
        data: &mut PendingData,
    ) {
        let Self { parts, rows, recipes, handles, free_list, .. } = self;
        let mut batches = Vec::new();
        // Reserved ids leave the free list here, as they would in a single move.
        world.flush();
        if world.freelist().len() > SHORT_FREE_LIST.max(self.size * FREE_IDS_PER_COMPONENT) {
            return parts.clear();
        }
        let mut aside = FreeListAside { world, free_list };
        parts.sort_unstable_by_key(|part| (part.rank, part.first_row));
        for parts in parts.chunk_by(|a, b| a.rank == b.rank) {
            let filled = parts.iter().enumerate().filter_map(|(index, part)| {
                let Group { plan: id, movers, .. } = &groups[part.group];
                let (plan, source) = (&plans[*id], archetype(aside.world, part.archetype)?);
                let recipe = recipes.get(components, (*id, plan), (part.archetype, source))?;
                let rows = &rows[part.first_row..][..part.movers.len()];
                Some((index, recipe.fill(plan, source, rows, &movers[part.movers.clone()], data)?))
            });
            batches.extend(filled);
            for (index, batch) in batches.drain(..) {
                let Part { group, movers, .. } = &parts[index];
                let all = &mut groups[*group].movers;
                handles.clear();
                handles.extend(all[movers.clone()].iter().map(|mover| mover.entity));
                aside.spawn(handles, batch);
                match movers.len() == all.len() {
                    true => all.clear(),
                    false => all[movers.clone()].iter_mut().for_each(|it| it.entity = MOVED),
                }
            }
        }
        parts.clear();
        groups.iter_mut().for_each(|group| group.movers.retain(|mover| mover.entity != MOVED));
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
