//! This library.

use anyhow::{Context, Result};
use hecs::{Entity, World};
use hecs_fsm::{Agent, Chart, Fsm, Machine, Start, StateId, SystemCx};

use super::body::cargo::Cargo;
use super::body::{self, Body, FRAME, Goal, Position, Stamina, Velocity};
use super::markers::{self, Attack, Chase, Idle, Patrol};
use super::{Cycle, Scene, State};

/// The cycle's machine.
pub struct Cycler;

impl Machine for Cycler {
    type Context<'a> = ();
}

struct Advance;

fn patrol(_: &mut SystemCx<Cycler>, (position, velocity): (&mut Position, &Velocity)) {
    body::patrol(position, velocity);
}

fn chase(_: &mut SystemCx<Cycler>, (position, goal): (&mut Position, &Goal)) {
    body::chase(position, goal);
}

fn attack(_: &mut SystemCx<Cycler>, stamina: &mut Stamina) {
    body::attack(stamina);
}

/// The cycle on hecs-fsm, with its components listed for batch moves if `LISTED`.
pub struct WithFsm<const LISTED: bool> {
    /// The crowd.
    pub world: World,
    /// Its machine.
    pub fsm: Fsm<Cycler>,
}

impl<const LISTED: bool> Cycle for WithFsm<LISTED> {
    type Handle = Entity;

    fn spawn(scene: &Scene) -> Result<(Self, Vec<Entity>)> {
        let mut chart = Chart::builder()
            .state::<Idle>(|s| {
                s.on::<Advance>().to::<Patrol>();
            })
            .state::<Patrol>(|s| {
                s.system(patrol);
                s.on::<Advance>().to::<Chase>();
            })
            .state::<Chase>(|s| {
                s.system(chase);
                s.on::<Advance>().to::<Attack>();
            })
            .state::<Attack>(|s| {
                s.system(attack);
                s.on::<Advance>().to::<Idle>();
            });
        if LISTED {
            chart = chart.batch::<Body>().batch::<Cargo>();
        }
        let fsm = Fsm::new(chart.build()?);
        let (world, handles) = scene.spawn(|state| {
            let start: Start<Cycler> = match state {
                State::Idle => Start::at(Idle),
                State::Patrol => Start::at(Patrol),
                State::Chase => Start::at(Chase),
                State::Attack => Start::at(Attack),
            };
            (start,)
        });
        Ok((Self { world, fsm }, handles))
    }

    fn frame(&mut self, recipients: &[Entity]) -> Result<()> {
        for &entity in recipients {
            self.fsm.send(entity, Advance);
        }
        Ok(self.fsm.tick(&mut self.world, &mut (), FRAME)?)
    }

    fn read(&mut self, entity: Entity) -> Result<(State, Position, Stamina)> {
        markers::read(&mut self.world, entity)
    }
}

/// The cycle on hecs-fsm, with states that have no marker.
pub struct WithUnmarked {
    cycle: WithFsm<false>,
    states: Vec<StateId>,
}

impl Cycle for WithUnmarked {
    type Handle = Entity;

    fn spawn(scene: &Scene) -> Result<(Self, Vec<Entity>)> {
        let name = |state: State| format!("{state:?}");
        let chart = State::ALL.into_iter().fold(Chart::builder(), |chart, state| {
            chart.unmarked(&name(state), |s| {
                match state {
                    State::Idle => {}
                    State::Patrol => _ = s.system(patrol),
                    State::Chase => _ = s.system(chase),
                    State::Attack => _ = s.system(attack),
                }
                s.on::<Advance>().to_named(&name(state.next()));
            })
        });
        let chart = chart.build()?;
        let states = State::ALL.iter().map(|&state| chart.find(&name(state)));
        let states: Vec<_> = states.collect::<Option<_>>().context("a state is missing")?;
        let (world, handles) = scene.spawn(|state| (Start::<Cycler>::at(states[state as usize]),));
        Ok((Self { cycle: WithFsm { world, fsm: Fsm::new(chart) }, states }, handles))
    }

    fn frame(&mut self, recipients: &[Entity]) -> Result<()> {
        self.cycle.frame(recipients)
    }

    fn read(&mut self, entity: Entity) -> Result<(State, Position, Stamina)> {
        let (agent, &position, &stamina) =
            self.cycle.world.query_one_mut::<(&Agent<Cycler>, &Position, &Stamina)>(entity)?;
        let place = self.states.iter().position(|&state| state == agent.state());
        Ok((State::ALL[place.context("an unknown state")?], position, stamina))
    }
}
