//! The phases of a tick.

use super::{Actor, Ask, Post, Pulse, Time, Way, choose::Outcome};
use crate::{
    charts::spec::{Hook, Motion, ROOT, StateIx, Trigger},
    mind::Wish,
};
use hecs_fsm::Cause;
use std::mem;

impl Actor<'_> {
    pub(super) fn tick(&mut self, now: Time, pulse: Pulse) {
        (self.now, self.pulse) = (now, pulse);
        let (post, sealed) = (mem::take(&mut self.inbox), self.serial);
        if let Some(at) = self.start.take() {
            self.begin(at, Cause::Start);
        }
        self.deliver_mail(&post, sealed);
        let postponed = self.fire_timeouts(self.alarms());
        self.run_systems();
        self.grant();
        self.fire_timeouts(postponed);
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
            self.retry_held();
            let outcome = self.receive(message);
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
                self.call(Hook::Update(state));
                asks.extend(self.raised.drain(..).map(|message| Ask::Raise(state, message)));
            }
            if let Some(to) = spec.states[state].system {
                asks.extend(dice.wish(state, tick).map(|wish| match wish {
                    Wish::Request => Ask::Go(Way::Request(state, to), Cause::Request),
                    Wish::Raise(message) => Ask::Raise(state, message),
                }));
            }
        }
        for state in spec.inner_first(ROOT).into_iter().filter(|&state| self.is_in(state)) {
            for &edge in &spec.states[state].edges {
                let trigger = spec.edges[edge].trigger;
                if trigger == Trigger::Poll
                    || trigger == Trigger::When && dice.condition(edge, tick)
                {
                    asks.push(Ask::Go(Way::Edge(edge), Cause::Condition));
                }
            }
        }
        self.active.values_mut().for_each(|stay| stay.runs += 1);
        self.last_run = tick;
        self.asks.extend(asks);
    }

    /// Of the transitions asked from one state the first wins, and none outlives its source.
    fn grant(&mut self) {
        let mut decided = Vec::new();
        while let Some(ask) = self.asks.pop_front() {
            let outcome = match ask {
                Ask::Raise(_, message) => self.receive(message),
                Ask::Go(way, cause) if !self.competes(way) => self.attempt(way, cause.into(), None),
                Ask::Go(way, _) if decided.contains(&self.source(way)) => continue,
                Ask::Go(way, cause) => {
                    let outcome = self.attempt(way, cause.into(), None);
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
}
