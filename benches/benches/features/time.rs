//! Timeouts and polled conditions.

use std::time::Duration;

use anyhow::{Result, ensure};
use benches::cycle::body::{FRAME, Position, Stamina, Velocity};
use hecs_fsm::{ChartBuilder, SystemCx};

use crate::rig::Expect::Changes;
use crate::rig::{Flip, NEVER, Rig, S, Subject, chart};
use crate::stopwatch::Step;

/// Two states that lead to each other by [`Flip`], or after `delay`.
pub fn timed_toggle(delay: Duration) -> ChartBuilder<Subject> {
    chart()
        .state::<S<0>>(|s| {
            s.on::<Flip>().to::<S<1>>();
            s.after(delay).to::<S<1>>();
        })
        .state::<S<1>>(|s| {
            s.on::<Flip>().to::<S<0>>();
            s.after(delay).to::<S<0>>();
        })
}

pub fn timeout(entities: u32) -> Result<Step> {
    Rig::new(timed_toggle(FRAME), entities)?.left_alone(Changes(1))
}

pub fn timeout_cancelled(entities: u32) -> Result<Step> {
    Rig::new(timed_toggle(NEVER), entities)?.flipping(Changes(1))
}

pub fn idle_with_timeouts(entities: u32) -> Result<Step> {
    Rig::new(timed_toggle(NEVER), entities)?.left_alone(Changes(0))
}

fn exhausted(_: &mut SystemCx<Subject>, stamina: &Stamina) -> bool {
    stamina.0 <= 0.0
}

fn rested(_: &mut SystemCx<Subject>, stamina: &Stamina) -> bool {
    stamina.0 > 0.0
}

pub fn condition_false(entities: u32) -> Result<Step> {
    let chart = chart().state::<S<0>>(|s| {
        s.when(exhausted).to::<S<1>>();
    });
    Rig::new(chart.state::<S<1>>(|_| {}), entities)?.left_alone(Changes(0))
}

pub fn condition_periodic(entities: u32) -> Result<Step> {
    let chart = chart().state::<S<0>>(|s| {
        s.when(exhausted).every(Duration::from_millis(200)).to::<S<1>>();
    });
    Rig::new(chart.state::<S<1>>(|_| {}), entities)?.left_alone(Changes(0))
}

pub fn condition_true(entities: u32) -> Result<Step> {
    let chart = chart()
        .state::<S<0>>(|s| {
            s.when(rested).to::<S<1>>();
        })
        .state::<S<1>>(|s| {
            s.when(rested).to::<S<0>>();
        });
    Rig::new(chart, entities)?.left_alone(Changes(1))
}

/// Everyone runs a system and has a timeout pending, and the first `slowed` are at half pace.
fn paced(entities: u32, slowed: u32) -> Result<Rig> {
    let chart = chart().state::<S<0>>(|s| {
        s.system::<(&mut Position, &Velocity)>(|cx, (at, velocity)| at.0 += velocity.0 * cx.dt);
        s.after(NEVER).reenter();
    });
    let mut rig = Rig::new(chart, entities)?;
    let slowed = &rig.crowd[..slowed as usize].to_vec();
    slowed.iter().for_each(|&entity| rig.fsm.set_pace(entity, 0.5));
    rig.tick()?;
    ensure!(slowed.iter().all(|&entity| rig.fsm.pace(entity) == 0.5), "one was not slowed");
    Ok(rig)
}

pub fn none_slowed(entities: u32) -> Result<Step> {
    paced(entities, 0)?.left_alone(Changes(0))
}

pub fn one_slowed(entities: u32) -> Result<Step> {
    paced(entities, 1)?.left_alone(Changes(0))
}

pub fn all_slowed(entities: u32) -> Result<Step> {
    paced(entities, entities)?.left_alone(Changes(0))
}
