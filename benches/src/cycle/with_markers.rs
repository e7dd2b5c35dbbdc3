//! Markers swapped by hand on hecs, with no mailbox: what single moves cost at the least.

use anyhow::{Context, Result};
use hecs::{Component, Entity, PreparedQuery, Satisfies, World};

use super::body::{Goal, Position, Stamina, Velocity, attack, chase, patrol};
use super::markers::{self, Attack, Chase, Idle, Patrol};
use super::{Cycle, Scene, State};

/// Tells the state from the archetype, so that no state component has to be moved too.
type Marked = (Satisfies<&'static Patrol>, Satisfies<&'static Chase>, Satisfies<&'static Attack>);

pub struct WithMarkers {
    world: World,
    marked: PreparedQuery<Marked>,
    movers: Vec<(Entity, (bool, bool, bool))>,
}

impl Cycle for WithMarkers {
    type Handle = Entity;

    fn spawn(scene: &Scene) -> Result<(Self, Vec<Entity>)> {
        let (mut world, handles) = scene.spawn(|_| ());
        for (&entity, (state, _)) in handles.iter().zip(scene.crowd()) {
            match state {
                State::Idle => world.insert_one(entity, Idle)?,
                State::Patrol => world.insert_one(entity, Patrol)?,
                State::Chase => world.insert_one(entity, Chase)?,
                State::Attack => world.insert_one(entity, Attack)?,
            }
        }
        let (marked, movers) = Default::default();
        Ok((Self { world, marked, movers }, handles))
    }

    fn frame(&mut self, recipients: &[Entity]) -> Result<()> {
        let Self { world, marked, movers } = self;
        let mut marked = marked.view_mut(world);
        for &entity in recipients {
            movers.push((entity, marked.get_mut(entity).context("no such entity")?));
        }
        for (entity, markers) in movers.drain(..) {
            match markers {
                (true, _, _) => swap::<Patrol>(world, entity, Chase)?,
                (_, true, _) => swap::<Chase>(world, entity, Attack)?,
                (_, _, true) => swap::<Attack>(world, entity, Idle)?,
                _ => swap::<Idle>(world, entity, Patrol)?,
            }
        }
        (world.query_mut::<(&mut Position, &Velocity)>().with::<&Patrol>().into_iter())
            .for_each(|(position, velocity)| patrol(position, velocity));
        (world.query_mut::<(&mut Position, &Goal)>().with::<&Chase>().into_iter())
            .for_each(|(position, goal)| chase(position, goal));
        (world.query_mut::<&mut Stamina>().with::<&Attack>().into_iter()).for_each(attack);
        Ok(())
    }

    fn read(&mut self, entity: Entity) -> Result<(State, Position, Stamina)> {
        markers::read(&mut self.world, entity)
    }
}

fn swap<Old: Component>(world: &mut World, entity: Entity, new: impl Component) -> Result<()> {
    world.exchange_one::<Old, _>(entity, new)?;
    Ok(())
}
