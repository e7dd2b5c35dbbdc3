//! Every text in a state, and what it is for.

use crate::format::{Action, Edge, State, Text};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    /// Names a state or history that is declared here.
    Declared,
    /// What saves call a state that is declared here.
    Stored,
    /// Refers to a state or history.
    Target,
    Other,
}

pub(super) type Texts<'a> = Vec<(&'a mut Text, Role)>;

/// The texts of a state and of all inside it.
pub(super) fn all(state: &mut State) -> Texts<'_> {
    let mut texts = Vec::new();
    gather(state, true, &mut texts);
    texts
}

/// The texts of a state, with its children's names.
pub(super) fn own(state: &mut State) -> Texts<'_> {
    let mut texts = Vec::new();
    gather(state, false, &mut texts);
    texts
}

fn gather<'a>(state: &'a mut State, is_deep: bool, texts: &mut Texts<'a>) {
    add(texts, Role::Stored, &mut state.stored_as);
    for field in [&mut state.marker, &mut state.data, &mut state.hold_for] {
        add(texts, Role::Other, field);
    }
    add(texts, Role::Other, state.hold_while.iter_mut().chain(&mut state.defer));
    for system in &mut state.systems {
        add(texts, Role::Other, system.every.iter_mut().chain([&mut system.run]));
    }
    for hooks in [&mut state.enter, &mut state.exit, &mut state.suspend, &mut state.resume] {
        add_actions(texts, hooks);
    }
    if let Some(initial) = &mut state.initial {
        add(texts, Role::Target, &mut initial.to);
        add_actions(texts, &mut initial.run);
    }
    for (name, history) in &mut state.history {
        texts.push((name, Role::Declared));
        add(texts, Role::Target, &mut history.to);
        add_actions(texts, &mut history.run);
    }
    for edge in &mut state.edges {
        texts.extend(of_edge(edge));
    }
    for (name, child) in &mut state.states {
        texts.push((name, Role::Declared));
        if is_deep {
            gather(child, true, texts);
        }
    }
}

pub(super) fn of_edge(edge: &mut Edge) -> Texts<'_> {
    let Edge { on, after, after_computed, when, every, guard, run, to, push, .. } = edge;
    let mut texts = Vec::new();
    add(&mut texts, Role::Other, on.iter_mut().chain(guard));
    add(&mut texts, Role::Target, to.iter_mut().chain(push).chain(&mut edge.hand_to));
    let others = [&mut edge.to_computed, &mut edge.with, &mut edge.label, &mut edge.stored_as];
    for field in [after, after_computed, when, every].into_iter().chain(others) {
        add(&mut texts, Role::Other, field);
    }
    add_actions(&mut texts, run);
    texts
}

fn add_actions<'a>(texts: &mut Texts<'a>, actions: &'a mut [Action]) {
    for Action { call, raise, send, after, urgent: _ } in actions {
        add(texts, Role::Other, [call, raise, send, after].into_iter().flatten());
    }
}

fn add<'a>(texts: &mut Texts<'a>, role: Role, more: impl IntoIterator<Item = &'a mut Text>) {
    texts.extend(more.into_iter().map(|text| (text, role)));
}
