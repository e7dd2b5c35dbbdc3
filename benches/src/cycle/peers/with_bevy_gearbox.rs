//! bevy_gearbox on bevy. Each machine's states and edges are entities of their own.

use anyhow::Result;
use bevy_app::{App, Update};
use bevy_ecs::message::message_update_system;
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::ExecutorKind;
use bevy_gearbox::{
    AcceptAll, GearboxMessage, GearboxPlugin, GearboxSchedule, GearboxSet, InitialState,
    MessageEdge, RegistrationAppExt, Source, StateComponent, StateMachine, SubstateOf, Target,
};
use bevy_reflect::TypePath;
use bevy_time::Time;

use super::bevy::{self, Attack, Chase, Idle, Patrol, Systems, Table};
use crate::cycle::body::{Position, Stamina};
use crate::cycle::{Cycle, Scene, State};

#[derive(Clone, Message, TypePath)]
struct Advance(Entity);

impl GearboxMessage for Advance {
    type Validator = AcceptAll;

    fn target(&self) -> Entity {
        self.0
    }
}

pub struct WithBevyGearbox {
    app: App,
    systems: Systems<Table>,
}

impl Cycle for WithBevyGearbox {
    type Handle = Entity;

    fn spawn(scene: &Scene) -> Result<(Self, Vec<Entity>)> {
        let mut app = App::empty();
        app.init_resource::<AppTypeRegistry>()
            .init_resource::<Time>()
            .add_plugins(GearboxPlugin)
            .register_transition::<Advance>()
            .register_state_component::<Idle<Table>>()
            .register_state_component::<Patrol<Table>>()
            .register_state_component::<Chase<Table>>()
            .register_state_component::<Attack<Table>>()
            .add_systems(Update, message_update_system.after(GearboxSet))
            .edit_schedule(Update, on_one_thread)
            .edit_schedule(GearboxSchedule, on_one_thread);

        let world = app.world_mut();
        let handles = bevy::spawn::<Table, _>(world, scene, || ());
        for (&machine, (first, _)) in handles.iter().zip(scene.crowd()) {
            declare(world, machine, first);
        }
        // A machine hears no message until it has been started.
        world.run_schedule(Update);
        let systems = Systems::new(world);
        Ok((Self { app, systems }, handles))
    }

    fn frame(&mut self, recipients: &[Entity]) -> Result<()> {
        let world = self.app.world_mut();
        world.write_message_batch(recipients.iter().copied().map(Advance));
        world.run_schedule(Update);
        self.systems.run(world);
        Ok(())
    }

    fn read(&mut self, entity: Entity) -> Result<(State, Position, Stamina)> {
        self.systems.read(self.app.world(), entity)
    }
}

fn on_one_thread(schedule: &mut Schedule) {
    schedule.set_executor_kind(ExecutorKind::SingleThreaded);
}

fn declare(world: &mut World, machine: Entity, first: State) {
    fn state<Marker: Component + Clone + Default>(world: &mut World, machine: Entity) -> Entity {
        world.spawn((SubstateOf(machine), StateComponent(Marker::default()))).id()
    }
    let states = [
        state::<Idle<Table>>(world, machine),
        state::<Patrol<Table>>(world, machine),
        state::<Chase<Table>>(world, machine),
        state::<Attack<Table>>(world, machine),
    ];
    for from in State::ALL {
        let (source, target) = (states[from as usize], states[from.next() as usize]);
        world.spawn((Source(source), Target(target), MessageEdge::<Advance>::default()));
    }
    world.entity_mut(machine).insert((InitialState(states[first as usize]), StateMachine::new()));
}
