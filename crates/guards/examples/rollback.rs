//! Rollback networking with ggrs: answer its three requests with a snapshot, a restore and a step.
//!
//! A `SyncTestSession` needs no network. It rolls back every frame, plays the frames again and
//! compares checksums. A `P2PSession` makes the same requests.

use std::error::Error;
use std::sync::Arc;

use ggrs::{Config, GgrsRequest, PredictRepeatLast, SessionBuilder};
use guards::intruder::Input;
use guards::{Game, Snapshot};

struct Netplay;

impl Config for Netplay {
    type Input = Input;
    type InputPredictor = PredictRepeatLast;
    // ggrs clones a state to load it, and a `World` cannot be cloned.
    type State = Arc<Snapshot>;
    type Address = ();
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut session = SessionBuilder::<Netplay>::new()
        .with_num_players(1)?
        .with_check_distance(7)
        .start_synctest_session()?;
    let mut game = Game::new(10, 20)?;

    for _ in 0..600 {
        session.add_local_input(0, game.scripted_input())?;
        // This fails if a frame came out differently the second time.
        for request in session.advance_frame()? {
            match request {
                GgrsRequest::SaveGameState { cell, frame } => {
                    let snapshot = Arc::new(game.snapshot()?);
                    cell.save(frame, Some(snapshot), Some(game.checksum()?.into()));
                }
                GgrsRequest::LoadGameState { cell, .. } => {
                    let snapshot = cell.load().ok_or("ggrs loads only frames that it saved")?;
                    game.restore(&snapshot)?;
                }
                GgrsRequest::AdvanceFrame { inputs } => game.step(inputs[0].0)?,
            }
        }
    }
    println!("600 frames agreed after rolling back; checksum {:016x}", game.checksum()?);
    Ok(())
}
