//! An exclusive relationship on flecs.

use anyhow::{Context, Result};
use flecs_ecs::prelude::*;

use crate::cycle::body::cargo::Cargo;
use crate::cycle::body::{Goal, Position, Stamina, Velocity, attack, chase, patrol};
use crate::cycle::{Cycle, Scene, State, Width};

pub struct WithFlecs {
    // The queries come first because they must be dropped before their world.
    patrol: Query<(&'static mut Position, &'static Velocity)>,
    chase: Query<(&'static mut Position, &'static Goal)>,
    attack: Query<&'static mut Stamina>,
    relationship: Entity,
    targets: [Entity; 4],
    world: World,
}

impl WithFlecs {
    fn state(&self, entity: EntityView<'_>) -> Result<State> {
        let target = entity.target(self.relationship, 0).context("no state")?;
        let mut states = State::ALL.into_iter();
        states.find(|&state| self.targets[state as usize] == target.id()).context("unknown state")
    }
}

fn cached_query<T: QueryTuple>(world: &World, pair: (Entity, Entity)) -> Query<T> {
    world.query::<T>().with(pair).set_cached().build()
}

impl Cycle for WithFlecs {
    type Handle = Entity;

    fn spawn(scene: &Scene) -> Result<(Self, Vec<Entity>)> {
        let world = World::new();
        let relationship = world.entity().add(flecs::Exclusive).id();
        let targets = State::ALL.map(|_| world.entity().id());
        let pair = |state: State| (relationship, targets[state as usize]);

        let others: Vec<_> = (0..scene.freed).map(|_| world.entity()).collect();
        let spawn = |(state, (position, velocity, goal, stamina))| {
            let entity = world.entity().add(pair(state));
            entity.set(position).set(velocity).set(goal).set(stamina);
            if scene.width == Width::Wide {
                let (a, b, c, d, e, f, g, h) = Cargo::default();
                entity.set(a).set(b).set(c).set(d);
                entity.set(e).set(f).set(g).set(h);
            }
            entity.id()
        };
        let handles = scene.crowd().map(spawn).collect();
        others.into_iter().for_each(EntityView::destruct);

        let cycle = Self {
            patrol: cached_query(&world, pair(State::Patrol)),
            chase: cached_query(&world, pair(State::Chase)),
            attack: cached_query(&world, pair(State::Attack)),
            relationship,
            targets,
            world,
        };
        Ok((cycle, handles))
    }

    fn frame(&mut self, recipients: &[Entity]) -> Result<()> {
        for &entity in recipients {
            let entity = EntityView::new_from(&self.world, entity);
            let next = self.state(entity)?.next();
            entity.add((self.relationship, self.targets[next as usize]));
        }
        // Whole columns as slices, so that the loops vectorise.
        self.patrol.run(|mut tables| {
            while tables.next() {
                let mut positions = tables.field_mut::<Position>(0);
                let velocities = tables.field::<Velocity>(1);
                (positions.as_mut_slice().iter_mut().zip(velocities.as_slice()))
                    .for_each(|(position, velocity)| patrol(position, velocity));
            }
        });
        self.chase.run(|mut tables| {
            while tables.next() {
                let mut positions = tables.field_mut::<Position>(0);
                let goals = tables.field::<Goal>(1);
                (positions.as_mut_slice().iter_mut().zip(goals.as_slice()))
                    .for_each(|(position, goal)| chase(position, goal));
            }
        });
        self.attack.run(|mut tables| {
            while tables.next() {
                let mut staminas = tables.field_mut::<Stamina>(0);
                staminas.as_mut_slice().iter_mut().for_each(attack);
            }
        });
        Ok(())
    }

    fn read(&mut self, entity: Entity) -> Result<(State, Position, Stamina)> {
        let entity = EntityView::new_from(&self.world, entity);
        let (position, stamina) = entity.cloned::<(&Position, &Stamina)>();
        Ok((self.state(entity)?, position, stamina))
    }
}
