//! Mistakes found while a machine runs.

use super::Short;
use alloc::{string::String, sync::Arc, vec::Vec};
use core::{error::Error, fmt};
use hecs::{ComponentError, Entity, NoSuchEntity, QueryOneError};

/// What a fallible hook, guard or action returns. An error becomes a [`Fault`] of the tick.
pub type HookResult<T = ()> = Result<T, FaultKind>;

/// What a hook, guard or action may return: a plain `T`, or a [`HookResult<T>`] if it uses `?`.
#[diagnostic::on_unimplemented(
    message = "this function returns `{Self}`, but `{T}` or `HookResult<{T}>` is wanted here"
)]
pub trait IntoHookResult<T> {
    /// Wraps a plain value in `Ok`.
    fn into_hook_result(self) -> HookResult<T>;
}

impl<T> IntoHookResult<T> for T {
    fn into_hook_result(self) -> HookResult<T> {
        Ok(self)
    }
}

impl<T> IntoHookResult<T> for HookResult<T> {
    fn into_hook_result(self) -> HookResult<T> {
        self
    }
}

/// The cause of a [`Fault`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FaultKind {
    /// The entity does not match this query, which a hook or system needs.
    MissingComponent(&'static str),
    /// A hook passed on an error from the world.
    World(ComponentError),
    /// A hook returned an error of the game's own, as with `.ok_or("no bed is free")?`.
    Other(String),
    /// A hook asked for a message of this type, and something else caused the step.
    NoSuchMessage(&'static str),
    /// This marker type, name or id is no state of the chart.
    UnknownState(&'static str),
    /// The marker of an active state was gone. It has been put back.
    MarkerMissing,
    /// The marker of an inactive state was there. It has been removed.
    MarkerStray,
    /// The entity had one of the chart's markers before it started, so it was not started.
    MarkerTaken,
    /// The entity's [`Agent`](crate::Agent) came from another entity, world or machine.
    /// It starts afresh in that agent's state.
    ForeignAgent,
    /// The entity has a component of its own of this type, which the state owns as its data. The
    /// state was not entered.
    DataTaken(&'static str),
    /// The state has no builder for its data of this type, and the step brought none. The state
    /// was not entered.
    NoData(&'static str),
    /// The data of an active state was gone. It has been built again, or else the entity restarts.
    DataMissing,
    /// An edge was to move a message of this type that others receive too, and the chart cannot
    /// clone it. The edge was not taken.
    SharedMessage(&'static str),
    /// A system asked [`other`](crate::SystemCx::other) for this type without
    /// [`reading`](crate::StateBuilder::reading) it.
    NotReading(&'static str),
    /// A message of this type was dropped, as another machine runs its target and no
    /// [`relay`](crate::relay) had handed it over.
    OtherMachine(&'static str),
    /// A pace was negative, above 1,000 or not a number, and was not set.
    BadPace,
    /// [`Phase::Mail`](crate::Phase::Mail) ran with no [`advance`](crate::Fsm::advance) before it.
    NotAdvanced,
    /// A chain of timeouts came due more than 4,096 times in one tick. The rest wait for the next.
    TooManyTimeouts,
    /// The entity passed [`Limits::chain`](crate::Limits::chain) and stays where it is.
    ChainTooLong {
        /// The state it was about to enter.
        next: Option<Arc<str>>,
    },
    /// An edge popped with nothing pushed.
    EmptyStack,
    /// A push would pass [`Limits::stack`](crate::Limits::stack) and was not made.
    StackFull,
    /// Mail past [`Limits::queued`](crate::Limits::queued) was dropped.
    TooManyQueued,
    /// Mail past [`Limits::delayed`](crate::Limits::delayed) was dropped.
    TooManyDelayed,
    /// Mail past [`Limits::deferred`](crate::Limits::deferred) was dropped.
    TooManyDeferred,
    /// `dt` would take the clock past 292 years. The tick ran with a `dt` of zero.
    ClockOverflow,
    /// Game code panicked in an earlier tick. Nothing runs until the machine is reset, restored
    /// or loaded.
    Poisoned,
}

impl fmt::Display for FaultKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::MissingComponent(query) => {
                return write!(f, "it lacks a component needed for `{}`", Short(query));
            }
            Self::World(error) => return error.fmt(f),
            Self::Other(reason) => reason,
            Self::NoSuchMessage(name) => {
                return write!(
                    f,
                    "a hook wants a `{}`, which did not cause this step",
                    Short(name)
                );
            }
            Self::UnknownState(name) => {
                return write!(f, "`{}` is not a state of this chart", Short(name));
            }
            Self::DataTaken(name) => {
                return write!(
                    f,
                    "not entered, as the entity has a `{}` of its own: give the state's data a \
                     type that nothing else uses",
                    Short(name)
                );
            }
            Self::NoData(name) => {
                return write!(
                    f,
                    "not entered, as nothing brought its `{}`: use `to_with`, `Start::with_data` \
                     or give the state a `data` builder",
                    Short(name)
                );
            }
            Self::SharedMessage(name) => {
                return write!(
                    f,
                    "`hand_to` cannot move a `{}` that others receive too: list it as cloned",
                    Short(name)
                );
            }
            Self::NotReading(name) => {
                return write!(
                    f,
                    "a system asks for `other::<{0}>`: declare it with `reading::<({0},)>()`",
                    Short(name)
                );
            }
            Self::OtherMachine(name) => {
                return write!(
                    f,
                    "a `{}` was dropped, as another machine runs this entity: call `relay` with \
                     both machines before they tick",
                    Short(name)
                );
            }
            Self::DataMissing => {
                "its data was removed by hand; it has been built again, or else the entity restarts"
            }
            Self::BadPace => "a pace must be from 0 to 1,000",
            Self::NotAdvanced => {
                "no mail is delivered unless `advance` is called before the phases"
            }
            Self::TooManyTimeouts => "timeouts came due more than 4,096 times in one tick",
            Self::ChainTooLong { next } => {
                f.write_str("immediate edges or raised messages went past `Limits::chain`")?;
                return next.iter().try_for_each(|next| write!(f, " on the way to {next}"));
            }
            Self::MarkerMissing => {
                "its marker was removed by hand or by another machine, and has been put back"
            }
            Self::MarkerStray => {
                "it had this marker without being in the state, added by hand or by another \
                 machine; the marker has been removed"
            }
            Self::MarkerTaken => {
                "it already has this marker, added by hand or by another machine, so it was not \
                 started; use `Start::at` to choose a state"
            }
            Self::ForeignAgent => {
                "its `Agent` came from another entity, world or machine, so it starts afresh"
            }
            Self::EmptyStack => "an edge popped with nothing pushed",
            Self::StackFull => "a push past `Limits::stack` was not made: is a `pop` missing?",
            Self::TooManyQueued => "mail past `Limits::queued` was dropped",
            Self::TooManyDelayed => "mail past `Limits::delayed` was dropped",
            Self::TooManyDeferred => "mail past `Limits::deferred` was dropped",
            Self::ClockOverflow => "`dt` would take the clock past 292 years, and counted as zero",
            Self::Poisoned => "game code panicked in an earlier tick: reset or restore the machine",
        })
    }
}

impl Error for FaultKind {}

impl From<&str> for FaultKind {
    fn from(reason: &str) -> Self {
        Self::Other(reason.into())
    }
}

impl From<ComponentError> for FaultKind {
    fn from(error: ComponentError) -> Self {
        Self::World(error)
    }
}

impl From<NoSuchEntity> for FaultKind {
    fn from(error: NoSuchEntity) -> Self {
        Self::World(error.into())
    }
}

impl From<QueryOneError> for FaultKind {
    fn from(error: QueryOneError) -> Self {
        match error {
            QueryOneError::NoSuchEntity => NoSuchEntity.into(),
            QueryOneError::Unsatisfied => Self::MissingComponent("World::query_one"),
        }
    }
}

/// One mistake. It never stops the other entities.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fault {
    /// The entity, unless the fault is a whole batch's or the machine's.
    pub entity: Option<Entity>,
    /// The name of the state concerned.
    pub state: Option<Arc<str>>,
    /// What went wrong.
    pub kind: FaultKind,
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.entity, &self.state) {
            (Some(entity), Some(state)) => write!(f, "entity {entity:?}, state {state}: ")?,
            (Some(entity), None) => write!(f, "entity {entity:?}: ")?,
            (None, Some(state)) => write!(f, "state {state}: ")?,
            (None, None) => {}
        }
        self.kind.fmt(f)
    }
}

