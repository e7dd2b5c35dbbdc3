//! Joining the routes of one step into the lists that the engine runs through.

use super::{Call, Hop, Needs, Plan, SetId, Sets, Way, route::Route};
use crate::{
    Done, StateId, StateKind,
    chart::{Moment, Shape, Trigger},
    moves::Relabel,
};
use alloc::vec::Vec;
use core::{any::TypeId, cmp::Reverse};

pub(super) fn assemble(shape: &Shape, sets: &mut Sets, from: SetId, routes: &[Route]) -> Plan {
    let exits =
        routes.iter().flat_map(|route| route.exits.iter().map(|&state| (state, route.leaving)));
    let mut exits: Vec<_> = exits.collect();
    exits.sort_by_key(|exit| Reverse(exit.0));
    let entries =
        routes.iter().flat_map(|route| route.entries.iter().map(|&state| (state, route.arriving)));
    let mut entries: Vec<_> = entries.collect();
    entries.sort_by_key(|entry| entry.0);

    let before = sets[from].to_vec();
    let mut active = before.clone();
    active.retain(|state| exits.iter().all(|exit| exit.0 != *state));
    active.extend(entries.iter().map(|entry| entry.0));
    active.sort();

    let mut remembers = Vec::new();
    for &(state, moment) in &exits {
        if let (Some(word), Moment::Exit) = (shape[state].history_word, moment) {
            let inside = before.iter().copied().filter(|&inner| shape.encloses(state, inner));
            remembers.push((word, sets.intern(&inside.collect::<Vec<_>>())));
        }
    }
    let pushing =
        routes.iter().filter(|route| route.leaving == Moment::Suspend && !route.exits.is_empty());
    let pushes: Vec<_> = pushing.map(|route| sets.intern(&route.exits)).collect();
    let popping = routes.iter().filter(|route| route.arriving == Moment::Resume);
    let pops: Vec<_> = popping.filter_map(|route| route.domain).collect();
    let holdable = routes.iter().filter(|route| !route.way.ignores_holds(shape));
    let holders =
        holdable.flat_map(|route| route.exits.iter().rev()).filter(|&&state| shape[state].holds);
    let edges = routes.chunk_by(|a, b| a.way == b.way).filter_map(|same| same[0].way.edge());
    let first_leaf = active.iter().copied().find(|&state| shape.is_leaf(state));
    // Unwinding only passes through the suspended states on the way to their exit.
    let unwinds = routes.iter().any(|route| matches!(route.way, Way::Unwind(_)));
    let touches_record = !(remembers.is_empty() && pushes.is_empty() && pops.is_empty())
        || exits.iter().any(|exit| !shape[exit.0].timeouts.is_empty())
        || entries.iter().any(|entry| shape[entry.0].entered_word.is_some());

    let plan = Plan {
        from,
        to: sets.intern(&active),
        hops: routes.iter().map(|route| hop(shape, route)).collect(),
        before: exits.iter().filter_map(|&exit| hooks(shape, exit)).collect(),
        actions: edges.filter(|&edge| shape[edge].acts).collect(),
        after: if unwinds { Vec::new() } else { calls_after(shape, routes, &entries, &active) },
        relabel: Relabel::new(shape, &exits, &entries),
        leaf: entries.iter().copied().find(|entry| Some(entry.0) == first_leaf && !unwinds),
        holders: holders.copied().collect(),
        pops_empty_stack: routes.iter().any(|route| route.pops_empty_stack),
        needs: Needs::default(),
        remembers,
        pushes,
        pops,
        exits,
        entries,
    };
    Plan { needs: Needs::of(&plan, touches_record, has_immediate_edge(shape, &active)), ..plan }
}

fn hop(shape: &Shape, route: &Route) -> Hop {
    let leaf_in = |states: &[StateId], preferred| {
        let mut leaves = states.iter().copied().filter(|&state| shape.is_leaf(state));
        leaves.clone().find(|&leaf| shape.contains(preferred, leaf)).or(leaves.next())
    };
    Hop {
        way: route.way,
        domain: route.domain,
        from: leaf_in(&route.exits, route.way.source(shape)),
        to: leaf_in(&route.entries, route.aim),
    }
}

fn hooks(shape: &Shape, (state, moment): (StateId, Moment)) -> Option<Call> {
    shape[state].hooked[moment as usize].then_some(Call::Hooks(state, moment))
}

fn calls_after(
    shape: &Shape,
    routes: &[Route],
    entries: &[(StateId, Moment)],
    active: &[StateId],
) -> Vec<Call> {
    let mut calls = Vec::new();
    let defaults = routes.iter().flat_map(|route| route.defaults.iter().copied());
    let defaults = defaults.filter(|&edge| shape[edge].acts);
    let is_entered = |state| entries.iter().any(|entry| entry.0 == state);
    calls.extend(
        defaults.clone().filter(|&edge| !is_entered(shape[edge].source)).map(Call::Actions),
    );

    let done = shape.kind(TypeId::of::<Done>());
    let wants_done = shape.edges.iter().any(|edge| edge.takes(done));
    for (index, &(state, moment)) in entries.iter().enumerate() {
        calls.extend(hooks(shape, (state, moment)));
        if moment == Moment::Resume {
            continue;
        }
        calls.extend(shape[state].timeouts.iter().map(|&(edge, word)| Call::Arm(edge, word)));
        calls.extend(
            defaults.clone().filter(|&edge| shape[edge].source == state).map(Call::Actions),
        );
        if wants_done && shape[state].kind == StateKind::Final {
            let parent = shape[state].parent;
            // A parallel state is done with the last of its regions to be entered.
            let completed = shape.lineage(parent).skip(1).take_while(|&outer| {
                shape[outer].kind == StateKind::Parallel
                    && is_done(shape, active, outer)
                    && !entries[index + 1..].iter().any(|later| shape.contains(outer, later.0))
            });
            calls.extend(
                [parent].into_iter().chain(completed).filter_map(StateId::declared).map(Call::Done),
            );
        }
    }
    calls
}

fn is_done(shape: &Shape, active: &[StateId], state: StateId) -> bool {
    let mut children = shape[state].children.iter();
    match shape[state].kind {
        StateKind::Parallel => children.all(|&region| is_done(shape, active, region)),
        _ => children.any(|child| shape[*child].kind == StateKind::Final && active.contains(child)),
    }
}

fn has_immediate_edge(shape: &Shape, states: &[StateId]) -> bool {
    let mut edges = states.iter().flat_map(|&state| &shape[state].edges);
    edges.any(|&edge| shape[edge].trigger == Trigger::Immediate)
}
