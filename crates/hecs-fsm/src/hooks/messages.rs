//! What an action that drains many messages at once is given.

use super::{Cx, Output};
use crate::{
    base::Machine,
    mail::{InFlight, Mailbox, Message},
};
use core::marker::PhantomData;
use hecs::{Component, Entity, World};

/// One of the steps that take an edge in a round.
#[derive(Clone, Copy)]
pub(crate) struct Recipient {
    pub entity: Entity,
    pub message: Option<Message>,
    pub index: u32,
}

/// All the messages of type `T` that take one edge in one round, at most one for each entity.
///
/// ```
/// # use hecs_fsm::{Machine, build::Messages};
/// # struct Guard;
/// # impl Machine for Guard { type Context<'a> = (); }
/// # struct Health(i32);
/// # struct Hit(i32);
/// fn take_hits(round: &mut Messages<Guard, Hit>) {
///     let hits = round.messages();
///     let mut health = round.world.view_mut::<&mut Health>();
///     for hit in hits {
///         if let Some(health) = health.get_mut(hit.entity) {
///             health.0 -= hit.message.0;
///         }
///     }
/// }
/// ```
pub struct Messages<'a, 'c, M: Machine, T> {
    /// The whole world.
    pub world: &'a mut World,
    /// The game data that was passed to the tick.
    pub context: &'a mut M::Context<'c>,
    /// The mailbox. What is sent here is delivered in the next tick.
    pub mail: &'a mut Mailbox,
    /// Raises messages to the recipients.
    pub outcomes: Outcomes<'a>,
    in_flight: &'a InFlight,
    recipients: &'a [Recipient],
    message: PhantomData<fn() -> T>,
}

/// One of several [`Messages`].
pub struct Received<'a, T> {
    /// Who receives it.
    pub entity: Entity,
    /// The message.
    pub message: &'a T,
    step: u32,
}

/// Lets [`Messages`] raise further ones while its world is borrowed.
pub struct Outcomes<'a>(&'a mut Output);

impl Outcomes<'_> {
    /// Raises a message to the entity that received `received`, as [`Cx::raise`] does.
    pub fn raise<T>(&mut self, received: &Received<'_, T>, message: impl Component) {
        self.0.raise(received.step, message);
    }
}

impl<'a, 'c, M: Machine, T: Component> Messages<'a, 'c, M, T> {
    pub(crate) fn new(cx: &'a mut Cx<'_, 'c, M>, recipients: &'a [Recipient]) -> Self {
        Self {
            world: cx.world,
            context: cx.context,
            mail: cx.mail,
            outcomes: Outcomes(cx.output),
            in_flight: cx.messages,
            recipients,
            message: PhantomData,
        }
    }

    /// The messages, in order of delivery. The iterator does not borrow `self`.
    pub fn messages(&self) -> impl Iterator<Item = Received<'a, T>> + use<'a, M, T> {
        let in_flight = self.in_flight;
        self.recipients.iter().filter_map(move |recipient| {
            let message = in_flight.get(recipient.message?)?.downcast_ref()?;
            Some(Received { entity: recipient.entity, message, step: recipient.index })
        })
    }
}
