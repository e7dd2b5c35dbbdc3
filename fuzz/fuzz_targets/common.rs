//! What both fuzzers need.

#[macro_use]
#[path = "../../tests/tests/library/game.rs"]
#[allow(unused, reason = "shared with the tests, which use the rest")]
pub mod game;
#[path = "../../tests/tests/library/snapshots.rs"]
#[allow(dead_code, reason = "shared with the tests, which use the rest")]
mod snapshots;

use game::*;

use serde::{Serialize, de::DeserializeOwned};

fn with_checksum<T: DeserializeOwned>(checksum: u32, input: &[u8]) -> Option<T> {
    let (&version, body) = input.split_first()?;
    let header = postcard::to_stdvec(&(u32::from(version), checksum)).unwrap();
    postcard::from_bytes(&[&header, body].concat()).ok()
}

/// Reads a version and a body in postcard, and adds the right checksum, or hardly any would load.
pub fn sealed<T: Serialize + DeserializeOwned>(input: &[u8]) -> Option<T> {
    let fields =
        ciborium::Value::serialized(&with_checksum::<T>(0, input)?).unwrap().into_map().unwrap();
    let mut canonical = Vec::new();
    ciborium::into_writer(&fields[2].1, &mut canonical).unwrap();
    with_checksum(crc32fast::hash(&canonical), input)
}

pub fn game() -> Game {
    let mut game = Game::new(snapshots::rich().state::<P>(|s| {
        s.parallel().on::<Back>().pop();
        s.state::<B>(|s| {
            s.on::<Go>().push::<Dead>();
            s.update(|_| {}).every(ms(45));
            s.after_computed(|_| Ok(Ticks(3))).reenter();
        });
        s.state::<C>(|s| {
            _ = s.state::<D>(|s| _ = s.after(ms(20)).push::<Dead>()).state::<Dead>(|_| {})
        });
    }));
    game.crowd(4);
    game.tick();
    game
}

/// Runs a game that has been loaded, through saves and a swap, and shuts it down.
pub fn play(game: &mut Game) {
    for tick in 0..8 {
        match tick % 4 {
            1 => game.fsm.broadcast(Back),
            2 => game.fsm.broadcast(Died),
            _ => game.fsm.broadcast(Go),
        }
        // A strange save may well cause faults.
        _ = game.try_pass(ms(30));
        if tick % 4 == 0 {
            let again = game.fsm.save(&game.world).unwrap();
            game.fsm.load(&mut game.world, &again).unwrap();
        }
        if tick == 5 {
            game.fsm
                .swap_chart(&mut game.world, &mut game.log, snapshots::rich().build().unwrap())
                .unwrap();
        }
    }
    _ = game.fsm.shutdown(&mut game.world, &mut game.log);
}
