//! Which edges a step takes: SCXML's selection, with deferral and holds.

use super::{Actor, Occasion, Waiting, Way, route::Route};
use crate::{
    mind::Message,
    spec::{EdgeIx, Hold, Motion, ROOT, StateIx, Trigger},
};
use hecs_fsm::{Cause, FaultKind};
use std::time::Duration;

#[derive(Clone, Copy, PartialEq)]
pub enum Outcome {
    /// No edge was open.
    Refused,
    Held,
    /// An edge was open, but had nothing to do.
    Idle,
    /// An edge was taken and left the states as they were.
    Acted,
    Changed,
}

impl Actor<'_> {
    pub(super) fn source(&self, way: Way) -> StateIx {
        match way {
            Way::Edge(edge) => self.spec.edges[edge].source,
            Way::Request(from, _) => from,
            Way::Force(_) => ROOT,
        }
    }

    pub(super) fn receive(&mut self, message: Message) -> Outcome {
        self.occasion = Occasion { message: Some(message), ..Cause::Message.into() };
        let (mut routes, mut deferred) = (Vec::new(), false);
        for leaf in self.leaves() {
            for state in self.spec.lineage(leaf) {
                let mut edges = self.spec.states[state].edges.iter().copied();
                if let Some(edge) = edges.find(|&e| self.wants(e, message) && self.is_open(e)) {
                    routes.push(self.route(Way::Edge(edge)));
                    break;
                }
                let defers = self.spec.states[state].defers;
                if matches!(message, Message::Note(kind, _) if Some(kind) == defers) {
                    deferred = true;
                    break;
                }
            }
        }
        if deferred && routes.is_empty() {
            self.wait(Waiting::Deferred(message));
        }
        self.step(routes)
    }

    pub(super) fn take_immediate(&mut self) -> Outcome {
        self.occasion = Occasion { lateness: self.occasion.lateness, ..Cause::Immediate.into() };
        let first_open = |state: StateIx| {
            let mut edges = self.spec.states[state].edges.iter().copied();
            edges.find(|&e| self.spec.edges[e].trigger == Trigger::Immediate && self.is_open(e))
        };
        let from_leaf = |leaf| {
            let open = self.spec.lineage(leaf).filter_map(first_open);
            open.map(|edge| self.route(Way::Edge(edge))).find(|route| !self.is_idle(route))
        };
        let routes = self.leaves().into_iter().filter_map(from_leaf).collect();
        self.step(routes)
    }

    /// Tries one given way: a timeout, a condition, a request, or something that was held.
    pub(super) fn attempt(&mut self, way: Way, occasion: Occasion) -> Outcome {
        self.occasion = occasion;
        if !self.is_in(self.source(way)) || matches!(way, Way::Edge(edge) if !self.is_open(edge)) {
            return Outcome::Refused;
        }
        let route = self.route(way);
        if self.is_idle(&route) { Outcome::Idle } else { self.step(vec![route]) }
    }

    /// The guard of a held way is asked only on release.
    pub(super) fn release(&mut self, way: Way, occasion: Occasion) -> Outcome {
        self.occasion = occasion;
        if self.hold(&self.route(way)) { Outcome::Held } else { self.attempt(way, occasion) }
    }

    fn wants(&self, edge: EdgeIx, message: Message) -> bool {
        let edge = &self.spec.edges[edge];
        match (edge.trigger, message) {
            (Trigger::AnyMessage, _) => true,
            (Trigger::Note(wanted), Message::Note(kind, _)) => wanted == kind,
            (Trigger::Value(wanted), Message::Note(0, value)) => wanted == value,
            (Trigger::Done, Message::Done(state)) => state == edge.source,
            _ => false,
        }
    }

    fn is_open(&self, edge: EdgeIx) -> bool {
        let trigger = self.spec.edges[edge].trigger;
        !self.spec.edges[edge].guarded || self.mind.guard(edge, trigger, self.now.ticks)
    }

    /// A condition or immediate edge that merely stays true is not taken again.
    fn is_idle(&self, route: &Route) -> bool {
        matches!(self.occasion.cause, Cause::Condition | Cause::Immediate)
            && !route.targets.is_empty()
            && route.domains.is_empty()
    }

    fn step(&mut self, mut routes: Vec<Route>) -> Outcome {
        if routes.is_empty() {
            return Outcome::Refused;
        }
        routes = self.without_conflicts(routes);
        routes.retain(|route| !self.hold(route));
        if routes.is_empty() {
            return Outcome::Held;
        }
        let empty_pops = routes.iter().filter(|route| self.pops_nothing(route)).count();
        self.sight.faults.extend(vec![FaultKind::EmptyStack; empty_pops]);
        self.transition(&routes);
        let stays = routes.iter().all(|route| route.domains.is_empty());
        if stays { Outcome::Acted } else { Outcome::Changed }
    }

    /// SCXML's `removeConflictingTransitions`.
    fn without_conflicts(&self, routes: Vec<Route>) -> Vec<Route> {
        let (mut seen, mut kept) = (Vec::new(), Vec::<Route>::new());
        for route in routes {
            if seen.contains(&route.way) {
                continue;
            }
            seen.push(route.way);
            let conflicts = |other: &Route| other.exits.iter().any(|s| route.exits.contains(s));
            let yields =
                |other: &Route| self.spec.encloses(self.source(other.way), self.source(route.way));
            if kept.iter().filter(|other| conflicts(other)).all(yields) {
                kept.retain(|other| !conflicts(other));
                kept.push(route);
            }
        }
        kept
    }

    /// Puts the way aside if a state that it would leave is holding, and tells whether it did.
    fn hold(&mut self, route: &Route) -> bool {
        let forced = match route.way {
            Way::Edge(edge) => self.spec.edges[edge].forced,
            Way::Request(..) => false,
            Way::Force(_) => true,
        };
        let is_held = !forced && route.exits.iter().any(|&state| self.is_holding(state));
        // Each message waits, but a condition is polled again and any other way waits only once.
        let is_same = |waiting: &Waiting| matches!(waiting, Waiting::Held(w, _) if *w == route.way);
        let waits = match self.occasion.cause {
            Cause::Message => true,
            Cause::Condition => false,
            _ => !self.waiting.iter().any(is_same),
        };
        if is_held && waits {
            let occasion = Occasion { lateness: Duration::ZERO, ..self.occasion };
            self.wait(Waiting::Held(route.way, occasion));
        }
        is_held
    }

    fn wait(&mut self, waiting: Waiting) {
        self.waiting.insert(self.waiting.len() - self.behind_retried, waiting);
    }

    fn is_holding(&self, state: StateIx) -> bool {
        match self.spec.states[state].hold {
            None => false,
            Some(Hold::WhileBusy) => self.mind.dice.is_busy(state, self.now.ticks),
            Some(Hold::For(delay)) => {
                !self.now.has_reached(self.active[&state].entered.after(delay))
            }
        }
    }

    fn pops_nothing(&self, route: &Route) -> bool {
        self.motion(route) == Some(&Motion::Pop) && route.domains.is_empty()
    }
}
