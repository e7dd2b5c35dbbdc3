//! Actions: the game's own, and the raising and sending that a file can do by itself.

use super::{Wiring, lookup::Given};
use crate::{
    error::MistakeKind,
    format::{Action, Text},
    vocabulary::words::{Addition, Function, Hook, OpenEdge, Post},
};
use hecs_fsm::Machine;
use std::sync::Arc;

/// What an edge runs.
pub(super) enum Run<'a, M: Machine> {
    Each(Hook<M>),
    Drain(&'a Addition<M>),
}

impl<M: Machine> Run<'_, M> {
    pub fn add_to<'d>(&self, edge: OpenEdge<'d, M>) -> OpenEdge<'d, M> {
        match self {
            Self::Each(action) => {
                let action = action.clone();
                edge.run(move |cx| action(cx))
            }
            Self::Drain(add) => add(edge),
        }
    }
}

impl<'a, M: Machine> Wiring<'a, M> {
    pub(super) fn actions(&mut self, actions: &[Action], given: Given) -> Vec<Run<'a, M>> {
        actions.iter().filter_map(|action| self.action(action, given)).collect()
    }

    /// Actions that have no message, so that none is a drain.
    pub(super) fn hooks(
        &mut self,
        actions: &[Action],
    ) -> impl Iterator<Item = Hook<M>> + use<'a, M> {
        self.actions(actions, Given::Nothing).into_iter().filter_map(|run| match run {
            Run::Each(hook) => Some(hook),
            Run::Drain(_) => None,
        })
    }

    fn action(&mut self, action: &Action, given: Given) -> Option<Run<'a, M>> {
        let Action { call, raise, send, after, urgent } = action;
        let reason = match (call, raise, send, after, urgent) {
            (Some(name), None, None, None, false) => return self.call(name, given),
            (None, Some(name), None, None, false) => return self.post(name, Some(Post::Raise)),
            (None, None, Some(name), None, false) => return self.post(name, Some(Post::Send)),
            (None, None, Some(name), None, true) => return self.post(name, Some(Post::Urgent)),
            (None, None, Some(name), Some(delay), false) => {
                let post = self.duration(delay).map(Post::After);
                return self.post(name, post);
            }
            (None, None, Some(_), Some(_), true) => "a `send` cannot be both delayed and urgent",
            (Some(_), None, None, ..) | (None, Some(_), None, ..) => {
                "only a `send` can have `after` or `urgent`"
            }
            _ => "an action needs exactly one of `call`, `raise` and `send`",
        };
        let address = [call, raise, send].into_iter().flatten().find_map(|name| name.address);
        self.report.add(address, MistakeKind::Fields(reason));
        None
    }

    fn call(&mut self, name: &Text, given: Given) -> Option<Run<'a, M>> {
        self.function("action", name, given, |function| match function {
            Function::Action(action) => Some(Run::Each(action.clone())),
            Function::Drain(add) => Some(Run::Drain(add.as_ref())),
            _ => None,
        })
    }

    /// The name is checked even if `post` is lost to a mistake.
    fn post(&mut self, name: &Text, post: Option<Post>) -> Option<Run<'a, M>> {
        let Some(poster) = self.message(name)?.post.clone() else {
            let reason = "is a type of message, and a file can only send an event or a value";
            self.report.misfit(name, reason);
            return None;
        };
        let post = post?;
        Some(Run::Each(Arc::new(move |cx| {
            poster(cx, post);
            Ok(())
        })))
    }
}
