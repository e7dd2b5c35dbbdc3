//! The components and the behaviour that every contender shares.

use anyhow::Result;
use fastrand::Rng;
use glam::Vec2;
use hecs::{Bundle, Entity, EntityBuilder, World};

pub use crate::cycle::body::cargo::Cargo;
pub use crate::cycle::body::{Goal, Position};
use crate::race;

/// How many ticks Gathering lasts.
pub const GATHERING: u64 = 90;
/// The most ticks that Resting lasts.
pub const LONGEST_REST: u64 = 300;

#[derive(Clone, Copy)]
pub struct Home(pub Vec2);
/// The length of one tick's step.
#[derive(Clone, Copy)]
pub struct Speed(pub f32);
/// Each worker rolls its own, so that the order in which workers are visited does not matter.
#[derive(Clone, Copy)]
pub struct Dice(u64);
/// How many loads the worker has brought home.
#[derive(Clone, Copy)]
pub struct Loads(pub u64);

/// The six components that the states work on. [`Cargo`] is the other eight.
pub type Body = (Position, Home, Goal, Speed, Dice, Loads);

impl Dice {
    fn roll<T>(&mut self, roll: impl FnOnce(&mut Rng) -> T) -> T {
        let mut rng = Rng::with_seed(self.0);
        let result = roll(&mut rng);
        self.0 = rng.get_seed();
        result
    }
}

/// How many ticks the next rest lasts.
#[inline]
pub fn rest(dice: &mut Dice) -> u64 {
    dice.roll(|rng| rng.u64(30..=LONGEST_REST))
}

/// A place 60 to 240 steps from home.
#[inline]
pub fn pick_goal(home: &Home, speed: &Speed, dice: &mut Dice) -> Goal {
    let (direction, steps) =
        dice.roll(|rng| (Vec2::new(rng.f32() - 0.5, rng.f32() - 0.5), f32::from(rng.u8(60..=240))));
    Goal(home.0 + direction.normalize_or(Vec2::X) * steps * speed.0)
}

#[inline]
pub fn step(position: &mut Position, towards: Vec2, speed: &Speed) {
    let offset = towards - position.0;
    // Adding epsilon avoids a division by zero without a branch.
    position.0 += offset * (speed.0 / (offset.length_squared() + f32::EPSILON).sqrt());
}

#[inline]
pub fn arrived(position: &Position, at: Vec2, speed: &Speed) -> bool {
    position.0.distance_squared(at) < speed.0 * speed.0
}

/// Adds a load to the worker's tally and to the colony's stock.
#[inline]
pub fn deliver(loads: &mut Loads, stock: &mut u64) {
    loads.0 += 1;
    *stock += 1;
}

/// What every contender has besides its machine.
pub struct Colony {
    pub world: World,
    pub workers: Vec<Entity>,
    pub stock: u64,
}

impl Colony {
    /// Spawns workers at their homes, each with the components that `machine` returns.
    pub fn new<B: Bundle>(workers: u32, mut machine: impl FnMut(&mut Dice) -> B) -> Self {
        let (mut world, mut builder) = (World::new(), EntityBuilder::new());
        let mut rng = Rng::with_seed(6);
        let spawn = |_| {
            let home = Vec2::new(rng.f32(), rng.f32()) * 1000.0;
            let (speed, mut dice) = (Speed(0.5 + rng.f32()), Dice(rng.u64(..)));
            builder.add_bundle(machine(&mut dice)).add_bundle(Cargo::default());
            builder.add_bundle((Position(home), Home(home), Goal(home), speed, dice, Loads(0)));
            world.spawn(builder.build())
        };
        let workers = (0..workers).map(spawn).collect();
        Self { world, workers, stock: 0 }
    }

    /// Covers the stock, and every worker with the name of its innermost state.
    pub fn checksum<'a>(&self, state: impl Fn(Entity) -> Result<&'a str>) -> Result<u64> {
        let workers = race::checksum(self.workers.iter().map(|&worker| {
            let mut query = self.world.query_one::<(&Position, &Goal, &Dice, &Loads)>(worker);
            let (position, goal, dice, loads) = query.get()?;
            let places = [position.0, goal.0].map(|place| place.to_array().map(f32::to_bits));
            Ok((state(worker)?, places, dice.0, loads.0))
        }));
        race::checksum([workers, Ok(self.stock)])
    }
}
