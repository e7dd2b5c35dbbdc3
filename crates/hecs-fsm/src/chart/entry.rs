//! What entering a state enters inside it. Steps, loads, diagrams and checks all ask here.

use super::{History, Shape, StateKind, Target};
use crate::base::{EdgeIx, StateIx};
use alloc::vec::Vec;
use core::{convert::Infallible, slice};

/// An entry being worked out. `remembered` tells what was last active inside a state with a history.
pub(super) struct Entry<'a, F> {
    shape: &'a Shape,
    remembered: F,
    /// The states aimed at.
    pub wanted: Vec<StateIx>,
    /// The states entered, outer first.
    pub states: Vec<StateIx>,
    /// The initial and history edges followed.
    pub defaults: Vec<EdgeIx>,
}

impl<'a, E, F: FnMut(StateIx) -> Result<Vec<StateIx>, E>> Entry<'a, F> {
    pub fn new(shape: &'a Shape, remembered: F) -> Self {
        Self { shape, remembered, wanted: Vec::new(), states: Vec::new(), defaults: Vec::new() }
    }

    /// Aims at the targets. A history stands for what it remembers, or else for its default.
    pub fn aim(&mut self, targets: &[Target]) -> Result<(), E> {
        let shape = self.shape;
        for &target in targets {
            let history = match target {
                Target::History(index) => &shape.histories[index],
                Target::State(state) => {
                    self.wanted.push(state);
                    continue;
                }
            };
            let before = self.wanted.len();
            let inside = (self.remembered)(history.owner)?.into_iter();
            let inside = inside.filter(|&state| shape.encloses(history.owner, state));
            self.wanted.extend(inside.filter(|&state| match history.depth {
                History::Shallow => shape[state].parent == history.owner,
                History::Deep => shape.is_leaf(state),
            }));
            if self.wanted.len() == before {
                self.defaults.push(history.default);
                self.aim(&shape[history.default].targets)?;
            }
        }
        Ok(())
    }

    /// The first child of `state` that holds a wanted state.
    pub fn child_towards(&self, state: StateIx) -> Option<StateIx> {
        let holds = |child: &StateIx| self.wanted.iter().any(|&to| self.shape.contains(*child, to));
        self.shape[state].children.iter().copied().find(holds)
    }

    /// Enters `state`, and what lies inside it: towards the wanted states, and by default elsewhere.
    pub fn enter(&mut self, state: StateIx) -> Result<(), E> {
        let node = &self.shape[state];
        self.states.push(state);
        if let Some(initial) = node.initial.filter(|_| self.child_towards(state).is_none()) {
            self.defaults.push(initial);
            self.aim(&self.shape[initial].targets)?;
        }
        let chosen = self.child_towards(state).or(node.children.first().copied());
        let children = match (&chosen, node.kind) {
            (Some(child), StateKind::Nested) => slice::from_ref(child),
            _ => &node.children,
        };
        children.iter().try_for_each(|&child| self.enter(child))
    }
}

impl Shape {
    /// `state` and all that entering it makes active, in order, on the way to `wanted` and with
    /// nothing remembered. Of two wanted states that exclude each other, the later is left out.
    pub fn default_entry(&self, state: StateIx, wanted: &[StateIx]) -> Vec<StateIx> {
        let mut entry = Entry::new(self, |_| Ok::<_, Infallible>(Vec::new()));
        entry.wanted.extend(wanted);
        let Ok(()) = entry.enter(state);
        entry.states
    }

    /// The same with no wanted states, unless a history has a say.
    pub fn certain_entry(&self, state: StateIx) -> Option<Vec<StateIx>> {
        let mut entry = Entry::new(self, |_| Err(()));
        entry.enter(state).ok().map(|()| entry.states)
    }

    /// Gives each history with no edge of its own the targets that a plain entry would have.
    pub fn complete_histories(&mut self) {
        for history in &self.histories {
            let owner = &self[history.owner];
            if !self[history.default].targets.is_empty() {
                continue;
            }
            let mut targets =
                owner.initial.map(|edge| self[edge].targets.clone()).unwrap_or_default();
            targets.retain(|&target| self.anchor(target) != history.owner);
            if targets.is_empty() {
                let count = if owner.kind == StateKind::Parallel { usize::MAX } else { 1 };
                targets.extend(owner.children.iter().take(count).copied().map(Target::State));
            }
            self.edges[history.default.index()].targets = targets;
        }
    }
}
