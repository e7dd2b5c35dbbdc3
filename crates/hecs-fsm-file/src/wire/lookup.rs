//! Finds what a name or a duration stands for, or reports why it stands for nothing.

use super::{Target, Wiring};
use crate::{
    error::MistakeKind,
    format::Text,
    vocabulary::words::{Function, Hook, MessageWord, Type},
};
use hecs_fsm::{Delay, Machine};

/// The message that a function would be given.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Given {
    Nothing,
    Message(Type),
    /// The trigger has a mistake, so any function may be right.
    Unknown,
}

impl<'a, M: Machine> Wiring<'a, M> {
    /// Finds a function that `pick` accepts. `what` is the word for those.
    pub(super) fn function<T>(
        &mut self,
        what: &'static str,
        name: &Text,
        given: Given,
        pick: impl Fn(&'a Function<M>) -> Option<T>,
    ) -> Option<T> {
        let functions = &self.vocabulary.functions;
        let Some(word) = functions.get(&**name) else {
            let fitting = functions.iter().filter(|(_, word)| pick(&word.function).is_some());
            self.report.unknown(what, name, fitting.map(|(name, _)| name.as_str()));
            return None;
        };
        let picked = pick(&word.function);
        let reason = match (&picked, word.reads, given) {
            (None, ..) => format!("is {}, not {}", a(word.function.kind()), a(what)),
            (_, Some(reads), Given::Message(message)) if reads != message => {
                format!("reads a `{reads}`, but this edge's message is a `{message}`")
            }
            (_, Some(reads), Given::Nothing) => {
                format!("reads a `{reads}`, so it can only be on an edge for that message")
            }
            _ => return picked,
        };
        self.report.misfit(name, reason);
        None
    }

    pub(super) fn guard(&mut self, name: &Text, given: Given) -> Option<Hook<M, bool>> {
        self.function("guard", name, given, |function| match function {
            Function::Guard(guard) => Some(guard.clone()),
            _ => None,
        })
    }

    pub(super) fn message(&mut self, name: &Text) -> Option<&'a MessageWord<M>> {
        let (messages, events) = (&self.vocabulary.messages, self.events);
        let found = messages.get(&**name).or_else(|| events.get(&**name));
        if found.is_none() {
            let known = messages.keys().map(String::as_str).chain(events.keys().copied());
            self.report.unknown("message or entry of `events`", name, known);
        }
        found
    }

    pub(super) fn target(&mut self, name: &Text) -> Option<&Target<'a, M>> {
        let found = self.targets.get(&**name);
        if found.is_none() {
            self.report.unknown("state", name, self.targets.keys().copied());
        }
        found
    }

    pub(super) fn duration(&mut self, text: &Text) -> Option<Delay> {
        let trimmed = text.trim();
        let parsed = match trimmed.strip_suffix("ticks").or(trimmed.strip_suffix("tick")) {
            Some(count) => count.trim().parse().map(Delay::Ticks).map_err(|e| e.to_string()),
            None => humantime::parse_duration(trimmed).map(Delay::Time).map_err(|e| e.to_string()),
        };
        let mistake = |reason| MistakeKind::Duration { text: text.to_string(), reason };
        parsed.map_err(|reason| self.report.add(text.address, mistake(reason))).ok()
    }
}

fn a(noun: &str) -> String {
    format!("{} {noun}", if noun.starts_with('a') { "an" } else { "a" })
}
