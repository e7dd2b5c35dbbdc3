//! Markers swapped by hand on bevy_ecs.

use anyhow::Result;
use bevy_ecs::prelude::*;

use super::bevy::{self, Attack, Chase, Idle, Patrol, Storage, Systems};
use crate::cycle::body::{Position, Stamina};
use crate::cycle::{Cycle, Scene, State};

pub struct WithBevyMarkers<S: Storage> {
    world: World,
    systems: Systems<S>,
}

impl<S: Storage> Cycle for WithBevyMarkers<S> {
    type Handle = Entity;

    fn spawn(scene: &Scene) -> Result<(Self, Vec<Entity>)> {
        let mut world = World::new();
        let handles = bevy::spawn::<S, _>(&mut world, scene, || ());
        let systems = Systems::new(&mut world);
        Ok((Self { world, systems }, handles))
    }

    fn frame(&mut self, recipients: &[Entity]) -> Result<()> {
        // Direct access to the world spares the queue that `Commands` would fill.
        for &entity in recipients {
            let entity = self.world.get_entity_mut(entity)?;
            match self.systems.state(|marker| entity.contains_id(marker))? {
                State::Idle => swap::<Idle<S>, Patrol<S>>(entity),
                State::Patrol => swap::<Patrol<S>, Chase<S>>(entity),
                State::Chase => swap::<Chase<S>, Attack<S>>(entity),
                State::Attack => swap::<Attack<S>, Idle<S>>(entity),
            }
        }
        self.systems.run(&mut self.world);
        Ok(())
    }

    fn read(&mut self, entity: Entity) -> Result<(State, Position, Stamina)> {
        self.systems.read(&self.world, entity)
    }
}

fn swap<Old: Component, New: Component + Default>(mut entity: EntityWorldMut<'_>) {
    entity.remove::<Old>().insert(New::default());
}