/// The faults of a call that nevertheless ran to its end.
#[derive(Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Faults {
    /// The first 1,000, in the order they arose.
    pub listed: Vec<Fault>,
    /// How many more there were.
    pub omitted: u64,
}

impl Faults {
    const LISTED: usize = 1000;
    const DISPLAYED: usize = 10;

    #[cold]
    pub(crate) fn push(
        &mut self,
        entity: Option<Entity>,
        state: Option<&Arc<str>>,
        kind: FaultKind,
    ) {
        if self.listed.len() < Self::LISTED {
            self.listed.push(Fault { entity, state: state.cloned(), kind });
        } else {
            self.omitted += 1;
        }
    }

    pub(crate) fn take(&mut self) -> Result<(), Self> {
        if self.listed.is_empty() { Ok(()) } else { Err(core::mem::take(self)) }
    }
}

impl fmt::Display for Faults {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_lines(f, self.listed.iter().take(Self::DISPLAYED))?;
        match self.listed.len().saturating_sub(Self::DISPLAYED) as u64 + self.omitted {
            0 => Ok(()),
            more => write!(f, "\nand {more} more"),
        }
    }
}

// `unwrap` and `main` print the debug form, so that is the readable one too.
impl fmt::Debug for Faults {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Error for Faults {}

pub(crate) fn write_lines(
    f: &mut fmt::Formatter<'_>,
    lines: impl Iterator<Item = impl fmt::Display>,
) -> fmt::Result {
    lines
        .enumerate()
        .try_for_each(|(i, line)| write!(f, "{}{line}", if i == 0 { "" } else { "\n" }))
}
