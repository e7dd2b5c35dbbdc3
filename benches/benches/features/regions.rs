//! How parallel regions multiply archetypes, and what that costs.

use std::time::Instant;

use anyhow::{Result, ensure};
use benches::cycle::body::Stamina;
use benches::{race, table};
use fastrand::Rng;
use hecs::Entity;
use hecs_fsm::{Fsm, StateBuilder, SystemCx};

use crate::rig::Expect::Changes;
use crate::rig::{Rig, Subject, chart};
use crate::sheet::Sheet;
use crate::stopwatch::{self, Step};

const ENTITIES: u32 = 100_000;
const MOVERS: usize = ENTITIES as usize / 100;

#[derive(Default)]
struct Region<const R: u8>;
#[derive(Default)]
struct Stage<const R: u8, const N: u8>;
/// Moves region `R` on to its next state.
struct Turn<const R: u8>;

/// A cycle of four states, of which one has a system.
struct Handles {
    marked: fn(&mut StateBuilder<Subject>),
    unmarked: fn(&mut StateBuilder<Subject>),
    send: fn(&mut Fsm<Subject>, Entity),
}

static REGIONS: [Handles; 8] = [
    handles::<0>(),
    handles::<1>(),
    handles::<2>(),
    handles::<3>(),
    handles::<4>(),
    handles::<5>(),
    handles::<6>(),
    handles::<7>(),
];

const fn handles<const R: u8>() -> Handles {
    Handles {
        marked: marked::<R>,
        unmarked: unmarked::<R>,
        send: |fsm, entity| fsm.send(entity, Turn::<R>),
    }
}

fn marked<const R: u8>(root: &mut StateBuilder<Subject>) {
    fn stage<const R: u8, const N: u8, const NEXT: u8>(s: &mut StateBuilder<Subject, Stage<R, N>>) {
        s.on::<Turn<R>>().to::<Stage<R, NEXT>>();
        if N == 0 {
            s.system(tire);
        }
    }
    root.state::<Region<R>>(|s| {
        s.state(stage::<R, 0, 1>);
        s.state(stage::<R, 1, 2>);
        s.state(stage::<R, 2, 3>);
        s.state(stage::<R, 3, 0>);
    });
}

fn unmarked<const R: u8>(root: &mut StateBuilder<Subject>) {
    root.unmarked(&format!("Region {R}"), |s| {
        let name = |stage| format!("Stage {R}.{}", stage % 4);
        for stage in 0..4 {
            s.unmarked(&name(stage), |s| {
                s.on::<Turn<R>>().to_named(&name(stage + 1));
                if stage == 0 {
                    s.system(tire);
                }
            });
        }
    });
}

fn tire(cx: &mut SystemCx<Subject>, stamina: &mut Stamina) {
    stamina.0 -= cx.dt;
}

fn start(regions: &[Handles], has_markers: bool, entities: u32) -> Result<Rig> {
    let chart = chart().root(|root| {
        root.parallel();
        for region in regions {
            (if has_markers { region.marked } else { region.unmarked })(root);
        }
    });
    Rig::new(chart, entities)
}

/// A small crowd wanders through the combinations for a minute: each entity, in each tick, moves on
/// in one region.
pub fn measure_over_time(sheet: &Sheet) -> Result<()> {
    const SECOND: usize = 60;
    let cases = [("wander-marked", (7, true)), ("wander-unmarked", (8, false))];
    let header = ["Regions", "Tick at first", "After 10 s", "After a minute", "Archetypes by then"];
    sheet.table("Regions over time", &header, cases, |(count, has_markers)| {
        let (mut rig, mut rng) = (start(&REGIONS[..count], has_markers, 100)?, Rng::with_seed(4));
        let tick = |_| {
            let start = Instant::now();
            for &entity in &rig.crowd {
                (REGIONS[rng.usize(..count)].send)(&mut rig.fsm, entity);
            }
            rig.tick()?;
            let elapsed = start.elapsed();
            ensure!(rig.fsm.changes().count() == rig.crowd.len(), "not everyone moved");
            Ok(elapsed.as_nanos() as f64)
        };
        let mut times: Vec<_> = (0..61 * SECOND).map(tick).collect::<Result<_>>()?;
        let mut row = vec![count.to_string()];
        row.extend(
            [0, 10, 60].map(|at| table::time(race::median(&mut times[at * SECOND..][..SECOND]))),
        );
        row.push(rig.world.archetypes().len().to_string());
        Ok(row)
    })
}

pub fn measure(sheet: &Sheet) -> Result<()> {
    let marked = [1, 2, 4, 6].map(|count| ("regions-marked", (count, true)));
    let cases = marked.into_iter().chain([("regions-unmarked", (6, false))]);
    let header = ["Regions", "Archetypes", "Tick with no churn", "Tick with 1% churn"];
    sheet.table("Regions", &header, cases, |(count, has_markers)| {
        let regions = &REGIONS[..count];
        let [still, churning] =
            [scattered(regions, has_markers)?, scattered(regions, has_markers)?];
        let archetypes = still.world.archetypes().filter(|found| !found.is_empty()).count();
        let times =
            stopwatch::in_turns([churn(still, regions, 0)?, churn(churning, regions, MOVERS)?])?;
        Ok([[count, archetypes].map(|number| number.to_string()), times.map(table::time)].concat())
    })
}

/// In each tick, `movers` entities change state in one of their regions.
fn churn(rig: Rig, regions: &'static [Handles], movers: usize) -> Result<Step> {
    let (mut rng, mut next) = (Rng::with_seed(4), (0..rig.crowd.len()).cycle());
    rig.in_all(Changes(movers), move |rig| {
        for place in next.by_ref().take(movers) {
            (regions[rng.usize(..regions.len())].send)(&mut rig.fsm, rig.crowd[place]);
        }
    })
}

/// A crowd spread at random over every combination of the regions' states.
fn scattered(regions: &[Handles], has_markers: bool) -> Result<Rig> {
    let mut rig = start(regions, has_markers, ENTITIES)?;
    let mut rng = Rng::with_seed(5);
    // The second pass takes each edge from each combination, so none is timed on its first use.
    for Handles { send, .. } in regions.iter().chain(regions) {
        for &entity in &rig.crowd {
            (0..rng.u8(..4)).for_each(|_| send(&mut rig.fsm, entity));
        }
        rig.tick()?;
    }
    Ok(rig)
}
