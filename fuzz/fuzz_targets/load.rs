//! Loads arbitrary saves. One that is refused must change nothing, and one that loads must run.
#![no_main]

mod common;

use common::game;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some(save) = common::sealed(input) else { return };
    let mut game = common::game();
    let before = game.fsm.save(&game.world);
    if game.fsm.load(&mut game.world, &save).is_err() {
        return assert_eq!(game.fsm.save(&game.world), before);
    }
    common::play(&mut game);
    assert!(game.world.iter().all(|entity| entity.is_empty()));
});
