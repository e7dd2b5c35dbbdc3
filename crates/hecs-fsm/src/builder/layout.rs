//! What a valid chart needs worked out before it can run.

use crate::{
    Agent, Machine, StateId, StateKind,
    chart::{Behavior, Motion, Shape, Target, Trigger},
    moves::Listed,
};
use core::any::TypeId;

pub(super) fn finish<M: Machine>(shape: &mut Shape, behavior: &mut Behavior<M>) {
    for state in &mut shape.states {
        if state.children.is_empty() && state.kind == StateKind::Parallel {
            state.kind = StateKind::Leaf;
        }
    }
    give_histories_defaults(shape);
    // What a history remembers outlasts its state, so these words are not shared.
    for index in 0..shape.histories.len() {
        let owner = &mut shape.states[shape.histories[index].owner.index()];
        if owner.history_word.is_none() {
            owner.history_word = Some(shape.words);
            shape.words += 1;
        }
    }
    shape.words = share_words(shape, StateId::ROOT, shape.words, true, time_entry);
    shape.first_timeout_word = shape.words;
    shape.words = share_words(shape, StateId::ROOT, shape.words, true, time_timeouts);
    shape.has_extras = shape.states.iter().any(|state| state.holds || !state.defers.is_empty())
        || shape.edges.iter().any(|edge| edge.motion == Motion::Push);

    if !shape.listed.is_empty() {
        // A batch move writes the agents itself, since they change on the way.
        let agents = Listed { gather: |_, _, _| {}, ..Listed::copied::<Agent<M>>() };
        shape.listed.insert(TypeId::of::<Agent<M>>(), agents);
        for marker in shape.states.iter().filter_map(|state| state.marker.as_ref()) {
            shape.listed.insert(marker.key.id, marker.listed);
        }
    }
    // Systems go outer state first; conditions follow them, inner state first.
    behavior
        .systems
        .sort_by_key(|system| (system.edge.map(|edge| shape.precedence(edge)), system.state));
}

/// An empty history with no edge of its own enters its state as a plain edge would.
fn give_histories_defaults(shape: &mut Shape) {
    for history in &shape.histories {
        if !shape[history.default].targets.is_empty() {
            continue;
        }
        let owner = &shape[history.owner];
        let mut targets = owner.initial.map(|edge| shape[edge].targets.clone()).unwrap_or_default();
        targets.retain(|&target| shape.anchor(target) != history.owner);
        if targets.is_empty() {
            let count = if owner.kind == StateKind::Parallel { owner.children.len() } else { 1 };
            targets.extend(owner.children[..count].iter().map(|&child| Target::State(child)));
        }
        shape.edges[history.default.index()].targets = targets;
    }
}

/// Takes the words that one state needs from `next` on, and returns the first left free.
type Claim = fn(shape: &mut Shape, id: StateId, next: usize, first_region: bool) -> usize;

/// Lets a state and its descendants claim words. States that are never active together share them.
fn share_words(
    shape: &mut Shape,
    id: StateId,
    next: usize,
    first_region: bool,
    claim: Claim,
) -> usize {
    let next = claim(shape, id, next, first_region);
    let parallel = shape[id].kind == StateKind::Parallel;
    let mut end = next;
    for (index, child) in shape[id].children.clone().into_iter().enumerate() {
        let start = if parallel { end } else { next };
        end = end.max(share_words(
            shape,
            child,
            start,
            first_region && (index == 0 || !parallel),
            claim,
        ));
    }
    end
}

/// The agent holds the entry time of the first region's leaf, so a flat chart needs no words.
fn time_entry(shape: &mut Shape, id: StateId, next: usize, first_region: bool) -> usize {
    if id == StateId::ROOT || (first_region && shape.is_leaf(id)) {
        return next;
    }
    shape.states[id.index()].entered_word = Some(next);
    next + 2
}

fn time_timeouts(shape: &mut Shape, id: StateId, next: usize, _: bool) -> usize {
    let edges = shape[id].edges.iter().copied();
    let timeouts = edges.filter(|&edge| matches!(shape[edge].trigger, Trigger::Timeout(_)));
    shape.states[id.index()].timeouts = timeouts.zip(next..).collect();
    next + shape[id].timeouts.len()
}
