//! A chart's structure as plain values, for diagrams and inspectors.

use super::{Chart, History, Motion, Shape, StateKind, Target, Trigger};
use crate::{EdgeId, Machine, StateId, marker::Short};
use alloc::{format, string::String, vec::Vec};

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
        shape.ids().skip(1).map(|id| StateInfo {
            id,
            name: &shape[id].name,
            parent: shape[id].parent.declared(),
            kind: shape[id].kind,
            initial: shape.is_initial(id),
        })
    }

    /// Every edge, in order of declaration.
    pub fn edges(&self) -> impl Iterator<Item = EdgeInfo> {
        (0..self.shape.edges.len()).filter_map(|index| self.edge(EdgeId(index as u32)))
    }

    /// Describes an edge of this chart.
    pub fn edge(&self, id: EdgeId) -> Option<EdgeInfo> {
        let edge = self.shape.edges.get(id.index())?;
        let targets =
            edge.targets.iter().filter_map(|&target| self.shape.anchor(target).declared());
        (edge.trigger != Trigger::Default).then(|| EdgeInfo {
            id,
            source: edge.source.declared(),
            targets: targets.collect(),
            label: self.shape.label(id),
        })
    }
}

impl Shape {
    pub(crate) fn is_initial(&self, state: StateId) -> bool {
        let parent = &self[self[state].parent];
        match parent.initial {
            _ if parent.kind == StateKind::Parallel => true,
            Some(edge) => self[edge].targets.iter().any(|&target| self.leads_into(target, state)),
            None => parent.children[0] == state,
        }
    }

    /// Whether a target enters `state` when nothing is remembered.
    fn leads_into(&self, target: Target, state: StateId) -> bool {
        match target {
            Target::State(target) => self.contains(state, target),
            Target::History(index) => {
                let defaults = &self[self.histories[index].default].targets;
                defaults.iter().any(|&target| self.leads_into(target, state))
            }
        }
    }

    /// What sets an edge off.
    pub(crate) fn trigger_text(&self, id: EdgeId) -> String {
        let edge = &self[id];
        match (edge.trigger, &edge.value) {
            (_, Some(value)) => value.text.clone(),
            (Trigger::Message(kind), _) => {
                format!("{}", Short(self.message_name(kind).unwrap_or("?")))
            }
            (Trigger::AnyMessage, _) => "any message".into(),
            (Trigger::Timeout(Some(delay)), _) => format!("after {delay}"),
            (Trigger::Timeout(None), _) => "after a computed delay".into(),
            (Trigger::Polled, _) => {
                edge.period.map_or("when".into(), |period| format!("every {period}"))
            }
            (Trigger::Immediate, _) => "always".into(),
            (Trigger::Default, _) => "default".into(),
        }
    }

    fn label(&self, id: EdgeId) -> String {
        let edge = &self[id];
        let mut label = edge.label.clone().unwrap_or_else(|| {
            let tests = edge.tests.iter().map(|name| match name.ends_with("{{closure}}") {
                true => " [guard]".into(),
                false => format!(" [{}]", Short(name)),
            });
            self.trigger_text(id) + &tests.collect::<String>()
        });
        let remembers = |depth| {
            let is_history = |target: &Target| matches!(*target, Target::History(i) if self.histories[i].depth == depth);
            edge.targets.iter().any(is_history)
        };
        let notes = [
            (edge.motion == Motion::Push, " (push)"),
            (edge.motion == Motion::Pop, " (pop)"),
            (edge.motion == Motion::Computed, " (computed target)"),
            (remembers(History::Shallow), " (history)"),
            (remembers(History::Deep), " (deep history)"),
            (edge.reenter, " (re-enter)"),
            (edge.forced, " (forced)"),
        ];
        label.extend(notes.into_iter().filter_map(|(applies, note)| applies.then_some(note)));
        label
    }
}
