//! Asking about one entity.

use std::hint::black_box;

use anyhow::{Result, ensure};

use crate::rig::Expect::Changes;
use crate::rig::{Flip, NEVER, Rig};
use crate::stopwatch::Step;
use crate::time::timed_toggle;

pub fn explain(entities: u32) -> Result<Step> {
    let rig = Rig::new(timed_toggle(NEVER), entities)?;
    ensure!(rig.fsm.explain(&rig.world, rig.crowd[0]).contains("Flip"), "an edge is missing");
    rig.in_all(Changes(0), |rig| _ = black_box(rig.fsm.explain(&rig.world, rig.crowd[0])))
}

pub fn accepts(entities: u32) -> Result<Step> {
    let rig = Rig::new(timed_toggle(NEVER), entities)?;
    rig.in_all(Changes(0), |rig| assert!(rig.fsm.accepts::<Flip>(rig.crowd[0])))
}
