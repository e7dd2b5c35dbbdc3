//! Charts whose states form a ring, for measuring what a chart's size costs.
//!
//! Everything is generic over the machine, so it is compiled in the crate that uses it.

use anyhow::Result;
use hecs::World;
use hecs_fsm::{ChartBuilder, Fsm, Machine, Start};

use crate::cycle::body::{FRAME, Stamina};

/// Moves an entity one state round the ring.
#[derive(Clone, Copy)]
pub struct Advance;

/// One of up to 64 markers.
#[derive(Default)]
struct Stop<const ROW: u8, const COLUMN: u8>;

/// Declares a ring of two states.
pub fn of_2<M: Machine>(chart: ChartBuilder<M>) -> ChartBuilder<M> {
    let chart = stop::<M, 0, 0, 0, 1>(chart);
    stop::<M, 0, 1, 0, 0>(chart)
}

/// Declares a ring of 64 states.
pub fn of_64<M: Machine>(chart: ChartBuilder<M>) -> ChartBuilder<M> {
    let rows = [
        row::<M, 0, 1>,
        row::<M, 1, 2>,
        row::<M, 2, 3>,
        row::<M, 3, 4>,
        row::<M, 4, 5>,
        row::<M, 5, 6>,
        row::<M, 6, 7>,
        row::<M, 7, 0>,
    ];
    rows.iter().fold(chart, |chart, row| row(chart))
}

fn row<M: Machine, const ROW: u8, const NEXT: u8>(chart: ChartBuilder<M>) -> ChartBuilder<M> {
    let stops = [
        stop::<M, ROW, 0, ROW, 1>,
        stop::<M, ROW, 1, ROW, 2>,
        stop::<M, ROW, 2, ROW, 3>,
        stop::<M, ROW, 3, ROW, 4>,
        stop::<M, ROW, 4, ROW, 5>,
        stop::<M, ROW, 5, ROW, 6>,
        stop::<M, ROW, 6, ROW, 7>,
        stop::<M, ROW, 7, NEXT, 0>,
    ];
    stops.iter().fold(chart, |chart, stop| stop(chart))
}

/// Each state has a system of its own, an edge to the next state and an edge back to the first.
fn stop<M: Machine, const ROW: u8, const COLUMN: u8, const TO_ROW: u8, const TO_COLUMN: u8>(
    chart: ChartBuilder<M>,
) -> ChartBuilder<M> {
    chart.state::<Stop<ROW, COLUMN>>(|s| {
        s.system::<&mut Stamina>(|cx, stamina| stamina.0 -= cx.dt * f32::from(ROW * 8 + COLUMN));
        s.on::<Advance>().to::<Stop<TO_ROW, TO_COLUMN>>();
        s.on::<Reset>().to::<Stop<0, 0>>();
    })
}

/// Moves an entity to the first state.
pub struct Reset;

/// Takes one entity round `ring` and prints its changes, so that no part of it is optimised away.
pub fn walk<M>(ring: ChartBuilder<M>) -> Result<()>
where
    M: for<'a> Machine<Context<'a> = ()>,
{
    let mut fsm = Fsm::new(ring.batch::<(Stamina,)>().build()?);
    let mut world = World::new();
    let entity = world.spawn((Stamina(100.0), Start::<M>::default()));
    for _ in fsm.chart().clone().states() {
        fsm.send(entity, Advance);
    }
    fsm.tick(&mut world, &mut (), FRAME)?;
    println!("{} changes of state", fsm.changes().count());
    Ok(())
}
