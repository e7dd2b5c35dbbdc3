//! Declaring an edge: when it is open, what it does and where it leads.

use super::{
    draft::{Draft, Named},
    state::boxed,
    systems::name_of,
};
use crate::{
    base::{Delay, EdgeIx, IntoHookResult, Machine, Marker, Short, StateId, TypeKey},
    chart::{Edge, Motion, Trigger},
    hooks::{Action, Cx, EdgeBehavior, Hook, Messages},
    moves::swap,
};
use alloc::{boxed::Box, string::ToString};
use core::{any::TypeId, marker::PhantomData};
use hecs::Component;

/// Marks an [`EdgeBuilder`] whose guards and actions are given a message of type `T`.
pub struct On<T>(PhantomData<fn() -> T>);

/// Declares an edge of the state with marker `S`. One with no target only runs its actions.
///
/// An edge to a state that is already active exits and enters nothing, unless it
/// [`reenter`](Self::reenter)s. Its actions still run for a message or a timeout, but not for a
/// condition that merely stays true.
pub struct EdgeBuilder<'d, M: Machine, S, P = ()> {
    pub(super) draft: &'d mut Draft<M>,
    pub(super) ix: EdgeIx,
    types: PhantomData<fn() -> (S, P)>,
}

impl<M: Machine, S: Marker, P> EdgeBuilder<'_, M, S, P> {
    /// Leads to the state or history `T`. Call it again for a target in another region.
    ///
    /// Only what must change does: a target in another region leaves the edge's own state active.
    #[doc = example!(state: "
    s.on::<Spotted>().to::<Chasing>();")]
    pub fn to<T: Marker>(self) -> Self {
        if const { !S::IS_UNTYPED } {
            self.draft.add_swap(TypeId::of::<S>(), TypeId::of::<T>(), swap::<S, T>);
        }
        self.target(Named::Type(TypeKey::of_marker::<T>()))
    }

    /// Leads to `T`, and suspends the states that it would otherwise exit until a
    /// [`pop`](Self::pop). Their timeouts pause and their data is kept.
    ///
    /// They exit without resuming when the state around them is left or takes an edge to one of its
    /// children, on a `force`, and when an edge enters one of them afresh.
    #[doc = example!(state: "
    s.on::<Hit>().push::<Looking>();
    s.state::<Walking>(|_| {});
    s.state::<Looking>(|s| {
        s.after(Duration::from_secs(1)).pop();
    });")]
    pub fn push<T: Marker>(self) -> Self {
        self.to::<T>().push_targets()
    }
}

impl<'d, M: Machine, S, P> EdgeBuilder<'d, M, S, P> {
    pub(super) fn new(draft: &'d mut Draft<M>, ix: EdgeIx) -> Self {
        Self { draft, ix, types: PhantomData }
    }

    /// Leads to the state or history with this name.
    pub fn to_named(self, name: &str) -> Self {
        self.target(Named::Text(name.into()))
    }

    /// Pushes the state with this name.
    pub fn push_named(self, name: &str) -> Self {
        self.to_named(name).push_targets()
    }

    /// Makes the edge a [`push`](Self::push), however its targets are given.
    pub fn push_targets(self) -> Self {
        self.motion(Motion::Push)
    }

    /// Leads to the state that `choose` picks once the guards have passed.
    pub fn to_computed<R: IntoHookResult<StateId>>(
        mut self,
        choose: impl Fn(&mut Cx<'_, '_, M>) -> R + Send + Sync + 'static,
    ) -> Self {
        self.behavior().target = Some(boxed(choose));
        self.motion(Motion::Computed)
    }

    /// Resumes the states that the latest push suspended. With nothing pushed it is a fault.
    pub fn pop(self) -> Self {
        self.motion(Motion::Pop)
    }

    /// Exits and enters the edge's own state and its targets even where they would stay active,
    /// which restarts their timeouts. Other regions are untouched, unless their parallel state is a target.
    #[doc = example!(state: r#"
    s.after(Duration::from_secs(2)).run(|_| println!("All's well!")).reenter();"#)]
    pub fn reenter(mut self) -> Self {
        self.edge().reenter = true;
        self
    }

    /// Ignores every [hold](crate::StateBuilder::hold_while).
    pub fn forced(mut self) -> Self {
        self.edge().forced = true;
        self
    }

    /// Polls once a `period` for each entity, with the entities spread evenly over the ticks.
    pub fn every(mut self, period: impl Into<Delay>) -> Self {
        let period = Some(period.into());
        self.edge().period = period;
        let polled = self.draft.shape.work.last_mut();
        if let Some(work) = polled.filter(|work| work.edge == Some(self.ix)) {
            work.period = period;
        }
        self
    }

    /// Sets the text that diagrams and the inspector show, in place of the trigger and guards.
    pub fn label(mut self, label: &str) -> Self {
        self.edge().label = Some(label.into());
        self
    }

    /// Renames the condition, guard or supplier added last, in diagrams and explanations.
    pub fn test_name(mut self, name: &str) -> Self {
        self.edge().tests.last_mut().into_iter().for_each(|test| *test = name.into());
        self
    }

