//! seldom_state on bevy.

use anyhow::{Context, Result};
use bevy_app::{App, Update};
use bevy_ecs::prelude::{Component, Entity, World};
use bevy_ecs::schedule::ExecutorKind;
use seldom_state::prelude::*;

use super::bevy::{self, Attack, Chase, Idle, Patrol, Systems, Table};
use crate::cycle::body::{Position, Stamina};
use crate::cycle::{Cycle, Scene, State};

/// Whether the entity has a message this frame.
#[derive(Component)]
struct Inbox(bool);

/// A trigger written by hand, because one made from a system costs a system run per entity.
struct HasMail;

impl EntityTrigger for HasMail {
    type Out = bool;

    fn init(&mut self, _: &mut World) {}

    fn check(&mut self, entity: Entity, world: &World) -> bevy_ecs::error::Result<bool> {
        Ok(world.get::<Inbox>(entity).is_some_and(|inbox| inbox.0))
    }
}

pub struct WithSeldomState {
    app: App,
    systems: Systems<Table>,
}

impl WithSeldomState {
    fn set_inboxes(&mut self, recipients: &[Entity], full: bool) -> Result<()> {
        for &entity in recipients {
            let inbox = self.app.world_mut().get_mut::<Inbox>(entity);
            inbox.context("no inbox")?.0 = full;
        }
        Ok(())
    }
}

impl Cycle for WithSeldomState {
    type Handle = Entity;

    fn spawn(scene: &Scene) -> Result<(Self, Vec<Entity>)> {
        let mut app = App::empty();
        app.add_plugins(StateMachinePlugin::default().schedule(Update)).edit_schedule(
            Update,
            |schedule| {
                schedule.set_executor_kind(ExecutorKind::SingleThreaded);
            },
        );
        let handles = bevy::spawn::<Table, _>(app.world_mut(), scene, || {
            let machine = StateMachine::default()
                .trans::<Idle<Table>, _>(HasMail, Patrol::<Table>::default())
                .trans::<Patrol<Table>, _>(HasMail, Chase::<Table>::default())
                .trans::<Chase<Table>, _>(HasMail, Attack::<Table>::default())
                .trans::<Attack<Table>, _>(HasMail, Idle::<Table>::default());
            (machine, Inbox(false))
        });
        let systems = Systems::new(app.world_mut());
        Ok((Self { app, systems }, handles))
    }

    fn frame(&mut self, recipients: &[Entity]) -> Result<()> {
        self.set_inboxes(recipients, true)?;
        self.app.world_mut().run_schedule(Update);
        self.set_inboxes(recipients, false)?;
        self.systems.run(self.app.world_mut());
        Ok(())
    }

    fn read(&mut self, entity: Entity) -> Result<(State, Position, Stamina)> {
        self.systems.read(self.app.world(), entity)
    }
}
