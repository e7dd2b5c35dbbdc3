//! Saving and loading the game.

use guards::components::Post;
use guards::{Game, GameError};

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