    /// Sets the name by which saves know a timeout, so that they load after its state's timeouts
    /// have changed. A computed one goes by the name of its function otherwise.
    pub fn stored_as(mut self, name: &str) -> Self {
        self.edge().stored_as = Some(name.into());
        self
    }

    /// Lets the guards and actions that follow do without the message.
    pub fn without_message(self) -> EdgeBuilder<'d, M, S> {
        EdgeBuilder::new(self.draft, self.ix)
    }

    /// Gives the guards and actions that follow the message as a `T`. It is a fault if it is none.
    pub fn with_message<T: Component>(self) -> EdgeBuilder<'d, M, S, On<T>> {
        EdgeBuilder::new(self.draft, self.ix)
    }

    /// The edge's place among [`Chart::edges`](crate::Chart::edges).
    pub fn id_in_order(&self) -> usize {
        let earlier = &self.draft.shape.edges[..self.ix.index()];
        earlier.iter().filter(|edge| edge.trigger != Trigger::Default).count()
    }

    pub(super) fn add_test(&mut self, name: &'static str) {
        let name = if name.ends_with("{{closure}}") { "guard" } else { name };
        self.edge().tests.push(Short(name).to_string().into());
    }

    pub(super) fn edge(&mut self) -> &mut Edge {
        &mut self.draft.shape.edges[self.ix.index()]
    }

    pub(super) fn behavior(&mut self) -> &mut EdgeBehavior<M> {
        &mut self.draft.behavior.edges[self.ix.index()]
    }

    fn target(self, target: Named) -> Self {
        self.draft.add_target(self.ix, target);
        self
    }

    fn motion(mut self, motion: Motion) -> Self {
        let edge = self.edge();
        let (source, before) = (edge.source, core::mem::replace(&mut edge.motion, motion));
        if before != Motion::Go && before != motion {
            let reason = "has an edge that does two of push, pop and computing a target";
            self.draft.contradiction(source, reason);
        }
        self
    }

    fn add_guard(mut self, name: &'static str, guard: Hook<M, bool>) -> Self {
        self.edge().guarded = true;
        self.add_test(name);
        self.behavior().guards.push(guard);
        self
    }

    fn add_action(mut self, action: Action<M>) -> Self {
        self.edge().acts = true;
        self.behavior().actions.push(action);
        self
    }
}

impl<M: Machine, S> EdgeBuilder<'_, M, S> {
    /// Opens the edge only if `guard` is true. A guard that fails counts as false.
    pub fn guard<R: IntoHookResult<bool>>(
        self,
        guard: impl Fn(&mut Cx<'_, '_, M>) -> R + Send + Sync + 'static,
    ) -> Self {
        self.add_guard(name_of(&guard), boxed(guard))
    }

    /// Runs `action` after the exit hooks and before the move.
    pub fn run<R: IntoHookResult<()>>(
        self,
        action: impl Fn(&mut Cx<'_, '_, M>) -> R + Send + Sync + 'static,
    ) -> Self {
        self.add_action(Action::Each(boxed(action)))
    }
}

impl<M: Machine, S, T: Component> EdgeBuilder<'_, M, S, On<T>> {
    /// Opens the edge only if `guard` is true. A guard that fails counts as false.
    ///
    /// It sees all that earlier steps have done, so a step that has one is not moved in a batch.
    #[doc = example!(state: "
    s.on::<Hit>().guard(|_, hit| hit.0 > 5).to::<Chasing>();")]
    pub fn guard<R: IntoHookResult<bool>>(
        self,
        guard: impl Fn(&mut Cx<'_, '_, M>, &T) -> R + Send + Sync + 'static,
    ) -> Self {
        self.add_guard(name_of(&guard), with_message(guard))
    }

    /// Runs `action` after the exit hooks and before the move.
    #[doc = example!(state: "
    s.on::<Hit>().run(|cx, hit| cx.get::<&mut Health>().map(|health| health.0 -= hit.0));")]
    pub fn run<R: IntoHookResult<()>>(
        self,
        action: impl Fn(&mut Cx<'_, '_, M>, &T) -> R + Send + Sync + 'static,
    ) -> Self {
        self.add_action(Action::Each(with_message(action)))
    }

    /// Like [`run`](Self::run), but once for all the messages that take this edge in a round, so
    /// that one hecs view can serve them all.
    pub fn drain<R: IntoHookResult<()>>(
        self,
        action: impl Fn(&mut Messages<'_, '_, M, T>) -> R + Send + Sync + 'static,
    ) -> Self {
        self.add_action(Action::Drain(Box::new(move |cx, recipients| {
            action(&mut Messages::new(cx, recipients)).into_hook_result()
        })))
    }
}

fn with_message<M: Machine, T: Component, O, R: IntoHookResult<O>>(
    hook: impl Fn(&mut Cx<'_, '_, M>, &T) -> R + Send + Sync + 'static,
) -> Hook<M, O> {
    Box::new(move |cx| {
        let message = cx.message()?;
        hook(cx, message).into_hook_result()
    })
}
