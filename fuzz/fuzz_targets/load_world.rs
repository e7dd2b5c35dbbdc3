//! The same for saves of a whole world.
#![no_main]

mod common;

use common::game;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some(save) = common::sealed(input) else { return };
    let mut game = common::game();
    let before = game.fsm.save(&game.world);
    match hecs_fsm::WorldCopier::new().load(&save, [&mut game.fsm]) {
        Ok(world) => game.world = world,
        Err(_) => return assert_eq!(game.fsm.save(&game.world), before),
    }
    common::play(&mut game);
    game.world.spawn(());
});
