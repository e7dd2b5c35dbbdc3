//! Declares a file's states through the builder, with the vocabulary's types and functions.
//!
//! Whatever has a mistake is reported and left out, so that one pass finds them all.

mod action;
mod edge;
mod lookup;
mod route;
mod state;
mod trigger;

use crate::{
    error::MistakeKind,
    event::NamedEvent,
    format::{State, Text},
    report::Report,
    vocabulary::{
        Vocabulary,
        words::{MarkerWord, MessageWord, Type},
    },
};
use hecs_fsm::{Chart, Machine, build::ChartFault};
use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

/// What the builder calls the root.
const ROOT: &str = "(root)";

struct Wiring<'a, M: Machine> {
    vocabulary: &'a Vocabulary<M>,
    events: &'a BTreeMap<&'a str, MessageWord<M>>,
    /// The states and histories, which edges can lead to.
    targets: BTreeMap<&'a str, Target<'a, M>>,
    /// The states that lack something because of a mistake. What the builder says of them would
    /// mislead.
    incomplete: BTreeSet<&'a str>,
    /// The state that each marker has been given to.
    marked: BTreeMap<Type, &'a str>,
    /// By state and message, where the last edge for it is.
    last_edges: BTreeMap<(&'a str, &'a str), Option<usize>>,
    report: &'a mut Report,
}

struct Target<'a, M: Machine> {
    address: Option<usize>,
    marker: Option<&'a MarkerWord<M>>,
    stored_as: Option<&'a Text>,
}

/// The chart lacks whatever `report` has been told of.
pub(crate) fn wire<M: Machine>(
    vocabulary: &Vocabulary<M>,
    event_names: &[Text],
    root: &State,
    report: &mut Report,
) -> Option<Chart<M>> {
    report.near = None;
    for (what, name) in &vocabulary.repeated {
        report.duplicate(what, &name.as_str().into());
    }
    let mut events = BTreeMap::new();
    for name in event_names {
        if vocabulary.messages.contains_key(&**name) {
            report.misfit(name, "is one of the game's messages, so it cannot be an event too");
        } else if events.insert(&**name, MessageWord::value(NamedEvent::new(&**name))).is_some() {
            report.duplicate("event", name);
        }
    }
    let mut wiring = Wiring {
        vocabulary,
        events: &events,
        targets: BTreeMap::new(),
        incomplete: BTreeSet::new(),
        marked: BTreeMap::new(),
        last_edges: BTreeMap::new(),
        report,
    };
    wiring.list_targets(root);
    let built = vocabulary.begin().root(|open| wiring.root(open, root)).build();
    built.map_err(|error| error.faults.into_iter().for_each(|fault| wiring.add_fault(fault))).ok()
}

impl<'a, M: Machine> Wiring<'a, M> {
    fn list_targets(&mut self, parent: &'a State) {
        for (name, _) in &parent.history {
            self.add_target(name, Target { address: name.address, marker: None, stored_as: None });
        }
        for (name, state) in &parent.states {
            let marker = self.vocabulary.markers.get(&**state.marker.as_ref().unwrap_or(name));
            let marker = marker.filter(|_| !state.unmarked);
            let stored_as = state.stored_as.as_ref();
            self.add_target(name, Target { address: name.address, marker, stored_as });
            self.list_targets(state);
        }
    }

    fn add_target(&mut self, name: &'a Text, target: Target<'a, M>) {
        if name.trim().is_empty() {
            self.report.add(name.address, MistakeKind::Fields("a state needs a name"));
        }
        if self.targets.insert(name, target).is_some() {
            self.report.duplicate("state", name);
            self.incomplete.insert(name);
        }
    }

    fn add_fault(&mut self, fault: ChartFault) {
        let state = match &fault {
            ChartFault::DuplicateState { state }
            | ChartFault::DuplicateName { name: state }
            | ChartFault::UnknownTarget { state, .. }
            | ChartFault::ShadowedEdge { state, .. }
            | ChartFault::SharedData { states: [_, state], .. }
            | ChartFault::Contradiction { state, .. } => Some(state),
            ChartFault::ImmediateCycle { states }
            | ChartFault::TooManyCombinations { regions: states, .. } => states.first(),
            _ => None,
        };
        let is_incomplete = |state: &Arc<str>| self.incomplete.contains(&**state);
        let is_misleading = match &fault {
            ChartFault::ImmediateCycle { states } => states.iter().any(is_incomplete),
            _ => state.is_some_and(is_incomplete),
        };
        if !is_misleading {
            let edge = match &fault {
                ChartFault::ShadowedEdge { state, trigger } => {
                    self.last_edges.get(&(&**state, &**trigger)).copied().flatten()
                }
                _ => None,
            };
            let address = edge.or_else(|| self.address_of(state?));
            self.report.near = None;
            self.report.add(address, MistakeKind::Chart(fault));
        }
    }

    /// Where the state with this name, or else this stored name, is declared.
    fn address_of(&self, name: &str) -> Option<usize> {
        let mut stored = self.targets.values().filter_map(|target| target.stored_as);
        match self.targets.get(name) {
            Some(target) => target.address,
            None => stored.rfind(|stored| &***stored == name)?.address,
        }
    }
}
