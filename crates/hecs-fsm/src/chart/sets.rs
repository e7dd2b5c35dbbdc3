//! Sets of states, each stored once and known by a number.

use crate::base::StateIx;
use alloc::{collections::BTreeMap, sync::Arc, vec, vec::Vec};
use core::ops::Index;

/// Numbers depend on the order in which sets first arose, so nothing observable may follow them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct SetId(pub u32);

impl SetId {
    pub const EMPTY: Self = Self(0);

    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// Each set is sorted. Clones share the table until one of them adds to it.
#[derive(Clone)]
pub(crate) struct Sets(Arc<Table>);

#[derive(Clone)]
struct Table {
    all: Vec<Arc<[StateIx]>>,
    /// For each set, a bit for each of the chart's first 64 states.
    bits: Vec<u64>,
    ids: BTreeMap<Arc<[StateIx]>, SetId>,
}

#[inline]
fn bit(state: StateIx) -> Option<u64> {
    1u64.checked_shl(state.0.into())
}

impl Default for Sets {
    fn default() -> Self {
        let empty: Arc<[StateIx]> = Arc::new([]);
        let ids = BTreeMap::from([(empty.clone(), SetId::EMPTY)]);
        Self(Arc::new(Table { all: vec![empty], bits: vec![0], ids }))
    }
}

impl Sets {
    pub fn intern(&mut self, states: &[StateIx]) -> SetId {
        if let Some(&id) = self.0.ids.get(states) {
            return id;
        }
        let (id, states) = (SetId(self.len() as u32), Arc::<[_]>::from(states));
        let table = Arc::make_mut(&mut self.0);
        table.all.push(states.clone());
        table.bits.push(states.iter().filter_map(|&state| bit(state)).sum());
        table.ids.insert(states, id);
        id
    }

    pub fn shared(&self, id: SetId) -> Arc<[StateIx]> {
        self.0.all[id.index()].clone()
    }

    #[inline]
    pub fn has(&self, id: SetId, state: StateIx) -> bool {
        match bit(state) {
            Some(bit) => self.0.bits[id.index()] & bit != 0,
            None => self[id].binary_search(&state).is_ok(),
        }
    }

    pub fn len(&self) -> usize {
        self.0.all.len()
    }

    /// Whether every id of `other` means the same here.
    pub fn extends(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.0.all.starts_with(&other.0.all)
    }
}

impl Index<SetId> for Sets {
    type Output = [StateIx];

    #[inline]
    fn index(&self, id: SetId) -> &[StateIx] {
        &self.0.all[id.index()]
    }
}
