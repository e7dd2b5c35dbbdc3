//! What the game does between ticks, and what it can see after each.

use crate::{
    charts::{
        generate,
        spec::{Message, Spec, StateIx},
    },
    mind::{Call, Dice},
};
use fastrand::Rng;
use hecs_fsm::{Cause, Delay, FaultKind};
use std::{ops::Range, time::Duration};

const TICKS: usize = 24;

/// The game's calls before one tick, and that tick's `dt`.
pub struct Frame {
    pub orders: Vec<Order>,
    pub dt: Duration,
}

/// Entities go by the order in which they were spawned.
#[derive(Clone, Debug)]
pub enum Order {
    Spawn { dice: Dice, partner: usize, at: Option<StateIx> },
    Broadcast(Option<StateIx>, Message),
    For(usize, Deed),
}

#[derive(Clone, Copy, Debug)]
pub enum Deed {
    Send(Message),
    SendUrgent(Message),
    Remind(Delay, Message),
    CancelReminder,
    Request(StateIx, StateIx),
    Force(StateIx),
    Stop,
    Restart,
    /// Gives a `Start` to an entity that is not running.
    Rejoin,
    Despawn,
}

/// One entity after a tick.
#[derive(Debug, Default, PartialEq)]
pub struct Sight {
    pub calls: Vec<Call>,
    pub exists: bool,
    /// The active states, with a marker or without.
    pub states: Vec<StateIx>,
    pub markers: Vec<StateIx>,
    /// What its `Agent` says.
    pub state: Option<StateIx>,
    pub data: Vec<(StateIx, u64)>,
    pub changes: Vec<(Option<StateIx>, Option<StateIx>, Cause)>,
    pub faults: Vec<FaultKind>,
}

pub fn random(rng: &mut Rng, spec: &Spec) -> Vec<Frame> {
    let mut writer = Writer { rng, states: spec.states.len(), spawned: 0, orders: Vec::new() };
    (0..TICKS).map(|tick| writer.frame(tick == 0)).collect()
}

struct Writer<'a> {
    rng: &'a mut Rng,
    states: usize,
    spawned: usize,
    orders: Vec<Order>,
}

impl Writer<'_> {
    fn frame(&mut self, is_first: bool) -> Frame {
        if is_first {
            let crowd = self.rng.usize(24..48);
            self.spawn(crowd);
        }
        for _ in 0..self.rng.u8(..6) {
            self.order();
        }
        let millis = [0, 10, 10, 16, 16, 33, 50, 50, 120, 400, 5000][self.rng.usize(..11)];
        Frame { orders: std::mem::take(&mut self.orders), dt: Duration::from_millis(millis) }
    }

    fn order(&mut self) {
        let message = Message::random(self.rng);
        let (deed, wide) = match self.rng.u8(..32) {
            0 => return self.spawn(3),
            1..6 => return self.orders.push(Order::Broadcast(None, message)),
            6..9 => {
                let state = self.state();
                return self.orders.push(Order::Broadcast(Some(state), message));
            }
            9..16 => (Deed::Send(message), true),
            16..19 => (Deed::SendUrgent(message), true),
            19..21 => (Deed::Remind(generate::delay(self.rng), message), true),
            21 => (Deed::CancelReminder, true),
            22..26 => (Deed::Request(self.state(), self.state()), true),
            26 => (Deed::Force(self.state()), true),
            27 => (Deed::Stop, false),
            28 => (Deed::Restart, false),
            29..31 => (Deed::Rejoin, true),
            _ => (Deed::Despawn, false),
        };
        let entities = self.entities(if wide { self.spawned } else { 3 });
        self.orders.extend(entities.map(|entity| Order::For(entity, deed)));
    }

    fn state(&mut self) -> StateIx {
        self.rng.usize(1..self.states)
    }

    fn entities(&mut self, most: usize) -> Range<usize> {
        let count = self.rng.usize(1..=most);
        let first = self.rng.usize(..=self.spawned - count);
        first..first + count
    }

    /// The entities write to each other in a ring, or each to itself. Half of them are twins,
    /// with the same luck, so that enough take one edge together to move as a batch.
    fn spawn(&mut self, count: usize) {
        let (first, step) = (self.spawned, self.rng.usize(..2));
        let at = (self.rng.u8(..3) == 0).then(|| self.state());
        let twin = Dice(self.rng.u64(..));
        for index in 0..count {
            let dice = if index < count / 2 { twin } else { Dice(self.rng.u64(..)) };
            self.orders.push(Order::Spawn { dice, partner: first + (index + step) % count, at });
        }
        self.spawned += count;
    }
}
