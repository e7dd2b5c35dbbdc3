//! statig on hecs, one machine per entity.

use anyhow::{Context, Result};
use hecs::{Entity, PreparedQuery, World};
use statig::blocking::InitializedStateMachine;
use statig::prelude::*;

use super::body::{Parts, Position, Stamina, attack, chase, patrol};
use super::{Cycle, Scene};

struct Advance;

struct Brain;

#[state_machine(initial = "State::idle()")]
impl Brain {
    #[state]
    fn idle(event: &Advance) -> Outcome<State> {
        let Advance = event;
        Transition(State::patrol())
    }

    #[state]
    fn patrol() -> Outcome<State> {
        Transition(State::chase())
    }

    #[state]
    fn chase() -> Outcome<State> {
        Transition(State::attack())
    }

    #[state]
    fn attack() -> Outcome<State> {
        Transition(State::idle())
    }
}

type Machine = InitializedStateMachine<Brain>;

pub struct WithStatig {
    world: World,
    machines: PreparedQuery<&'static mut Machine>,
}

impl Cycle for WithStatig {
    type Handle = Entity;

    fn spawn(scene: &Scene) -> Result<(Self, Vec<Entity>)> {
        let (world, handles) = scene.spawn(|state| {
            let mut machine = Brain.uninitialized_state_machine().init();
            for _ in 0..state as usize {
                machine.handle(&Advance);
            }
            (machine,)
        });
        let machines = PreparedQuery::new();
        Ok((Self { world, machines }, handles))
    }

    fn frame(&mut self, recipients: &[Entity]) -> Result<()> {
        let mut machines = self.machines.view_mut(&mut self.world);
        for &entity in recipients {
            let machine = machines.get_mut(entity).context("no such entity")?;
            machine.handle(&Advance);
        }
        // Reading the state spares each entity the dispatch of an update event.
        self.world.query_mut::<(&Machine, Parts)>().into_iter().for_each(|(machine, parts)| {
            match machine.state() {
                State::Idle {} => {}
                State::Patrol {} => patrol(parts.position, parts.velocity),
                State::Chase {} => chase(parts.position, parts.goal),
                State::Attack {} => attack(parts.stamina),
            }
        });
        Ok(())
    }

    fn read(&mut self, entity: Entity) -> Result<(super::State, Position, Stamina)> {
        let (machine, parts) = self.world.query_one_mut::<(&Machine, Parts)>(entity)?;
        let state = match machine.state() {
            State::Idle {} => super::State::Idle,
            State::Patrol {} => super::State::Patrol,
            State::Chase {} => super::State::Chase,
            State::Attack {} => super::State::Attack,
        };
        Ok((state, *parts.position, *parts.stamina))
    }
}
