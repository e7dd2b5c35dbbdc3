//! A chart's structure as plain values, for diagrams and inspectors.

use crate::{
    base::{EdgeId, EdgeIx, Machine, StateId, StateIx},
    chart::{Shape, StateKind, Target, Trigger},
    hooks::Chart,
};
use alloc::{string::String, vec::Vec};

/// One state of a chart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct StateInfo<'a> {
    /// Its id.
    pub id: StateId,
    /// Its name.
    pub name: &'a str,
    /// The state that it lies in, or `None` at the top.
    pub parent: Option<StateId>,
    /// How its children are active.
    pub kind: StateKind,
    /// Whether entering its parent enters it, when the edge names nothing further in.
    pub initial: bool,
    /// Whether entities in it carry a marker.
    pub marked: bool,
}

/// One edge of a chart.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct EdgeInfo {
    /// Its id.
    pub id: EdgeId,
    /// The state that declares it, or `None` for the whole chart.
    pub source: Option<StateId>,
    /// Where it leads; a history counts as its state. Empty if it only acts, pops, or computes
    /// its target.
    pub targets: Vec<StateId>,
    /// What sets it off and how it moves, such as `Spotted [is_near] (push)`.
    pub label: String,
}

impl<M: Machine> Chart<M> {
    /// Every state, each before its children.
    pub fn states(&self) -> impl Iterator<Item = StateInfo<'_>> {
        let shape = &*self.shape;
        shape.all().skip(1).map(|state| StateInfo {
            id: shape.id(state),
            name: &shape[state].name,
            parent: shape.declared_id(shape[state].parent),
            kind: shape[state].kind,
            initial: is_initial(shape, state),
            marked: !shape.is_unmarked(state),
        })
    }

    /// Every edge, in order of declaration.
    pub fn edges(&self) -> impl Iterator<Item = EdgeInfo> {
        (0..self.shape.edges.len() as u32)
            .filter_map(|ix| self.edge(self.shape.edge_id(EdgeIx(ix))))
    }

    /// Describes an edge of this chart.
    pub fn edge(&self, id: EdgeId) -> Option<EdgeInfo> {
        let (shape, ix) = (&self.shape, self.shape.resolve_edge(id)?);
        let targets =
            shape[ix].targets.iter().filter_map(|&to| shape.declared_id(shape.anchor(to)));
        (shape[ix].trigger != Trigger::Default).then(|| EdgeInfo {
            id,
            source: shape.declared_id(shape[ix].source),
            targets: targets.collect(),
            label: shape.label(ix),
        })
    }
}

fn is_initial(shape: &Shape, state: StateIx) -> bool {
    let parent = &shape[shape[state].parent];
    match parent.initial {
        _ if parent.kind == StateKind::Parallel => true,
        Some(edge) => leads_into(shape, edge, state),
        None => parent.children[0] == state,
    }
}

/// Whether an edge enters `state` when nothing is remembered.
fn leads_into(shape: &Shape, edge: EdgeIx, state: StateIx) -> bool {
    shape[edge].targets.iter().any(|&target| match target {
        Target::State(target) => shape.contains(state, target),
        Target::History(index) => leads_into(shape, shape.histories[index].default, state),
    })
}
