//! Where each state's times lie in an entity's record.

use super::{Shape, StateKind, Trigger};
use crate::base::{EdgeIx, StateIx};
use alloc::vec::Vec;
use core::ops::Range;

/// A state's words. All places but `words` itself count from the first of them.
#[derive(Clone, Default)]
pub(crate) struct Layout {
    /// States that are never active together share their words.
    pub words: Range<usize>,
    /// Two words for when it was entered, in nanoseconds and ticks. The agent holds that for the
    /// first region's leaf, so a flat chart needs no words.
    pub entered: Option<usize>,
    /// The half-tick in which it was entered, if it has timeouts that must let work run first.
    pub gate: Option<usize>,
    /// Its timeouts. Each edge says where its deadline lies.
    pub timeouts: Vec<EdgeIx>,
    /// For each periodic piece of work, when it last ran.
    pub periodic: Range<usize>,
}

impl Shape {
    /// Gives every state its words.
    pub fn lay_out(&mut self) {
        if self.pushes || self.holds || self.states.iter().any(|state| !state.defers.is_empty()) {
            self.extras_word = Some(0);
            self.words = 1;
        }
        // What a history remembers outlasts its state, so these words are not shared.
        for history in &self.histories {
            let owner = &mut self.states[history.owner.index()];
            if owner.history_word.is_none() {
                owner.history_word = Some(self.words);
                self.words += 1;
            }
        }
        self.words = self.lay_out_from(StateIx::ROOT, self.words, true);
    }

    /// Lets a state and its descendants take words from `start` on. Returns the first left free.
    fn lay_out_from(&mut self, state: StateIx, start: usize, first_region: bool) -> usize {
        let is_timeout = |edge: &EdgeIx| matches!(self[*edge].trigger, Trigger::Timeout(_));
        let timeouts: Vec<_> = self[state].edges.iter().copied().filter(is_timeout).collect();
        let is_timed = match state.declared() {
            Some(_) => !(first_region && self.is_leaf(state)),
            None => !timeouts.is_empty(),
        };
        let is_gated =
            !timeouts.is_empty() && self.work.iter().any(|work| self.contains(state, work.state));

        let mut count = 0;
        let mut take = |words: usize| {
            count += words;
            count - words
        };
        let (entered, gate) = (is_timed.then(|| take(2)), is_gated.then(|| take(1)));
        for edge in &timeouts {
            let (edge, word) = (&mut self.edges[edge.index()], take(1));
            (edge.word, edge.record_word) = (word, start + word);
        }
        let first_periodic = take(0);
        for work in self.work.iter_mut().filter(|work| work.state == state && work.period.is_some())
        {
            work.word = take(1);
        }
        let (next, periodic) = (start + count, first_periodic..count);
        self.states[state.index()].layout =
            Layout { words: start..next, entered, gate, timeouts, periodic };

        let parallel = self[state].kind == StateKind::Parallel;
        let mut end = next;
        for (index, child) in self[state].children.clone().into_iter().enumerate() {
            let first_region = first_region && (index == 0 || !parallel);
            end =
                end.max(self.lay_out_from(child, if parallel { end } else { next }, first_region));
        }
        end
    }
}
