//! Declaring an edge: when it is open, what it does and where it leads.

use super::{
    Untyped,
    draft::{Draft, Named},
    state::boxed,
    systems::name_of,
};
use crate::{
    Batch, Cx, Delay, EdgeId, IntoHookResult, Machine, Marker, StateId,
    chart::{Action, Edge, EdgeBehavior, Hook, Motion, Value},
    marker::TypeKey,
    moves::swap,
};
use alloc::boxed::Box;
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
    draft: &'d mut Draft<M>,
    id: EdgeId,
    types: PhantomData<fn() -> (S, P)>,
}

impl<M: Machine, S: Marker, P> EdgeBuilder<'_, M, S, P> {
    /// Leads to the state or history `T`. Call it again for a target in another region.
    pub fn to<T: Marker>(self) -> Self {
        self.draft.add_swap((TypeId::of::<S>(), TypeId::of::<T>()), swap::<S, T>);
        self.target(Named::Type(TypeKey::of_marker::<T>()))
    }

    /// Leads to `T`, and suspends the states that it would otherwise exit until a
    /// [`pop`](Self::pop). Their timeouts pause and their data is kept.
    ///
    /// They exit without resuming if the state that holds both them and `T` is left.
    pub fn push<T: Marker>(self) -> Self {
        self.to::<T>().motion(Motion::Push)
    }
}

impl<M: Machine, P> EdgeBuilder<'_, M, Untyped, P> {
    /// Leads to the state or history `T`. Call it again for a target in another region.
    pub fn to<T: Marker>(self) -> Self {
        self.target(Named::Type(TypeKey::of_marker::<T>()))
    }

    /// Leads to `T`, and suspends the states that it would otherwise exit until a
    /// [`pop`](Self::pop).
    pub fn push<T: Marker>(self) -> Self {
        self.to::<T>().motion(Motion::Push)
    }
}

impl<'d, M: Machine, S, P> EdgeBuilder<'d, M, S, P> {
    pub(super) fn new(draft: &'d mut Draft<M>, id: EdgeId) -> Self {
        Self { draft, id, types: PhantomData }
    }

    /// Leads to the state or history with this name.
    pub fn to_named(self, name: &str) -> Self {
        self.target(Named::Text(name.into()))
    }

    /// Pushes the state with this name.
    pub fn push_named(self, name: &str) -> Self {
        self.to_named(name).motion(Motion::Push)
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
    /// which restarts their timeouts. This is SCXML's external transition.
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
        let polled = self.draft.behavior.systems.last_mut();
        if let Some(system) = polled.filter(|system| system.edge == Some(self.id)) {
            system.period = period;
        }
        self
    }

    /// Sets the text that diagrams and the inspector show, in place of the trigger and guards.
    pub fn label(mut self, label: &str) -> Self {
        self.edge().label = Some(label.into());
        self
    }

    pub(super) fn matching(mut self, value: Value) -> Self {
        self.edge().value = Some(value);
        self
    }

    fn edge(&mut self) -> &mut Edge {
        &mut self.draft.shape.edges[self.id.index()]
    }

    fn behavior(&mut self) -> &mut EdgeBehavior<M> {
        &mut self.draft.behavior.edges[self.id.index()]
    }

    fn target(self, target: Named) -> Self {
        self.draft.add_target(self.id, target);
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
        self.edge().tests.push(name);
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
    pub fn guard<R: IntoHookResult<bool>>(
        self,
        guard: impl Fn(&mut Cx<'_, '_, M>, &T) -> R + Send + Sync + 'static,
    ) -> Self {
        self.add_guard(name_of(&guard), with_message(guard))
    }

    /// Runs `action` after the exit hooks and before the move.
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
        action: impl Fn(&mut Batch<'_, '_, M, T>) -> R + Send + Sync + 'static,
    ) -> Self {
        self.add_action(Action::Drain(Box::new(move |share| {
            action(&mut Batch::new(share)).into_hook_result()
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
