//! The steps of a round, gathered by plan.

use super::Populations;
use crate::chart::{Plan, PlanId, Plans, SetId};
use alloc::vec::Vec;
use core::{mem, ops::Range};
use hecs::Entity;

#[derive(Clone, Copy)]
pub(crate) struct Mover {
    pub entity: Entity,
    /// Of its agent, which tells its archetype and row.
    pub address: usize,
    /// The markers that it has now.
    pub markers: SetId,
    pub first_slot: u32,
}

impl Mover {
    pub(super) fn slots(&self, plan: &Plan) -> Range<usize> {
        self.first_slot as usize..self.first_slot as usize + plan.loads.len()
    }
}

/// The steps that take one plan.
#[derive(Default)]
pub(crate) struct Group {
    pub plan: PlanId,
    pub takers: u32,
    /// Those of them that change archetype.
    pub movers: Vec<Mover>,
    /// Most takers come from the same states as the one before, and are counted together. This has
    /// those states, and the number of takers before them.
    run: Option<(SetId, u32)>,
    /// Their markers before and after.
    markers: [SetId; 2],
}

impl Group {
    /// Counts a taker that goes from one set of states to another, and returns the markers it had.
    #[inline(always)]
    pub fn add(&mut self, sets: [SetId; 2], plans: &Plans, populations: &mut Populations) -> SetId {
        if self.run.is_none_or(|run| run.0 != sets[0]) {
            self.end_run(populations);
            (self.run, self.markers) =
                (Some((sets[0], self.takers)), sets.map(|set| plans.markers(set)));
        }
        self.takers += 1;
        self.markers[0]
    }

    #[inline]
    pub fn end_run(&mut self, populations: &mut Populations) {
        if let Some((_, before)) = self.run.take() {
            populations.note_markers(self.markers, self.takers - before);
        }
    }
}

/// In order of first use, so that a few buffers serve any number of plans.
#[derive(Default)]
pub(crate) struct Groups {
    all: Vec<Group>,
    used: usize,
    /// By plan, the index of its group. That of a plan not in use lies past the end.
    indices: Vec<u32>,
}

impl Groups {
    #[inline(always)]
    pub fn of(&mut self, plan: PlanId) -> &mut Group {
        let index = match self.indices.get(plan.index()) {
            Some(&index) if (index as usize) < self.all.len() => index as usize,
            _ => self.open(plan),
        };
        &mut self.all[index]
    }

    #[inline]
    fn open(&mut self, plan: PlanId) -> usize {
        if self.used == self.all.len() || self.indices.len() <= plan.index() {
            self.grow(plan);
        }
        let (index, group) = (self.used, &mut self.all[self.used]);
        (group.plan, group.takers) = (plan, 0);
        (self.indices[plan.index()], self.used) = (index as u32, index + 1);
        index
    }

    #[cold]
    fn grow(&mut self, plan: PlanId) {
        self.all.resize_with(self.all.len().max(self.used + 1), Group::default);
        self.indices.resize(self.indices.len().max(plan.index() + 1), u32::MAX);
    }

    /// Ends the round, and hands over its groups.
    #[inline]
    pub fn close(&mut self) -> &mut [Group] {
        let groups = &mut self.all[..mem::take(&mut self.used)];
        groups.iter().for_each(|group| self.indices[group.plan.index()] = u32::MAX);
        groups
    }
}
