//! Declares a parsed document through the library's builder.

use super::{
    document::{Action, State, Transition},
    pool::{POOL, Pooled},
};
use hecs_fsm::{
    BuildError, Chart, Cx, Done, EdgeBuilder, Machine, StateBuilder, build::Untyped,
    debug::StateKind,
};
use std::{collections::BTreeSet, slice::Iter, time::Duration};

/// The machine that runs a case.
pub struct Scxml;

impl Machine for Scxml {
    /// The times at which a `<send>` falls due, so that the script can tick at each.
    type Context<'a> = BTreeSet<Duration>;
}

/// An SCXML event, by name.
pub struct Event(pub String);

/// Builds the chart. Its states take the markers of [`POOL`] in document order.
pub fn build(root: &State) -> Result<Chart<Scxml>, BuildError> {
    Chart::builder().root(|builder| declare(builder, root, &mut POOL.iter())).build()
}

fn declare(builder: &mut StateBuilder<Scxml>, state: &State, pool: &mut Iter<Pooled>) {
    match state.kind {
        Some(StateKind::Parallel) => _ = builder.parallel(),
        Some(StateKind::Final) => _ = builder.final_state(),
        _ => {}
    }
    if !state.on_entry.is_empty() {
        builder.enter(perform(&state.on_entry));
    }
    if !state.on_exit.is_empty() {
        builder.exit(perform(&state.on_exit));
    }
    if let Some(initial) = &state.initial {
        lead(builder.initial(), initial);
    }
    for (id, depth, default) in &state.histories {
        lead(builder.history_named(id, *depth), default);
    }
    for transition in &state.transitions {
        let edge = if transition.events.is_empty() { builder.always() } else { builder.on_any() };
        // Every edge gets a guard, as SCXML allows the shadowed edges that `build` refuses.
        let edge = edge.guard(is_enabled(transition));
        lead(if transition.targets.is_empty() { edge } else { edge.reenter() }, transition);
    }
    for child in &state.children {
        let pooled = pool.next().expect("parsing refuses more states than the pool has");
        builder.state_named(&child.id, (pooled.marker)(), |builder| declare(builder, child, pool));
    }
}

fn lead(edge: EdgeBuilder<Scxml, Untyped>, transition: &Transition) {
    let edge = transition.targets.iter().fold(edge, |edge, target| edge.to_named(target));
    if !transition.actions.is_empty() {
        edge.run(perform(&transition.actions));
    }
}

fn is_enabled(transition: &Transition) -> impl Fn(&mut Cx<Scxml>) -> bool + use<> {
    let (events, condition) = (transition.events.clone(), transition.condition.clone());
    move |cx| {
        let is_in = |id: &str| cx.chart().find(id).is_some_and(|state| cx.is_in(state));
        let is_wanted = |name: String| events.iter().any(|wanted| describes(wanted, &name));
        (events.is_empty() || event_name(cx).is_some_and(is_wanted))
            && condition.as_ref().is_none_or(|condition| condition.holds(&is_in))
    }
}

fn event_name(cx: &Cx<Scxml>) -> Option<String> {
    match cx.message::<Done>() {
        Ok(&Done(state)) => Some(format!("done.state.{}", cx.chart().name(state))),
        Err(_) => cx.message::<Event>().ok().map(|event| event.0.clone()),
    }
}

/// A descriptor matches the names that begin with its tokens. A final `.*` or `.` adds nothing.
fn describes(descriptor: &str, name: &str) -> bool {
    let prefix = descriptor.trim_end_matches('*').trim_end_matches('.');
    prefix.is_empty()
        || name.strip_prefix(prefix).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

fn perform(actions: &[Action]) -> impl Fn(&mut Cx<Scxml>) + use<> {
    let actions = actions.to_vec();
    move |cx| {
        for action in actions.iter().cloned() {
            match action {
                Action::Raise(name) => cx.raise(Event(name)),
                Action::Send(name, delay) => {
                    if delay.is_zero() {
                        cx.mail.send(cx.entity, Event(name));
                    } else {
                        cx.mail.send_after(cx.entity, delay, Event(name));
                    }
                    cx.context.insert(cx.clock.time().saturating_add(delay));
                }
            }
        }
    }
}
