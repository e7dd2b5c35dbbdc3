//! How parallel regions multiply archetypes, and what that costs.

use anyhow::Result;
use benches::cycle::body::Stamina;
use benches::table;
use fastrand::Rng;
use hecs::Entity;
use hecs_fsm::{Fsm, StateBuilder};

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

/// How to declare one region, and how to send it its message.
type Handles = (fn(&mut StateBuilder<Subject>), fn(&mut Fsm<Subject>, Entity));

static REGIONS: [Handles; 6] = [
    handles::<0>(),
    handles::<1>(),
    handles::<2>(),
    handles::<3>(),
    handles::<4>(),
    handles::<5>(),
];

/// A region is a cycle of four states. One state has a system.
const fn handles<const R: u8>() -> Handles {
    fn stage<const R: u8, const N: u8, const NEXT: u8>(s: &mut StateBuilder<Subject, Stage<R, N>>) {
        s.on::<Turn<R>>().to::<Stage<R, NEXT>>();
        if N == 0 {
            s.system::<&mut Stamina>(|cx, stamina| stamina.0 -= cx.dt);
        }
    }
    let declare = |root: &mut StateBuilder<Subject>| {
        root.state::<Region<R>>(|s| {
            s.state(stage::<R, 0, 1>);
            s.state(stage::<R, 1, 2>);
            s.state(stage::<R, 2, 3>);
            s.state(stage::<R, 3, 0>);
        });
    };
    (declare, |fsm, entity| fsm.send(entity, Turn::<R>))
}

pub fn measure(sheet: &Sheet) -> Result<()> {
    let header = ["Regions", "Archetypes", "Tick with no churn", "Tick with 1% churn"];
    sheet.table("Regions", &header, [1, 2, 4, 6].map(|count| ("regions", count)), |count| {
        let regions = &REGIONS[..count];
        let [still, churning] = [scattered(regions)?, scattered(regions)?];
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
            let (_, send) = regions[rng.usize(..regions.len())];
            send(&mut rig.fsm, rig.crowd[place]);
        }
    })
}

/// A crowd spread at random over every combination of the regions' states.
fn scattered(regions: &[Handles]) -> Result<Rig> {
    let chart = chart().root(|root| {
        root.parallel();
        regions.iter().for_each(|(declare, _)| declare(root));
    });
    let mut rig = Rig::new(chart, ENTITIES)?;
    let mut rng = Rng::with_seed(5);
    // The second pass takes each edge from each combination, so none is timed on its first use.
    for (_, send) in regions.iter().chain(regions) {
        for &entity in &rig.crowd {
            (0..rng.u8(..4)).for_each(|_| send(&mut rig.fsm, entity));
        }
        rig.tick()?;
    }
    Ok(rig)
}
