//! What follows a step, and what becomes of things that wait.

use super::{Actor, Occasion, Waiting, choose::Outcome};
use crate::charts::spec::{Message, ROOT, StateIx, Trigger};
use hecs_fsm::Cause;
use std::{collections::BTreeSet, time::Duration};

impl Actor<'_> {
    /// Runs immediate edges, then raised messages, then what is due another try. After a change of
    /// state that is all that waits.
    pub(super) fn settle(&mut self, mut outcome: Outcome) {
        for steps in 0.. {
            assert!(steps < 100_000, "the generated chart never settles");
            if outcome == Outcome::Changed {
                self.wake(self.waiting.keys().copied().collect());
            }
            let lateness = self.lateness;
            outcome = if !self.exists {
                break;
            } else if matches!(outcome, Outcome::Acted | Outcome::Changed) {
                self.search(Occasion { lateness, ..Cause::Immediate.into() }, BTreeSet::new(), None)
            } else if let Some(message) = self.raised.pop_front() {
                self.search(Occasion { lateness, ..message.into() }, BTreeSet::new(), None)
            } else if let Some(place) = self.untried.pop_first() {
                self.retry(place)
            } else {
                break;
            };
        }
        self.lateness = Duration::ZERO;
    }

    /// Tries again each line that does not wait for one state that still holds.
    pub(super) fn retry_held(&mut self) {
        for state in 0..self.spec.states.len() {
            let is_holding = self.is_in(state) && self.is_holding(state);
            if self.exists && !is_holding && !self.held_by(state).is_empty() {
                if state != ROOT {
                    self.fire_before_release(state);
                }
                self.wake(self.held_by(state));
            }
        }
        self.settle(Outcome::Refused);
    }

    /// The root, which never holds, stands for several holders.
    fn held_by(&self, state: StateIx) -> Vec<u64> {
        let is_held = |place: &u64| {
            let line = self.line(*place).into_iter();
            let holders: BTreeSet<_> = line.flat_map(|it| self.waiting[&it].1.clone()).collect();
            state == if holders.len() > 1 { ROOT } else { *holders.first().unwrap_or(&usize::MAX) }
        };
        self.waiting.keys().copied().filter(is_held).collect()
    }

    fn wake(&mut self, places: Vec<u64>) {
        self.waiting.iter_mut().filter(|it| places.contains(it.0)).for_each(|it| it.1.1.clear());
        self.untried.extend(places);
    }

    /// The places of all that waits in one line with this: messages that only a guard tells apart.
    fn line(&self, place: u64) -> Vec<u64> {
        let own = &self.waiting[&place].0;
        let sort =
            if let Waiting::Mail(message, _) = own { self.sort_of(*message) } else { [None; 3] };
        let is_beside = |other: &Waiting| match (own, other) {
            (Waiting::Mail(a, a_served), Waiting::Mail(b, b_served)) => {
                a_served == b_served && (a == b || sort == self.sort_of(*b))
            }
            (own, other) => own == other,
        };
        self.waiting.iter().filter(|it| is_beside(&it.1.0)).map(|it| *it.0).collect()
    }

    /// As much of a message as the chart names.
    fn sort_of(&self, message: Message) -> [Option<StateIx>; 3] {
        let edges = || self.spec.edges.iter();
        let has = |trigger| edges().any(|edge| edge.trigger == trigger);
        match message {
            Message::Note(kind, value) => {
                let is_named = has(Trigger::Note(kind))
                    || self.spec.states.iter().any(|state| state.defers == Some(kind))
                    || kind == 0 && edges().any(|edge| matches!(edge.trigger, Trigger::Value(_)));
                let value = (kind == 0 && has(Trigger::Value(value))).then_some(value as usize);
                [is_named.then_some(kind.into()), value, None]
            }
            Message::Done(state) => {
                let is_named = edges().any(|it| it.trigger == Trigger::Done && it.source == state);
                [None, is_named.then_some(state), has(Trigger::Done).then_some(0)]
            }
        }
    }

    /// What must wait again keeps its place, and if it is held the rest of its line stays behind it.
    fn retry(&mut self, place: u64) -> Outcome {
        let Some((waiting, _)) = self.waiting.remove(&place) else { return Outcome::Refused };
        let outcome = match waiting.clone() {
            Waiting::Mail(message, served) => self.search(message.into(), served, Some(place)),
            Waiting::Way(way, cause) => self.attempt(way, cause.into(), Some(place)),
            Waiting::Immediate => {
                self.search(Cause::Immediate.into(), BTreeSet::new(), Some(place))
            }
        };
        if self.waiting.get(&place).is_some_and(|it| it.0 == waiting && !it.1.is_empty()) {
            let line = self.line(place);
            self.untried.retain(|other| !line.contains(other));
        }
        outcome
    }
}
