//! The machine that a game owns and ticks.

use crate::{
    Cause, Change, Chart, Clock, FaultKind, Faults, Limits, Machine, Mailbox, StateId, StateRef,
    engine::Engine,
    plan::Way,
    run::{Run, Step},
};
use alloc::vec::Vec;
use core::{
    fmt, mem,
    ops::{Deref, DerefMut},
    time::Duration,
};
use hecs::{Entity, World};

/// One part of a tick, for a game that puts its own work in between. See [`Fsm::run`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// Starts the entities that have a [`Start`](crate::Start).
    Start,
    /// Delivers the mail that was queued when the clock advanced.
    Mail,
    /// Fires the timeouts that are due.
    Timeouts,
    /// Runs systems, update hooks and conditions.
    Systems,
    /// Applies what conditions, systems and the game have requested, and ends the tick.
    Requests,
}

impl Phase {
    /// The phases in the order of a tick.
    pub const ALL: [Self; 5] =
        [Self::Start, Self::Mail, Self::Timeouts, Self::Systems, Self::Requests];
}

/// Runs a [`Chart`] for every entity of one [`World`] that has joined it with a [`Start`](crate::Start).
///
/// It dereferences to its [`Mailbox`], so `fsm.send(entity, message)` sends. It borrows nothing,
/// so it can send and request from inside a hecs query. Use one `Fsm<M>` for each `M` and world.
pub struct Fsm<M: Machine> {
    pub(crate) chart: Chart<M>,
    pub(crate) engine: Engine,
}

impl<M: Machine> Fsm<M> {
    /// A machine with no entities, at time zero.
    pub fn new(chart: Chart<M>) -> Self {
        Self { engine: Engine::new(&chart.shape), chart }
    }

    /// Advances the clock by `dt`, which may be zero, and runs every [`Phase`].
    ///
    /// An error lists the faults of a tick that has nevertheless finished.
    pub fn tick(
        &mut self,
        world: &mut World,
        context: &mut M::Context<'_>,
        dt: Duration,
    ) -> Result<(), Faults> {
        self.advance(dt);
        self.with_run(world, context, |run| {
            Phase::ALL.into_iter().for_each(|phase| run.phase(phase))
        })
    }

    /// Begins a tick whose phases the game will [`run`](Self::run) itself.
    pub fn advance(&mut self, dt: Duration) {
        self.engine.advance(dt);
    }

    /// Runs one phase. After [`advance`](Self::advance), run each of [`Phase::ALL`] in order.
    pub fn run(
        &mut self,
        phase: Phase,
        world: &mut World,
        context: &mut M::Context<'_>,
    ) -> Result<(), Faults> {
        // The game has had the world since the last phase.
        self.engine.unaudited = true;
        self.with_run(world, context, |run| run.phase(phase))
    }

    /// Asks for a transition in the next [`Phase::Requests`].
    ///
    /// It is dropped if the entity is not in `from` then or has left it meanwhile, and if an earlier
    /// request from that state has won. It exits only the states that `to` does not need.
    pub fn request(&mut self, entity: Entity, from: impl Into<StateRef>, to: impl Into<StateRef>) {
        let (from, to) = (self.resolve(entity, from.into()), self.resolve(entity, to.into()));
        if let Some((from, to)) = from.zip(to) {
            self.engine.requests.push(Step::by_way(
                entity,
                Way::Request { from, to },
                Cause::Request,
            ));
        }
    }

    /// Like [`request`](Self::request), but from any state and through any hold.
    pub fn force(&mut self, entity: Entity, to: impl Into<StateRef>) {
        if let Some(to) = self.resolve(entity, to.into()) {
            self.engine.requests.push(Step::by_way(entity, Way::Force(to), Cause::Force));
        }
    }

    fn resolve(&mut self, entity: Entity, state: StateRef) -> Option<StateId> {
        let state = self.chart.shape.resolve(state);
        state.map_err(|mistake| self.engine.faults.push(Some(entity), None, mistake)).ok()
    }

    /// Takes entities out of the machine now: runs their exit hooks, removes all that the machine
    /// added, and drops their mail.
    ///
    /// A plain [`World::despawn`] is safe too, but runs no hook.
    pub fn stop(
        &mut self,
        world: &mut World,
        context: &mut M::Context<'_>,
        entities: impl IntoIterator<Item = Entity>,
    ) -> Result<(), Faults> {
        self.with_run(world, context, |run| run.stop(entities))
    }

    /// [Stops](Self::stop) running entities and starts them in the initial state, now, with
    /// [`Cause::Interruption`].
    pub fn restart(
        &mut self,
        world: &mut World,
        context: &mut M::Context<'_>,
        entities: impl IntoIterator<Item = Entity>,
    ) -> Result<(), Faults> {
        self.with_run(world, context, |run| run.restart(entities))
    }

    /// [Stops](Self::stop) every entity, those about to start included.
    pub fn shutdown(
        &mut self,
        world: &mut World,
        context: &mut M::Context<'_>,
    ) -> Result<(), Faults> {
        self.with_run(world, context, |run| run.shutdown())
    }

    /// Returns to time zero with no mail and no running entity, and runs no hook.
    ///
    /// Call it after [`World::clear`], which lets new entities reuse the handles of queued mail,
    /// or after a hook has panicked. Limits and what is traced stay as they are.
    pub fn reset(&mut self, world: &mut World) {
        let running: Vec<_> =
            world.query_mut::<Entity>().with::<&crate::Agent<M>>().into_iter().collect();
        for entity in running {
            crate::moves::strip::<M>(&self.chart.shape, world, entity, &mut self.engine.cargo.data);
        }
        self.engine.renew(&self.chart.shape);
        self.engine.trace.rewind(0);
    }

    /// The changes of state in the latest tick, in the order they happened.
    ///
    /// A stop or restart between ticks is listed with the next tick.
    pub fn changes(&self) -> impl Iterator<Item = Change> {
        let steps = self.engine.changes.latest().iter();
        steps.flat_map(|&taken| self.engine.books.changes(&self.chart.shape, taken))
    }

    /// The chart.
    pub fn chart(&self) -> &Chart<M> {
        &self.chart
    }

    /// The time and ticks since the machine was made.
    pub fn clock(&self) -> Clock {
        self.engine.books.now
    }

    /// Replaces the default [`Limits`].
    pub fn set_limits(&mut self, limits: Limits) {
        self.engine.mail.limits = limits;
    }

    fn with_run<'c>(
        &mut self,
        world: &mut World,
        context: &mut M::Context<'c>,
        work: impl FnOnce(&mut Run<'_, 'c, M>),
    ) -> Result<(), Faults> {
        let Self { chart, engine } = self;
        if mem::replace(&mut engine.poisoned, true) {
            engine.faults.push(None, None, FaultKind::Poisoned);
        } else {
            work(&mut Run { shape: &chart.shape, chart, engine, world, context });
            engine.poisoned = false;
        }
        engine.report()
    }
}

impl<M: Machine> Deref for Fsm<M> {
    type Target = Mailbox;

    #[inline]
    fn deref(&self) -> &Mailbox {
        &self.engine.mail
    }
}

impl<M: Machine> DerefMut for Fsm<M> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Mailbox {
        &mut self.engine.mail
    }
}

impl<M: Machine> fmt::Debug for Fsm<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Fsm")
            .field("chart", &self.chart)
            .field("clock", &self.clock())
            .finish_non_exhaustive()
    }
}
