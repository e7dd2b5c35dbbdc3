//! Timeouts and polled conditions.

use std::time::Duration;

use anyhow::Result;
use benches::cycle::body::{FRAME, Stamina};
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
