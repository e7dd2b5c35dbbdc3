//! What hooks and guards do. The library and the model call the same code, so two entities whose
//! hooks have run in the same order go on to make the same choices.

use crate::charts::{
    generate,
    spec::{EdgeIx, Hook, Message, StateIx, Trigger},
};
use fastrand::Rng;
use hecs_fsm::{Cause, Delay};
use std::time::Duration;

/// After this many hooks in a tick an entity stops raising and closes the edges that could loop.
const HOOKS_PER_TICK: u32 = 30;

/// One call of a hook and what it saw.
#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    pub hook: Hook,
    pub cause: Cause,
    pub message: Option<Message>,
    pub markers: Vec<StateIx>,
    /// For an update hook, the time and ticks spent in its state.
    pub spent: Option<(Duration, u64)>,
}

/// What a hook does besides being logged.
///
/// The rules leave open which of two entities goes first, so each gets mail from the hooks of
/// exactly one: its partner, which may be itself.
#[derive(Clone, Copy)]
pub enum Effect {
    Raise(Message),
    SendToPartner(Message),
    SendUrgentToPartner(Message),
    Remind(Delay, Message),
    CancelReminder,
    Despawn,
}

/// What a system does for one entity.
pub enum Wish {
    Request,
    Raise(Message),
}

/// An entity's luck: answers that depend on the question and the tick, and not on who asks when.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Dice(pub u64);

impl Dice {
    fn roll(self, question: [u64; 3]) -> Rng {
        let mix = |seed, part| Rng::with_seed(seed ^ part).u64(..);
        Rng::with_seed(question.into_iter().fold(self.0, mix))
    }

    pub fn is_busy(self, state: StateIx, tick: u64) -> bool {
        self.roll([1, state as u64, tick]).bool()
    }

    pub fn condition(self, edge: EdgeIx, tick: u64) -> bool {
        self.roll([2, edge as u64, tick]).u8(..4) == 0
    }

    pub fn delay(self, edge: EdgeIx, tick: u64) -> Delay {
        generate::delay(&mut self.roll([3, edge as u64, tick]))
    }

    pub fn target(self, edge: EdgeIx, states: usize) -> StateIx {
        self.roll([4, edge as u64, 0]).usize(1..states)
    }

    pub fn wish(self, state: StateIx, tick: u64) -> Option<Wish> {
        let mut rng = self.roll([5, state as u64, tick]);
        match rng.u8(..8) {
            0 | 1 => Some(Wish::Request),
            2 => Some(Wish::Raise(Message::random(&mut rng))),
            _ => None,
        }
    }
}

/// One entity's memory of its hooks.
#[derive(Clone)]
pub struct Mind {
    pub dice: Dice,
    /// The index of the entity that its hooks write to.
    pub partner: usize,
    /// The calls since they were last taken, which happens after each tick.
    pub calls: Vec<Call>,
    /// How many hooks have ever run.
    pub count: u64,
}

impl Mind {
    pub fn new(dice: Dice, partner: usize) -> Self {
        Self { dice, partner, calls: Vec::new(), count: 0 }
    }

    fn is_tired(&self) -> bool {
        self.calls.len() >= HOOKS_PER_TICK as usize
    }

    pub fn guard(&self, edge: EdgeIx, trigger: Trigger, tick: u64) -> bool {
        let fresh = || self.dice.roll([6, edge as u64, self.count]).u8(..3);
        match trigger {
            Trigger::Immediate => !self.is_tired() && fresh() == 0,
            Trigger::Done | Trigger::AnyMessage => !self.is_tired() && fresh() > 0,
            _ => self.dice.roll([7, edge as u64, tick]).bool(),
        }
    }

    pub fn run(&mut self, call: Call) -> Option<Effect> {
        self.calls.push(call);
        self.count += 1;
        let mut rng = self.dice.roll([8, self.count, 0]);
        let message = Message::random(&mut rng);
        Some(match rng.u16(..1000) {
            _ if self.is_tired() => return None,
            0..80 => Effect::Raise(message),
            80..120 => Effect::SendToPartner(message),
            120..140 => Effect::SendUrgentToPartner(message),
            140..180 => Effect::Remind(generate::delay(&mut rng), message),
            180..210 => Effect::CancelReminder,
            210 => Effect::Despawn,
            _ => return None,
        })
    }
}
