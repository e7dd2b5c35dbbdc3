//! One entity's suspended states.

use crate::{
    Clock, Delay, EdgeId, StateId,
    chart::Shape,
    mail::Slot,
    plan::{Plan, SetId},
};
use alloc::vec::Vec;

/// A push is a `Frame` followed by what it keeps of each state.
#[derive(Clone, Copy)]
pub(crate) enum Kept {
    /// The suspended states, and the state that stayed active around them.
    Frame {
        scope: StateId,
        states: SetId,
    },
    /// How long the state had been active.
    Age(StateId, Clock),
    /// What was left of a timeout.
    Timeout(EdgeId, Delay),
    Data(StateId, Slot),
}

/// Pushes in different regions share one list, and each pop finds its own.
#[derive(Clone, Default)]
pub(crate) struct Stack(pub Vec<Kept>);

impl Stack {
    /// Each push's place, scope and states, the oldest first.
    pub fn frames(&self) -> impl DoubleEndedIterator<Item = (usize, StateId, SetId)> {
        self.0.iter().enumerate().filter_map(|(index, kept)| match *kept {
            Kept::Frame { scope, states } => Some((index, scope, states)),
            _ => None,
        })
    }

    /// What the latest push in the region of `source` suspended.
    pub fn top_for(&self, shape: &Shape, source: StateId) -> Option<SetId> {
        let related = |scope| shape.contains(scope, source) || shape.contains(source, scope);
        self.frames().rfind(|frame| related(frame.1)).map(|frame| frame.2)
    }

    /// The scope of the latest push that `plan` would leave with nowhere to return to.
    pub fn stranded_by(&self, shape: &Shape, plan: &Plan) -> Option<StateId> {
        let exits = |scope| plan.exits.contains(&(scope, crate::chart::Moment::Exit));
        // A push is out of reach while a later one has suspended its scope.
        let is_buried = |index, scope| {
            self.frames().any(|later| later.0 > index && shape.encloses(later.1, scope))
        };
        let stranded =
            self.frames().rfind(|&(index, scope, _)| exits(scope) && !is_buried(index, scope));
        stranded.map(|frame| frame.1)
    }

    /// What the push at this place keeps.
    pub fn kept_by(&self, frame: usize) -> &[Kept] {
        let rest = &self.0[frame + 1..];
        &rest[..rest.iter().take_while(|kept| !matches!(kept, Kept::Frame { .. })).count()]
    }

    /// Removes the latest push in `scope`, and appends what it kept to `into`.
    pub fn pop(&mut self, scope: StateId, into: &mut Vec<Kept>) {
        let frame = self.frames().rfind(|frame| frame.1 == scope);
        if let Some((frame, ..)) = frame {
            let end = frame + 1 + self.kept_by(frame).len();
            into.extend(self.0.drain(frame..end));
        }
    }
}
