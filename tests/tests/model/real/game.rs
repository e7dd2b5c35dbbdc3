//! The context that the library's hooks borrow, and the hooks themselves.

use super::types::{Note, has_marker, with_note};
use crate::{
    mind::{Call, Effect, Hook, Message, Mind},
    spec::{ROOT, Spec, StateIx},
};
use hecs::{Entity, EntityRef};
use hecs_fsm::{Cx, Delay, Done, Machine, MailHandle, Mailbox, StateId};
use std::collections::HashMap;

pub struct Subject;

impl Machine for Subject {
    type Context<'a> = Game<'a>;
}

#[derive(Clone)]
pub struct Game<'a> {
    pub spec: &'a Spec,
    /// The ids of all states but the root.
    pub ids: Vec<StateId>,
    /// Every entity that was ever spawned, in order.
    pub entities: Vec<Entity>,
    pub minds: HashMap<Entity, Mind>,
    pub latest_reminders: HashMap<Entity, MailHandle>,
    /// The hooks of all entities, in the order they ran.
    pub order: Vec<(Entity, Hook)>,
}

impl Game<'_> {
    pub fn id(&self, state: StateIx) -> StateId {
        self.ids[state - 1]
    }

    pub fn index(&self, id: StateId) -> StateIx {
        self.ids.iter().position(|&other| other == id).map_or(ROOT, |position| position + 1)
    }

    /// Asks hecs, not the machine.
    pub fn markers(&self, entity: EntityRef) -> Vec<StateIx> {
        let is_marked = |&state: &StateIx| {
            self.spec.states[state].slot.is_some_and(|slot| has_marker(entity, slot))
        };
        (0..self.spec.states.len()).filter(is_marked).collect()
    }

    pub fn remind(&mut self, mail: &mut Mailbox, entity: Entity, delay: Delay, message: Message) {
        let handle = with_note!(message, note => mail.send_after(entity, delay, note));
        self.latest_reminders.insert(entity, handle);
    }

    pub fn cancel_reminder(&mut self, mail: &mut Mailbox, entity: Entity) {
        if let Some(&handle) = self.latest_reminders.get(&entity) {
            mail.cancel(handle);
        }
    }
}

pub fn mind<'a>(cx: &'a Cx<Subject>) -> &'a Mind {
    &cx.context.minds[&cx.entity]
}

pub fn call(cx: &mut Cx<Subject>, hook: Hook) {
    let entity = cx.entity;
    let markers = cx.context.markers(cx.world.entity(entity).expect("no hook runs once despawned"));
    let call = Call { hook, cause: cx.cause(), message: message(cx), markers };
    let partner = cx.context.entities[mind(cx).partner];
    cx.context.order.push((entity, hook));
    match cx.context.minds.get_mut(&entity).and_then(|mind| mind.run(call)) {
        Some(Effect::Raise(message)) => with_note!(message, note => cx.raise(note)),
        Some(Effect::SendToPartner(message)) => {
            with_note!(message, note => cx.mail.send(partner, note));
        }
        Some(Effect::SendUrgentToPartner(message)) => {
            with_note!(message, note => cx.mail.send_urgent(partner, note));
        }
        Some(Effect::Remind(delay, message)) => cx.context.remind(cx.mail, entity, delay, message),
        Some(Effect::CancelReminder) => cx.context.cancel_reminder(cx.mail, entity),
        Some(Effect::Despawn) => cx.world.despawn(entity).unwrap(),
        None => {}
    }
}

fn message(cx: &Cx<Subject>) -> Option<Message> {
    (cx.message::<Note<0>>().map(Message::from))
        .or_else(|_| cx.message::<Note<1>>().map(Message::from))
        .or_else(|_| cx.message::<Note<2>>().map(Message::from))
        .or_else(|_| cx.message::<Note<3>>().map(Message::from))
        .or_else(|_| cx.message::<Done>().map(|done| Message::Done(cx.context.index(done.0))))
        .ok()
}
