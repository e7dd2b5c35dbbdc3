//! The names that a chart file can use.

use hecs_fsm_file::Vocabulary;

use crate::chart::types;
use crate::hooks::*;
use crate::machine::Guard;
use crate::messages::*;
use crate::states::*;

/// The text of `guard.ron`, which is [`chart`](crate::chart) as a file.
pub const CHART_FILE: &str = include_str!("../guard.ron");

/// What the guards can do, by name.
///
/// ```
/// let hasty = guards::CHART_FILE.replace("900ms", "100ms");
/// let chart = guards::vocabulary().load("hasty.ron", &hasty)?;
/// guards::Game::new(10, 1)?.swap_chart(chart)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn vocabulary() -> Vocabulary<Guard> {
    Vocabulary::new()
        .types(&types())
        .marker::<Alive>()
        .marker::<Watching>()
        .marker::<Patrolling>()
        .marker::<Suspicious>()
        .marker::<Searching>()
        .marker::<Returning>()
        .marker::<Hunting>()
        .marker::<Chasing>()
        .marker::<Attacking>()
        .marker::<Stunned>()
        .marker::<Dead>()
        .message::<Spotted>()
        .message::<Escaped>()
        .message::<Clue>()
        .message::<Shout>()
        .message::<Hit>()
        .message::<Dazed>()
        .message::<Died>()
        .handover::<Spotted, Hunting>()
        .data("intruder", intruder)
        .par_system("look", look)
        .par_system("patrol", patrol)
        .par_system("search", search)
        .system("stare", stare)
        .system("walk_back", walk_back)
        .system("track", track)
        .system("chase", chase)
        .system("flee", flee)
        .condition("on_route", on_route)
        .condition("in_reach", in_reach)
        .condition("out_of_reach", out_of_reach)
        .action("shout", shout)
        .action("swing", swing)
        .action("call_relief", call_relief)
        .action_on("take_hit", take_hit)
        .action_on("note_clue", note_clue)
        .action_on("note_shout", note_shout)
}
