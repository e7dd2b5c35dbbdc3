//! The cycle's states as hecs marker components.

use anyhow::{Context, Result};
use hecs::{Entity, World};

use super::State;
use super::body::{Position, Stamina};

#[derive(Default)]
pub struct Idle;
#[derive(Default)]
pub struct Patrol;
#[derive(Default)]
pub struct Chase;
#[derive(Default)]
pub struct Attack;

/// Reads the state from the markers themselves, since they are what a game's queries see.
pub fn read(world: &mut World, entity: Entity) -> Result<(State, Position, Stamina)> {
    let (&position, &stamina) = world.query_one_mut::<(&Position, &Stamina)>(entity)?;
    let entity = world.entity(entity)?;
    let markers = [
        entity.has::<Idle>(),
        entity.has::<Patrol>(),
        entity.has::<Chase>(),
        entity.has::<Attack>(),
    ];
    let state = (State::ALL.into_iter())
        .find(|&state| markers == State::ALL.map(|other| other == state))
        .context("not exactly one marker")?;
    Ok((state, position, stamina))
}
