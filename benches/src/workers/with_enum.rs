//! The usual way on hecs: one loop, with the deadline inside the variant.

use anyhow::Result;

use super::body::{self, Colony, Dice, GATHERING, Goal, Home, Loads, Position, Speed};
use crate::race::Contender;

/// Deadlines are ticks. 32 bits last two years at 60 a second, and keep the enum at 8 bytes.
#[derive(Clone, Copy)]
enum State {
    Resting { until: u32 },
    Walking,
    Gathering { until: u32 },
    Carrying,
}

#[derive(hecs::Query)]
struct Worker<'a> {
    state: &'a mut State,
    position: &'a mut Position,
    home: &'a Home,
    goal: &'a mut Goal,
    speed: &'a Speed,
    dice: &'a mut Dice,
    loads: &'a mut Loads,
}

struct WithEnum {
    colony: Colony,
    now: u32,
}

pub fn spawn(workers: u32) -> Result<Box<dyn Contender>> {
    Ok(Box::new(WithEnum { colony: Colony::new(workers, |dice| (rest(1, dice),)), now: 0 }))
}

fn rest(now: u32, dice: &mut Dice) -> State {
    State::Resting { until: now + body::rest(dice) as u32 }
}

impl Worker<'_> {
    #[inline(always)]
    fn walk(&mut self, now: u32) {
        body::step(self.position, self.goal.0, self.speed);
        if body::arrived(self.position, self.goal.0, self.speed) {
            *self.state = State::Gathering { until: now + GATHERING as u32 };
        }
    }

    #[inline(always)]
    fn carry(&mut self, now: u32, stock: &mut u64) {
        body::step(self.position, self.home.0, self.speed);
        if body::arrived(self.position, self.home.0, self.speed) {
            body::deliver(self.loads, stock);
            *self.state = rest(now, self.dice);
        }
    }
}

impl Contender for WithEnum {
    fn frame(&mut self) -> Result<()> {
        self.now += 1;
        let (now, Colony { world, stock, .. }) = (self.now, &mut self.colony);
        // This body cannot vectorise, and `for_each` would cost a call per worker.
        for mut worker in world.query_mut::<Worker>() {
            match *worker.state {
                State::Resting { until } | State::Gathering { until } if now < until => {}
                State::Resting { .. } => {
                    *worker.goal = body::pick_goal(worker.home, worker.speed, worker.dice);
                    *worker.state = State::Walking;
                    worker.walk(now);
                }
                State::Walking => worker.walk(now),
                State::Gathering { .. } => {
                    *worker.state = State::Carrying;
                    worker.carry(now, stock);
                }
                State::Carrying => worker.carry(now, stock),
            }
        }
        Ok(())
    }

    fn checksum(&mut self) -> Result<u64> {
        self.colony.checksum(|worker| {
            Ok(match *self.colony.world.get::<&State>(worker)? {
                State::Resting { .. } => "Resting",
                State::Walking => "Walking",
                State::Gathering { .. } => "Gathering",
                State::Carrying => "Carrying",
            })
        })
    }
}
