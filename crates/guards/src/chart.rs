//! The guard chart.

use hecs_fsm::{BuildError, Chart, ChartBuilder};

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
    builder()
        .state::<Alive>(|s| {
            s.on::<Hit>().run(take_hit);
            s.on::<Dazed>().push::<Stunned>();
            s.on::<Died>().to::<Dead>();
            s.state::<Watching>(|s| {
                s.par_system(look).every(GLANCE);
                s.on::<Spotted>().to::<Chasing>();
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
                s.data(|cx| Ok(Quarry(cx.message::<Spotted>()?.0)));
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

/// A builder that knows what to move in batches, and what to call things in a save.
fn builder() -> ChartBuilder<Guard> {
    Chart::builder()
        .batch::<GuardBundle>()
        .batch::<(Quarry,)>()
        .saved::<Quarry>("quarry")
        .saved::<Spotted>("spotted")
        .saved::<Escaped>("escaped")
        .saved::<Clue>("clue")
        .saved::<Shout>("shout")
        .saved::<Hit>("hit")
        .saved::<Dazed>("dazed")
        .saved::<Died>("died")
}
