//! States.

use super::{ROOT, Wiring, lookup::Given};
use crate::{
    format::{State, System, Text},
    vocabulary::{
        set_period,
        words::{Erased, Function, MarkerWord, OpenState},
    },
};
use hecs_fsm::{History, Machine};

impl<'a, M: Machine> Wiring<'a, M> {
    pub(super) fn root(&mut self, open: &mut OpenState<'_, M>, root: &'a State) {
        self.report.near = None;
        for text in [&root.marker, &root.data, &root.stored_as].into_iter().flatten() {
            self.report.misfit(text, "is for a state: the root has no marker, data or name");
        }
        self.contents(open, ROOT, root);
    }

    fn child(&mut self, parent: &mut OpenState<'_, M>, name: &'a Text, state: &'a State) {
        let before = self.report.count;
        self.report.near = name.address.or(self.report.near);
        let marker = self.marker(name, state);
        let is_marker_known = self.report.count == before;
        let data = state.data.as_ref().and_then(|data| self.data(data, marker, is_marker_known));
        if self.report.count > before {
            self.incomplete.insert(name);
        }
        let mut declare = |open: &mut OpenState<'_, M>| {
            open.name(name);
            if let Some(stored) = &state.stored_as {
                open.stored_as(stored);
            }
            self.contents(open, name, state);
        };
        match marker {
            Some(marker) => (marker.declare)(parent, data, &mut declare),
            None => _ = parent.unmarked(name, declare),
        }
    }

    fn marker(&mut self, name: &'a Text, state: &State) -> Option<&'a MarkerWord<M>> {
        let markers = &self.vocabulary.markers;
        if state.unmarked {
            if state.marker.is_some() {
                self.report.fields("a state can have only one of `marker` and `unmarked`");
            }
            return None;
        }
        let found = markers.get(&**state.marker.as_ref().unwrap_or(name));
        match (found, &state.marker) {
            (Some(word), _) => {
                if let Some(other) = self.marked.insert(word.marker, name) {
                    let reason = format!("has the marker of `{other}`: each state needs its own");
                    self.report.misfit(name, reason);
                    return None;
                }
            }
            (None, Some(named)) => {
                self.report.unknown("marker", named, markers.keys().map(|k| &**k))
            }
            (None, None) => self.check_spelling(name),
        }
        found
    }

    /// A state whose name is misspelt would silently lose its marker.
    fn check_spelling(&mut self, name: &Text) {
        let is_used = |word: &MarkerWord<M>| {
            self.targets
                .values()
                .any(|target| target.marker.is_some_and(|m| m.marker == word.marker))
        };
        let markers = &self.vocabulary.markers;
        if let Some((0..=1, nearest)) = self.report.nearest(name, markers.keys().map(|k| &**k))
            && !is_used(&markers[nearest])
        {
            let reason = format!(
                "would have no marker; did you mean `{nearest}`? If not, add `unmarked: true`"
            );
            self.report.misfit(name, reason);
        }
    }

    fn data(
        &mut self,
        name: &Text,
        marker: Option<&MarkerWord<M>>,
        is_marker_known: bool,
    ) -> Option<&'a Erased> {
        let (build, data) =
            self.function("data builder", name, Given::Nothing, |function| match function {
                Function::Data(build, data) => Some((build.as_ref(), *data)),
                _ => None,
            })?;
        let reason = match marker {
            Some(word) if word.data == data => return Some(build),
            Some(word) => format!("builds a `{data}`, which `{}` does not own", word.marker),
            None if is_marker_known => "builds data, but a state with no marker owns none".into(),
            None => return None,
        };
        self.report.misfit(name, reason);
        None
    }

    fn contents(&mut self, open: &mut OpenState<'_, M>, name: &'a str, state: &'a State) {
        let (near, before) = (self.report.near, self.report.count);
        self.structure(open, state);
        self.hooks(&state.enter).for_each(|hook| _ = open.enter(move |cx| hook(cx)));
        self.hooks(&state.exit).for_each(|hook| _ = open.exit(move |cx| hook(cx)));
        self.hooks(&state.suspend).for_each(|hook| _ = open.suspend(move |cx| hook(cx)));
        self.hooks(&state.resume).for_each(|hook| _ = open.resume(move |cx| hook(cx)));
        self.waiting(open, state);
        state.systems.iter().for_each(|system| self.system(open, system));
        state.edges.iter().for_each(|edge| self.edge(open, name, edge));
        if self.report.count > before {
            self.incomplete.insert(name);
        }
        for (name, child) in &state.states {
            self.report.near = near;
            self.child(open, name, child);
        }
    }

    fn structure(&mut self, open: &mut OpenState<'_, M>, state: &State) {
        match (state.parallel, state.is_final) {
            (true, true) => self.report.fields("a state cannot be both `parallel` and `final`"),
            (true, false) => _ = open.parallel(),
            (false, true) => _ = open.final_state(),
            (false, false) => {}
        }
        if state.ignore_pace {
            open.ignore_pace();
        }
        if let Some(initial) = &state.initial {
            self.default_edge(open.initial(), &initial.to, &initial.run);
        }
        for (name, history) in &state.history {
            let depth = if history.deep { History::Deep } else { History::Shallow };
            self.default_edge(open.history_named(name, depth), &history.to, &history.run);
        }
    }

    fn waiting(&mut self, open: &mut OpenState<'_, M>, state: &State) {
        for busy in state.hold_while.iter().filter_map(|name| self.guard(name, Given::Nothing)) {
            open.hold_while(move |cx| busy(cx));
        }
        if let Some(delay) = state.hold_for.as_ref().and_then(|text| self.duration(text)) {
            open.hold_for(delay);
        }
        for word in state.defer.iter().filter_map(|name| self.message(name)) {
            (word.defer)(open);
        }
    }

    fn system(&mut self, open: &mut OpenState<'_, M>, System { run, every }: &System) {
        let period = every.as_ref().and_then(|text| self.duration(text));
        let runs = |function: &'a Function<M>| {
            matches!(function, Function::System(_) | Function::Action(_)).then_some(function)
        };
        match self.function("system", run, Given::Nothing, runs) {
            Some(Function::System(declare)) => declare(open, period),
            Some(Function::Action(hook)) => {
                let hook = hook.clone();
                set_period(open.update(move |cx| hook(cx)), period);
            }
            _ => {}
        }
    }
}
