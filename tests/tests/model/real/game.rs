//! The context that the library's hooks borrow, and the hooks themselves.

use crate::{
    charts::{
        declare::Cast,
        spec::{EdgeIx, Hook, Message, ROOT, Spec, StateIx},
        types::{self, with_note},
    },
    mind::{Call, Dice, Effect, Mind, Wish},
};
use hecs::Entity;
use hecs_fsm::{Cx, Delay, Done, HookResult, Machine, MailHandle, Mailbox, StateId, SystemCx};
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

fn mind<'a>(cx: &'a Cx<Subject>) -> &'a Mind {
    &cx.context.minds[&cx.entity]
}

fn call(cx: &mut Cx<Subject>, hook: Hook) {
    let entity = cx.entity;
    let found = cx.world.entity(entity).expect("no hook runs once despawned");
    let done = cx.message::<Done>().ok().map(|done| Message::Done(cx.context.index(done.0)));
    let spent = matches!(hook, Hook::Update(_)).then(|| cx.in_state_for());
    let call = Call {
        hook,
        cause: cx.cause(),
        message: types::note(cx).map(|note| note.0).or(done),
        markers: types::markers(cx.context.spec, found),
        spent: spent.map(|spent| (spent.time(), spent.ticks())),
    };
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

impl Cast for Subject {
    type Body = Dice;

    fn hook(cx: &mut Cx<Self>, hook: Hook) {
        call(cx, hook);
    }

    fn data(cx: &mut Cx<Self>, state: StateIx) -> HookResult<u64> {
        call(cx, Hook::Data(state));
        Ok(mind(cx).count)
    }

    fn guard(cx: &mut Cx<Self>, edge: EdgeIx) -> bool {
        mind(cx).guard(edge, cx.context.spec.edges[edge].trigger, cx.clock.ticks())
    }

    fn is_busy(cx: &mut Cx<Self>, state: StateIx) -> bool {
        mind(cx).dice.is_busy(state, cx.clock.ticks())
    }

    fn delay(cx: &mut Cx<Self>, edge: EdgeIx) -> Delay {
        mind(cx).dice.delay(edge, cx.clock.ticks())
    }

    fn target(cx: &mut Cx<Self>, edge: EdgeIx) -> StateId {
        cx.context.id(mind(cx).dice.target(edge, cx.context.spec.states.len()))
    }

    fn system(cx: &mut SystemCx<Self>, dice: &mut Dice, state: StateIx) {
        match dice.wish(state, cx.clock.ticks()).zip(cx.context.spec.states[state].system) {
            Some((Wish::Request, to)) => cx.request(cx.context.id(to)),
            Some((Wish::Raise(message), _)) => with_note!(message, note => cx.raise(note)),
            None => {}
        }
    }

    fn condition(cx: &mut SystemCx<Self>, dice: &Dice, edge: EdgeIx) -> bool {
        dice.condition(edge, cx.clock.ticks())
    }
}
