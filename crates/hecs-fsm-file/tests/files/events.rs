//! Named events.

use crate::game::*;
use hecs_fsm::{Save, Ticks};
use hecs_fsm_file::NamedEvent;

/// `Bell` logs "one" and `Horn` logs "two", except that `Busy` defers `Bell` until `Rest`.
fn chart(enter: &str) -> String {
    format!(
        r#"(
            events: ["Bell", "Horn", "Work", "Rest"],
            root: (edges: [(on: "Bell", run: "one"), (on: ["Horn", "up"], run: "two")]),
            states: {{
                "Idle": (enter: [{enter}], edges: (on: "Work", to: "Busy")),
                "Busy": (defer: "Bell", edges: (on: "Rest", to: "Idle")),
            }},
        )"#
    )
}

#[test]
fn the_file_and_the_game_raise_within_the_tick() {
    let game = Game::new(&chart(r#"(raise: "Horn"), "ring", (raise: "up")"#));
    assert_eq!(game.log, ["two", "one", "two"]);
}

#[test]
fn the_file_sends_plainly_urgently_and_later() {
    let mut game = Game::new(&chart(
        r#"(send: "Work", after: "1s"), (send: "Bell"), (send: "Horn", urgent: true)"#,
    ));
    assert!(game.log.is_empty());
    assert_eq!([game.wait(999), game.wait(1)], ["Idle", "Busy"]);
    assert_eq!(game.log, ["two", "one"]);
}

#[test]
fn one_event_is_deferred_and_the_others_are_not() {
    let mut game = Game::new(&chart(""));
    for name in ["Work", "Bell", "Horn", "Unheard of"] {
        game.event(name);
    }
    assert_eq!(game.log, ["two"]);
    assert_eq!(game.fsm.dropped().unwanted, 1);
    game.event("Rest");
    assert_eq!(game.log, ["two", "one"]);
}

/// A game with `Bell` deferred, `Horn` queued and `Rest` delayed.
fn with_waiting_events() -> Game {
    let mut game = Game::new(&chart(""));
    game.event("Work");
    game.event("Bell");
    game.fsm.send(game.miner, NamedEvent::new("Horn"));
    game.fsm.send_after(game.miner, Ticks(2), NamedEvent::new("Rest"));
    game
}

fn assert_the_waiting_events_arrive(game: &mut Game) {
    assert_eq!([game.wait(0), game.wait(0)], ["Busy", "Idle"]);
    assert_eq!(std::mem::take(&mut game.log), ["two", "one"]);
}

#[test]
fn waiting_events_survive_a_snapshot() {
    let mut game = with_waiting_events();
    let snapshot = game.fsm.snapshot(&game.world).unwrap();
    assert_the_waiting_events_arrive(&mut game);
    game.fsm.restore(&mut game.world, &snapshot).unwrap();
    assert_the_waiting_events_arrive(&mut game);
}

#[test]
fn waiting_events_survive_a_save_into_a_file_that_lists_others() {
    let old = with_waiting_events();
    let json = serde_json::to_string(&old.fsm.save(&old.world).unwrap()).unwrap();
    let mut new =
        Game::new(&chart("").replace(r#"["Bell", "Horn","#, r#"["New", "Horn", "Bell","#));
    new.fsm.load(&mut new.world, &serde_json::from_str::<Save>(&json).unwrap()).unwrap();
    assert_the_waiting_events_arrive(&mut new);
}

#[test]
fn waiting_events_survive_a_reload() {
    let mut game = with_waiting_events();
    let edited = chart("").replace(r#""Busy": ("#, r#""Added": (), "Busy": ("#);
    game.fsm.swap_chart(&mut game.world, &mut game.log, load(&edited)).unwrap();
    assert_the_waiting_events_arrive(&mut game);
}
