//! Which edges a step takes: SCXML's selection, with deferral and holds.

use super::{Actor, Occasion, Waiting, Way, route::Route};
use crate::charts::spec::{EdgeIx, Hold, Message, Motion, ROOT, StateIx, Trigger};
use hecs_fsm::{Cause, FaultKind};
use std::collections::BTreeSet;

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

/// What a state and those inside it have done with a message.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Answer {
    Took,
    Passed,
    Keeps,
}

/// One message on its way out from the innermost states.
struct Search {
    /// `None` in a look for immediate edges.
    message: Option<Message>,
    served: BTreeSet<StateIx>,
    routes: Vec<Route>,
    /// The states that keep it, each with the state that holds, if it is held.
    keepers: Vec<(StateIx, Option<StateIx>)>,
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
        self.search(message.into(), BTreeSet::new(), None)
    }

    /// Takes each region's innermost open edge for the message, or without one its immediate edge.
    pub(super) fn search(
        &mut self,
        occasion: Occasion,
        served: BTreeSet<StateIx>,
        place: Option<u64>,
    ) -> Outcome {
        self.occasion = occasion;
        let message = occasion.message;
        let mut search = Search { message, served, routes: Vec::new(), keepers: Vec::new() };
        if self.is_running() {
            self.ask(ROOT, &mut search);
        }
        let Search { mut served, routes, mut keepers, .. } = search;
        let is_region =
            |&state: &StateIx| state != ROOT && self.spec.states[self.parent(state)].parallel;
        served.extend(
            routes.iter().filter_map(|it| self.spec.lineage(self.source(it.way)).find(is_region)),
        );
        keepers.retain(|keeper| !routes.iter().any(|route| self.exits(route, keeper.0)));
        let holders = keepers.iter().filter_map(|keeper| keeper.1).collect();
        let is_waiting = self.waiting.values().any(|it| it.0 == Waiting::Immediate);
        match message {
            _ if keepers.is_empty() => {}
            Some(message) => self.wait(Waiting::Mail(message, served), holders, place),
            None if is_waiting => {}
            None => self.wait(Waiting::Immediate, holders, place),
        }
        self.take(&routes)
    }

    fn ask(&self, state: StateIx, search: &mut Search) -> Answer {
        let declared = &self.spec.states[state];
        if search.served.contains(&state) {
            return Answer::Took;
        }
        let answers = self.active_children(state).into_iter().map(|child| self.ask(child, search));
        // A message goes further out if any region lets it pass and none keeps it.
        if let Some(answer) = answers.max().filter(|&it| it != Answer::Passed) {
            return answer;
        }
        let mut edges = declared.edges.iter().copied();
        if let Some(edge) = edges.find(|&e| self.wants(e, search.message) && self.is_open(e)) {
            let route = self.route(Way::Edge(edge));
            if self.is_idle(&route) {
                return Answer::Passed;
            }
            // Inner states and earlier regions are asked first, and so win.
            let is_shared = |&state: &StateIx| {
                self.exits(&route, state) && search.routes.iter().any(|won| self.exits(won, state))
            };
            if self.active.keys().any(is_shared) {
                return Answer::Took;
            }
            let Some(holder) = self.holder(&route) else {
                search.routes.push(route);
                return Answer::Took;
            };
            search.keepers.push((state, Some(holder)));
        } else if matches!(search.message, Some(Message::Note(kind, _)) if Some(kind) == declared.defers)
        {
            search.keepers.push((state, None));
        } else {
            return Answer::Passed;
        }
        Answer::Keeps
    }

    /// Tries one given way: a timeout, a condition, a request, or something that was held.
    pub(super) fn attempt(&mut self, way: Way, occasion: Occasion, place: Option<u64>) -> Outcome {
        self.occasion = occasion;
        if !self.is_in(self.source(way)) {
            return Outcome::Refused;
        }
        let (route, is_open) = (self.route(way), !matches!(way, Way::Edge(e) if !self.is_open(e)));
        if is_open && self.hold(&route, place) {
            return Outcome::Held;
        }
        self.stay(self.source(way)).timeouts.retain(|timeout| Way::Edge(timeout.1) != way);
        match is_open {
            false => Outcome::Refused,
            true if self.is_idle(&route) => Outcome::Idle,
            true => self.take(&[route]),
        }
    }

    fn wants(&self, edge: EdgeIx, message: Option<Message>) -> bool {
        let edge = &self.spec.edges[edge];
        let Some(message) = message else { return edge.trigger == Trigger::Immediate };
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
            && route.tops.is_empty()
    }

    fn take(&mut self, routes: &[Route]) -> Outcome {
        if routes.is_empty() {
            return Outcome::Refused;
        }
        let pops_nothing =
            |it: &&Route| self.motion(it) == Some(&Motion::Pop) && it.tops.is_empty();
        let empty_pops = routes.iter().filter(pops_nothing).count();
        self.sight.faults.extend(vec![FaultKind::EmptyStack; empty_pops]);
        self.transition(routes);
        let stays = routes.iter().all(|route| route.tops.is_empty());
        if stays { Outcome::Acted } else { Outcome::Changed }
    }

    fn holder(&self, route: &Route) -> Option<StateIx> {
        let forced = match route.way {
            Way::Edge(edge) => self.spec.edges[edge].forced,
            Way::Request(..) => false,
            Way::Force(_) => true,
        };
        let mut exits = route.tops.iter().flat_map(|&top| {
            self.active.keys().rev().copied().filter(move |&state| self.spec.contains(top, state))
        });
        exits.find(|&state| !forced && self.is_holding(state))
    }

    /// Puts the way aside if a state that it would leave is holding, and tells whether one is.
    fn hold(&mut self, route: &Route, place: Option<u64>) -> bool {
        let Some(holder) = self.holder(route) else { return false };
        // A condition is polled again, and any other way waits only once.
        if self.occasion.cause != Cause::Condition && !self.is_held(route.way) {
            self.wait(Waiting::Way(route.way, self.occasion.cause), vec![holder], place);
        }
        true
    }

    fn wait(&mut self, waiting: Waiting, holders: Vec<StateIx>, place: Option<u64>) {
        let place = place.unwrap_or_else(|| self.next_serial());
        self.waiting.insert(place, (waiting, holders));
    }

    pub(super) fn is_holding(&self, state: StateIx) -> bool {
        match self.spec.states[state].hold {
            None => false,
            Some(Hold::WhileBusy) => self.mind.dice.is_busy(state, self.now.ticks),
            Some(Hold::For(delay)) => {
                !self.now.has_reached(self.active[&state].entered.after(delay))
            }
        }
    }
}
