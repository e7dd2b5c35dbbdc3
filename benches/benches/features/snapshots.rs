//! Snapshot and restore, beside a plain copy of as many bytes.

use std::hint::black_box;

use anyhow::Result;
use benches::cycle::Scene;
use benches::cycle::body::Body;
use benches::{heap, table};
use hecs_fsm::{ChartBuilder, WorldCopier};

use crate::rig::{Flip, NEVER, Rig, Subject, chart, toggle};
use crate::stopwatch::{self, Step, Stopwatch};
use crate::time::timed_toggle;

/// A name, a chart, and how many freed ids there are for each entity.
type Case = (&'static str, fn() -> ChartBuilder<Subject>, u32);

const CASES: [Case; 3] = [
    ("flat", || toggle(chart()), 0),
    ("timeouts", || timed_toggle(NEVER), 0),
    ("freed-ids", || toggle(chart()), 1),
];

pub fn measure(stopwatch: &mut Stopwatch) -> Option<String> {
    let mut rows = Vec::new();
    for (case, chart, freed) in CASES {
        for entities in [1_000, 100_000] {
            let scene = Scene { freed: freed * entities, ..Scene::new(entities, 0.0) };
            let mut time = |name, set_up: fn(Rig) -> Result<Step>| {
                stopwatch.time(&format!("snapshot-{case}-{name}"), entities, || {
                    let mut rig = Rig::in_scene(chart().cloneable::<(Flip,)>(), &scene)?;
                    flip_one_in(2, &mut rig)?;
                    set_up(rig)
                })
            };
            let (bytes, take) = (time("bytes", copy_bytes), time("take", take));
            let results = vec![
                bytes.map(table::time),
                take.map(table::time),
                take.zip(bytes).map(|(take, bytes)| table::ratio(take / bytes)),
                time("restore", restore).map(table::time),
                time("world", copy_world).map(table::time),
            ];
            rows.push((vec![format!("`{case}`"), table::count(entities)], results));
        }
    }
    let header = ["Case", "Entities", "Plain copy", "Snapshot", "Ratio", "Restore", "World copy"];
    stopwatch::table(header, rows)
}

fn flip_one_in(share: usize, rig: &mut Rig) -> Result<()> {
    for &entity in rig.crowd.iter().step_by(share) {
        rig.fsm.send(entity, Flip);
    }
    rig.tick()
}

fn copy_bytes(rig: Rig) -> Result<Step> {
    let bytes = vec![1_u8; heap::freed_by_dropping(rig.fsm.snapshot(&rig.world)?)];
    Ok(repeat(move || Ok(black_box(&bytes).clone())))
}

fn take(rig: Rig) -> Result<Step> {
    Ok(repeat(move || Ok(rig.fsm.snapshot(&rig.world)?)))
}

/// Goes back and forth between two ticks, in which 1% of the entities differ.
fn restore(mut rig: Rig) -> Result<Step> {
    let before = rig.fsm.snapshot(&rig.world)?;
    flip_one_in(100, &mut rig)?;
    let mut snapshots = [rig.fsm.snapshot(&rig.world)?, before];
    Ok(repeat(move || {
        snapshots.reverse();
        Ok(rig.fsm.restore(&mut rig.world, &snapshots[0])?)
    }))
}

fn copy_world(rig: Rig) -> Result<Step> {
    let copier = WorldCopier::new().components::<Body>().machine(rig.fsm.chart());
    Ok(repeat(move || Ok(copier.copy(&rig.world)?)))
}

fn repeat<T>(mut work: impl FnMut() -> Result<T> + 'static) -> Step {
    Box::new(move || work().map(|result| drop(black_box(result))))
}
