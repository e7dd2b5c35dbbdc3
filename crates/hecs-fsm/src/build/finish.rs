//! What a valid chart needs worked out before it can run.

use super::draft::Draft;
use crate::{
    base::{Agent, EdgeIx, Kind, Listed, Machine, Paced, StateIx, Tag, fingerprint},
    chart::{Done, Motion, Shape, StateKind, Trigger, Value},
    hooks::Chart,
};
use alloc::{sync::Arc, vec::Vec};
use core::any::type_name;

impl<M: Machine> Draft<M> {
    pub fn finish(self) -> Chart<M> {
        let Self { mut shape, mut behavior, mut components, types, swaps, .. } = self;
        summarise(&mut shape);
        shape.lay_out();
        tag::<M>(&mut shape);
        for (state, kind) in self.done_kinds {
            shape.kinds[kind.index()].value =
                Some(Value::new(Done(shape.id(state)), "done".into()));
        }
        // Systems go outer state first; conditions follow them, inner state first.
        behavior.jobs.sort_by_key(|&(index, _)| {
            let work = &shape.work[index];
            (work.edge.map(|_| shape.inner_first(work.state)), work.state)
        });

        let state = |marker| shape.by_marker.get(&marker).copied();
        components.swaps.resize(shape.states.len(), Vec::new());
        for (old, new, swap) in swaps {
            if let Some((old, new)) = state(old).zip(state(new)) {
                components.swaps[old.index()].push((new, swap));
            }
        }
        if self.batches {
            let markers = components.markers.iter().flatten().map(|marker| marker.listed);
            let own = markers.chain([Listed::cloned::<Agent<M>>(), Listed::marker::<Paced<M>>()]);
            let markers_at_once = shape.default_entry(StateIx::ROOT, &[]).len();
            components.widest = types.moved.len() + markers_at_once;
            components.listed.clone_from(&types.moved);
            components.listed.extend(own.map(|listed| (listed.info.id(), listed)));
        }
        Chart {
            shape: Arc::new(shape),
            behavior: Arc::new(behavior),
            components: Arc::new(components),
            types: Arc::new(types),
        }
    }
}

/// Notes for each state and for the whole chart what the declarations add up to.
fn summarise(shape: &mut Shape) {
    for state in shape.all() {
        let inherited = shape[shape[state].parent].ignores_pace;
        let state = &mut shape.states[state.index()];
        state.ignores_pace |= inherited;
        if state.children.is_empty() && state.kind == StateKind::Parallel {
            state.kind = StateKind::Leaf;
        }
    }
    for work in &shape.work {
        shape.states[work.state.index()].works |= work.period.is_none();
    }
    shape.holds = shape.states.iter().any(|state| state.holds);
    shape.pushes = shape.edges.iter().any(|edge| edge.motion == Motion::Push);
    shape.takes_any = shape.edges.iter().any(|edge| edge.trigger == Trigger::AnyMessage);
    for edge in (0..shape.edges.len() as u32).map(EdgeIx) {
        for kind in
            (0..shape.kinds.len() as u16).map(Kind).take_while(|_| shape.edges[edge.index()].asks())
        {
            let takes = shape.takes(edge, kind);
            shape.kinds[kind.index()].asks |= takes;
        }
    }
}

/// Ids stay valid in a chart of the same machine with the same states, such as a retuned one.
fn tag<M: Machine>(shape: &mut Shape) {
    let states = fingerprint(|hasher| {
        hasher.write(type_name::<M>().as_bytes());
        for state in shape.all() {
            hasher.write(shape.stored_name(state).as_bytes());
            hasher.write(&shape[state].parent.0.to_le_bytes());
        }
    });
    let edges = fingerprint(|hasher| {
        hasher.write(&states.to_le_bytes());
        for edge in &shape.edges {
            let anchors = edge.targets.iter().map(|&target| shape.anchor(target));
            anchors.chain([edge.source]).for_each(|state| hasher.write(&state.0.to_le_bytes()));
            hasher.write(&[u8::MAX]);
        }
    });
    (shape.tag, shape.edge_tag) = (Tag::new(states), Tag::new(edges));
}
