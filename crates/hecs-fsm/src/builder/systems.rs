//! Declaring what a state does every tick.

use super::{EdgeBuilder, StateBuilder, state::boxed};
use crate::{
    Cx, Delay, IntoHookResult, Machine, Marker, SystemCx, TakesQuery,
    chart::{System, Trigger, Work},
    system::SystemLoop,
};
use core::any::type_name;
use hecs::Query;

/// A system or update hook that has just been declared.
pub struct SystemBuilder<'d> {
    period: &'d mut Option<Delay>,
}

impl SystemBuilder<'_> {
    /// Runs it once a `period` for each entity, with the entities spread evenly over the ticks.
    pub fn every(self, period: impl Into<Delay>) {
        *self.period = Some(period.into());
    }
}

/// # Every tick
///
/// Systems and update hooks run outer state first, then conditions inner state first. What they
/// request is applied when all have run.
impl<M: Machine, S> StateBuilder<'_, M, S> {
    /// Runs `system` over the query `Q` for the entities in this state, as one tight loop.
    ///
    /// `Q` is inferred from a named function. For a closure, write `system::<Q>(|cx, item| ..)`.
    /// An entity in the state that does not match `Q` is a fault; use `Option` for what may be absent.
    ///
    /// # Panics
    ///
    /// As in hecs, if `Q` borrows a component mutably and again.
    pub fn system<Q: Query + 'static>(
        &mut self,
        system: impl Fn(&mut SystemCx<'_, '_, M>, Q::Item<'_>) + TakesQuery<M, Q, ()>,
    ) -> SystemBuilder<'_>
    where
        S: Marker,
    {
        self.add_system(Work::Loop(SystemLoop::serial::<S, Q, _>(system)))
    }

    /// An edge that is tried whenever `condition`, run like a [`system`](Self::system), is true.
    pub fn when<Q: Query + 'static>(
        &mut self,
        condition: impl Fn(&mut SystemCx<'_, '_, M>, Q::Item<'_>) -> bool + TakesQuery<M, Q, bool>,
    ) -> EdgeBuilder<'_, M, S>
    where
        S: Marker,
    {
        let name = Some(name_of(&condition));
        self.add_condition(name, Work::Loop(SystemLoop::serial::<S, Q, _>(condition)))
    }

    /// A [`system`](Self::system) on rayon's threads, with the same results as on one.
    #[cfg(feature = "rayon")]
    pub fn par_system<Q: Query + 'static>(
        &mut self,
        system: impl Fn(&mut SystemCx<'_, '_, M>, Q::Item<'_>) + TakesQuery<M, Q, ()>,
    ) -> SystemBuilder<'_>
    where
        S: Marker,
        for<'a> Q::Item<'a>: Send,
        for<'a> M::Context<'a>: Sync,
    {
        self.add_system(Work::Loop(SystemLoop::parallel::<S, Q, _>(system)))
    }

    /// A [`when`](Self::when) on rayon's threads, with the same results as on one.
    #[cfg(feature = "rayon")]
    pub fn par_when<Q: Query + 'static>(
        &mut self,
        condition: impl Fn(&mut SystemCx<'_, '_, M>, Q::Item<'_>) -> bool + TakesQuery<M, Q, bool>,
    ) -> EdgeBuilder<'_, M, S>
    where
        S: Marker,
        for<'a> Q::Item<'a>: Send,
        for<'a> M::Context<'a>: Sync,
    {
        let name = Some(name_of(&condition));
        self.add_condition(name, Work::Loop(SystemLoop::parallel::<S, Q, _>(condition)))
    }

    /// Runs `hook` for each entity in this state, in order of handle.
    ///
    /// It is far slower than a [`system`](Self::system), but can reach the whole world and change
    /// the context.
    pub fn update<R: IntoHookResult<()>>(
        &mut self,
        hook: impl Fn(&mut Cx<'_, '_, M>) -> R + Send + Sync + 'static,
    ) -> SystemBuilder<'_> {
        self.add_system(Work::Update(boxed(hook)))
    }

    /// An edge that is tried every tick, for a [`guard`](EdgeBuilder::guard) that needs the whole
    /// world. It is far slower than [`when`](Self::when).
    pub fn poll(&mut self) -> EdgeBuilder<'_, M, S> {
        self.add_condition(None, Work::Poll)
    }

    fn add_system(&mut self, work: Work<M>) -> SystemBuilder<'_> {
        let systems = &mut self.draft.behavior.systems;
        let index = systems.len();
        systems.push(System { state: self.id, period: None, edge: None, work });
        SystemBuilder { period: &mut systems[index].period }
    }

    fn add_condition(
        &mut self,
        name: Option<&'static str>,
        work: Work<M>,
    ) -> EdgeBuilder<'_, M, S> {
        let edge = self.draft.add_edge(self.id, Trigger::Polled);
        self.draft.shape.edges[edge.index()].tests.extend(name);
        let system = System { state: self.id, period: None, edge: Some(edge), work };
        self.draft.behavior.systems.push(system);
        EdgeBuilder::new(self.draft, edge)
    }
}

pub(super) fn name_of<T>(_: &T) -> &'static str {
    type_name::<T>()
}
