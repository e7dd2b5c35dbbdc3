//! Whether game code could have a say in a step. Such a step is taken alone, after all before it.
//!
//! The answers may err towards yes. They follow from the chart alone, and so do the rounds.

use super::{Shape, Trigger, Way};
use crate::base::{Kind, StateIx};

impl Shape {
    /// For a message of this kind, or with none for the immediate edges.
    pub fn search_asks(&self, active: &[StateIx], kind: Option<Kind>) -> bool {
        let mut edges = active.iter().flat_map(|&state| &self[state].edges);
        edges.any(|&edge| {
            kind.map_or(self[edge].trigger == Trigger::Immediate, |kind| self.takes(edge, kind))
                && self.way_asks(active, Way::Edge(edge))
        })
    }

    pub fn way_asks(&self, active: &[StateIx], way: Way) -> bool {
        let edge = way.edge().map(|edge| &self[edge]);
        let builds_around = |target: StateIx| {
            let top = self.lineage(target).take_while(|state| !active.contains(state)).last();
            let top = top.unwrap_or(target);
            self.states[top.index()..=self[top].last.index()].iter().any(|state| state.builds)
        };
        let builds = match way {
            Way::Request { to, .. } | Way::Force(to) | Way::Start(to) => builds_around(to),
            _ => edge.is_some_and(|edge| {
                edge.targets.iter().any(|&target| builds_around(self.anchor(target)))
                    || (edge.reenter && builds_around(edge.source))
            }),
        };
        builds
            || edge.is_some_and(|edge| edge.asks())
            || (way.heeds_holds(self) && active.iter().any(|&state| self[state].holds))
    }
}
