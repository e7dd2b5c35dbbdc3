//! The phases of a tick, and what follows each step.

use super::{Actor, Ask, Due, Occasion, Post, Time, Waiting, Way, choose::Outcome};
use crate::{
    mind::{Hook, Wish},
    spec::{Motion, ROOT, StateIx, Trigger},
};
use hecs_fsm::Cause;
use std::{mem, ops::Range, time::Duration};

impl Actor<'_> {
    pub(super) fn tick(&mut self, now: Time) {
        self.now = now;
        let (post, sealed) = (mem::take(&mut self.inbox), self.serial);
        if let Some(at) = self.start.take() {
            self.begin(at, Cause::Start);
        }
        self.deliver_mail(&post, sealed);
        self.fire_timeouts();
        self.run_systems();
        self.grant();
    }

    pub(super) fn begin(&mut self, at: StateIx, cause: Cause) {
        self.occasion = cause.into();
        self.enter_from_outside(at);
        self.settle(Outcome::Changed);
    }

    pub(super) fn stop(&mut self, cause: Cause) {
        self.occasion = cause.into();
        if self.is_running() {
            self.exit_everything();
        }
        self.start = None;
        self.remembered.clear();
        self.inbox.retain(|post| matches!(post, Post::Broadcast(..)));
        if self.mind.partner == self.index {
            self.outbox.clear();
        }
        self.reminders.clear();
        self.raised.clear();
        self.waiting.clear();
        self.asks.clear();
    }

    fn deliver_mail(&mut self, post: &[Post], sealed: u64) {
        self.retry_held();

        let (mut urgent, mut normal) = (Vec::new(), Vec::new());
        for post in post {
            match *post {
                Post::Urgent(message) => urgent.push(message),
                Post::Normal(message) => normal.push(message),
                Post::Broadcast(state, message) if self.is_in(state) => normal.push(message),
                Post::Broadcast(..) => {}
            }
        }
        if !self.is_running() {
            self.reminders.clear();
        }
        let now = self.now;
        let is_due = |&mut (due, handle, _): &mut _| now.has_reached(due) && handle <= sealed;
        let mut due: Vec<_> = self.reminders.extract_if(.., is_due).collect();
        due.sort_by_key(|&(due, handle, _)| (due, handle));

        for message in urgent.into_iter().chain(due.into_iter().map(|due| due.2)).chain(normal) {
            let outcome = self.receive(message);
            self.settle(outcome);
        }
    }

    fn retry_held(&mut self) {
        let mut untried = 0..self.waiting.len();
        while !untried.is_empty() && self.exists {
            if matches!(self.waiting[untried.start], Waiting::Deferred(_)) {
                untried.start += 1;
                continue;
            }
            let outcome = self.retry(&mut untried);
            // A change of state retries all that waits.
            if self.settle(outcome) {
                return;
            }
        }
    }

    /// A timeout that is set during this phase waits for the next tick, so a loop cannot stall one.
    fn fire_timeouts(&mut self) {
        let mut due = Vec::new();
        for (rank, state) in self.inner_first(ROOT).into_iter().enumerate() {
            let stay = &self.active[&state];
            let reached = stay.timeouts.iter().filter(|timeout| self.now.has_reached(timeout.0));
            due.extend(reached.map(|&(at, edge)| (at, rank, state, edge, stay.serial)));
        }
        due.sort();
        for (at, _, state, edge, serial) in due {
            let Some(stay) = self.active.get_mut(&state).filter(|stay| stay.serial == serial)
            else {
                continue;
            };
            stay.timeouts.retain(|timeout| timeout.1 != edge);
            let lateness = match at {
                Due::Time(at) => self.now.time - at,
                Due::Tick(_) => Duration::ZERO,
            };
            let occasion = Occasion { lateness, ..Cause::Timeout.into() };
            let outcome = self.attempt(Way::Edge(edge), occasion);
            self.settle(outcome);
        }
    }

    fn run_systems(&mut self) {
        let (spec, dice, tick) = (self.spec, self.mind.dice, self.now.ticks);
        let mut asks = Vec::new();
        let active: Vec<_> = self.active.keys().copied().collect();
        self.occasion = Cause::Condition.into();
        for &state in &active {
            if spec.states[state].updates {
                // The root's hooks are told the time in the innermost state.
                let timed = if state == ROOT { self.leaves()[0] } else { state };
                let since = self.active[&timed].entered;
                self.call(Hook::Update(state, self.now.time - since.time, tick - since.ticks));
                asks.extend(self.raised.drain(..).map(Ask::Raise));
            }
            if let Some(to) = spec.states[state].system {
                asks.extend(dice.wish(state, tick).map(|wish| match wish {
                    Wish::Request => Ask::Go(Way::Request(state, to), Cause::Request),
                    Wish::Raise(message) => Ask::Raise(message),
                }));
            }
        }
        for state in self.inner_first(ROOT) {
            for &edge in &spec.states[state].edges {
                let trigger = spec.edges[edge].trigger;
                if trigger == Trigger::Poll
                    || trigger == Trigger::When && dice.condition(edge, tick)
                {
                    asks.push(Ask::Go(Way::Edge(edge), Cause::Condition));
                }
            }
        }
        self.asks.extend(asks);
    }

    /// The active states in and under `state`, children before parents and regions in order.
    fn inner_first(&self, state: StateIx) -> Vec<StateIx> {
        if !self.is_in(state) {
            return Vec::new();
        }
        let children = self.spec.states[state].children.iter();
        children.flat_map(|&child| self.inner_first(child)).chain([state]).collect()
    }

    /// Of the transitions asked from one state the first wins, and none outlives its source.
    fn grant(&mut self) {
        let mut decided = Vec::new();
        while let Some(ask) = self.asks.pop_front() {
            let outcome = match ask {
                Ask::Raise(message) => self.receive(message),
                Ask::Go(way, cause) if !self.competes(way) => self.attempt(way, cause.into()),
                Ask::Go(way, _) if decided.contains(&self.source(way)) => continue,
                Ask::Go(way, cause) => {
                    let outcome = self.attempt(way, cause.into());
                    if !matches!(outcome, Outcome::Refused | Outcome::Held) {
                        decided.push(self.source(way));
                    }
                    outcome
                }
            };
            self.settle(outcome);
        }
    }

    /// Forcing is no request, and an edge that only acts is no transition.
    fn competes(&self, way: Way) -> bool {
        match way {
            Way::Edge(edge) => self.spec.edges[edge].motion != Motion::Go(Vec::new()),
            Way::Request(..) => true,
            Way::Force(_) => false,
        }
    }

    /// Runs what follows a step: immediate edges, then raised messages, then, once the state has
    /// changed, what was deferred or held. Tells whether the state changed.
    fn settle(&mut self, mut outcome: Outcome) -> bool {
        let (mut has_changed, mut untried) = (false, 0..0);
        for steps in 0.. {
            assert!(steps < 100_000, "the generated chart never settles");
            if outcome == Outcome::Changed {
                (has_changed, untried) = (true, 0..self.waiting.len());
            }
            outcome = if !self.exists {
                break;
            } else if matches!(outcome, Outcome::Acted | Outcome::Changed) {
                self.take_immediate()
            } else if let Some(message) = self.raised.pop_front() {
                self.receive(message)
            } else if !untried.is_empty() {
                self.retry(&mut untried)
            } else {
                break;
            };
        }
        has_changed
    }

    /// Tries the first of the `untried` places in the line.
    fn retry(&mut self, untried: &mut Range<usize>) -> Outcome {
        let waiting = self.waiting.remove(untried.start);
        let others = self.waiting.len();
        self.behind_retried = others - untried.start;
        let outcome = match waiting {
            Waiting::Deferred(message) => self.receive(message),
            Waiting::Held(way, occasion) => self.release(way, occasion),
        };
        self.behind_retried = 0;
        if outcome != Outcome::Changed {
            let again = self.waiting.len() - others;
            *untried = untried.start + again..untried.end - 1 + again;
        }
        outcome
    }
}
