//! The settings of a run, and the crowd that they describe.

use std::fmt;

use clap::ValueEnum;
use fastrand::Rng;
use glam::Vec2;
use hecs::{Bundle, Entity, EntityBuilder, World};

use super::body::cargo::Cargo;
use super::body::{Body, Goal, Position, Stamina, Velocity};
use crate::table;

/// A state of the cycle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, ValueEnum)]
pub enum State {
    /// Does nothing.
    Idle,
    /// Moves in a straight line.
    Patrol,
    /// Moves towards a goal.
    Chase,
    /// Loses stamina.
    Attack,
}

impl State {
    /// The states in the order of the cycle.
    pub const ALL: [Self; 4] = [Self::Idle, Self::Patrol, Self::Chase, Self::Attack];

    /// Where a message leads from here.
    #[inline]
    pub fn next(self) -> Self {
        Self::ALL[(self as usize + 1) % Self::ALL.len()]
    }
}

/// How many components an entity has besides its state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Width {
    /// Position, velocity, goal and stamina.
    #[value(name = "4")]
    Narrow,
    /// Those and eight more of 8 bytes each.
    #[value(name = "12")]
    Wide,
}

/// The settings of one run of the cycle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scene {
    /// How many entities run the machine.
    pub entities: u32,
    /// The share of them that get a message each frame.
    pub churn: f64,
    /// How many components each has.
    pub width: Width,
    /// How many ids wait on the world's free list.
    pub freed: u32,
    /// The state that holds 90% of the entities, if they are not spread evenly.
    pub mostly: Option<State>,
}

impl Scene {
    /// Narrow entities, spread evenly over the states, with no freed ids.
    pub const fn new(entities: u32, churn: f64) -> Self {
        Self { entities, churn, width: Width::Narrow, freed: 0, mostly: None }
    }

    /// Each entity's first state and components. Every call gives the same crowd.
    pub fn crowd(&self) -> impl Iterator<Item = (State, Body)> + use<> {
        let mut rng = Rng::with_seed(1);
        let mostly = self.mostly;
        (0..self.entities).map(move |_| {
            let state = match mostly {
                None => State::ALL[rng.usize(..4)],
                Some(state) if rng.f32() < 0.9 => state,
                Some(state) => State::ALL[(state as usize + rng.usize(1..4)) % 4],
            };
            let mut point = |size: f32| (Vec2::new(rng.f32(), rng.f32()) - 0.5) * size;
            let body = (
                Position(point(1000.0)),
                Velocity(point(4.0)),
                Goal(point(1000.0)),
                Stamina(100.0),
            );
            (state, body)
        })
    }

    /// Spawns the crowd on hecs, with the components that `machine` makes of each first state.
    pub fn spawn<B: Bundle>(&self, mut machine: impl FnMut(State) -> B) -> (World, Vec<Entity>) {
        let mut world = World::new();
        let others: Vec<_> = (0..self.freed).map(|_| world.spawn(())).collect();
        let mut builder = EntityBuilder::new();
        let spawn = |(state, body)| {
            builder.add_bundle(body).add_bundle(machine(state));
            if self.width == Width::Wide {
                builder.add_bundle(Cargo::default());
            }
            world.spawn(builder.build())
        };
        let handles = self.crowd().map(spawn).collect();
        // Any earlier, and the crowd would reuse the ids.
        for other in others {
            world.despawn(other).expect("it was spawned above");
        }
        (world, handles)
    }
}

impl fmt::Display for Scene {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} entities, ", table::count(self.entities))?;
        if self.churn == 0.0 {
            write!(f, "no churn")?;
        } else {
            write!(f, "{}% churn", (self.churn * 100.0) as f32)?;
        }
        if self.width == Width::Wide {
            write!(f, ", 12 components")?;
        }
        if self.freed > 0 {
            write!(f, ", {} freed ids", table::count(self.freed))?;
        }
        match self.mostly {
            Some(state) => write!(f, ", 90% in {state:?}"),
            None => Ok(()),
        }
    }
}
