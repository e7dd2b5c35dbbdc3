//! Declaring a state: its children, hooks and edges.

use super::{EdgeBuilder, On, draft::Draft};
use crate::{
    Cx, Delay, Done, History, HookResult, IntoHookResult, Machine, Marker, StateId, StateKind,
    chart::{Hook, Moment, Trigger, Value},
    marker::{Short, TypeKey},
    moves::MarkerOps,
};
use alloc::{boxed::Box, format, string::ToString};
use core::{fmt::Debug, marker::PhantomData};
use hecs::Component;

/// Stands in for the marker type of the root and of states declared at run time.
///
/// They can do all that other states can, except own data and run typed systems or conditions.
pub enum Untyped {}

/// A marker type as a value, so that a pool of them can serve a chart made at run time.
#[derive(Clone, Copy)]
pub struct DynMarker(MarkerOps);

impl DynMarker {
    /// Stands for `S`.
    pub fn of<S: Marker>() -> Self {
        Self(MarkerOps::of::<S>())
    }
}

pub(super) fn boxed<M: Machine, T, R: IntoHookResult<T>>(
    hook: impl Fn(&mut Cx<'_, '_, M>) -> R + Send + Sync + 'static,
) -> Hook<M, T> {
    Box::new(move |cx| hook(cx).into_hook_result())
}

/// Declares the state with marker `S`. Everything here is optional.
///
/// When a message arrives, the innermost active state with an open edge for it takes it, and
/// within a state the edge declared first.
pub struct StateBuilder<'d, M: Machine, S = Untyped> {
    pub(super) draft: &'d mut Draft<M>,
    pub(super) id: StateId,
    marker: PhantomData<fn() -> S>,
}

/// # Structure
impl<'d, M: Machine, S> StateBuilder<'d, M, S> {
    pub(super) fn new(draft: &'d mut Draft<M>, id: StateId) -> Self {
        Self { draft, id, marker: PhantomData }
    }

    /// Declares a child state, named after its marker. The first is the initial one.
    pub fn state<C: Marker>(
        &mut self,
        declare: impl FnOnce(&mut StateBuilder<'_, M, C>),
    ) -> &mut Self {
        let id = self.draft.add_child(self.id, None, MarkerOps::of::<C>());
        declare(&mut StateBuilder::new(self.draft, id));
        self
    }

    /// Declares a child state whose name and marker are chosen at run time.
    pub fn state_named(
        &mut self,
        name: &str,
        marker: DynMarker,
        declare: impl FnOnce(&mut StateBuilder<'_, M>),
    ) -> &mut Self {
        let id = self.draft.add_child(self.id, Some(name), marker.0);
        declare(&mut StateBuilder::new(self.draft, id));
        self
    }

    /// Names the state something other than its marker's name. Names are unique in a chart.
    pub fn name(&mut self, name: &str) -> &mut Self {
        self.draft.state(self.id).name = name.into();
        self
    }

    /// Sets the name that saves use, so that old ones load after the state is renamed.
    pub fn stored_as(&mut self, name: &str) -> &mut Self {
        self.draft.state(self.id).stored_as = Some(name.into());
        self
    }

    /// Makes the children regions, all active at once.
    pub fn parallel(&mut self) -> &mut Self {
        self.draft.state(self.id).kind = StateKind::Parallel;
        self
    }

    /// Makes this a final state: entering it raises [`Done`] for its parent.
    pub fn final_state(&mut self) -> &mut Self {
        self.draft.state(self.id).kind = StateKind::Final;
        self
    }

    /// The edge that entering this state follows, in place of going to the first child.
    pub fn initial(&mut self) -> EdgeBuilder<'_, M, S> {
        let edge = self.draft.add_edge(self.id, Trigger::Default);
        if self.draft.state(self.id).initial.replace(edge).is_some() {
            self.draft
                .contradiction(self.id, "has two initial edges: chain `to` for several targets");
        }
        EdgeBuilder::new(self.draft, edge)
    }

    /// Makes `H` a target that leads back to where this state was when it was last left.
    ///
    /// The edge returned is followed while nothing is remembered. It may be left empty.
    pub fn history<H: Marker>(&mut self, depth: History) -> EdgeBuilder<'_, M, S> {
        let key = TypeKey::of_marker::<H>();
        let edge =
            self.draft.add_history(self.id, &Short(key.name).to_string(), Some(key.id), depth);
        EdgeBuilder::new(self.draft, edge)
    }

    /// A [`history`](Self::history) that edges reach by name.
    pub fn history_named(&mut self, name: &str, depth: History) -> EdgeBuilder<'_, M, S> {
        let edge = self.draft.add_history(self.id, name, None, depth);
        EdgeBuilder::new(self.draft, edge)
    }
}

