//! Edges as text.

use super::{History, Motion, Shape, Target, Trigger};
use crate::base::{EdgeIx, Kind, Short};
use alloc::{format, string::String};

impl Shape {
    /// A message type's name, or a value's text.
    pub fn kind_text(&self, kind: Kind) -> String {
        let info = &self[kind];
        info.value.as_ref().map_or_else(|| format!("{}", Short(info.key.name)), |v| v.text.clone())
    }

    /// What sets an edge off.
    pub fn trigger_text(&self, edge: EdgeIx) -> String {
        let edge = &self[edge];
        match edge.trigger {
            Trigger::Message(kind) => self.kind_text(kind),
            Trigger::AnyMessage => "any message".into(),
            Trigger::Timeout(Some(delay)) => format!("after {delay}"),
            Trigger::Timeout(None) => "after a computed delay".into(),
            Trigger::Polled => {
                edge.period.map_or("when".into(), |period| format!("every {period}"))
            }
            Trigger::Immediate => "always".into(),
            Trigger::Default => "default".into(),
        }
    }

    /// What sets an edge off and how it moves.
    pub fn label(&self, ix: EdgeIx) -> String {
        let edge = &self[ix];
        let mut label = edge.label.clone().unwrap_or_else(|| {
            let tests = edge.tests.iter().map(|name| format!(" [{name}]"));
            self.trigger_text(ix) + &tests.collect::<String>()
        });
        let remembers = |depth| {
            edge.targets.iter().any(|target| match *target {
                Target::History(index) => self.histories[index].depth == depth,
                Target::State(_) => false,
            })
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
