//! The guard chart.

use hecs_fsm::{BuildError, Chart, Types};

use crate::behaviour::{GLANCE, RELIEF, SEARCH, STARE, STUN, SWING};
use crate::components::{GuardBundle, Quarry};
use crate::hooks::*;
use crate::machine::Guard;
use crate::messages::*;
use crate::states::*;

/// Builds the guard chart.
///
/// # Errors
/// If an edit to this function has made the chart unsound.
pub fn chart() -> Result<Chart<Guard>, BuildError> {
    Chart::builder()
        .types(&types())
        .state::<Alive>(|s| {
            s.on::<Hit>().run(take_hit);
            s.on::<Dazed>().push::<Stunned>();
            s.on::<Died>().to::<Dead>();
            s.state::<Watching>(|s| {
                s.par_system(look).every(GLANCE);
                s.on::<Spotted>().hand_to::<Hunting>();
                s.on::<Shout>().run(note_shout).to::<Searching>();
                s.on::<Clue>().run(note_clue);
                s.state::<Patrolling>(|s| {
                    s.par_system(patrol);
                    s.on::<Clue>().run(note_clue).to::<Suspicious>();
                });
                s.state::<Suspicious>(|s| {
                    s.system(stare);
                    s.after(STARE).to::<Searching>();
                });
                s.state::<Searching>(|s| {
                    s.par_system(search);
                    s.after(SEARCH).to::<Returning>();
                });
                s.state::<Returning>(|s| {
                    s.system(walk_back);
                    s.on::<Clue>().run(note_clue).to::<Suspicious>();
                    s.when(on_route).to::<Patrolling>();
                });
            });
            s.state::<Hunting>(|s| {
                s.enter(shout);
                s.system(track).every(GLANCE);
                s.on::<Escaped>().to::<Searching>();
                s.state::<Chasing>(|s| {
                    s.system(chase);
                    s.when(in_reach).to::<Attacking>();
                });
                s.state::<Attacking>(|s| {
                    s.system(stare);
                    s.after(SWING).run(swing).to::<Attacking>().reenter();
                    s.when(out_of_reach).to::<Chasing>();
                });
            });
            s.state::<Stunned>(|s| {
                s.on::<Dazed>(); // One stun at a time.
                s.after(STUN).pop();
            });
        })
        .state::<Dead>(|s| {
            s.after(RELIEF).run(call_relief);
        })
        .build()
}

/// What to move in batches, copy and save. The names are those of the first saves.
pub(crate) fn types() -> Types {
    Types::new()
        .cloned::<GuardBundle>()
        .saved_as::<Quarry>("quarry")
        .saved_as::<Spotted>("spotted")
        .saved_as::<Escaped>("escaped")
        .saved_as::<Clue>("clue")
        .saved_as::<Shout>("shout")
        .saved_as::<Hit>("hit")
        .saved_as::<Dazed>("dazed")
        .saved_as::<Died>("died")
}
