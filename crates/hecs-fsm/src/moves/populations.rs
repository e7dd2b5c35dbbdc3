//! Who is in each state. All of it follows from the entity table, so no snapshot holds it.

use super::Homes;
use crate::{
    base::{Machine, Place, StateIx, ones},
    chart::{Plan, Plans, SetId, Sets, Shape},
    store::Entities,
};
use alloc::{vec, vec::Vec};
use core::hint::black_box;
use hecs::{Entity, World};

pub(crate) struct Populations {
    /// By state.
    counts: Vec<u32>,
    /// By set of markers: how many have it, and whether it is in `occupied`.
    by_markers: Vec<(u32, bool)>,
    /// The sets of markers that anyone has, and some that have emptied since the last check.
    occupied: Vec<SetId>,
    /// By state, if it has no marker: a bit for each place.
    bits: Vec<Vec<u64>>,
}

impl Populations {
    /// Counts the entities from scratch.
    pub fn of(shape: &Shape, plans: &Plans, sets: &Sets, entities: &Entities) -> Self {
        let states = shape.states.len();
        let (counts, bits) = (vec![0; states], vec![Vec::new(); states]);
        let mut all = Self { counts, by_markers: Vec::new(), occupied: Vec::new(), bits };
        let mut by_set = vec![0; sets.len()];
        let has_unmarked = shape.all().any(|state| shape.is_unmarked(state));
        for (_, place) in entities.iter() {
            let active = entities.active(place);
            by_set[active.index()] += 1;
            if has_unmarked {
                let unmarked = sets[active].iter().filter(|&&state| shape.is_unmarked(state));
                unmarked.for_each(|&state| all.set_bit(state, place, true));
            }
        }
        for (set, count) in (0..).map(SetId).zip(by_set).filter(|counted| counted.1 > 0) {
            all.add(plans.markers(set), count);
            sets[set].iter().for_each(|state| all.counts[state.index()] += count);
        }
        all
    }

    #[inline]
    pub fn count(&self, state: StateIx) -> usize {
        self.counts[state.index()] as usize
    }

    /// Counts entities that have these markers now.
    #[inline]
    pub fn add(&mut self, markers: SetId, count: u32) {
        if self.by_markers.len() <= markers.index() {
            self.by_markers.resize(markers.index() + 1, (0, false));
        }
        let (total, is_listed) = &mut self.by_markers[markers.index()];
        *total += count;
        if !*is_listed {
            *is_listed = true;
            self.occupied.push(markers);
        }
    }

    /// Notes steps from one set of markers to another.
    #[inline]
    pub fn note_markers(&mut self, [from, to]: [SetId; 2], count: u32) {
        if count > 0 {
            self.by_markers[from.index()].0 -= count;
            self.add(to, count);
        }
    }

    /// Notes the states without a marker that one entity's step leaves and enters.
    #[inline]
    pub fn note_unmarked(&mut self, plan: &Plan, place: Place) {
        plan.unmarked
            .iter()
            .for_each(|&(state, is_entered)| self.set_bit(state, place, is_entered));
    }

    /// Notes how many entities have taken a plan.
    #[inline]
    pub fn note_plan(&mut self, plan: &Plan, count: u32) {
        plan.entries.iter().for_each(|entry| self.counts[entry.0.index()] += count);
        plan.exits.iter().for_each(|exit| self.counts[exit.0.index()] -= count);
    }

    /// Notes that an entity is gone that was in these states.
    pub fn remove(&mut self, shape: &Shape, place: Place, states: &[StateIx], markers: SetId) {
        self.by_markers[markers.index()].0 -= 1;
        for &state in states {
            self.counts[state.index()] -= 1;
            if shape.is_unmarked(state) {
                self.set_bit(state, place, false);
            }
        }
    }

    #[inline]
    fn set_bit(&mut self, state: StateIx, place: Place, on: bool) {
        let (bits, word) = (&mut self.bits[state.index()], place.index() / 64);
        if bits.len() <= word {
            bits.resize(word + 1, 0);
        }
        bits[word] = bits[word] & !(1 << (place.0 % 64)) | u64::from(on) << (place.0 % 64);
    }

    /// How many sets of markers are in use.
    pub fn occupied(&self) -> usize {
        self.occupied.len()
    }

    /// By how many entities the archetypes in use fall short, or `None` if one has too many or
    /// this is another world.
    #[inline]
    pub fn shortfall<M: Machine>(&mut self, homes: &mut Homes, world: &World) -> Option<usize> {
        let agrees = |&markers: &SetId| {
            let expected = self.by_markers[markers.index()].0;
            expected > 0 && homes.count(world, markers) == expected
        };
        let shortfall =
            if self.occupied.iter().all(agrees) { Some(0) } else { self.compare(homes, world) };
        let is_same_world = homes.keep_witness::<M>(world, &self.occupied);
        shortfall.filter(|_| is_same_world)
    }

    /// Also forgets the sets of markers that have emptied.
    fn compare(&mut self, homes: &Homes, world: &World) -> Option<usize> {
        let (mut shortfall, mut excess) = (0, false);
        self.occupied.retain(|&markers| {
            let (expected, is_listed) = &mut self.by_markers[markers.index()];
            let count = homes.count(world, markers);
            shortfall += expected.saturating_sub(count) as usize;
            (excess, *is_listed) = (excess || count > *expected, *expected > 0);
            *is_listed
        });
        (!excess).then_some(shortfall)
    }

    /// Visits the entities in `state` whose id passes `sieve`, in no order that a game may see.
    /// `homes` must be up to date. `word` is the one of their records that `visit` needs.
    #[inline]
    pub fn for_each_member(
        &self,
        (shape, sets, entities): (&Shape, &Sets, &Entities),
        (homes, world): (&Homes, &World),
        (state, word): (StateIx, Option<usize>),
        sieve: impl Fn(u32) -> bool,
        mut visit: impl FnMut(Entity, Place),
    ) {
        if shape.is_unmarked(state) {
            for (&word, first) in self.bits[state.index()].iter().zip((0..).step_by(64)) {
                for place in ones(word).map(|bit| Place(first + bit)) {
                    if let Some(entity) = entities.entity(place).filter(|entity| sieve(entity.id()))
                    {
                        visit(entity, place);
                    }
                }
            }
            return;
        }
        let marked =
            self.occupied.iter().filter(|&&set| state == StateIx::ROOT || sets.has(set, state));
        let (mut passed, mut found) = ([0; 256], [None; 256]);
        for ids in marked.flat_map(|&markers| homes.ids(world, markers)) {
            // Short loops with no branch to mispredict keep many of the rows' cache misses under way.
            for ids in ids.chunks(passed.len()) {
                let mut count = 0;
                for &id in ids {
                    passed[count % passed.len()] = id;
                    count += usize::from(sieve(id));
                }
                let found = &mut found[..count];
                found
                    .iter_mut()
                    .zip(&passed)
                    .for_each(|(found, &id)| *found = entities.place_of(id));
                black_box(
                    found.iter().flatten().fold(0, |sum, &place| sum ^ entities.touch(place, word)),
                );
                for &place in found.iter().flatten() {
                    if let Some(entity) = entities.entity(place)
                        && (state == StateIx::ROOT || sets.has(entities.active(place), state))
                    {
                        visit(entity, place);
                    }
                }
            }
        }
    }
}
