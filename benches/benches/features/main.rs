//! What each feature costs. `cargo bench -p benches -- WORD` runs those with WORD in their name.

mod mail;
mod population;
mod regions;
mod rig;
mod snapshots;
mod stopwatch;
mod time;
mod transitions;

use anyhow::Result;
use benches::heap::{self, Counting};
use benches::{table, threads};
use stopwatch::{Step, Stopwatch};

// Snapshots are compared with a copy of as many bytes as they hold.
#[global_allocator]
static HEAP: &Counting = heap::COUNTING;

const COUNTS: [u32; 3] = [100, 10_000, 1_000_000];

/// A name for the filter, a description for the table, and what to time for an entity count.
type Feature = (&'static str, &'static str, fn(u32) -> Result<Step>);

/// Every entity uses the feature once a step, so a level row means linear time.
#[rustfmt::skip]
const PER_ENTITY: &[Feature] = &[
    ("send", "a message and its action", mail::send),
    ("send-to-one", "the same, all to one entity", mail::send_to_one),
    ("drain", "a message, handled in a batch", mail::drain),
    ("urgent", "an urgent message and its action", mail::urgent),
    ("delayed", "a delayed message and its action", mail::delayed),
    ("cancel", "a delayed message, cancelled", mail::cancel),
    ("broadcast", "one recipient and its action", mail::broadcast),
    ("deferral", "a transition, and a message deferred until it", mail::deferral),
    ("timeout", "a transition by timeout", time::timeout),
    ("timeout-cancelled", "a transition that replaces a timeout", time::timeout_cancelled),
    ("condition-false", "a condition that does not hold", time::condition_false),
    ("condition-periodic", "the same, checked every 200 ms", time::condition_periodic),
    ("condition-true", "a transition by condition", time::condition_true),
    ("everyone", "a transition by message", transitions::everyone),
    ("everyone-plain", "the same with nothing listed", transitions::everyone_plain),
    ("hooks", "a transition with exit, action and enter", transitions::hooks),
    ("traced", "a transition and its trace records", transitions::traced),
    ("depth-3", "a transition that swaps three markers", transitions::depth_3),
    ("parallel", "a transition in each of two regions", transitions::parallel),
    ("push-pop", "a push or a pop", transitions::push_pop),
    ("state-data", "a transition that builds or drops data", transitions::state_data),
    ("64-states", "a transition and a system, spread over 64 states", transitions::ring_of_64),
    ("1000-archetypes", "a transition among unrelated archetypes", population::among_archetypes),
    ("spawn-stop", "spawn, start, stop and despawn", population::spawn_and_stop),
    ("spawn-despawn", "spawn, start and despawn", population::spawn_and_despawn),
];

/// Almost nothing happens in a step, so a level row means that waiting entities are free.
#[rustfmt::skip]
const PER_TICK: &[Feature] = &[
    ("idle", "nothing to do", population::idle),
    ("idle-timeouts", "every entity has a timeout pending", time::idle_with_timeouts),
    ("idle-delayed", "every entity has delayed mail pending", mail::idle_with_delayed),
    ("idle-1000-archetypes", "among unrelated archetypes", population::idle_among_archetypes),
    ("one-transition", "one entity changes state", transitions::one),
    ("one-despawn", "one entity is replaced by a new one", population::one_replaced),
];

fn main() {
    let mut stopwatch = Stopwatch::from_arguments();
    let tables = [
        features(&mut stopwatch, "Time per entity", PER_ENTITY, f64::from),
        features(&mut stopwatch, "Time per tick", PER_TICK, |_| 1.0),
        snapshots::measure(&mut stopwatch),
        regions::measure(&mut stopwatch),
        heavy_work(&mut stopwatch),
    ];
    for table in tables.into_iter().flatten() {
        println!("\n{table}");
    }
}

fn features(
    stopwatch: &mut Stopwatch,
    unit: &str,
    features: &[Feature],
    divisor: fn(u32) -> f64,
) -> Option<String> {
    let rows = features.iter().map(|&(name, description, set_up)| {
        let times = COUNTS.map(|entities| {
            let time = stopwatch.time(name, entities, || set_up(entities))?;
            Some(table::time(time / divisor(entities)))
        });
        (vec![format!("`{name}`"), description.to_owned()], times.into())
    });
    let header = ["Name".to_owned(), unit.to_owned()];
    stopwatch::table(header.into_iter().chain(COUNTS.map(table::count)), rows)
}

fn heavy_work(stopwatch: &mut Stopwatch) -> Option<String> {
    let rows = [100, 1_000, threads::ENTITIES, 100_000].map(|entities| {
        let [one, two] = [1, 2].map(|threads| {
            stopwatch.time(&format!("threads-{threads}"), entities, || {
                let mut contender = threads::contender(entities, threads)?;
                Ok(Box::new(move || contender.frame()))
            })
        });
        let speedup = one.zip(two).map(|(one, two)| table::ratio(one / two));
        let cells = vec![one.map(table::time), two.map(table::time), speedup];
        (vec![table::count(entities)], cells)
    });
    stopwatch::table(["Entities", "1 thread", "2 threads", "Speed-up"], rows)
}
