//! What each feature costs. `cargo bench -p benches -- WORD` runs those with WORD in their name.

mod chasing;
mod mail;
mod population;
mod questions;
mod regions;
mod rig;
mod saves;
mod sheet;
mod snapshots;
mod stopwatch;
mod time;
mod transitions;

use anyhow::Result;
use benches::heap::{self, Counting};
use benches::{table, threads};
use clap::Parser;
use sheet::Sheet;
use stopwatch::Step;

// Snapshots are compared with a copy of as many bytes as they hold.
#[global_allocator]
static HEAP: &Counting = heap::COUNTING;

const COUNTS: [u32; 2] = [100, 100_000];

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
    ("delayed-system", "the same, sent by a system", mail::delayed_by_system),
    ("cancel", "a delayed message, cancelled", mail::cancel),
    ("broadcast", "one recipient and its action", mail::broadcast),
    ("relay", "a message from another machine, and its action", mail::relayed),
    ("relay-own", "a message that `relay` leaves, and its action", mail::not_relayed),
    ("deferral", "a transition, and a message deferred until it", mail::deferral),
    ("discard", "a deferred message, and one that discards it", mail::discard),
    ("timeout", "a transition by timeout", time::timeout),
    ("timeout-cancelled", "a transition that replaces a timeout", time::timeout_cancelled),
    ("condition-false", "a condition that does not hold", time::condition_false),
    ("condition-periodic", "the same, checked every 200 ms", time::condition_periodic),
    ("condition-true", "a transition by condition", time::condition_true),
    ("pace-none", "a system and a pending timeout, with nobody slowed", time::none_slowed),
    ("pace-one", "the same with one entity slowed", time::one_slowed),
    ("pace-all", "the same with all slowed", time::all_slowed),
    ("everyone", "a transition by message", transitions::everyone),
    ("everyone-plain", "the same with nothing listed", transitions::everyone_plain),
    ("unmarked", "the same between states with no marker", transitions::unmarked),
    ("hooks", "a transition with exit, action and enter", transitions::hooks),
    ("guard-open", "a transition that a guard allows", transitions::guard_open),
    ("guard-shut", "a message that a guard refuses", transitions::guard_shut),
    ("traced", "a transition and its trace records", transitions::traced),
    ("depth-3", "a transition that swaps three markers", transitions::depth_3),
    ("parallel", "a transition in each of two regions", transitions::parallel),
    ("push-pop", "a push or a pop", transitions::push_pop),
    ("state-data", "a transition that builds or drops data", transitions::state_data),
    ("to-with", "the same, with the data from `to_with`", transitions::to_with),
    ("hand-to", "the same, with the message as the data", transitions::hand_to),
    ("when-some", "the same, with what a condition found", transitions::when_some),
    ("64-states", "a transition and a system, spread over 64 states", transitions::ring_of_64),
    ("1000-archetypes", "a transition among unrelated archetypes", population::among_archetypes),
    ("spawn-stop", "spawn, start, stop and despawn", population::spawn_and_stop),
    ("spawn-despawn", "spawn, start and despawn", population::spawn_and_despawn),
    ("despawn-game", "the same with `Fsm::despawn` and an exit hook", population::despawn_by_game),
    ("despawn-hook", "the same with `Cx::despawn`, on a message", population::despawn_by_hook),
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
    ("one-despawn-listed", "the same, when no agent takes its id", population::one_unnoticed),
    ("one-explain", "one entity is explained", questions::explain),
    ("one-accepts", "one entity is asked what it accepts", questions::accepts),
];

fn main() -> Result<()> {
    let sheet = Sheet::parse();
    features(&sheet, "Time per entity", PER_ENTITY, f64::from)?;
    features(&sheet, "Time per tick", PER_TICK, |_| 1.0)?;
    chasing::measure(&sheet)?;
    snapshots::measure(&sheet)?;
    features(&sheet, "Time per call", saves::PER_CALL, |_| 1.0)?;
    regions::measure(&sheet)?;
    regions::measure_over_time(&sheet)?;
    heavy_work(&sheet)
}

fn features(
    sheet: &Sheet,
    unit: &str,
    features: &[Feature],
    divisor: fn(u32) -> f64,
) -> Result<()> {
    let cases = features.iter().map(|&(name, description, set_up)| (name, (description, set_up)));
    let [small, large] = COUNTS.map(table::count);
    sheet.table(unit, &[unit, &small, &large], cases, |(description, set_up)| {
        let times = COUNTS.map(|entities| {
            Ok(table::time(stopwatch::time(set_up(entities)?)? / divisor(entities)))
        });
        [Ok(description.to_owned())].into_iter().chain(times).collect()
    })
}

fn heavy_work(sheet: &Sheet) -> Result<()> {
    let cases = [100, threads::ENTITIES].map(|entities| ("threads", entities));
    sheet.table("Threads", &["Entities", "1 thread", "2 threads", "Speed-up"], cases, |entities| {
        let [one, two] = [1, 2].map(|threads| -> Result<Step> {
            let mut contender = threads::contender(entities, threads)?;
            Ok(Box::new(move || contender.frame()))
        });
        let [one, two] = stopwatch::in_turns([one?, two?])?;
        Ok(vec![
            table::count(entities),
            table::time(one),
            table::time(two),
            table::ratio(one / two),
        ])
    })
}
