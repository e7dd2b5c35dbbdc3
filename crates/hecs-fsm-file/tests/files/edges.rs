//! What a file can say of an edge.

use crate::game::*;
use hecs_fsm::Start;

/// A chart that starts in `A`, which walks and has these edges.
fn chart(edges: &str) -> String {
    format!(
        r#"(events: ["Bell"], states: {{
            "A": (systems: "walk", edges: [{edges}]),
            "Mining": (data: "first_claim", edges: (on: "down", pop: true)),
            "Z": (),
        }})"#
    )
}

fn game(edges: &str) -> Game {
    Game::new(&chart(edges))
}

#[test]
fn all_guards_must_pass_and_actions_run_in_order() {
    let mut game = game(
        r#"(on: "Hit", guard: ["has_moved", "is_hard"], run: ["one", "take_hit"], to: "Z"),
           (on: "Hit", guard: "at_start", run: "three"),
           (on: "Hit", run: "two")"#,
    );
    assert_eq!([game.send(Hit(5)), game.send(Hit(6))], ["A", "Z"]);
    assert_eq!(game.log, ["two", "one", "hit 6"]);
}

#[test]
fn a_list_of_triggers_takes_each_and_on_any_the_rest() {
    let mut game = game(r#"(on: ["up", "Bell"], run: "one"), (on_any: true, run: "two")"#);
    game.send(Key::Up);
    game.send(Key::Down);
    game.event("Bell");
    game.event("Whistle");
    assert_eq!(game.log, ["one", "two", "one", "two"]);
}

#[test]
fn a_drain_gets_a_whole_round() {
    let mut game = game(r#"(on: "Hit", run: "count_hits")"#);
    let other = game.world.spawn((Position(0), Start::<Miner>::default()));
    game.fsm.send(other, Hit(1));
    game.send(Hit(1));
    assert_eq!(game.log, ["2 hits"]);
}

#[test]
fn durations_are_typed_as_people_type_them() {
    for (text, millis) in [
        ("900ms", 900),
        ("900 ms", 900),
        ("1.5 s", 1500),
        ("0.25s", 250),
        (" 2 seconds ", 2000),
        ("1min 30s", 90_000),
        ("1m", 60_000),
    ] {
        let mut game = game(&format!(r#"(after: "{text}", to: "Z")"#));
        assert_eq!([game.wait(millis - 1), game.wait(1)], ["A", "Z"], "{text}");
    }
}

#[test]
fn timeouts_count_ticks_and_can_be_computed() {
    for trigger in [r#"after: "2 ticks""#, r#"after: "2ticks""#, r#"after_computed: "two_ticks""#] {
        let mut game = game(&format!(r#"({trigger}, to: "Z")"#));
        assert_eq!([game.wait(0), game.wait(0)], ["A", "Z"], "{trigger}");
    }
}

#[test]
fn a_timeout_repeats_by_reentering() {
    let mut game = game(r#"(after: "10ms", run: "one", reenter: true)"#);
    (0..3).for_each(|_| _ = game.wait(10));
    assert_eq!(game.log.len(), 3);
}

#[test]
fn when_polls_a_guard_and_every_needs_nothing_else() {
    assert_eq!(game(r#"(when: "has_moved", to: "Z")"#).states(), "Z");
    assert_eq!(game(r#"(when: "at_start", to: "Z")"#).states(), "A");
    for trigger in [r#"every: "3 ticks""#, r#"when: "has_moved", every: "3 ticks""#] {
        let mut game = game(&format!(r#"({trigger}, run: "one")"#));
        (1..9).for_each(|_| _ = game.wait(0));
        assert_eq!(game.log.len(), 3, "{trigger}");
    }
}

#[test]
fn an_immediate_edge_can_compute_its_target() {
    let game = game(r#"(always: true, guard: "at_start", to_computed: "the_last")"#);
    assert_eq!((game.states(), game.get()), ("Z".into(), Some(Position(0))));
}

#[test]
fn a_supplier_brings_the_data_or_closes_the_edge() {
    let mut hit = game(r#"(on: "Hit", to: "Mining", with: "claim_hit")"#);
    assert_eq!([hit.send(Hit(0)), hit.send(Hit(9))], ["A", "Mining"]);
    assert_eq!(hit.get(), Some(Claim(9)));

    let mut pushed = game(r#"(when: "far", push: "Mining", with: "claim_here")"#);
    assert_eq!([pushed.wait(0), pushed.wait(0)], ["A", "Mining"]);
    assert_eq!(pushed.get(), Some(Claim(3)));
    pushed.world.insert_one(pushed.miner, Position(0)).unwrap();
    assert_eq!(pushed.send(Key::Down), "A");
}

#[test]
fn a_message_or_a_find_is_handed_over() {
    let mut found = game(r#"(when: "sees_ore", hand_to: "Mining")"#);
    assert_eq!((found.wait(0), found.get()), ("Mining".into(), Some(Claim(2))));

    let mut offered = game(r#"(on: "Offer", hand_to: "Mining", push: "Mining")"#);
    assert_eq!((offered.send(Claim(8)), offered.get()), ("Mining".into(), Some(Claim(8))));
    assert_eq!(offered.send(Key::Down), "A");
}

#[test]
fn diagrams_show_the_vocabularys_names() {
    let chart = load(&chart(
        r#"(on: "Hit", guard: "is_hard", to: "Mining", with: "claim_hit"),
           (on: "Offer", guard: "at_start", to: "Z"),
           (on: "up", to: "Z"),
           (on: "Bell", to: "Z"),
           (when: "far", guard: "has_moved", to: "Z"),
           (when: "at_start", every: "1s", to: "Z"),
           (after_computed: "two_ticks", to: "Z"),
           (after: "1s", to: "Z", label: "bored")"#,
    ));
    let labels: Vec<_> = chart.edges().map(|edge| edge.label).collect();
    let expected = [
        "Hit [is_hard] [claim_hit]",
        "Offer [at_start]",
        "up",
        "Bell",
        "when [far] [has_moved]",
        "every 1s [at_start]",
        "after two_ticks",
        "bored",
        "down (pop)",
    ];
    assert_eq!(labels, expected);
    assert!(expected.iter().all(|label| chart.dot().contains(label)), "{}", chart.dot());
}
