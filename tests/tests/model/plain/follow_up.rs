//! What follows a step, and what becomes of things that wait.

use super::{Actor, Waiting, choose::Outcome};
use hecs_fsm::Cause;
use std::collections::VecDeque;

impl Actor<'_> {
    /// Runs immediate edges, then raised messages, then, once the state has changed, what was
    /// deferred or held. Tells whether the state changed.
    pub(super) fn settle(&mut self, mut outcome: Outcome) -> bool {
        let (mut has_changed, mut untried) = (false, VecDeque::new());
        for steps in 0.. {
            assert!(steps < 100_000, "the generated chart never settles");
            if outcome == Outcome::Changed {
                (has_changed, untried) = (true, self.waiting.keys().copied().collect());
            }
            outcome = if !self.exists {
                break;
            } else if matches!(outcome, Outcome::Acted | Outcome::Changed) {
                self.take_immediate(None)
            } else if let Some(message) = self.raised.pop_front() {
                self.receive(message)
            } else if let Some(place) = untried.pop_front() {
                self.retry(place)
            } else {
                break;
            };
        }
        has_changed
    }

    /// Tries again what waits for a hold that has ended.
    pub(super) fn retry_held(&mut self) {
        for place in self.waiting.keys().copied().collect::<Vec<_>>() {
            let holders = match self.waiting.get(&place) {
                Some(
                    Waiting::Mail { holders, .. }
                    | Waiting::Way(_, _, holders)
                    | Waiting::Immediate(holders),
                ) => holders,
                None => continue,
            };
            if self.exists && holders.iter().any(|&state| !self.is_holding(state)) {
                let outcome = self.retry(place);
                // A change of state retries all that waits.
                if self.settle(outcome) {
                    return;
                }
            }
        }
    }

    /// What must wait again keeps its place in the line.
    fn retry(&mut self, place: u64) -> Outcome {
        match self.waiting.remove(&place) {
            Some(Waiting::Mail { message, served, .. }) => self.offer(message, served, Some(place)),
            Some(Waiting::Way(way, cause, _)) => self.attempt(way, cause.into(), Some(place)),
            Some(Waiting::Immediate(_)) => {
                self.occasion = Cause::Immediate.into();
                self.take_immediate(Some(place))
            }
            None => Outcome::Refused,
        }
    }
}
