//! The guard game under ggrs, which rolls back seven frames every frame and compares checksums.

use std::collections::HashSet;
use std::sync::Arc;

use ggrs::{Config, GgrsError, GgrsRequest, PredictRepeatLast, SessionBuilder};
use guards::intruder::Input;
use guards::states::{Dead, Stunned};
use guards::{Game, Snapshot};

const FRAMES: u32 = 2000;

struct Netplay;

impl Config for Netplay {
    type Input = Input;
    type InputPredictor = PredictRepeatLast;
    type State = Arc<Snapshot>;
    type Address = ();
}

fn new_game() -> Game {
    Game::new(10, 20).unwrap()
}

/// Plays the script under a sync test, going back in time with `restore`.
fn sync_test(restore: impl Fn(&mut Game, &Snapshot)) -> Result<Game, GgrsError> {
    let mut session = SessionBuilder::<Netplay>::new()
        .with_num_players(1)?
        .with_check_distance(7)
        .start_synctest_session()?;
    let mut game = new_game();
    for _ in 0..FRAMES {
        session.add_local_input(0, game.scripted_input())?;
        for request in session.advance_frame()? {
            match request {
                GgrsRequest::SaveGameState { cell, frame } => {
                    let snapshot = Arc::new(game.snapshot().unwrap());
                    cell.save(frame, Some(snapshot), Some(game.checksum().unwrap().into()));
                }
                GgrsRequest::LoadGameState { cell, .. } => {
                    restore(&mut game, &cell.load().unwrap())
                }
                GgrsRequest::AdvanceFrame { inputs } => game.step(inputs[0].0).unwrap(),
            }
        }
    }
    Ok(game)
}

#[test]
fn a_game_rolled_back_every_frame_ends_like_one_played_straight() {
    let mut straight = new_game();
    let (mut guards, mut entered) = (HashSet::new(), HashSet::new());
    for _ in 0..FRAMES {
        straight.step(straight.scripted_input()).unwrap();
        guards.extend(straight.level.roster().iter().copied());
        entered.extend(straight.fsm.changes().map(|change| change.to));
    }
    let chart = straight.fsm.chart();
    assert!(entered.contains(&chart.id(Stunned)), "no state was pushed");
    assert!(entered.contains(&chart.id(Dead)), "nobody died");
    assert!(guards.len() > straight.level.roster().len(), "no guard was despawned and replaced");

    let rolled_back = sync_test(|game, snapshot| game.restore(snapshot).unwrap()).unwrap();
    assert_eq!(rolled_back.checksum().unwrap(), straight.checksum().unwrap());
}

/// The negative control: the usual mistake of keeping one piece of state out of the snapshot.
#[test]
fn a_restore_that_forgets_the_guards_health_is_caught() {
    let result = sync_test(|game, snapshot| {
        let health =
            |game: &Game, guard| *game.world.get::<&guards::components::Health>(guard).unwrap();
        let guards = game.level.roster().iter();
        let newer: Vec<_> = guards.map(|&guard| (guard, health(game, guard))).collect();
        game.restore(snapshot).unwrap();
        for (guard, health) in newer {
            _ = game.world.insert_one(guard, health);
        }
    });
    assert!(matches!(result, Err(GgrsError::MismatchedChecksum { .. })));
}
