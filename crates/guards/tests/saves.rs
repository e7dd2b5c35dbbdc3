//! Saving and loading the game.

use guards::components::{Health, Post, Quarry};
use guards::states::{Chasing, Dead, Patrolling, Searching, Stunned};
use guards::{Game, GameError, Outcome};

fn play(game: &mut Game, ticks: u32) {
    for _ in 0..ticks {
        game.step(game.scripted_input()).unwrap();
    }
}

#[test]
fn a_game_reloaded_every_few_ticks_stays_equal_to_one_left_alone() {
    let (mut straight, mut reloaded) = (Game::new(30, 1).unwrap(), Game::new(30, 1).unwrap());
    for _ in 0..300 {
        reloaded = Game::load(&reloaded.save().unwrap()).unwrap();
        play(&mut reloaded, 7);
        play(&mut straight, 7);
        let tick = straight.level.tick;
        assert_eq!(reloaded.checksum().unwrap(), straight.checksum().unwrap(), "tick {tick}");
    }
}

#[test]
fn every_truncation_and_every_flipped_byte_is_refused() {
    let save = Game::new(2, 1).unwrap().save().unwrap();
    for at in 0..save.len() {
        let mut flipped = save.clone();
        flipped[at] ^= 1;
        for bytes in [&save[..at], &flipped] {
            assert!(matches!(Game::load(bytes), Err(GameError::NotASave | GameError::Damaged)));
        }
    }
}

#[test]
fn an_intact_save_of_a_guard_with_no_such_post_is_refused() {
    let game = Game::new(2, 1).unwrap();
    game.world.get::<&mut Post>(game.level.roster()[0]).unwrap().compound = 7;
    assert!(matches!(Game::load(&game.save().unwrap()), Err(GameError::Impossible)));
}

/// Written by the demo of version 0.1.0 with `--headless --ticks 599 --save`.
const OLD_FIGHT: &[u8] = include_bytes!("fixtures/fight-0.1.0.save");

#[test]
fn a_fight_saved_by_the_first_release_loads_whole() {
    let game = Game::load(OLD_FIGHT).unwrap();
    let (guards, player) = (game.level.roster(), game.player().unwrap());
    assert_eq!((game.level.tick, game.fsm.clock().ticks()), (599, 599));
    assert_eq!((guards.len(), game.world.len()), (10, 11));
    assert_eq!(*game.world.get::<&Health>(player).unwrap(), Health(3));
    assert!(game.world.satisfies::<&Dead>(guards[0]));
    assert!(game.world.satisfies::<&Stunned>(guards[2]));
    assert!(game.world.satisfies::<(&Chasing, &Quarry)>(guards[8]));
    assert_eq!(*game.world.get::<&Quarry>(guards[8]).unwrap(), Quarry(player));
    assert_eq!((game.fsm.population(Searching), game.fsm.population(Patrolling)), (2, 5));
}

#[test]
fn a_fight_saved_by_the_first_release_keeps_its_stack_and_timers() {
    let mut game = Game::load(OLD_FIGHT).unwrap();
    let (dead, stunned) = (game.level.roster()[0], game.level.roster()[2]);
    let player = game.player().unwrap();
    // With the player standing still, nothing cuts the stun of tick 599 short.
    for tick in 600..=883 {
        game.step(Default::default()).unwrap();
        match tick {
            ..689 => assert!(game.world.satisfies::<&Stunned>(stunned), "tick {tick}"),
            689 => assert_eq!(*game.world.get::<&Quarry>(stunned).unwrap(), Quarry(player)),
            _ => {}
        }
        // It died on tick 282, and is relieved on the tick after its ten seconds are up.
        assert_eq!(game.world.contains(dead), tick < 883, "tick {tick}");
    }
}

#[test]
fn a_fight_saved_by_the_first_release_plays_on_to_the_same_end() {
    let mut game = Game::load(OLD_FIGHT).unwrap();
    play(&mut game, 160);
    assert_eq!(game.level.compounds[0].last_raid, Some((Outcome::Won, 744)));
    assert_eq!(game.fsm.population(Dead), 2);
}
