//! Sets of states, each stored once and known by a number.

use crate::StateId;
use alloc::{collections::BTreeMap, sync::Arc, vec, vec::Vec};
use core::ops::Index;

/// Numbers depend on the order in which sets first arose, so nothing observable may follow them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct SetId(pub u32);

impl SetId {
    pub const EMPTY: Self = Self(0);
    /// Stands for an entity that has no agent. No set has it.
    pub const ABSENT: Self = Self(u32::MAX);
}

/// Holds what is active, what a history remembers and what a push suspends. Each set is sorted.
#[derive(Clone)]
pub(crate) struct Sets {
    all: Vec<Arc<[StateId]>>,
    ids: BTreeMap<Arc<[StateId]>, SetId>,
}

impl Default for Sets {
    fn default() -> Self {
        let empty: Arc<[StateId]> = Arc::new([]);
        Self { all: vec![empty.clone()], ids: BTreeMap::from([(empty, SetId::EMPTY)]) }
    }
}

impl Sets {
    pub fn intern(&mut self, states: &[StateId]) -> SetId {
        if let Some(&id) = self.ids.get(states) {
            return id;
        }
        let (id, states) = (SetId(self.all.len() as u32), Arc::<[_]>::from(states));
        self.all.push(states.clone());
        self.ids.insert(states, id);
        id
    }

    pub fn get(&self, id: SetId) -> Option<&[StateId]> {
        self.all.get(id.0 as usize).map(|states| &**states)
    }

    pub fn len(&self) -> usize {
        self.all.len()
    }

    /// Whether every id of `other` means the same here.
    pub fn extends(&self, other: &Self) -> bool {
        self.all.starts_with(&other.all)
    }
}

impl Index<SetId> for Sets {
    type Output = [StateId];

    fn index(&self, id: SetId) -> &[StateId] {
        &self.all[id.0 as usize]
    }
}
