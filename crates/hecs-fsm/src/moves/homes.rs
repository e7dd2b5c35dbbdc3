//! The one list of the archetypes that hold a machine's entities.
//!
//! hecs only ever appends archetypes, so each is looked at once. One in use is checked at every
//! count, since the game may have put another world in this one's place.

use crate::{
    base::{Agent, Machine, Start},
    chart::{SetId, Sets, Shape},
};
use alloc::vec::Vec;
use core::any::TypeId;
use hecs::{Archetype, Entity, World};

/// An archetype with agents.
#[derive(Clone, Copy)]
pub(crate) struct Home {
    /// Its place in the list, and among the world's archetypes.
    pub number: u32,
    pub archetype: u32,
    /// Whether it has the data of all the states whose markers it has.
    pub is_whole: bool,
}

#[derive(Default)]
pub(crate) struct Homes {
    /// By the set of markers that they have.
    by_markers: Vec<Vec<Home>>,
    /// The same for the sets that have one home, and that is whole: its archetype.
    only_homes: Vec<Option<u32>>,
    all: Vec<u32>,
    /// The archetypes with a `Start`.
    starts: Vec<u32>,
    /// How many of the world's archetypes have been looked at.
    known: usize,
    /// An archetype that had agents at the last count.
    witness: Option<u32>,
    /// Which of its columns had the agents.
    agent_column: usize,
}

#[inline]
pub(super) fn archetype(world: &World, index: u32) -> Option<&Archetype> {
    world.archetypes().nth(index as usize)
}

#[inline]
fn length(world: &World, index: u32) -> u32 {
    archetype(world, index).map_or(0, Archetype::len)
}

impl Homes {
    #[inline]
    pub fn len(&self) -> usize {
        self.all.len()
    }

    /// Looks at the archetypes that are new.
    #[inline]
    pub fn discover<M: Machine>(&mut self, shape: &Shape, sets: &mut Sets, world: &World) {
        if world.archetypes().len() != self.known {
            self.extend::<M>(shape, sets, world);
        }
    }

    #[cold]
    fn extend<M: Machine>(&mut self, shape: &Shape, sets: &mut Sets, world: &World) {
        if world.archetypes().len() < self.known {
            *self = Self::default();
        }
        for (found, archetype) in world.archetypes().skip(self.known).zip(self.known as u32..) {
            self.starts.extend(found.has::<Start<M>>().then_some(archetype));
            if !found.has::<Agent<M>>() {
                continue;
            }
            let mut marked: Vec<_> = shape.marked(found.component_types()).collect();
            marked.sort();
            let mut data = marked.iter().filter_map(|&state| shape[state].data);
            let is_whole = data.all(|data| found.has_dynamic(data.id));
            let markers = sets.intern(&marked).index();
            self.by_markers.resize_with(self.by_markers.len().max(markers + 1), Vec::new);
            self.by_markers[markers].push(Home {
                number: self.all.len() as u32,
                archetype,
                is_whole,
            });
            self.only_homes.resize(self.by_markers.len(), None);
            self.only_homes[markers] =
                (is_whole && self.by_markers[markers].len() == 1).then_some(archetype);
            self.all.push(archetype);
        }
        self.known = world.archetypes().len();
    }

    #[inline]
    pub(super) fn with_markers(&self, markers: SetId) -> &[Home] {
        self.by_markers.get(markers.index()).map_or(&[], Vec::as_slice)
    }

    /// The ids of the agents that have exactly these markers, an archetype at a time.
    pub fn ids<'a>(&'a self, world: &'a World, markers: SetId) -> impl Iterator<Item = &'a [u32]> {
        let homes = self.with_markers(markers).iter();
        homes.filter_map(|home| archetype(world, home.archetype)).map(Archetype::ids)
    }

    /// How many agents have exactly these markers, and their data.
    #[inline]
    pub(super) fn count(&self, world: &World, markers: SetId) -> u32 {
        match self.only_homes.get(markers.index()) {
            Some(&Some(only)) => length(world, only),
            _ => self.count_in_many(world, markers),
        }
    }

    #[inline(never)]
    fn count_in_many(&self, world: &World, markers: SetId) -> u32 {
        let whole = self.with_markers(markers).iter().filter(|home| home.is_whole);
        whole.map(|home| length(world, home.archetype)).sum()
    }

    /// Keeps an archetype with agents in sight, among those with these markers. Returns false if
    /// its entities are no agents.
    #[inline]
    pub(super) fn keep_witness<M: Machine>(&mut self, world: &World, occupied: &[SetId]) -> bool {
        if self.witness.is_none_or(|index| length(world, index) == 0) {
            self.choose_witness(world, occupied);
        }
        let Some(found) = self.witness.and_then(|index| archetype(world, index)) else {
            return true;
        };
        let agent = TypeId::of::<Agent<M>>();
        if found.component_types().nth(self.agent_column) != Some(agent) {
            let column = found.component_types().position(|id| id == agent);
            (self.witness, self.agent_column) = (column.and(self.witness), column.unwrap_or(0));
        }
        self.witness.is_some()
    }

    #[cold]
    fn choose_witness(&mut self, world: &World, occupied: &[SetId]) {
        let homes = occupied.iter().flat_map(|&markers| self.with_markers(markers));
        let largest = homes.map(|home| (length(world, home.archetype), home.archetype)).max();
        self.witness = largest.filter(|found| found.0 > 0).map(|found| found.1);
    }

    /// How many entities lie in all the homes.
    #[inline]
    pub fn total(&self, world: &World) -> usize {
        self.all.iter().map(|&index| length(world, index) as usize).sum()
    }

    /// Whether a running entity is still there, as far as game code can have changed that since
    /// the last count.
    #[inline]
    pub fn is_alive<M: Machine>(&self, world: &World, entity: Entity) -> bool {
        // After `World::clear` the handle may be a newcomer's, but then every home is empty.
        match self.witness.and_then(|witness| archetype(world, witness)) {
            Some(witness) if !witness.is_empty() => world.contains(entity),
            _ => world.satisfies::<&Agent<M>>(entity),
        }
    }

    /// The ids of the entities with a `Start`. Call [`discover`](Self::discover) first.
    #[inline]
    pub fn starting<'a>(&'a self, world: &'a World) -> impl Iterator<Item = u32> {
        self.starts
            .iter()
            .filter_map(|&index| archetype(world, index))
            .flat_map(Archetype::ids)
            .copied()
    }
}
