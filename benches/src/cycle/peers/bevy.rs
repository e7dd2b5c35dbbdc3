//! The markers, crowd and per-state loops that the contenders on bevy use.

use std::marker::PhantomData;

use anyhow::{Context, Result};
use bevy_ecs::component::{ComponentId, Mutable, StorageType};
use bevy_ecs::prelude::*;

use crate::cycle::body::cargo::Cargo;
use crate::cycle::body::{Goal, Position, Stamina, Velocity, attack, chase, patrol};
use crate::cycle::{Scene, State, Width};

/// Where bevy keeps the markers.
pub trait Storage: Clone + Default + Send + Sync + 'static {
    const TYPE: StorageType;
}

/// Markers split tables: fast loops, dear transitions.
#[derive(Clone, Default)]
pub struct Table;

/// Markers live in sparse sets: cheap transitions, scattered loops.
#[derive(Clone, Default)]
pub struct Sparse;

impl Storage for Table {
    const TYPE: StorageType = StorageType::Table;
}

impl Storage for Sparse {
    const TYPE: StorageType = StorageType::SparseSet;
}

#[derive(Clone, Default)]
pub struct Marker<S, const STATE: usize>(PhantomData<S>);

impl<S: Storage, const STATE: usize> Component for Marker<S, STATE> {
    const STORAGE_TYPE: StorageType = S::TYPE;
    type Mutability = Mutable;
}

pub type Idle<S> = Marker<S, { State::Idle as usize }>;
pub type Patrol<S> = Marker<S, { State::Patrol as usize }>;
pub type Chase<S> = Marker<S, { State::Chase as usize }>;
pub type Attack<S> = Marker<S, { State::Attack as usize }>;

/// Spawns the crowd with its markers, and gives each entity what `machine` returns.
pub fn spawn<S: Storage, B: Bundle>(
    world: &mut World,
    scene: &Scene,
    machine: impl Fn() -> B,
) -> Vec<Entity> {
    let others: Vec<_> = (0..scene.freed).map(|_| world.spawn_empty().id()).collect();
    let spawn = |(state, body)| {
        let mut entity = world.spawn((body, machine()));
        if scene.width == Width::Wide {
            entity.insert(Cargo::default());
        }
        match state {
            State::Idle => entity.insert(Idle::<S>::default()),
            State::Patrol => entity.insert(Patrol::<S>::default()),
            State::Chase => entity.insert(Chase::<S>::default()),
            State::Attack => entity.insert(Attack::<S>::default()),
        };
        entity.id()
    };
    let handles = scene.crowd().map(spawn).collect();
    for other in others {
        world.despawn(other);
    }
    handles
}

/// Cached queries, run with no schedule and no change detection, since neither is free.
pub struct Systems<S: Storage> {
    markers: [ComponentId; 4],
    patrol: QueryState<(&'static mut Position, &'static Velocity), With<Patrol<S>>>,
    chase: QueryState<(&'static mut Position, &'static Goal), With<Chase<S>>>,
    attack: QueryState<&'static mut Stamina, With<Attack<S>>>,
}

impl<S: Storage> Systems<S> {
    pub fn new(world: &mut World) -> Self {
        Self {
            markers: [
                world.register_component::<Idle<S>>(),
                world.register_component::<Patrol<S>>(),
                world.register_component::<Chase<S>>(),
                world.register_component::<Attack<S>>(),
            ],
            patrol: world.query_filtered(),
            chase: world.query_filtered(),
            attack: world.query_filtered(),
        }
    }

    pub fn run(&mut self, world: &mut World) {
        (self.patrol.iter_mut(world)).for_each(|(mut position, velocity)| {
            patrol(position.bypass_change_detection(), velocity);
        });
        (self.chase.iter_mut(world))
            .for_each(|(mut position, goal)| chase(position.bypass_change_detection(), goal));
        (self.attack.iter_mut(world))
            .for_each(|mut stamina| attack(stamina.bypass_change_detection()));
        // Otherwise bevy's record of removed markers grows for ever.
        world.clear_trackers();
    }

    pub fn state(&self, has: impl Fn(ComponentId) -> bool) -> Result<State> {
        let mut states = State::ALL.into_iter();
        states.find(|&state| has(self.markers[state as usize])).context("no marker")
    }

    pub fn read(&self, world: &World, entity: Entity) -> Result<(State, Position, Stamina)> {
        let entity = world.get_entity(entity)?;
        Ok((
            self.state(|marker| entity.contains_id(marker))?,
            *entity.get().context("no position")?,
            *entity.get().context("no stamina")?,
        ))
    }
}
