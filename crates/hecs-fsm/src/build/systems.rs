//! Declaring what a state does every tick.

use super::{EdgeBuilder, On, StateBuilder, state::boxed};
use crate::{
    base::{Delay, EdgeIx, IntoHookResult, Machine, Marker},
    chart::{Trigger, Work},
    hooks::{Cx, Job, ReadList, SystemCx, SystemLoop, TakesQuery},
};
use core::any::type_name;
use hecs::{Component, Query};

/// A system or update hook that has just been declared.
pub struct SystemBuilder<'d> {
    period: &'d mut Option<Delay>,
}

impl SystemBuilder<'_> {
    /// Runs it once a `period` for each entity, with the entities spread evenly over the ticks.
    /// Its `dt` is the time since its last run, or else since the state was entered.
    pub fn every(self, period: impl Into<Delay>) {
        *self.period = Some(period.into());
    }
}

/// # Every tick
///
/// Systems and update hooks run outer state first, then conditions inner state first. What they
/// request is applied when all have run.
impl<M: Machine, S: Marker, R: ReadList> StateBuilder<'_, M, S, R> {
    /// Runs `system` over the query `Q` for the entities in this state, as one tight loop.
    ///
    /// `Q` is inferred from a named function. For a closure, write `system::<Q>(|cx, item| ..)`.
    /// An entity in the state that does not match `Q` is a fault; use `Option` for what may be absent.
    #[doc = example!(state: "
    fn walk(cx: &mut SystemCx<Guard>, position: &mut Position) {
        position.0 += cx.dt;
    }
    s.system(walk);")]
    ///
    /// # Panics
    ///
    /// As in hecs, if `Q` borrows a component mutably and again.
    pub fn system<Q: Query + 'static>(
        &mut self,
        system: impl Fn(&mut SystemCx<'_, '_, M>, Q::Item<'_>) + TakesQuery<M, Q, ()>,
    ) -> SystemBuilder<'_> {
        self.add_system(Job::Loop(SystemLoop::serial::<S, Q, R, _>(system)))
    }

    /// An edge that is tried whenever `condition`, run like a [`system`](Self::system), is true.
    #[doc = example!(state: "
    s.when::<&Health>(|_, health| health.0 < 10).to::<Chasing>();")]
    pub fn when<Q: Query + 'static>(
        &mut self,
        condition: impl Fn(&mut SystemCx<'_, '_, M>, Q::Item<'_>) -> bool + TakesQuery<M, Q, bool>,
    ) -> EdgeBuilder<'_, M, S> {
        self.add_condition(name_of(&condition), SystemLoop::serial::<S, Q, R, _>(condition))
    }

    /// A [`when`](Self::when) whose condition finds something. That is the edge's message.
    #[doc = example!(state: "
    fn sees_ore(_: &mut SystemCx<Guard>, target: Option<&Target>) -> Option<Claim> {
        Some(Claim(target?.0))
    }
    s.when_some(sees_ore).hand_to::<Mining>();")]
    pub fn when_some<Q: Query + 'static, T: Component>(
        &mut self,
        condition: impl Fn(&mut SystemCx<'_, '_, M>, Q::Item<'_>) -> Option<T>
        + TakesQuery<M, Q, Option<T>>,
    ) -> EdgeBuilder<'_, M, S, On<T>> {
        self.add_condition(name_of(&condition), SystemLoop::serial::<S, Q, R, _>(condition))
    }

    /// A [`system`](Self::system) on rayon's threads, with the same results as on one.
    #[cfg(feature = "rayon")]
    pub fn par_system<Q: Query + 'static>(
        &mut self,
        system: impl Fn(&mut SystemCx<'_, '_, M>, Q::Item<'_>) + TakesQuery<M, Q, ()>,
    ) -> SystemBuilder<'_>
    where
        for<'a> Q::Item<'a>: Send,
        for<'a> M::Context<'a>: Sync,
    {
        self.add_system(Job::Loop(SystemLoop::parallel::<S, Q, R, _>(system)))
    }

    /// A [`when`](Self::when) on rayon's threads, with the same results as on one.
    #[cfg(feature = "rayon")]
    pub fn par_when<Q: Query + 'static>(
        &mut self,
        condition: impl Fn(&mut SystemCx<'_, '_, M>, Q::Item<'_>) -> bool + TakesQuery<M, Q, bool>,
    ) -> EdgeBuilder<'_, M, S>
    where
        for<'a> Q::Item<'a>: Send,
        for<'a> M::Context<'a>: Sync,
    {
        self.add_condition(name_of(&condition), SystemLoop::parallel::<S, Q, R, _>(condition))
    }

    fn add_condition<P>(
        &mut self,
        name: &'static str,
        each: SystemLoop<M>,
    ) -> EdgeBuilder<'_, M, S, P> {
        let mut edge = self.add_polled(Job::Loop(each));
        edge.add_test(name);
        edge
    }
}

/// # Beyond the entity's own components
impl<M: Machine, S> StateBuilder<'_, M, S> {
    /// Lets the system or condition that follows read these components of any entity, through
    /// [`other`](SystemCx::other). It sees their values from before its loop, so it may write its own.
    ///
    /// Each run clones them for the entities in this state, or for all the machine's if the state's
    /// marker type is not known here.
    #[doc = example!(state: "
    fn chase(cx: &mut SystemCx<Guard>, (position, target): (&mut Position, &Target)) {
        if let Some(there) = cx.other::<Position>(target.0) {
            position.0 += (there.0 - position.0).signum() * cx.dt;
        }
    }
    s.reading::<(Position,)>().system(chase);")]
    pub fn reading<R: ReadList>(&mut self) -> StateBuilder<'_, M, S, R> {
        StateBuilder::new(self.draft, self.id)
    }

    /// Runs `hook` for each entity in this state, in order of handle.
    ///
    /// It is far slower than a [`system`](Self::system), but can reach the whole world and change
    /// the context.
    pub fn update<R: IntoHookResult<()>>(
        &mut self,
        hook: impl Fn(&mut Cx<'_, '_, M>) -> R + Send + Sync + 'static,
    ) -> SystemBuilder<'_> {
        self.add_system(Job::Update(boxed(hook)))
    }

    /// An edge that is tried every tick, for a [`guard`](EdgeBuilder::guard) or
    /// [supplier](EdgeBuilder::to_with) that needs the whole world. It is far slower than
    /// [`when`](Self::when).
    pub fn poll(&mut self) -> EdgeBuilder<'_, M, S> {
        self.add_polled(Job::Poll)
    }
}

impl<M: Machine, S, R> StateBuilder<'_, M, S, R> {
    fn add_work(&mut self, job: Job<M>, edge: Option<EdgeIx>) -> &mut Work {
        let (work, index) = (&mut self.draft.shape.work, self.draft.behavior.jobs.len());
        self.draft.behavior.jobs.push((index, job));
        work.push(Work { state: self.id, period: None, word: 0, edge });
        &mut work[index]
    }

    fn add_system(&mut self, job: Job<M>) -> SystemBuilder<'_> {
        SystemBuilder { period: &mut self.add_work(job, None).period }
    }

    fn add_polled<P>(&mut self, job: Job<M>) -> EdgeBuilder<'_, M, S, P> {
        let edge = self.draft.add_edge(self.id, Trigger::Polled);
        self.add_work(job, Some(edge));
        EdgeBuilder::new(self.draft, edge)
    }
}

pub(super) fn name_of<T>(_: &T) -> &'static str {
    type_name::<T>()
}
