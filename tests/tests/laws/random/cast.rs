//! Hooks that draw on shared luck, write to each other and end each other's lives.

use crate::charts::{
    declare::Cast,
    generate,
    spec::{EdgeIx, Hook, Message, Spec, StateIx},
    types::{self, with_note},
};
use fastrand::Rng;
use hecs::{Entity, World};
use hecs_fsm::*;
use std::{sync::Arc, time::Duration};

/// What a [`Law`] is shown of a call into the game.
pub struct Scene<'a> {
    pub spec: &'a Spec,
    pub world: &'a World,
    pub entity: Entity,
    pub dt: f32,
    /// The tag of the message that caused the step.
    pub tag: Option<usize>,
}

/// Watches a game, and panics at what must not happen.
pub trait Law {
    fn before_tick(&mut self, _: &Fsm<Citizen>, _: &World, _dt: Duration) {}

    fn hook(&mut self, _: &Scene, _: Hook) {}

    /// Sees every guard, hold, computed target and data builder.
    fn question(&mut self, _: &Scene) {}

    fn allows(&mut self, _: EdgeIx) -> bool {
        true
    }

    /// Tags a message. `in_line` is for normal mail, which keeps its order.
    fn tag(&mut self, _: Entity, _: Message, _in_line: bool) -> Option<Arc<usize>> {
        None
    }

    fn after_tick(&mut self, _: &Spec, _: &Fsm<Citizen>, _: &mut World) {}
}

/// For a test that only compares outcomes.
impl Law for () {}

/// An entity's luck for its systems, and the state and `dt` of each of their runs.
#[derive(Clone, Default)]
pub struct Body {
    pub luck: u64,
    pub runs: Vec<(StateIx, f32)>,
}

impl Body {
    fn roll(&self, clock: Clock, question: usize) -> u8 {
        Rng::with_seed(self.luck ^ (clock.ticks() << 8) ^ question as u64).u8(..12)
    }
}

pub struct Citizen;

impl Machine for Citizen {
    type Context<'a> = Shared<'a>;
}

pub struct Shared<'a> {
    pub spec: &'a Spec,
    pub law: &'a mut dyn Law,
    /// The ids of all states but the root.
    pub ids: Vec<StateId>,
    pub rng: Rng,
    /// Everyone who was ever spawned.
    pub crowd: Vec<Entity>,
    /// How many more guards may pass and hooks may do something in this tick. It ends every chain.
    pub energy: u32,
    pub builders_fail: bool,
}

impl Shared<'_> {
    pub fn any_state(&mut self) -> StateId {
        self.ids[self.rng.usize(..self.ids.len())]
    }

    pub fn anyone(&mut self) -> Entity {
        self.crowd[self.rng.usize(..self.crowd.len())]
    }

    /// Sends a random message, mostly as normal mail.
    pub fn write(&mut self, mail: &mut Mailbox, to: Entity) {
        let (message, way) = (Message::random(&mut self.rng), self.rng.u8(..6));
        with_note!(message, self.law.tag(to, message, way > 1), note => match way {
            0 => mail.send_urgent(to, note),
            1 => _ = mail.send_after(to, generate::delay(&mut self.rng), note),
            _ => mail.send(to, note),
        });
    }

    fn spend(&mut self) -> bool {
        self.energy = self.energy.saturating_sub(1);
        self.energy > 0
    }
}

fn show(cx: &mut Cx<Citizen>, to: impl FnOnce(&mut dyn Law, &Scene)) {
    let tag = types::note(cx).and_then(|note| note.1);
    let scene = Scene { spec: cx.context.spec, world: cx.world, entity: cx.entity, dt: cx.dt, tag };
    to(cx.context.law, &scene);
}

fn ask<'a>(cx: &'a mut Cx<Citizen>) -> &'a mut Rng {
    show(cx, |law, scene| law.question(scene));
    &mut cx.context.rng
}

impl Cast for Citizen {
    type Body = Body;

    fn hook(cx: &mut Cx<Self>, hook: Hook) {
        show(cx, |law, scene| law.hook(scene, hook));
        let (other, message) = (cx.context.anyone(), Message::random(&mut cx.context.rng));
        match cx.context.rng.u16(..2000) {
            _ if !cx.context.spend() => {}
            0..120 => {
                let tag = cx.context.law.tag(cx.entity, message, false);
                with_note!(message, tag, note => cx.raise(note));
            }
            120..300 => cx.context.write(cx.mail, other),
            300..304 => cx.restart(other),
            304..306 => cx.restart(cx.entity),
            306 => cx.stop(other),
            307 => cx.despawn(other),
            _ => {}
        }
    }

    fn data(cx: &mut Cx<Self>, _: StateIx) -> HookResult<u64> {
        let value = ask(cx).u64(..);
        if cx.context.builders_fail && value.is_multiple_of(4) {
            Err("no luck".into())
        } else {
            Ok(value)
        }
    }

    fn guard(cx: &mut Cx<Self>, edge: EdgeIx) -> bool {
        ask(cx).u8(..3) > 0 && cx.context.spend() && cx.context.law.allows(edge)
    }

    fn is_busy(cx: &mut Cx<Self>, state: StateIx) -> bool {
        ask(cx);
        cx.world.get::<&Body>(cx.entity).unwrap().roll(cx.clock, state) < 6
    }

    fn delay(cx: &mut Cx<Self>, _: EdgeIx) -> Delay {
        generate::delay(&mut cx.context.rng)
    }

    fn target(cx: &mut Cx<Self>, _: EdgeIx) -> StateId {
        ask(cx);
        cx.context.any_state()
    }

    fn system(cx: &mut SystemCx<Self>, body: &mut Body, state: StateIx) {
        body.runs.push((state, cx.dt));
        if let (0, Some(to)) =
            (body.roll(cx.clock, 100 + state), cx.context.spec.states[state].system)
        {
            cx.request(cx.context.ids[to - 1]);
        }
    }

    fn condition(cx: &mut SystemCx<Self>, body: &Body, edge: EdgeIx) -> bool {
        body.roll(cx.clock, 128 + edge) < 2
    }
}
