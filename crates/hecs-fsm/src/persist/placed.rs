//! The part of a machine's state that lies in the world.

use crate::{
    base::{Agent, Machine, Payloads, Slot, Start, StateIx},
    hooks::Chart,
};
use alloc::vec::Vec;
use core::ops::Range;
use hecs::{Entity, World};

/// Agents go by id, as whole columns of those copy quickly; the entity table has their handles.
/// Markers and paces follow from that table. Slots refer to payloads that are kept beside this.
pub(super) struct Placed<M> {
    pub ids: Vec<u32>,
    pub agents: Vec<Agent<M>>,
    /// Each archetype that they were copied from, by index, with its stretch of them.
    pub runs: Vec<(usize, Range<usize>)>,
    /// The data of active states. `None` if the game had removed it.
    pub data: Vec<(u32, StateIx, Option<Slot>)>,
    pub starts: Vec<(Entity, Start<M>)>,
    /// The data that lies beside a [`Start::with_data`], each with a state that owns its type.
    pub brought: Vec<(Entity, StateIx, Slot)>,
}

impl<M> Default for Placed<M> {
    fn default() -> Self {
        let (runs, data, starts, brought) = Default::default();
        Self { ids: Vec::new(), agents: Vec::new(), runs, data, starts, brought }
    }
}

impl<M: Machine> Placed<M> {
    /// Copies it from a world with about `count` agents. Data is cloned into `values`.
    pub fn of(chart: &Chart<M>, world: &World, count: usize, values: &mut Payloads) -> Self {
        let Chart { shape, types, .. } = chart;
        let (ids, agents) = (Vec::with_capacity(count), Vec::with_capacity(count));
        let mut placed = Self { ids, agents, ..Self::default() };
        let owners = shape.all().filter_map(|state| {
            let (marker, data) = shape[state].marker.zip(shape[state].data)?;
            Some((state, marker.id, data.id, types.cloner(data.id)?))
        });
        let owners: Vec<_> = owners.collect();
        let (mut slots, mut taken) = (Vec::new(), Vec::new());
        let mut starts = world.query::<(Entity, &Start<M>)>();
        placed.starts.extend(starts.iter().map(|(entity, &start)| (entity, start)));
        // A query visits the archetypes in the same order as this loop.
        let mut starts = &placed.starts[..];
        for (index, archetype) in world.archetypes().enumerate().filter(|found| !found.1.is_empty())
        {
            taken.clear();
            if let Some(column) = archetype.get::<&Agent<M>>() {
                placed.runs.push((index, placed.ids.len()..placed.ids.len() + column.len()));
                placed.ids.extend_from_slice(archetype.ids());
                placed.agents.extend_from_slice(&column);
                for &(state, marker, data, cloner) in &owners {
                    if archetype.has_dynamic(marker) {
                        slots.clear();
                        (cloner.stow)(archetype, values, &mut slots);
                        let rows = archetype.ids().iter().enumerate();
                        placed
                            .data
                            .extend(rows.map(|(row, &id)| (id, state, slots.get(row).copied())));
                        taken.push(data);
                    }
                }
            }
            if !archetype.has::<Start<M>>() {
                continue;
            }
            let here;
            (here, starts) = starts.split_at(archetype.len() as usize);
            for &(state, _, data, cloner) in &owners {
                if taken.contains(&data) || !here.iter().any(|(_, start)| start.with_data) {
                    continue;
                }
                taken.push(data);
                slots.clear();
                (cloner.stow)(archetype, values, &mut slots);
                for (&(entity, start), &slot) in here.iter().zip(&slots) {
                    match start.with_data {
                        true => placed.brought.push((entity, state, slot)),
                        false => values.remove(slot),
                    }
                }
            }
        }
        placed
    }
}
