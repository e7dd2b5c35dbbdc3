//! The workers' states as hecs marker components.

use anyhow::{Result, bail};
use hecs::{Entity, World};

#[derive(Default)]
pub struct Resting;
#[derive(Default)]
pub struct Working;
#[derive(Default)]
pub struct Walking;
#[derive(Default)]
pub struct Gathering;
#[derive(Default)]
pub struct Carrying;

/// Reads the state from the markers themselves, since they are what a game's queries see.
pub fn read(world: &World, worker: Entity) -> Result<&'static str> {
    let worker = world.entity(worker)?;
    let outer = [worker.has::<Resting>(), worker.has::<Working>()];
    let inner = [worker.has::<Walking>(), worker.has::<Gathering>(), worker.has::<Carrying>()];
    Ok(match (outer, inner) {
        ([true, false], [false, false, false]) => "Resting",
        ([false, true], [true, false, false]) => "Walking",
        ([false, true], [false, true, false]) => "Gathering",
        ([false, true], [false, false, true]) => "Carrying",
        _ => bail!("the markers spell no state"),
    })
}
