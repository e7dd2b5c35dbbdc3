//! How parallel regions multiply archetypes, and what that costs.

use anyhow::Result;
use benches::cycle::body::Stamina;
use benches::table;
use fastrand::Rng;
use hecs::Entity;
use hecs_fsm::{Fsm, StateBuilder};

use crate::rig::Expect::Changes;
use crate::rig::{Rig, Subject, chart};
use crate::stopwatch::{self, Stopwatch};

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

const REGIONS: [Handles; 6] = [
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

pub fn measure(stopwatch: &mut Stopwatch) -> Option<String> {
    let rows = (1..=REGIONS.len()).map(|count| {
        let regions = &REGIONS[..count];
        let mut archetypes = None;
        let mut time = |name, movers| {
            stopwatch.time(&format!("regions-{count}-{name}"), ENTITIES, || {
                let rig = scattered(regions)?;
                let occupied = rig.world.archetypes().filter(|found| !found.is_empty());
                archetypes = Some(occupied.count().to_string());
                let (mut rng, mut next) = (Rng::with_seed(4), (0..rig.crowd.len()).cycle());
                rig.in_all(Changes(movers), move |rig| {
                    for place in next.by_ref().take(movers) {
                        let (_, send) = regions[rng.usize(..count)];
                        send(&mut rig.fsm, rig.crowd[place]);
                    }
                })
            })
        };
        let [still, churning] = [time("still", 0), time("churn", MOVERS)];
        let results = vec![archetypes, still.map(table::time), churning.map(table::time)];
        (vec![count.to_string()], results)
    });
    stopwatch::table(["Regions", "Archetypes", "Tick with no churn", "Tick with 1% churn"], rows)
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
