//! The columns of the batch that a plan makes from an archetype.

use super::{Components, Mover, PendingData, components::DataOps};
use crate::{
    base::Listed,
    chart::{Plan, PlanId},
};
use alloc::{collections::BTreeMap, vec::Vec};
use core::any::TypeId;
use hecs::{Archetype, ColumnBatch, ColumnBatchType};

/// With more recipes than this, all are forgotten.
const MOST: usize = 1024;

pub(super) struct Recipe {
    types: ColumnBatchType,
    columns: Vec<Listed>,
    loads: Vec<DataOps>,
}

/// By plan and archetype, each with the types that the archetype had.
#[derive(Default)]
pub(super) struct Recipes(BTreeMap<(usize, u32), (Vec<TypeId>, Option<Recipe>)>);

impl Recipes {
    /// `None` if the archetype needs the care of single moves.
    pub fn get(
        &mut self,
        components: &Components,
        (id, plan): (PlanId, &Plan),
        (index, source): (u32, &Archetype),
    ) -> Option<&Recipe> {
        if self.0.len() > MOST {
            self.0.clear();
        }
        let (types, recipe) = self.0.entry((id.index(), index)).or_default();
        // In another world the index means another archetype.
        if !source.component_types().eq(types.iter().copied()) {
            *types = source.component_types().collect();
            *recipe = Recipe::new(components, plan, types);
        }
        recipe.as_ref()
    }
}

impl Recipe {
    fn new(components: &Components, plan: &Plan, source: &[TypeId]) -> Option<Self> {
        let removed = plan.removed.iter().filter_map(|&state| components.marker(state));
        let inserted = plan.inserted.iter().filter_map(|&state| components.marker(state));
        let mut columns = Vec::new();
        for &id in source.iter().filter(|&&id| !removed.clone().any(|old| old.owns(id))) {
            if inserted.clone().any(|new| new.owns(id)) {
                return None;
            }
            columns.push(*components.listed.get(&id)?);
        }
        columns.extend(inserted.map(|new| new.listed));
        let loads: Vec<_> =
            plan.loads.iter().filter_map(|load| components.data(load.0).copied()).collect();
        let mut types = ColumnBatchType::new();
        for info in columns.iter().map(|old| old.info).chain(loads.iter().map(|new| new.info)) {
            types.add_dynamic(info);
        }
        Some(Self { types, columns, loads })
    }

    /// The batch for these rows, or `None` if a mover lacks some of its new data.
    pub fn fill(
        &self,
        plan: &Plan,
        source: &Archetype,
        rows: &[u32],
        movers: &[Mover],
        PendingData { values, slots }: &mut PendingData,
    ) -> Option<ColumnBatch> {
        let own = |mover: &Mover| &slots[mover.slots(plan)];
        if !self.loads.is_empty() && movers.iter().any(|mover| own(mover).contains(&None)) {
            return None;
        }
        let batch = self.types.clone().into_batch(rows.len() as u32);
        self.columns.iter().for_each(|listed| (listed.gather)(source, rows, &batch));
        for (load, ops) in self.loads.iter().enumerate() {
            (ops.fill)(&batch, values, &mut movers.iter().filter_map(|mover| own(mover)[load]));
        }
        Some(batch.build().expect("every column was written in full"))
    }
}
