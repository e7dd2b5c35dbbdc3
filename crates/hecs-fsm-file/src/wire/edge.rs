//! Edges.

use super::{Wiring, lookup::Given, trigger::Trigger};
use crate::{
    format::{Action, Edge, Text},
    vocabulary::words::{OpenEdge, OpenState},
};
use hecs_fsm::Machine;

impl<'a, M: Machine> Wiring<'a, M> {
    pub(super) fn edge(&mut self, state: &mut OpenState<'_, M>, source: &'a str, edge: &'a Edge) {
        let (near, before) = (self.report.near, self.report.count);
        self.report.near = address_of(edge).or(near);
        if edge.stored_as.is_some() && edge.after_computed.is_none() {
            self.report.fields("only an `after_computed` edge can have `stored_as`");
        }
        let period = edge.every.as_ref().and_then(|text| self.duration(text));
        for trigger in self.triggers(edge) {
            let given = trigger.as_ref().map_or(Given::Unknown, Trigger::given);
            let guards =
                edge.guard.iter().filter_map(|name| Some((name, self.guard(name, given)?)));
            let guards: Vec<_> = guards.collect();
            let actions = self.actions(&edge.run, given);
            let route = self.route(edge, given);
            let Some(trigger) = trigger.filter(|_| self.report.count == before) else {
                // The edge may have been the only one to bring a target's data.
                let supplied = edge.to.iter().chain(&edge.push).filter(|_| edge.with.is_some());
                let targets = supplied.chain(&edge.hand_to);
                self.incomplete.extend(targets.map(|target| &**target));
                continue;
            };
            if let Trigger::Message(name, word) = trigger {
                self.last_edges.insert((source, &word.shown), name.address);
            }
            let label = edge.label.as_deref().map(String::from).or_else(|| {
                let tests = edge.guard.iter().chain(&edge.with);
                Some(tests.fold(trigger.label()?, |label, test| format!("{label} [{}]", &**test)))
            });
            trigger.open(state, &mut |mut open| {
                for (name, guard) in guards.iter().cloned() {
                    open = open.guard(move |cx| guard(cx)).test_name(name);
                }
                open = actions.iter().fold(open, |open, action| action.add_to(open));
                open = route.add_to(open);
                open = period.into_iter().fold(open, OpenEdge::every);
                open = label.iter().fold(open, |open, label| open.label(label));
                open = edge.stored_as.iter().fold(open, |open, name| open.stored_as(name));
                open = if edge.reenter { open.reenter() } else { open };
                if edge.forced {
                    open.forced();
                }
            });
        }
        self.report.near = near;
    }

    /// An initial edge, or a history's.
    pub(super) fn default_edge(&mut self, open: OpenEdge<'_, M>, to: &[Text], run: &[Action]) {
        let actions = self.actions(run, Given::Nothing);
        let open = actions.iter().fold(open, |open, action| action.add_to(open));
        if self.check_targets(to) {
            to.iter().fold(open, |open, target| open.to_named(target));
        }
    }
}

/// Where the first of the edge's main names is.
fn address_of(edge: &Edge) -> Option<usize> {
    let single = [&edge.after, &edge.after_computed, &edge.when, &edge.every, &edge.hand_to];
    let lists = [&edge.on, &edge.guard, &edge.to, &edge.push];
    let calls = edge.run.iter().flat_map(|action| [&action.call, &action.raise, &action.send]);
    let texts = single.into_iter().chain(calls).flatten().chain(lists.into_iter().flatten());
    texts.filter_map(|text| text.address).min()
}
