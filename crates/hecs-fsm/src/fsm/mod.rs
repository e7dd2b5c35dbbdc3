//! The machine that a game owns and ticks.

mod life;

use crate::{
    base::{Change, Clock, Faults, Limits, Machine, StateIx, StateRef, register_machine},
    chart::{Shape, Way},
    hooks::Chart,
    mail::Mailbox,
    store::{Pace, Request},
    tick::{self, Engine, Phase},
};
use alloc::{sync::Weak, vec::Vec};
use core::{
    fmt,
    ops::{Deref, DerefMut},
    time::Duration,
};
use hecs::{Entity, World};

/// Runs a [`Chart`] for every entity of one [`World`] that has joined it with a [`Start`](crate::Start).
///
/// It dereferences to its [`Mailbox`], so `fsm.send(entity, message)` sends. It borrows nothing,
/// so it can send and request from inside a hecs query. Use one `Fsm<M>` for each `M` and world.
pub struct Fsm<M: Machine> {
    pub(crate) chart: Chart<M>,
    pub(crate) engine: Engine,
    /// The charts that it has had before, for as long as a snapshot holds them.
    pub(crate) former: Vec<Weak<Shape>>,
}

impl<M: Machine> Fsm<M> {
    /// A machine with no entities, at time zero.
    pub fn new(chart: Chart<M>) -> Self {
        register_machine::<M>();
        Self { engine: Engine::new(&chart), chart, former: Vec::new() }
    }

    /// Advances the clock by `dt`, which may be zero, and runs every [`Phase`].
    ///
    /// An error lists the faults of a tick that has nevertheless finished.
    #[doc = example!(running: "
    if let Err(faults) = guards.tick(&mut world, &mut (), Duration::from_millis(16)) {
        eprintln!(\"{faults}\");
    }")]
    pub fn tick(
        &mut self,
        world: &mut World,
        context: &mut M::Context<'_>,
        dt: Duration,
    ) -> Result<(), Faults> {
        self.advance(dt);
        self.engine.run(&self.chart, world, context, |rounds, scratch| {
            tick::run(&Phase::ALL, rounds, scratch)
        })
    }

    /// Begins a tick whose phases the game will [`run`](Self::run) itself.
    pub fn advance(&mut self, dt: Duration) {
        self.engine.advance(&self.chart.shape, dt);
    }

    /// Runs one phase. After [`advance`](Self::advance), run each of [`Phase::ALL`] in order.
    #[doc = example!(running: "
    guards.advance(Duration::from_millis(16));
    for phase in Phase::ALL {
        guards.run(phase, &mut world, &mut ())?;
        // The game's own work goes here.
    }")]
    pub fn run(
        &mut self,
        phase: Phase,
        world: &mut World,
        context: &mut M::Context<'_>,
    ) -> Result<(), Faults> {
        self.engine.run(&self.chart, world, context, |rounds, scratch| {
            tick::run(&[phase], rounds, scratch)
        })
    }

    /// Asks for a transition in the next [`Phase::Requests`].
    ///
    /// It is dropped if the entity is not in `from` then or has left it meanwhile, and if an earlier
    /// request from that state has won. It exits only the states that `to` does not need.
    #[doc = example!(running: "
    guards.request(guard, Patrolling, Chasing);
    guards.tick(&mut world, &mut (), Duration::ZERO)?;
    assert!(world.satisfies::<&Chasing>(guard));")]
    pub fn request(&mut self, entity: Entity, from: impl Into<StateRef>, to: impl Into<StateRef>) {
        let (from, to) = (self.resolve(entity, from.into()), self.resolve(entity, to.into()));
        self.ask(entity, from.zip(to).map(|(from, to)| Way::Request { from, to }));
    }

    /// Like [`request`](Self::request), but from any state and through any hold.
    pub fn force(&mut self, entity: Entity, to: impl Into<StateRef>) {
        let to = self.resolve(entity, to.into());
        self.ask(entity, to.map(Way::Force));
    }

    fn ask(&mut self, entity: Entity, way: Option<Way>) {
        let request = way.map(|way| Request::of(&self.chart.shape, entity, way));
        self.engine.store.requests.list.extend(request);
    }

    fn resolve(&mut self, entity: Entity, state: StateRef) -> Option<StateIx> {
        let state = self.chart.shape.resolve(state);
        state.map_err(|mistake| self.engine.log.faults.push(Some(entity), None, mistake)).ok()
    }

    /// The changes of state in the latest tick, in the order they happened.
    ///
    /// A stop or restart between ticks is listed with the next tick.
    #[doc = example!(running: "
    guards.send(guard, Spotted);
    guards.tick(&mut world, &mut (), Duration::ZERO)?;
    let alerted = guards.changes().filter(|change| change.to == guards.chart().id(Chasing));
    assert_eq!(alerted.count(), 1);")]
    pub fn changes(&self) -> impl Iterator<Item = Change> {
        let steps = self.engine.log.changes.latest().iter();
        steps.flat_map(|taken| taken.changes(&self.chart.shape, &self.engine.plans))
    }

    /// The [pace](Mailbox::set_pace) that an entity had in the latest tick.
    pub fn pace(&self, entity: Entity) -> f32 {
        let store = &self.engine.store;
        let pace = store.entities.find(entity).and_then(|place| store.paces.get(&place));
        pace.map_or(1.0, Pace::factor)
    }

    /// The chart.
    pub fn chart(&self) -> &Chart<M> {
        &self.chart
    }

    /// The time and ticks since the machine was made.
    pub fn clock(&self) -> Clock {
        self.engine.store.time.now
    }

    /// Replaces the default [`Limits`].
    pub fn set_limits(&mut self, limits: Limits) {
        self.engine.store.mail.limits = limits;
    }
}

impl<M: Machine> Deref for Fsm<M> {
    type Target = Mailbox;

    #[inline]
    fn deref(&self) -> &Mailbox {
        &self.engine.store.mail
    }
}

impl<M: Machine> DerefMut for Fsm<M> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Mailbox {
        &mut self.engine.store.mail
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
