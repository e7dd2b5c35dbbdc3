//! Mistakes found when a chart is built.

use crate::base::{Short, write_lines};
use alloc::{string::String, sync::Arc, vec::Vec};
use core::{error::Error, fmt};

/// One mistake in a chart. States go by name, and the root by `(root)`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ChartFault {
    /// The chart has no state.
    NoState,
    /// The chart is past a limit.
    TooLarge {
        /// What there is too much of.
        what: &'static str,
        /// The most there can be.
        limit: usize,
    },
    /// Two states have the same marker type.
    DuplicateState {
        /// The later of the two.
        state: Arc<str>,
    },
    /// Two states have the same name, or the same stored name.
    DuplicateName {
        /// The name.
        name: Arc<str>,
    },
    /// Two types are saved under one name, or one type under two.
    DuplicateSavedName {
        /// The later name.
        name: String,
    },
    /// The regions multiply to more combinations of markers than
    /// [`max_combinations`](crate::ChartBuilder::max_combinations) allows.
    TooManyCombinations {
        /// How many there are.
        count: u64,
        /// The most there can be.
        limit: u64,
        /// The regions with more than one.
        regions: Vec<Arc<str>>,
    },
    /// An edge leads to a state that the chart does not declare.
    UnknownTarget {
        /// The state with the edge.
        state: Arc<str>,
        /// The name of the target.
        target: String,
    },
    /// An edge can never be taken, since an earlier one without a guard takes its place.
    ShadowedEdge {
        /// The state with the edges.
        state: Arc<str>,
        /// What sets off the later edge.
        trigger: String,
    },
    /// Immediate edges without guards lead round in a circle.
    ImmediateCycle {
        /// The states on the circle.
        states: Vec<Arc<str>>,
    },
    /// Two states that can be active together own the same data type.
    SharedData {
        /// The two states.
        states: [Arc<str>; 2],
        /// The type's name.
        data: &'static str,
    },
    /// A state's declarations contradict each other.
    Contradiction {
        /// The state.
        state: Arc<str>,
        /// What is wrong.
        reason: &'static str,
    },
}

impl fmt::Display for ChartFault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoState => f.write_str("the chart has no state"),
            Self::TooLarge { what, limit } => write!(f, "the chart has more than {limit} {what}"),
            Self::DuplicateState { state } => {
                write!(f, "{state} is declared twice: each state needs a marker type of its own")
            }
            Self::DuplicateName { name } => {
                write!(
                    f,
                    "two states go by the name {name}: give one another with `name` or `stored_as`"
                )
            }
            Self::DuplicateSavedName { name } => {
                write!(f, "`saved(\"{name}\")` repeats a name or a type that is saved already")
            }
            Self::TooManyCombinations { count, limit, regions } => write!(
                f,
                "the regions {} make {count} combinations of markers, each an archetype, and the \
                 limit is {limit}: declare the states that nothing queries with `unmarked`, or raise \
                 `max_combinations`",
                regions.join(", ")
            ),
            Self::UnknownTarget { state, target } => {
                write!(f, "{state} has an edge to {target}, which the chart does not declare")
            }
            Self::ShadowedEdge { state, trigger } => write!(
                f,
                "{state} never takes its later edge for `{trigger}`, as an earlier one has no \
                 guard: guard that one, or join the two as in `.run(..).to::<..>()`"
            ),
            Self::ImmediateCycle { states } => {
                write!(
                    f,
                    "immediate edges without guards loop for ever through {}",
                    states.join(", ")
                )
            }
            Self::SharedData { states: [a, b], data } => {
                write!(f, "{a} and {b} can be active together, and both own a `{}`", Short(data))
            }
            Self::Contradiction { state, reason } => write!(f, "{state} {reason}"),
        }
    }
}

/// Everything that is wrong with a chart.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct BuildError {
    /// At least one.
    pub faults: Vec<ChartFault>,
}

impl fmt::Display for BuildError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_lines(f, self.faults.iter())
    }
}

// `unwrap` and `main` print the debug form, so that is the readable one too.
impl fmt::Debug for BuildError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Error for BuildError {}
