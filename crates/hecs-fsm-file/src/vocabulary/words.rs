//! The game's types and functions with their types erased, ready to be declared again and again.

use disqualified::ShortName;
use hecs::Component;
use hecs_fsm::{
    Cx, Delay, EdgeBuilder, HookResult, Machine, Marker, StateBuilder, StateId, build::Untyped,
};
use std::{
    any::{Any, TypeId, type_name},
    fmt::{self, Debug},
    sync::Arc,
};

pub(crate) type OpenState<'d, M> = StateBuilder<'d, M>;
pub(crate) type OpenEdge<'d, M> = EdgeBuilder<'d, M, Untyped>;

pub(crate) type Hook<M, T = ()> = Arc<dyn Fn(&mut Cx<'_, '_, M>) -> HookResult<T> + Send + Sync>;
pub(crate) type Supplier<M, T> = Arc<dyn Fn(&mut Cx<'_, '_, M>) -> Option<T> + Send + Sync>;
/// A [`Hook`] or [`Supplier`] of some state's data.
pub(crate) type Erased = dyn Any + Send + Sync;

/// Opens an edge and hands it to the function that finishes it.
pub(crate) type Opener<M> =
    dyn Fn(&mut OpenState<'_, M>, &mut dyn FnMut(OpenEdge<'_, M>)) + Send + Sync;
pub(crate) type Addition<M> = dyn Fn(OpenEdge<'_, M>) -> OpenEdge<'_, M> + Send + Sync;
type Declaration<M> = dyn Fn(&mut OpenState<'_, M>) + Send + Sync;
type Loop<M> = dyn Fn(&mut OpenState<'_, M>, Option<Delay>) + Send + Sync;
type Poster<M> = dyn Fn(&mut Cx<'_, '_, M>, Post) + Send + Sync;
type Child<M> = fn(&mut OpenState<'_, M>, Option<&Erased>, &mut dyn FnMut(&mut OpenState<'_, M>));

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Type {
    id: TypeId,
    name: &'static str,
}

impl Type {
    pub fn of<T: 'static>() -> Self {
        Self { id: TypeId::of::<T>(), name: type_name::<T>() }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", ShortName(self.name))
    }
}

pub(crate) struct MarkerWord<M: Machine> {
    pub marker: Type,
    pub data: Type,
    /// Declares a child with this marker and, if given, this builder of its data.
    pub declare: Child<M>,
    /// Leads an edge to the marker's state with a supplier of its data.
    pub supply: for<'d> fn(OpenEdge<'d, M>, &Erased) -> OpenEdge<'d, M>,
}

impl<M: Machine> MarkerWord<M> {
    pub fn of<S: Marker>() -> Self {
        const CHECKED: &str = "the function's type has been compared with the marker's data";
        Self {
            marker: Type::of::<S>(),
            data: Type::of::<S::Data>(),
            declare: |parent, data, declare| {
                parent.state::<S>(|state| {
                    if let Some(build) = data {
                        let build =
                            build.downcast_ref::<Hook<M, S::Data>>().expect(CHECKED).clone();
                        state.data(move |cx| build(cx));
                    }
                    declare(&mut state.untyped());
                });
            },
            supply: |edge, supply| {
                let supply = supply.downcast_ref::<Supplier<M, S::Data>>().expect(CHECKED).clone();
                edge.to_with::<S>(move |cx| supply(cx))
            },
        }
    }
}

/// How an entity gets a message from its own chart.
#[derive(Clone, Copy)]
pub(crate) enum Post {
    Raise,
    Send,
    Urgent,
    After(Delay),
}

/// A message type, or one value of it.
pub(crate) struct MessageWord<M: Machine> {
    pub message: Type,
    /// What the chart calls it unless it is told otherwise.
    pub shown: String,
    pub on: Box<Opener<M>>,
    pub defer: Box<Declaration<M>>,
    /// Only a value can be sent.
    pub post: Option<Arc<Poster<M>>>,
}

impl<M: Machine> MessageWord<M> {
    pub fn of<T: Component>() -> Self {
        Self {
            message: Type::of::<T>(),
            shown: Type::of::<T>().to_string(),
            on: Box::new(|state, finish| finish(state.on::<T>().without_message())),
            defer: Box::new(|state| _ = state.defer::<T>()),
            post: None,
        }
    }

    pub fn value<T: Component + Clone + PartialEq + Debug>(value: T) -> Self {
        let (taken, deferred) = (value.clone(), value.clone());
        Self {
            message: Type::of::<T>(),
            shown: format!("{value:?}"),
            on: Box::new(move |state, finish| {
                finish(state.on_value(taken.clone()).without_message());
            }),
            defer: Box::new(move |state| _ = state.defer_value(deferred.clone())),
            post: Some(Arc::new(move |cx, post| match post {
                Post::Raise => cx.raise(value.clone()),
                Post::Send => cx.send(cx.entity, value.clone()),
                Post::Urgent => cx.send_urgent(cx.entity, value.clone()),
                Post::After(delay) => _ = cx.send_after(cx.entity, delay, value.clone()),
            })),
        }
    }
}

pub(crate) struct FunctionWord<M: Machine> {
    pub function: Function<M>,
    /// The message that it must be given.
    pub reads: Option<Type>,
}

pub(crate) enum Function<M: Machine> {
    System(Box<Loop<M>>),
    /// With the type that it finds, if it is a finder.
    Condition(Box<Opener<M>>, Option<Type>),
    Guard(Hook<M, bool>),
    Action(Hook<M>),
    Drain(Box<Addition<M>>),
    Delay(Hook<M, Delay>),
    Target(Hook<M, StateId>),
    Data(Box<Erased>, Type),
    Supplier(Box<Erased>, Type),
}

impl<M: Machine> Function<M> {
    pub fn kind(&self) -> &'static str {
        match self {
            Self::System(_) => "system",
            Self::Condition(..) => "condition",
            Self::Guard(_) => "guard",
            Self::Action(_) => "action",
            Self::Drain(_) => "drain",
            Self::Delay(_) => "delay function",
            Self::Target(_) => "target function",
            Self::Data(..) => "data builder",
            Self::Supplier(..) => "supplier",
        }
    }
}
