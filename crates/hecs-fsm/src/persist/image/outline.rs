//! What an image tells of its chart, so that its times can be fitted to an edited one.

use super::Span;
use crate::{
    base::{EdgeIx, StateIx},
    chart::{Motion, Shape, Target, Trigger},
};
use alloc::{format, string::String, vec::Vec};

/// One state. Only a computed timeout brings the name of a function, so a chart has the same
/// outlines whether it was declared in code or read from a file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Outline {
    /// Its stored name.
    pub name: String,
    pub owns_data: bool,
    pub timeouts: Vec<Timeout>,
    /// Of each periodic piece of work.
    pub periods: Vec<Span>,
    /// The targets of each immediate edge, sorted.
    pub immediates: Vec<Vec<String>>,
    /// The numbers of its edges for messages and of the messages that it defers.
    pub handlers: [u32; 2],
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Timeout {
    /// What it is stored as.
    pub name: Option<String>,
    /// `None` if it is computed.
    pub delay: Option<Span>,
    pub targets: Vec<String>,
}

impl Outline {
    pub fn of(shape: &Shape, state: StateIx) -> Self {
        let node = &shape[state];
        let edges = || node.edges.iter().copied();
        let immediates = edges().filter(|&edge| shape[edge].trigger == Trigger::Immediate);
        let mut immediates: Vec<_> = immediates.map(|edge| targets(shape, edge)).collect();
        immediates.sort();
        let takes_mail = |edge: &EdgeIx| {
            matches!(shape[*edge].trigger, Trigger::Message(_) | Trigger::AnyMessage)
        };
        let work = shape.work.iter().filter(|work| work.state == state);
        Self {
            name: shape.stored_name(state).into(),
            owns_data: node.data.is_some(),
            timeouts: node.layout.timeouts.iter().map(|&edge| Timeout::of(shape, edge)).collect(),
            periods: work.filter_map(|work| work.period).map(Span::from).collect(),
            immediates,
            handlers: [edges().filter(takes_mail).count() as u32, node.defers.len() as u32],
        }
    }
}

impl Timeout {
    fn of(shape: &Shape, edge: EdgeIx) -> Self {
        // A closure is named after the function around it, which says nothing of the timeout.
        let name = shape[edge].stored_as.as_deref().filter(|name| !name.contains("{{closure}}"));
        let delay = match shape[edge].trigger {
            Trigger::Timeout(delay) => delay,
            _ => None,
        };
        Self {
            name: name.map(String::from),
            delay: delay.map(Span::from),
            targets: targets(shape, edge),
        }
    }
}

fn targets(shape: &Shape, edge: EdgeIx) -> Vec<String> {
    let named = shape[edge].targets.iter().map(|&target| match target {
        Target::State(state) => shape.stored_name(state).into(),
        Target::History(_) => format!("(history of {})", shape.stored_name(shape.anchor(target))),
    });
    let unnamed = match shape[edge].motion {
        Motion::Pop => Some("(pop)"),
        Motion::Computed => Some("(computed)"),
        Motion::Go | Motion::Push => shape[edge].reenter.then_some("(re-enter)"),
    };
    named.chain(unnamed.map(String::from)).collect()
}