/// # Hooks
impl<M: Machine, S> StateBuilder<'_, M, S> {
    /// Runs on entry, outer state first, with the new markers in place.
    pub fn enter<R: IntoHookResult<()>>(
        &mut self,
        hook: impl Fn(&mut Cx<'_, '_, M>) -> R + Send + Sync + 'static,
    ) -> &mut Self {
        self.hook(Moment::Enter, boxed(hook))
    }

    /// Runs on exit, inner state first, with the old markers in place.
    pub fn exit<R: IntoHookResult<()>>(
        &mut self,
        hook: impl Fn(&mut Cx<'_, '_, M>) -> R + Send + Sync + 'static,
    ) -> &mut Self {
        self.hook(Moment::Exit, boxed(hook))
    }

    /// Runs in place of [`exit`](Self::exit) when a push suspends the state.
    pub fn suspend<R: IntoHookResult<()>>(
        &mut self,
        hook: impl Fn(&mut Cx<'_, '_, M>) -> R + Send + Sync + 'static,
    ) -> &mut Self {
        self.hook(Moment::Suspend, boxed(hook))
    }

    /// Runs in place of [`enter`](Self::enter) when a pop resumes the state.
    pub fn resume<R: IntoHookResult<()>>(
        &mut self,
        hook: impl Fn(&mut Cx<'_, '_, M>) -> R + Send + Sync + 'static,
    ) -> &mut Self {
        self.hook(Moment::Resume, boxed(hook))
    }

    fn hook(&mut self, moment: Moment, hook: Hook<M>) -> &mut Self {
        self.draft.state(self.id).hooked[moment as usize] = true;
        self.draft.behavior.states[self.id.index()].hooks[moment as usize].push(hook);
        self
    }

    /// Builds the state's [`Marker::Data`] on each entry, just before the move that inserts it.
    ///
    /// If that fails, the state is entered without it and the fault is reported. So if it reads
    /// [`Cx::message`], give it a default for the other ways in, such as `Start::at` and `force`.
    pub fn data<R: IntoHookResult<S::Data>>(
        &mut self,
        build: impl Fn(&mut Cx<'_, '_, M>) -> R + Send + Sync + 'static,
    ) -> &mut Self
    where
        S: Marker,
    {
        self.draft.behavior.states[self.id.index()].data = Some(Box::new(move |cx, cargo| {
            Ok(cargo.push::<S::Data>(build(cx).into_hook_result()?))
        }));
        self
    }
}

/// # Waiting
impl<M: Machine, S> StateBuilder<'_, M, S> {
    /// Holds back every edge that would leave this state while `busy` is true, unless the edge is
    /// [`forced`](EdgeBuilder::forced).
    ///
    /// A held edge is tried again before each tick's mail and after each change of state.
    pub fn hold_while<R: IntoHookResult<bool>>(
        &mut self,
        busy: impl Fn(&mut Cx<'_, '_, M>) -> R + Send + Sync + 'static,
    ) -> &mut Self {
        self.draft.state(self.id).holds = true;
        self.draft.behavior.states[self.id.index()].holds.push(boxed(busy));
        self
    }

    /// [Holds](Self::hold_while) the exit until the state has been active for `delay`.
    pub fn hold_for(&mut self, delay: impl Into<Delay>) -> &mut Self {
        let delay = delay.into();
        self.hold_while(move |cx| cx.in_state_for().in_unit_of(delay) < delay.amount())
    }

    /// Keeps messages of type `T` that no edge of this state or inside it takes, and delivers
    /// them again, ahead of other mail, when the entity's state next changes.
    pub fn defer<T: Component>(&mut self) -> &mut Self {
        let kind = self.draft.kind(TypeKey::of::<T>());
        self.draft.state(self.id).defers.push(kind);
        self
    }
}

/// # Edges
impl<M: Machine, S> StateBuilder<'_, M, S> {
    pub(super) fn edge<P>(&mut self, trigger: Trigger) -> EdgeBuilder<'_, M, S, P> {
        let edge = self.draft.add_edge(self.id, trigger);
        EdgeBuilder::new(self.draft, edge)
    }

    /// An edge for messages of type `T`.
    pub fn on<T: Component>(&mut self) -> EdgeBuilder<'_, M, S, On<T>> {
        let kind = self.draft.kind(TypeKey::of::<T>());
        self.edge(Trigger::Message(kind))
    }

    /// An edge for messages equal to `value`.
    pub fn on_value<T: Component + PartialEq + Debug>(
        &mut self,
        value: T,
    ) -> EdgeBuilder<'_, M, S, On<T>> {
        let text = format!("{value:?}");
        self.on::<T>().matching(Value::new(value, text))
    }

    /// An edge for when this state is [`Done`]. The root never is.
    pub fn on_done(&mut self) -> EdgeBuilder<'_, M, S, On<Done>> {
        let value = Value::new(Done(self.id), "done".into());
        self.on::<Done>().matching(value)
    }

    /// An edge for every message. [`Cx::message`] reads it.
    pub fn on_any(&mut self) -> EdgeBuilder<'_, M, S> {
        self.edge(Trigger::AnyMessage)
    }

    /// An immediate edge: tried on entry and after each step, so a chain ends within the tick.
    pub fn always(&mut self) -> EdgeBuilder<'_, M, S> {
        self.edge(Trigger::Immediate)
    }

    /// An edge that is tried once, `delay` after entry. Leaving cancels it; waiting costs nothing.
    ///
    /// To repeat, [`reenter`](EdgeBuilder::reenter).
    pub fn after(&mut self, delay: impl Into<Delay>) -> EdgeBuilder<'_, M, S> {
        self.edge(Trigger::Timeout(Some(delay.into())))
    }

    /// An [`after`](Self::after) edge whose delay is computed on each entry, after the enter hooks.
    pub fn after_computed<D: Into<Delay>>(
        &mut self,
        delay: impl Fn(&mut Cx<'_, '_, M>) -> HookResult<D> + Send + Sync + 'static,
    ) -> EdgeBuilder<'_, M, S> {
        let edge = self.draft.add_edge(self.id, Trigger::Timeout(None));
        self.draft.behavior.edges[edge.index()].delay =
            Some(Box::new(move |cx| Ok(delay(cx)?.into())));
        EdgeBuilder::new(self.draft, edge)
    }
}
