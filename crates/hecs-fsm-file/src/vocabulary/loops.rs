//! Naming systems and conditions.

use super::{
    Vocabulary,
    words::{Function, Opener, Type},
};
use hecs::{Component, Query};
use hecs_fsm::{
    Delay, Machine, SystemCx,
    build::{ReadList, SystemBuilder, TakesQuery},
};
use std::marker::PhantomData;

/// # Systems and conditions
///
/// Each is compiled into a loop of its own, as in a chart that is written in Rust. It is cloned for
/// each place where a file names it; every function can be.
impl<M: Machine> Vocabulary<M> {
    /// Adds a system, for `systems`. `Q` is inferred from a named function.
    pub fn system<Q: Query + 'static>(
        self,
        name: &str,
        each: impl Fn(&mut SystemCx<'_, '_, M>, Q::Item<'_>) + TakesQuery<M, Q, ()> + Clone,
    ) -> Self {
        self.reading::<()>().system::<Q>(name, each)
    }

    /// Adds a condition, for `when`.
    pub fn condition<Q: Query + 'static>(
        self,
        name: &str,
        each: impl Fn(&mut SystemCx<'_, '_, M>, Q::Item<'_>) -> bool + TakesQuery<M, Q, bool> + Clone,
    ) -> Self {
        self.reading::<()>().condition::<Q>(name, each)
    }

    /// Adds a condition that [finds](hecs_fsm::StateBuilder::when_some) the edge's message, for `when`.
    pub fn finder<Q: Query + 'static, T: Component>(
        self,
        name: &str,
        each: impl Fn(&mut SystemCx<'_, '_, M>, Q::Item<'_>) -> Option<T>
        + TakesQuery<M, Q, Option<T>>
        + Clone,
    ) -> Self {
        self.reading::<()>().finder::<Q, T>(name, each)
    }

    /// Adds a [`system`](Self::system) that runs on rayon's threads.
    #[cfg(feature = "rayon")]
    pub fn par_system<Q: Query + 'static>(
        self,
        name: &str,
        each: impl Fn(&mut SystemCx<'_, '_, M>, Q::Item<'_>) + TakesQuery<M, Q, ()> + Clone,
    ) -> Self
    where
        for<'a> Q::Item<'a>: Send,
        for<'a> M::Context<'a>: Sync,
    {
        self.reading::<()>().par_system::<Q>(name, each)
    }

    /// Adds a [`condition`](Self::condition) that runs on rayon's threads.
    #[cfg(feature = "rayon")]
    pub fn par_condition<Q: Query + 'static>(
        self,
        name: &str,
        each: impl Fn(&mut SystemCx<'_, '_, M>, Q::Item<'_>) -> bool + TakesQuery<M, Q, bool> + Clone,
    ) -> Self
    where
        for<'a> Q::Item<'a>: Send,
        for<'a> M::Context<'a>: Sync,
    {
        self.reading::<()>().par_condition::<Q>(name, each)
    }

    /// Lets the system or condition that follows read these components of any entity, as
    /// [`StateBuilder::reading`](hecs_fsm::StateBuilder::reading) does.
    pub fn reading<R: ReadList>(self) -> Reading<M, R> {
        Reading { vocabulary: self, read: PhantomData }
    }
}

/// A [`Vocabulary`] that waits for a system or condition that reads the components `R` of others.
#[must_use]
pub struct Reading<M: Machine, R> {
    vocabulary: Vocabulary<M>,
    read: PhantomData<R>,
}

impl<M: Machine, R: ReadList> Reading<M, R> {
    /// As [`Vocabulary::system`].
    pub fn system<Q: Query + 'static>(
        self,
        name: &str,
        each: impl Fn(&mut SystemCx<'_, '_, M>, Q::Item<'_>) + TakesQuery<M, Q, ()> + Clone,
    ) -> Vocabulary<M> {
        self.add(
            name,
            Function::System(Box::new(move |state, period| {
                set_period(state.reading::<R>().system::<Q>(each.clone()), period)
            })),
        )
    }

    /// As [`Vocabulary::condition`].
    pub fn condition<Q: Query + 'static>(
        self,
        name: &str,
        each: impl Fn(&mut SystemCx<'_, '_, M>, Q::Item<'_>) -> bool + TakesQuery<M, Q, bool> + Clone,
    ) -> Vocabulary<M> {
        let open: Box<Opener<M>> =
            Box::new(move |state, finish| finish(state.reading::<R>().when::<Q>(each.clone())));
        self.add(name, Function::Condition(open, None))
    }

    /// As [`Vocabulary::finder`].
    pub fn finder<Q: Query + 'static, T: Component>(
        self,
        name: &str,
        each: impl Fn(&mut SystemCx<'_, '_, M>, Q::Item<'_>) -> Option<T>
        + TakesQuery<M, Q, Option<T>>
        + Clone,
    ) -> Vocabulary<M> {
        let open: Box<Opener<M>> = Box::new(move |state, finish| {
            finish(state.reading::<R>().when_some::<Q, T>(each.clone()).without_message())
        });
        self.add(name, Function::Condition(open, Some(Type::of::<T>())))
    }

    /// As [`Vocabulary::par_system`].
    #[cfg(feature = "rayon")]
    pub fn par_system<Q: Query + 'static>(
        self,
        name: &str,
        each: impl Fn(&mut SystemCx<'_, '_, M>, Q::Item<'_>) + TakesQuery<M, Q, ()> + Clone,
    ) -> Vocabulary<M>
    where
        for<'a> Q::Item<'a>: Send,
        for<'a> M::Context<'a>: Sync,
    {
        self.add(
            name,
            Function::System(Box::new(move |state, period| {
                set_period(state.reading::<R>().par_system::<Q>(each.clone()), period)
            })),
        )
    }

    /// As [`Vocabulary::par_condition`].
    #[cfg(feature = "rayon")]
    pub fn par_condition<Q: Query + 'static>(
        self,
        name: &str,
        each: impl Fn(&mut SystemCx<'_, '_, M>, Q::Item<'_>) -> bool + TakesQuery<M, Q, bool> + Clone,
    ) -> Vocabulary<M>
    where
        for<'a> Q::Item<'a>: Send,
        for<'a> M::Context<'a>: Sync,
    {
        let open: Box<Opener<M>> =
            Box::new(move |state, finish| finish(state.reading::<R>().par_when::<Q>(each.clone())));
        self.add(name, Function::Condition(open, None))
    }

    fn add(self, name: &str, function: Function<M>) -> Vocabulary<M> {
        self.vocabulary.add_function(name, None, function)
    }
}

pub(crate) fn set_period(system: SystemBuilder<'_>, period: Option<Delay>) {
    if let Some(period) = period {
        system.every(period);
    }
}
