//! The usual way on hecs: an enum component and a `match`.

use anyhow::{Context, Result};
use hecs::{Entity, PreparedQuery, World};

use super::body::{Parts, Position, Stamina, attack, chase, patrol};
use super::{Cycle, Scene, State};

pub struct WithEnum {
    world: World,
    states: PreparedQuery<&'static mut State>,
}

impl Cycle for WithEnum {
    type Handle = Entity;

    fn spawn(scene: &Scene) -> Result<(Self, Vec<Entity>)> {
        let (world, handles) = scene.spawn(|state| (state,));
        let states = PreparedQuery::new();
        Ok((Self { world, states }, handles))
    }

    fn frame(&mut self, recipients: &[Entity]) -> Result<()> {
        // There is no queue to pay for: a message is a write through a view.
        let mut states = self.states.view_mut(&mut self.world);
        for &entity in recipients {
            let state = states.get_mut(entity).context("no such entity")?;
            *state = state.next();
        }
        // This body cannot vectorise, and `for` measures faster here than `for_each`.
        for (state, parts) in self.world.query_mut::<(&State, Parts)>() {
            match state {
                State::Idle => {}
                State::Patrol => patrol(parts.position, parts.velocity),
                State::Chase => chase(parts.position, parts.goal),
                State::Attack => attack(parts.stamina),
            }
        }
        Ok(())
    }

    fn read(&mut self, entity: Entity) -> Result<(State, Position, Stamina)> {
        let (&state, parts) = self.world.query_one_mut::<(&State, Parts)>(entity)?;
        Ok((state, *parts.position, *parts.stamina))
    }
}
