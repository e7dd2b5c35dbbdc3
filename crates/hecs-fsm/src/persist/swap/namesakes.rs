//! The states of an old chart as they are in a new one.

use crate::{
    base::{StateId, StateIx, StateRef},
    chart::{Shape, StateKind, Trigger},
    persist::fit::stored_names,
};
use alloc::{vec, vec::Vec};

pub(super) struct Namesakes<'a> {
    pub old: &'a Shape,
    pub new: &'a Shape,
    /// By old state.
    states: Vec<Option<StateIx>>,
    /// By old state: it and its ancestors have the same parents, markers and data as before.
    stays: Vec<bool>,
}

impl<'a> Namesakes<'a> {
    pub fn new(old: &'a Shape, new: &'a Shape) -> Self {
        let by_name = stored_names(new);
        let (mut states, mut stays) = (vec![Some(StateIx::ROOT)], vec![true]);
        for state in old.all().skip(1) {
            let (was, found) = (&old[state], by_name.get(old.stored_name(state)).copied());
            let is_alike = found.map(|found| &new[found]).is_some_and(|is| {
                (Some(is.parent), is.marker, is.data)
                    == (states[was.parent.index()], was.marker, was.data)
            });
            stays.push(is_alike && stays[was.parent.index()]);
            states.push(found);
        }
        Self { old, new, states, stays }
    }

    pub fn find(&self, old: StateIx) -> Option<StateIx> {
        self.states[old.index()]
    }

    /// Its namesake, if an entity can remain in it with no hook being run.
    pub fn staying(&self, old: StateIx) -> Option<StateIx> {
        self.find(old).filter(|_| self.stays[old.index()])
    }

    pub fn id(&self, old: StateId) -> Option<StateId> {
        self.find(self.old.resolve(old.into()).ok()?).map(|state| self.new.id(state))
    }

    /// Where an entity is to start that was to start in `state`. `None` is the initial state.
    pub fn start(&self, state: StateRef) -> Option<StateRef> {
        let (Ok(old), Err(_)) = (self.old.resolve(state), self.new.resolve(state)) else {
            return Some(state);
        };
        let nearest = self.old.lineage(old).find_map(|state| self.find(state));
        self.new.declared_id(nearest?).map(StateRef::from)
    }

    /// Whether two states of the new chart can be active together.
    pub fn are_compatible(&self, a: StateIx, b: StateIx) -> bool {
        let around = self.new.lineage(a).find(|&outer| self.new.contains(outer, b));
        around.is_some_and(|outer| {
            outer == a || outer == b || self.new[outer].kind == StateKind::Parallel
        })
    }

    /// Whether the state has an immediate edge that it did not have, by targets and guards' names.
    pub fn has_new_immediate(&self, old: StateIx) -> bool {
        let describe = |shape: &'a Shape, state: StateIx| {
            let edges = shape[state].edges.iter().map(move |&edge| &shape[edge]);
            edges.filter(|edge| edge.trigger == Trigger::Immediate).map(move |edge| {
                let targets =
                    edge.targets.iter().map(|&target| shape.stored_name(shape.anchor(target)));
                (targets.collect::<Vec<_>>(), &edge.tests, edge.motion)
            })
        };
        let mut edges = self.find(old).into_iter().flat_map(|new| describe(self.new, new));
        edges.any(|edge| describe(self.old, old).all(|known| known != edge))
    }
}
