//! What sets an edge off.

use super::{Wiring, lookup::Given};
use crate::{
    format::{Edge, Text},
    vocabulary::words::{Function, Hook, MessageWord, OpenEdge, OpenState, Opener, Type},
};
use hecs_fsm::{Delay, Done, Machine};

pub(super) enum Trigger<'a, M: Machine> {
    Message(&'a Text, &'a MessageWord<M>),
    Any,
    Done,
    Always,
    After(Delay),
    Computed(&'a Text, Hook<M, Delay>),
    Condition(&'a Text, &'a Opener<M>, Option<Type>),
    /// With the guard that `when` names, if it has a `when`.
    Poll(Option<(&'a Text, Hook<M, bool>)>),
}

impl<'a, M: Machine> Wiring<'a, M> {
    /// One for each edge to declare, which is `None` where there is a mistake.
    pub(super) fn triggers(&mut self, edge: &'a Edge) -> Vec<Option<Trigger<'a, M>>> {
        let mut others = Vec::new();
        let flags = [
            (edge.on_any, Trigger::Any),
            (edge.on_done, Trigger::Done),
            (edge.always, Trigger::Always),
        ];
        others.extend(flags.into_iter().filter(|flag| flag.0).map(|flag| Some(flag.1)));
        others.extend(edge.after.iter().map(|text| self.duration(text).map(Trigger::After)));
        others.extend(edge.after_computed.iter().map(|name| self.computed(name)));
        match &edge.when {
            Some(name) => others.push(self.polled(name)),
            None => others.extend(edge.every.iter().map(|_| Some(Trigger::Poll(None)))),
        }
        let on = edge.on.iter().map(|name| Some(Trigger::Message(name, self.message(name)?)));
        let on: Vec<_> = on.collect();
        match (on.is_empty(), others.len()) {
            (false, 0) => on,
            (true, 1) => others,
            _ => {
                self.report.fields(
                    "an edge needs exactly one trigger: `on`, `on_any`, `on_done`, `always`, \
                     `after`, `after_computed`, or `when` and `every`",
                );
                vec![None]
            }
        }
    }

    fn computed(&mut self, name: &'a Text) -> Option<Trigger<'a, M>> {
        self.function("delay function", name, Given::Nothing, |function| match function {
            Function::Delay(delay) => Some(Trigger::Computed(name, delay.clone())),
            _ => None,
        })
    }

    fn polled(&mut self, name: &'a Text) -> Option<Trigger<'a, M>> {
        self.function("condition", name, Given::Nothing, |function| match function {
            Function::Condition(open, finds) => Some(Trigger::Condition(name, &**open, *finds)),
            Function::Guard(guard) => Some(Trigger::Poll(Some((name, guard.clone())))),
            _ => None,
        })
    }
}

impl<M: Machine> Trigger<'_, M> {
    pub fn given(&self) -> Given {
        match self {
            Self::Message(_, word) => Given::Message(word.message),
            Self::Done => Given::Message(Type::of::<Done>()),
            Self::Condition(_, _, Some(found)) => Given::Message(*found),
            _ => Given::Nothing,
        }
    }

    /// Its text for diagrams, where the chart's own would not have the vocabulary's name.
    pub fn label(&self) -> Option<String> {
        match self {
            Self::Message(name, word) if word.shown != ***name => Some(name.to_string()),
            Self::Computed(name, _) => Some(format!("after {}", &***name)),
            _ => None,
        }
    }

    pub fn open(self, state: &mut OpenState<'_, M>, finish: &mut dyn FnMut(OpenEdge<'_, M>)) {
        match self {
            Self::Message(_, word) => (word.on)(state, finish),
            Self::Any => finish(state.on_any()),
            Self::Done => finish(state.on_done().without_message()),
            Self::Always => finish(state.always()),
            Self::After(delay) => finish(state.after(delay)),
            Self::Computed(name, delay) => {
                finish(state.after_computed(move |cx| delay(cx)).stored_as(name));
            }
            Self::Condition(name, open, _) => open(state, &mut |edge| finish(edge.test_name(name))),
            Self::Poll(None) => finish(state.poll()),
            Self::Poll(Some((name, guard))) => {
                finish(state.poll().guard(move |cx| guard(cx)).test_name(name));
            }
        }
    }
}
