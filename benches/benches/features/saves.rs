//! Saving and loading a whole world, and swapping the chart of a running crowd.

use anyhow::{Result, ensure};
use benches::cycle::body::Body;
use hecs_fsm::{ChartBuilder, Types, WorldCopier};

use crate::Feature;
use crate::rig::{Flip, NEVER, Rig, S, Subject, chart};
use crate::snapshots::{flip_one_in, repeat};
use crate::stopwatch::Step;
use crate::time::timed_toggle;

#[rustfmt::skip]
pub const PER_CALL: &[Feature] = &[
    ("world-save", "the world and its machine, to bytes", save),
    ("world-load", "the same from bytes", load),
    ("swap-same", "a swap to a chart with the same states", swap_same),
    ("swap-moving", "a swap that removes everyone's state", swap_moving),
];

/// Half the crowd is in each state.
fn mixed(entities: u32) -> Result<(Rig, WorldCopier)> {
    let types = Types::new().saved::<Body>().saved::<(Flip,)>();
    let mut rig = Rig::new(timed_toggle(NEVER).types(&types), entities)?;
    flip_one_in(2, &mut rig)?;
    let copier = WorldCopier::new().machine(rig.fsm.chart());
    Ok((rig, copier))
}

fn to_bytes(rig: &Rig, copier: &WorldCopier) -> Result<Vec<u8>> {
    Ok(postcard::to_stdvec(&copier.save(&rig.world, [&rig.fsm])?)?)
}

fn save(entities: u32) -> Result<Step> {
    let (rig, copier) = mixed(entities)?;
    Ok(repeat(move || to_bytes(&rig, &copier)))
}

fn load(entities: u32) -> Result<Step> {
    let (rig, copier) = mixed(entities)?;
    let bytes = to_bytes(&rig, &copier)?;
    let mut fsm = rig.fsm;
    Ok(Box::new(move || {
        let world = copier.load(&postcard::from_bytes(&bytes)?, [&mut fsm])?;
        ensure!(world.len() == entities, "someone was lost");
        Ok(())
    }))
}

fn swap_same(entities: u32) -> Result<Step> {
    swapping(mixed(entities)?.0, [|| timed_toggle(NEVER); 2], 0)
}

fn swap_moving(entities: u32) -> Result<Step> {
    fn only<const N: u8>() -> ChartBuilder<Subject> {
        chart().state::<S<N>>(|s| _ = s.after(NEVER).reenter())
    }
    swapping(Rig::new(only::<0>(), entities)?, [only::<0>, only::<1>], entities as usize)
}

/// Swaps to each of `charts` in turn, the second first, and each swap must move `movers` entities.
fn swapping(
    mut rig: Rig,
    charts: [fn() -> ChartBuilder<Subject>; 2],
    movers: usize,
) -> Result<Step> {
    let mut charts = [charts[0]().build()?, charts[1]().build()?];
    Ok(Box::new(move || {
        charts.reverse();
        let swapped = rig.fsm.swap_chart(&mut rig.world, &mut 0, charts[0].clone())?;
        ensure!(swapped.moved.iter().map(|moved| moved.2).sum::<usize>() == movers, "{swapped}");
        rig.tick()
    }))
}
