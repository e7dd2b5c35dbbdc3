//! How many entities are in each state, checked against the world without looking at any of them.

use crate::{
    Agent, Machine, StateId,
    chart::Shape,
    plan::{Plan, SetId, Sets},
};
use alloc::{vec, vec::Vec};
use core::{any::TypeId, mem};
use hecs::{Archetype, World};

pub(crate) struct Census {
    /// By state: the last count, adjusted by the machine's own moves since.
    by_state: Vec<usize>,
    /// The same by set of active states.
    by_set: Vec<usize>,
    counted: Vec<usize>,
    /// The archetypes with agents, each with its markers once it has been seen inhabited.
    homes: Vec<(usize, Option<SetId>)>,
    /// How many of the world's archetypes have been looked at.
    known: usize,
}

/// The states that an archetype's markers claim, with the root.
pub(crate) fn marked_set(shape: &Shape, sets: &mut Sets, archetype: &Archetype) -> SetId {
    let mut marked: Vec<_> =
        shape.marked(archetype.component_types()).chain([StateId::ROOT]).collect();
    marked.sort();
    sets.intern(&marked)
}

impl Census {
    pub fn new(shape: &Shape) -> Self {
        Self {
            by_state: vec![0; shape.states.len()],
            by_set: Vec::new(),
            counted: Vec::new(),
            homes: Vec::new(),
            known: 0,
        }
    }

    pub fn population(&self, state: StateId) -> usize {
        self.by_state[state.index()]
    }

    pub fn note_moves(&mut self, plan: &Plan, count: usize) {
        let (from, to) = (plan.from.0 as usize, plan.to.0 as usize);
        self.by_set.resize(self.by_set.len().max(from.max(to) + 1), 0);
        self.by_set[to] += count;
        self.by_set[from] = self.by_set[from].saturating_sub(count);
        for (state, _) in &plan.entries {
            self.by_state[state.index()] += count;
        }
        for (state, _) in &plan.exits {
            self.by_state[state.index()] = self.by_state[state.index()].saturating_sub(count);
        }
    }

    fn discover<M: Machine>(&mut self, world: &World) {
        let new = world.archetypes().enumerate().skip(self.known);
        self.homes
            .extend(new.filter(|found| found.1.has::<Agent<M>>()).map(|found| (found.0, None)));
        self.known = world.archetypes().len();
    }

    /// The ids of the entities that carry a state's marker now, an archetype at a time.
    ///
    /// A typed query for each state would do, but lengthen the build of a large chart.
    pub fn members<'a, M: Machine>(
        &'a mut self,
        shape: &Shape,
        world: &'a World,
        state: StateId,
    ) -> impl Iterator<Item = &'a [u32]> + use<'a, M> {
        self.discover::<M>(world);
        let marker = shape[state].marker.map_or(TypeId::of::<Agent<M>>(), |marker| marker.key.id);
        let homes = self.homes.iter().filter_map(|home| world.archetypes().nth(home.0));
        homes.filter(move |home| !home.is_empty() && home.has_dynamic(marker)).map(Archetype::ids)
    }

    /// Counts again, and tells whether despawns alone can explain the difference.
    /// Costs a step for each archetype with agents.
    pub fn recount<M: Machine>(
        &mut self,
        shape: &Shape,
        sets: &mut Sets,
        world: &mut World,
    ) -> bool {
        let agents = world.query_mut::<&Agent<M>>().into_iter().len();
        self.discover::<M>(world);
        self.counted.clear();
        self.counted.resize(sets.len(), 0);
        let mut total = 0;
        for (index, set) in &mut self.homes {
            if let Some(archetype) =
                world.archetypes().nth(*index).filter(|archetype| !archetype.is_empty())
            {
                let set = set.get_or_insert_with(|| marked_set(shape, sets, archetype));
                self.counted.resize(sets.len(), 0);
                self.counted[set.0 as usize] += archetype.len() as usize;
                total += archetype.len() as usize;
            }
        }
        // The totals differ if this is not the world of the last count.
        let mut plausible = total == agents;
        self.by_set.resize(sets.len(), 0);
        mem::swap(&mut self.by_set, &mut self.counted);
        let pairs = (0..).zip(self.by_set.iter().zip(&self.counted)).skip(1);
        for (set, (&count, &expected)) in pairs.filter(|(_, (count, expected))| count != expected) {
            plausible &= count < expected;
            for state in &sets[SetId(set)] {
                self.by_state[state.index()] =
                    (self.by_state[state.index()] + count).saturating_sub(expected);
            }
        }
        plausible
    }

    /// Counts from scratch.
    pub fn of<M: Machine>(shape: &Shape, sets: &mut Sets, world: &mut World) -> Self {
        let mut census = Self::new(shape);
        census.recount::<M>(shape, sets, world);
        census
    }
}
