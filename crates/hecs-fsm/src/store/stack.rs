//! One entity's suspended states.

use crate::{
    base::{Clock, Slot, StateIx},
    chart::Shape,
};
use alloc::vec::Vec;

#[derive(Clone, Copy)]
pub(crate) struct Suspended {
    /// Tells the states of one push from those of the next. It rises up the stack.
    pub push: u32,
    /// The state that stayed active around the push.
    pub scope: StateIx,
    pub state: StateIx,
    pub entered: Clock,
    /// When it was suspended, and whether that was before the tick's systems.
    pub at: Clock,
    pub was_early: bool,
    /// The nanoseconds of its age that its work has not been given as `dt`.
    pub unrun: i64,
    pub data: Option<Slot>,
}

/// States, outer first within a push, and the words of each in turn as they were at the push.
#[derive(Clone, Default)]
pub(crate) struct Frame {
    pub states: Vec<Suspended>,
    pub words: Vec<u64>,
}

impl Frame {
    /// Each state with its words.
    pub fn iter<'a>(
        &'a self,
        shape: &'a Shape,
    ) -> impl Iterator<Item = (&'a Suspended, &'a [u64])> {
        let mut rest = &self.words[..];
        self.states.iter().map(move |suspended| {
            let words;
            (words, rest) = rest.split_at(shape[suspended.state].layout.words.len());
            (suspended, words)
        })
    }

    pub fn clear(&mut self) {
        self.states.clear();
        self.words.clear();
    }
}

/// Pushes in different regions share one list, and each pop finds its own.
#[derive(Clone, Default)]
pub(crate) struct Stack(pub Frame);

impl Stack {
    pub fn is_empty(&self) -> bool {
        self.0.states.is_empty()
    }

    /// The states of each push, the oldest push first.
    pub fn pushes(&self) -> impl DoubleEndedIterator<Item = &[Suspended]> {
        self.0.states.chunk_by(|a, b| a.push == b.push)
    }

    /// Moves a frame onto the stack as one push.
    pub fn push(&mut self, frame: &mut Frame) {
        let push = self.0.states.last().map_or(0, |last| last.push.wrapping_add(1));
        self.0.states.extend(frame.states.drain(..).map(|state| Suspended { push, ..state }));
        self.0.words.append(&mut frame.words);
    }

    /// What the latest push in the region of `source` suspended.
    pub fn top_for(&self, shape: &Shape, source: StateIx) -> Option<&[Suspended]> {
        let is_related = |scope| shape.contains(scope, source) || shape.contains(source, scope);
        self.pushes().rfind(|push| is_related(push[0].scope))
    }

    /// Turns `active` into what would be active with every push in or inside `owner` undone.
    pub fn undo_inside(&self, shape: &Shape, owner: StateIx, active: &mut Vec<StateIx>) {
        for push in self.pushes().rev() {
            let scope = push[0].scope;
            if shape.contains(owner, scope) && active.contains(&scope) {
                active.retain(|&state| !shape.encloses(scope, state));
                active.extend(push.iter().map(|suspended| suspended.state));
            }
        }
        active.sort();
    }

    /// Moves one push into an empty frame.
    pub fn take(&mut self, shape: &Shape, push: u32, into: &mut Frame) {
        let states = &self.0.states;
        let first = states.iter().take_while(|state| state.push != push).count();
        let end = first + states[first..].iter().take_while(|state| state.push == push).count();
        let words = |count| states[..count].iter().map(|s| shape[s.state].layout.words.len()).sum();
        let words: core::ops::Range<usize> = words(first)..words(end);
        into.words.extend(self.0.words.drain(words));
        into.states.extend(self.0.states.drain(first..end));
    }

    pub(super) fn clear(&mut self, drop_data: impl FnMut(Slot)) {
        self.0.states.iter().filter_map(|suspended| suspended.data).for_each(drop_data);
        self.0.clear();
    }
}
