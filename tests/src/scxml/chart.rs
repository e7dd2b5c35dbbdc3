//! Translates a parsed document into a chart file, with a vocabulary to load it.

use super::{
    Markers,
    document::{Action, State, Transition},
    pool::POOL,
};
use hecs_fsm::{Chart, Cx, Done, History, Machine, debug::StateKind};
use hecs_fsm_file::{
    LoadError, Vocabulary,
    format::{self, ChartFile, Edge, Initial, Text},
};
use std::{collections::BTreeSet, mem::take, time::Duration};

/// The name of the [`Done`] message. No SCXML event has a space in its name.
const DONE: &str = "state done";

/// The machine that runs a case.
pub struct Scxml;

impl Machine for Scxml {
    /// The times at which a `<send>` falls due, so that the script can tick at each.
    type Context<'a> = BTreeSet<Duration>;
}

/// Builds the chart for a script that sends the events `sent`. With markers, its states take those
/// of [`POOL`] in document order.
pub fn build<'a>(
    root: &'a State,
    sent: impl Iterator<Item = &'a str>,
    markers: Markers,
) -> Result<Chart<Scxml>, LoadError> {
    let mut vocabulary = Vocabulary::new()
        .builder(|| Chart::builder().max_combinations(u64::MAX))
        .message_as::<Done>(DONE);
    let states = root.descendants();
    if markers == Markers::With {
        for (state, pooled) in states.iter().zip(POOL) {
            vocabulary = (pooled.add)(vocabulary, &state.id);
        }
    }
    let own = states.iter().flat_map(|state| state.actions()).chain(root.actions());
    let events = own.map(Action::event).chain(sent).collect();
    let mut translator = Translator { root, events, vocabulary, functions: 0 };
    let root = translator.state(root);
    let events = translator.events.iter().map(|&name| name.into()).collect();
    translator.vocabulary.build(&ChartFile { events, root, ..ChartFile::default() })
}

struct Translator<'a> {
    root: &'a State,
    /// Every event that the chart or the script can send.
    events: BTreeSet<&'a str>,
    vocabulary: Vocabulary<Scxml>,
    functions: usize,
}

impl Translator<'_> {
    fn state(&mut self, state: &State) -> format::State {
        let histories = state.histories.iter().map(|(id, depth, default)| {
            let Initial { to, run } = self.default_edge(default);
            (id.as_str().into(), format::History { deep: *depth == History::Deep, to, run })
        });
        format::State {
            history: histories.collect(),
            parallel: state.kind == Some(StateKind::Parallel),
            is_final: state.kind == Some(StateKind::Final),
            initial: state.initial.as_ref().map(|initial| self.default_edge(initial)),
            enter: self.actions(&state.on_entry),
            exit: self.actions(&state.on_exit),
            edges: state.transitions.iter().flat_map(|each| self.edges(state, each)).collect(),
            states: state.children.iter().map(|s| (s.id.as_str().into(), self.state(s))).collect(),
            ..format::State::default()
        }
    }

    fn default_edge(&mut self, transition: &Transition) -> Initial {
        let to = transition.targets.iter().map(|id| id.as_str().into()).collect();
        Initial { to, run: self.actions(&transition.actions) }
    }

    /// An edge for the transition's named events, and one for its `done.state` events.
    fn edges(&mut self, source: &State, transition: &Transition) -> Vec<Edge> {
        let Initial { mut to, run } = self.default_edge(transition);
        let parallel = exited_parallel(self.root, source, &transition.targets);
        to.extend(parallel.map(Text::from).filter(|parallel| !to.contains(parallel)));
        // Every edge gets a guard, as SCXML allows the shadowed edges that `build` refuses.
        let condition = transition.condition.clone();
        let guard = vec![self.guard(move |cx| {
            let is_in = |id: &str| cx.chart().find(id).is_some_and(|state| cx.is_in(state));
            condition.as_ref().is_none_or(|condition| condition.holds(&is_in))
        })];
        let edge = Edge { guard, run, reenter: !to.is_empty(), to, ..Edge::default() };

        let wanted = transition.events.clone();
        if wanted.is_empty() {
            return vec![Edge { always: true, ..edge }];
        }
        if describes(&wanted, "") {
            return vec![Edge { on_any: true, ..edge }];
        }
        let on = self.events.iter().filter(|name| describes(&wanted, name));
        let named = Edge { on: on.map(|&name| name.into()).collect(), ..edge.clone() };
        let mut done = Edge { on: vec![DONE.into()], ..edge };
        done.guard.push(self.guard(move |cx| {
            let name = |done: &Done| format!("done.state.{}", cx.chart().name(done.0));
            cx.message().is_ok_and(|done| describes(&wanted, &name(done)))
        }));
        [named, done].into_iter().filter(|edge| !edge.on.is_empty()).collect()
    }

    fn actions(&mut self, actions: &[Action]) -> Vec<format::Action> {
        let mut translated = Vec::new();
        for action in actions {
            let (event, none) = (Some(action.event().into()), format::Action::default());
            let &Action::Send(_, delay) = action else {
                translated.push(format::Action { raise: event, ..none });
                continue;
            };
            let after = humantime::format_duration(delay).to_string();
            let after = (!delay.is_zero()).then(|| after.as_str().into());
            let note = self.fresh_name();
            self.vocabulary = take(&mut self.vocabulary).action(&note, move |cx| {
                cx.context.insert(cx.clock.time().saturating_add(delay));
            });
            translated.extend([format::Action { send: event, after, ..none }, note.into()]);
        }
        translated
    }

    fn guard(&mut self, guard: impl Fn(&mut Cx<Scxml>) -> bool + Send + Sync + 'static) -> Text {
        let name = self.fresh_name();
        self.vocabulary = take(&mut self.vocabulary).guard(&name, guard);
        name
    }

    fn fresh_name(&mut self) -> Text {
        self.functions += 1;
        format!("function {}", self.functions).as_str().into()
    }
}

/// The outermost parallel state that SCXML exits for a transition although it holds the source and
/// every target. An edge exits it only if it names it.
fn exited_parallel<'a>(root: &'a State, source: &State, targets: &[String]) -> Option<&'a str> {
    let around = root.around(&source.id).filter(|_| !targets.is_empty())?;
    let holds_all = |state: &&State| targets.iter().all(|id| state.around(id).is_some());
    let common = around.into_iter().filter(holds_all);
    let outermost = common.take_while(|state| state.kind == Some(StateKind::Parallel)).last()?;
    Some(&outermost.id)
}

/// A descriptor matches the names that begin with its tokens. A final `.*` or `.` adds nothing.
fn describes(descriptors: &[String], name: &str) -> bool {
    descriptors.iter().map(|text| text.trim_end_matches('*').trim_end_matches('.')).any(|prefix| {
        let is_whole = |rest: &str| rest.is_empty() || rest.starts_with('.');
        prefix.is_empty() || name.strip_prefix(prefix).is_some_and(is_whole)
    })
}
