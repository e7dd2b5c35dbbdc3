//! What an action that drains many messages at once is given.

use crate::{
    Cx, Machine, Mailbox,
    mail::{Letters, Raised},
    run::Step,
};
use core::marker::PhantomData;
use hecs::{Component, Entity, World};

/// One edge's share of a round, before its message type is known.
pub(crate) struct Share<'a, 'c, M: Machine> {
    pub cx: Cx<'a, 'c, M>,
    pub steps: &'a [Step],
    pub chosen: &'a [u32],
}

/// All the messages of type `T` that take one edge in one round, at most one for each entity.
///
/// ```
/// # use hecs_fsm::{Batch, Machine};
/// # struct Guard;
/// # impl Machine for Guard { type Context<'a> = (); }
/// # struct Health(i32);
/// # struct Hit(i32);
/// fn take_hits(batch: &mut Batch<Guard, Hit>) {
///     let hits = batch.messages();
///     let mut health = batch.world.view_mut::<&mut Health>();
///     for hit in hits {
///         if let Some(health) = health.get_mut(hit.entity) {
///             health.0 -= hit.message.0;
///         }
///     }
/// }
/// ```
pub struct Batch<'a, 'c, M: Machine, T> {
    /// The whole world.
    pub world: &'a mut World,
    /// The game data that was passed to the tick.
    pub context: &'a mut M::Context<'c>,
    /// The mailbox. What is sent here is delivered in the next tick.
    pub mail: &'a mut Mailbox,
    /// Raises messages to the batch's entities.
    pub outcomes: Outcomes<'a>,
    letters: &'a Letters,
    steps: &'a [Step],
    chosen: &'a [u32],
    message: PhantomData<fn() -> T>,
}

/// One message of a [`Batch`].
pub struct Received<'a, T> {
    /// Who receives it.
    pub entity: Entity,
    /// The message.
    pub message: &'a T,
    lane: u32,
}

/// Lets a [`Batch`] raise messages while its world is borrowed.
pub struct Outcomes<'a>(&'a mut Raised);

impl Outcomes<'_> {
    /// Raises a message to the entity that received `received`, as [`Cx::raise`] does.
    pub fn raise<T>(&mut self, received: &Received<'_, T>, message: impl Component) {
        self.0.push(received.lane, message);
    }
}

impl<'a, 'c, M: Machine, T: Component> Batch<'a, 'c, M, T> {
    pub(crate) fn new(Share { cx, steps, chosen }: Share<'a, 'c, M>) -> Self {
        Self {
            world: cx.world,
            context: cx.context,
            mail: cx.mail,
            outcomes: Outcomes(cx.raised),
            letters: &cx.books.letters,
            steps,
            chosen,
            message: PhantomData,
        }
    }

    /// The messages, in order of delivery. The iterator does not borrow the batch.
    pub fn messages(&self) -> impl Iterator<Item = Received<'a, T>> + use<'a, M, T> {
        let (letters, steps) = (self.letters, self.steps);
        self.chosen.iter().filter_map(move |&index| {
            let step = &steps[index as usize];
            let message = letters.get(step.letter?)?.downcast_ref()?;
            Some(Received { entity: step.entity, message, lane: step.lane })
        })
    }
}
