//! Counts a chart as it grows, so that one past a limit is refused before it is made.

use super::texts;
use crate::{
    error::Mistake,
    format::{Action, State, Text},
    limits::{EDGES, NAMES, STATES, TARGETS, TEXT},
};

#[derive(Default)]
pub(super) struct Size {
    states: usize,
    edges: usize,
    names: usize,
}

impl Size {
    /// Adds what a state itself holds. `address` is where it is declared or used.
    pub fn add(&mut self, state: &mut State, address: Option<usize>) -> Result<(), Mistake> {
        let here = |kind| Mistake::new(kind, address);
        self.states += state.states.len() + state.history.len();
        for edge in &mut state.edges {
            // The edge is declared once for each of its messages.
            let copies = edge.on.len().max(1);
            let shared = texts::of_edge(edge).len() - edge.on.len();
            self.edges += copies;
            self.add_names(shared.saturating_mul(copies - 1));
            self.add_names(nameless(&edge.run).saturating_mul(copies));
            TARGETS.check(edge.to.len() + edge.push.len()).map_err(here)?;
        }
        let initial = state.initial.iter().map(|initial| (&initial.to, &initial.run));
        for (to, run) in initial.chain(state.history.iter().map(|(_, h)| (&h.to, &h.run))) {
            self.add_names(nameless(run));
            TARGETS.check(to.len()).map_err(here)?;
        }
        for hooks in [&state.enter, &state.exit, &state.suspend, &state.resume] {
            self.add_names(nameless(hooks));
        }
        self.add_names(state.uses.iter().map(|used| 1 + used.with.len()).sum());
        let texts = texts::own(state);
        self.add_names(texts.len());

        STATES.check(self.states).map_err(here)?;
        EDGES.check(self.edges).map_err(here)?;
        NAMES.check(self.names).map_err(here)?;
        texts.into_iter().try_for_each(|(text, _)| {
            TEXT.check(text.len()).map_err(|kind| Mistake::new(kind, text.address.or(address)))
        })
    }

    fn add_names(&mut self, count: usize) {
        self.names = self.names.saturating_add(count);
    }
}

/// Actions that lack their name. They are mistakes, but cost as much to copy as any other.
fn nameless(actions: &[Action]) -> usize {
    actions.iter().filter(|a| a.call.is_none() && a.raise.is_none() && a.send.is_none()).count()
}

pub(super) fn check_length(text: &Text) -> Result<(), Mistake> {
    TEXT.check(text.len()).map_err(|kind| Mistake::new(kind, text.address))
}
