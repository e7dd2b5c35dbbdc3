//! A scripted run with no window, told as text.

use std::collections::BTreeMap;
use std::io::{self, BufWriter, Write};
use std::time::{Duration, Instant};

use guards::components::Post;
use guards::{GARRISON, Game, Outcome};
use hecs_fsm::StateId;

use super::cli::Options;
use super::error::{Error, remark};
use super::saves;

/// With more guards than this, nobody would read every transition.
const LISTED_GUARDS: usize = 200;

/// How often guards went from one state to another.
type Totals = BTreeMap<(StateId, StateId), u64>;

pub fn run(mut game: Game, options: &Options) -> Result<(), Error> {
    let mut out = BufWriter::new(io::stdout().lock());
    let crowd = game.level.roster().len() > LISTED_GUARDS;
    let mut totals = Totals::new();
    let mut simulating = Duration::ZERO;
    let mut printed = Ok(());
    let ticks = options.scripted_ticks();
    for _ in 0..ticks {
        let (began, before) = (Instant::now(), game.outcome());
        game.step(game.scripted_input())?;
        simulating += began.elapsed();
        if crowd {
            for states in game.fsm.changes().filter_map(|change| change.from.zip(change.to)) {
                *totals.entry(states).or_default() += 1;
            }
        } else {
            printed = printed.and_then(|()| narrate(&game, before, &mut out));
        }
        // With the output gone, only a save is worth playing on for.
        if printed.is_err() && options.save.is_none() {
            break;
        }
    }
    if let Some(path) = &options.save {
        saves::write(path, &game)?;
    }
    printed?;
    for ((from, to), count) in totals {
        let chart = game.fsm.chart();
        writeln!(out, "{count:>9}  {} -> {}", chart.name(from), chart.name(to))?;
    }
    if crowd && ticks > 0 {
        // On the error stream, so that the output of two equal runs is equal.
        let step = simulating.as_secs_f64() / ticks as f64;
        out.flush()?;
        remark(format!(
            "simulation: {:.3} ms a step, {:.0} steps a second",
            step * 1e3,
            step.recip()
        ));
    }
    writeln!(out, "checksum: {:016x}", game.checksum()?)?;
    Ok(out.flush()?)
}

/// Prints the transitions of the latest tick, and the end of the player's raid.
fn narrate(game: &Game, before: Option<Outcome>, out: &mut impl Write) -> io::Result<()> {
    let (chart, tick) = (game.fsm.chart(), game.level.tick);
    for change in game.fsm.changes() {
        let (Some(from), Some(to)) = (change.from, change.to) else { continue };
        let Ok(post) = game.world.get::<&Post>(change.entity) else { continue };
        let guard = post.compound as usize * GARRISON + post.route as usize;
        let edge = change.edge.and_then(|edge| chart.edge(edge));
        let why = edge.map_or_else(|| change.cause.to_string(), |edge| edge.label);
        let (from, to) = (chart.name(from), chart.name(to));
        writeln!(out, "tick {tick:>5}  guard {guard:<3} {from} -> {to}: {why}")?;
    }
    match game.outcome().filter(|_| before.is_none()) {
        Some(Outcome::Won) => writeln!(out, "tick {tick:>5}  the player reaches the vault"),
        Some(Outcome::Lost) => writeln!(out, "tick {tick:>5}  the player is cut down"),
        None => Ok(()),
    }
}
