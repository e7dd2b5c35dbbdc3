//! Snapshot and restore, beside a plain copy of as many bytes.

use std::hint::black_box;

use anyhow::Result;
use benches::cycle::Scene;
use benches::cycle::body::Body;
use benches::{heap, table};
use hecs_fsm::{ChartBuilder, WorldCopier};

use crate::COUNTS;
use crate::rig::{Flip, NEVER, Rig, Subject, chart, toggle};
use crate::sheet::Sheet;
use crate::stopwatch::{self, Step};
use crate::time::timed_toggle;

/// A name, a chart, and how many freed ids there are for each entity.
type Case = (&'static str, fn() -> ChartBuilder<Subject>, u32);

const CASES: [Case; 3] = [
    ("snapshot-flat", || toggle(chart()), 0),
    ("snapshot-timeouts", || timed_toggle(NEVER), 0),
    ("snapshot-freed-ids", || toggle(chart()), 1),
];

pub fn measure(sheet: &Sheet) -> Result<()> {
    let cases = CASES.into_iter().flat_map(|(name, chart, freed)| {
        COUNTS.map(|entities| {
            (name, (chart, Scene { freed: freed * entities, ..Scene::new(entities, 0.0) }))
        })
    });
    let header =
        ["Entities", "Plain copy", "Snapshot", "Restore", "World copy", "Restore ÷ snapshot"];
    sheet.table("Snapshots", &header, cases, |(chart, scene)| {
        let rig = || -> Result<Rig> {
            let mut rig = Rig::in_scene(chart().cloneable::<(Flip,)>(), &scene)?;
            flip_one_in(2, &mut rig)?;
            Ok(rig)
        };
        let steps = [copy_bytes(rig()?)?, take(rig()?)?, restore(rig()?)?, copy_world(rig()?)?];
        let times @ [_, take, restore, _] = stopwatch::in_turns(steps)?;
        let mut row = vec![table::count(scene.entities)];
        row.extend(times.map(table::time));
        row.push(table::ratio(restore / take));
        Ok(row)
    })
}

pub fn flip_one_in(share: usize, rig: &mut Rig) -> Result<()> {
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

pub fn repeat<T>(mut work: impl FnMut() -> Result<T> + 'static) -> Step {
    Box::new(move || work().map(|result| drop(black_box(result))))
}
