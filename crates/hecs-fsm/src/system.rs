//! The per-entity loops of systems and conditions.

use crate::{
    Agent, Clock, Machine, Marker, StateRef,
    limits::recycle,
    mail::{Payloads, Priority, Slot},
    time::Turn,
};
use alloc::{boxed::Box, vec::Vec};
use core::any::type_name;
use hecs::{Component, Entity, Query, With, World};

/// The view of the game that a system or condition has. Write it as `&mut SystemCx<Guard>`.
///
/// It holds neither the world nor anything shared and mutable, so the result cannot depend on the
/// order of the loop. What it sends is queued in order of sender.
pub struct SystemCx<'a, 'c, M: Machine> {
    /// The entity whose turn it is.
    pub entity: Entity,
    /// The game data that was passed to the tick.
    pub context: &'a M::Context<'c>,
    /// The seconds that this tick covers. In a periodic system, those that a period covers.
    pub dt: f32,
    /// The machine's clock.
    pub clock: Clock,
    effects: &'a mut Effects,
}

impl<M: Machine> SystemCx<'_, '_, M> {
    /// Sends a message, to be delivered in the next tick.
    pub fn send(&mut self, target: Entity, message: impl Component) {
        let slot = self.effects.payloads.push(message);
        self.act(Act::Send(target, Priority::Normal, slot));
    }

    /// Sends a message ahead of the target's normal mail.
    pub fn send_urgent(&mut self, target: Entity, message: impl Component) {
        let slot = self.effects.payloads.push(message);
        self.act(Act::Send(target, Priority::Urgent, slot));
    }

    /// Sends a message to this entity, to be handled in this tick, in turn with its requests.
    pub fn raise(&mut self, message: impl Component) {
        let slot = self.effects.payloads.push(message);
        self.act(Act::Raise(slot));
    }

    /// Requests a transition from the system's state, as [`Fsm::request`](crate::Fsm::request) does.
    pub fn request(&mut self, target: impl Into<StateRef>) {
        self.act(Act::Request(target.into()));
    }

    fn act(&mut self, act: Act) {
        self.effects.acts.push((self.entity, act));
    }
}

/// Lets the query `Q` be inferred from a function's second parameter. Every fitting function has it.
#[diagnostic::on_unimplemented(
    message = "this is not a system or condition of machine `{M}`",
    note = "it must be `fn(&mut SystemCx<{M}>, QUERY) -> {R}`, where QUERY is a hecs query such as `(&mut Position, &Velocity)`"
)]
pub trait TakesQuery<M, Q, R>: Send + Sync + 'static {}

impl<M: Machine, Q, R, F> TakesQuery<M, Q, R> for F where
    F: Fn(&mut SystemCx<'_, '_, M>, Q) -> R + Send + Sync + 'static
{
}

#[derive(Clone, Copy)]
pub(crate) enum Act {
    Send(Entity, Priority, Slot),
    Raise(Slot),
    Request(StateRef),
}

/// What one loop, or one thread's part of it, has asked for.
#[derive(Default)]
pub(crate) struct Effects {
    pub acts: Vec<(Entity, Act)>,
    pub payloads: Payloads,
    /// The entities for which a condition held.
    pub hits: Vec<Entity>,
}

impl Effects {
    pub fn clear(&mut self) {
        recycle(&mut self.acts);
        recycle(&mut self.hits);
        self.payloads.clear();
    }
}

/// What is the same for every entity of a loop.
#[derive(Clone, Copy)]
pub(crate) struct Pass {
    pub dt: f32,
    pub clock: Clock,
    pub turn: Option<Turn>,
}

/// What a loop's function returns: nothing for a system, the verdict for a condition.
pub(crate) trait Verdict {
    fn holds(self) -> bool;
}

impl Verdict for () {
    #[inline]
    fn holds(self) -> bool {
        false
    }
}

impl Verdict for bool {
    #[inline]
    fn holds(self) -> bool {
        self
    }
}

/// Returns how many entities matched. There is at least one `Effects`.
type RunLoop<M> = dyn for<'c> Fn(&mut World, &<M as Machine>::Context<'c>, Pass, &mut Vec<Effects>) -> usize
    + Send
    + Sync;

type InState<M, S, Q> = With<(Entity, Q), (&'static S, &'static Agent<M>)>;

pub(crate) struct SystemLoop<M: Machine> {
    pub run: Box<RunLoop<M>>,
    pub matches: fn(&World, Entity) -> bool,
    pub query: &'static str,
}

impl<M: Machine> SystemLoop<M> {
    fn new<Q: Query>(run: Box<RunLoop<M>>) -> Self {
        // hecs panics on a query that borrows one type twice. Better now than on the first entry.
        _ = World::new().query_mut::<Q>();
        Self { run, matches: World::satisfies::<Q>, query: type_name::<Q>() }
    }

    pub fn serial<S: Marker, Q: Query + 'static, R: Verdict>(
        each: impl Fn(&mut SystemCx<'_, '_, M>, Q::Item<'_>) -> R + Send + Sync + 'static,
    ) -> Self {
        Self::new::<Q>(Box::new(move |world, context, pass, effects| {
            let rows = world.query_mut::<InState<M, S, Q>>().into_iter();
            let count = rows.len();
            visit::<M, _, R>(rows, context, pass, &mut effects[0], &each);
            count
        }))
    }

    #[cfg(feature = "rayon")]
    pub fn parallel<S: Marker, Q: Query + 'static, R: Verdict>(
        each: impl Fn(&mut SystemCx<'_, '_, M>, Q::Item<'_>) -> R + Send + Sync + 'static,
    ) -> Self
    where
        for<'a> Q::Item<'a>: Send,
        for<'a> M::Context<'a>: Sync,
    {
        use rayon::prelude::*;

        Self::new::<Q>(Box::new(move |world, context, pass, effects| {
            let count = world.query_mut::<InState<M, S, Q>>().into_iter().len();
            // Several parts for each thread even out uneven work.
            let size = (count / (8 * rayon::current_num_threads())).max(64) as u32;
            let parts: Vec<_> =
                world.query_mut::<InState<M, S, Q>>().into_iter_batched(size).collect();
            effects.resize_with(parts.len().max(effects.len()), Effects::default);
            let parts = parts.into_par_iter().zip(effects.par_iter_mut());
            parts.for_each(|(rows, effects)| visit::<M, _, R>(rows, context, pass, effects, &each));
            count
        }))
    }
}

/// `for_each` lets the compiler vectorise each archetype's run, which a `for` loop does not.
#[inline]
fn visit<M: Machine, I, R: Verdict>(
    rows: impl Iterator<Item = (Entity, I)>,
    context: &M::Context<'_>,
    Pass { dt, clock, turn }: Pass,
    effects: &mut Effects,
    each: &impl Fn(&mut SystemCx<'_, '_, M>, I) -> R,
) {
    let call = move |(entity, item)| {
        if each(&mut SystemCx { entity, context, dt, clock, effects }, item).holds() {
            effects.hits.push(entity);
        }
    };
    match turn {
        None => rows.for_each(call),
        Some(turn) => rows.filter(|row| turn.includes(row.0.id())).for_each(call),
    }
}
