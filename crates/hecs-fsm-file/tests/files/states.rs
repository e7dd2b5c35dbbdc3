//! What a file can say of a state.

use crate::game::*;
use hecs_fsm::{Chart, Fsm, Start, Types};
use std::time::Duration;

#[test]
fn a_state_takes_the_marker_of_its_name_or_none() {
    let mut game = Game::new(
        r#"(events: "go", states: {
            "Idle": (edges: (on: "go", to: "Daydreaming")),
            "Daydreaming": (edges: (on: "go", to: "Strolling")),
            "Strolling": (marker: "Walking", edges: (on: "go", to: "Mining")),
            "Mining": (unmarked: true),
        })"#,
    );
    let markers = |game: &Game| [game.has::<Idle>(), game.has::<Walking>(), game.has::<Mining>()];
    assert_eq!(markers(&game), [true, false, false]);
    for (state, is_walking) in [("Daydreaming", false), ("Strolling", true), ("Mining", false)] {
        assert_eq!(game.event("go"), state);
        assert_eq!(markers(&game), [false, is_walking, false]);
    }
}

#[test]
fn systems_run_only_for_their_state_with_a_marker_or_without() {
    for name in ["Walking", "Roaming"] {
        let mut game = Game::new(&format!(
            r#"(states: {{
                "{name}": (systems: "walk", edges: (when: "far", to: "Resting")),
                "Resting": (),
            }})"#
        ));
        game.wait(0);
        let late = game.world.spawn((Position(0), Start::<Miner>::default()));
        assert_eq!(game.wait(0), "Resting");
        game.wait(0);
        assert_eq!(game.get(), Some(Position(3)));
        assert_eq!(*game.world.get::<&Position>(late).unwrap(), Position(2));
    }
}

#[test]
fn systems_and_update_hooks_keep_their_periods() {
    let mut game = Game::new(
        r#"(states: {"Idle": (systems: [(run: "walk", every: "4 ticks"), (run: "one", every: "2 ticks"), "two"])})"#,
    );
    (1..8).for_each(|_| _ = game.wait(0));
    let count = |word| game.log.iter().filter(|logged| *logged == word).count();
    assert_eq!((game.get(), count("one"), count("two")), (Some(Position(2)), 4, 8));
}

#[test]
fn a_system_reads_other_entities() {
    let mut game =
        Game::new(r#"(states: {"Idle": (edges: (on: "up", to: "B")), "B": (systems: "follow")})"#);
    let leader = game.world.spawn((Position(7),));
    game.world.insert_one(game.miner, Leader(leader)).unwrap();
    game.send(Key::Up);
    assert_eq!(game.get(), Some(Position(7)));
}

#[cfg(feature = "rayon")]
#[test]
fn parallel_loops_run() {
    let words = vocabulary()
        .par_system::<&mut Position>("stride", |_, position| position.0 += 2)
        .par_condition::<&Position>("there", |_, position| position.0 == 4);
    let text =
        r#"(states: {"A": (systems: "stride", edges: (when: "there", to: "Idle")), "Idle": ()})"#;
    let (mut fsm, mut world) = (Fsm::new(words.load("", text).unwrap()), hecs::World::new());
    world.extend((0..5000).map(|_| (Position(0), Start::<Miner>::default())));
    for idle in [0, 5000] {
        fsm.tick(&mut world, &mut Vec::new(), Duration::ZERO).unwrap();
        assert_eq!(fsm.population(Idle), idle);
    }
}

#[test]
fn hooks_run_around_pushes_and_data_is_kept() {
    let mut game = Game::new(
        r#"(states: {
            "Mining": (
                data: "first_claim",
                enter: ["one", "two"], suspend: "three", resume: "two", exit: "one",
                edges: [(on: "up", push: "Walking"), (on: "down", to: "Idle")],
            ),
            "Walking": (edges: (on: "down", pop: true)),
            "Idle": (),
        })"#,
    );
    assert_eq!((game.send(Key::Up), game.get::<Claim>()), ("Walking".into(), None));
    assert_eq!((game.send(Key::Down), game.get()), ("Mining".into(), Some(Claim(1))));
    assert_eq!(game.send(Key::Down), "Idle");
    assert_eq!(game.log, ["one", "two", "three", "two", "one"]);
}

#[test]
fn regions_finish_together_and_the_root_has_edges() {
    let mut game = Game::new(
        r#"(
            root: (initial: (to: "Both", run: "one"), edges: (on: "Hit", to: "Both")),
            states: {
                "Idle": (),
                "Both": (parallel: true, edges: (on_done: true, to: "Idle"), states: {
                    "L": (states: {"L1": (edges: (on: "up", to: "L2")), "L2": (final: true)}),
                    "R": (initial: "R1", states: {"R2": (final: true), "R1": (edges: (on: "down", to: "R2"))}),
                }),
            },
        )"#,
    );
    assert_eq!(game.log, ["one"]);
    assert_eq!(game.send(Key::Up), "Both L L2 R R1");
    assert_eq!(game.send(Key::Down), "Idle");
    assert_eq!(game.send(Hit(0)), "Both L L1 R R1");
}

#[test]
fn a_history_remembers_to_its_depth() {
    for (deep, remembered) in [(true, "Job Inner Y"), (false, "Job Inner X")] {
        let mut game = Game::new(&format!(
            r#"(states: {{
                "Idle": (edges: (on: "up", to: "Back")),
                "Job": (
                    history: {{"Back": (deep: {deep}, to: "Y", run: "one")}},
                    edges: (on: "down", to: "Idle"),
                    states: {{"First": (), "Inner": (states: {{"X": (), "Y": ()}})}},
                ),
            }})"#
        ));
        assert_eq!(game.send(Key::Up), "Job Inner Y");
        game.send(Key::Down);
        assert_eq!(game.send(Key::Up), remembered);
        assert_eq!(game.log, ["one"]);
    }
}

#[test]
fn holds_delay_every_edge_but_a_forced_one() {
    let text = |hold| {
        format!(
            r#"(states: {{
                "A": ({hold}, edges: [(on: "up", to: "B"), (on: "down", to: "B", forced: true)]),
                "B": (),
            }})"#
        )
    };
    let mut game = Game::new(&text(r#"hold_for: "100ms""#));
    assert_eq!([game.send(Key::Up), game.wait(99), game.wait(1)], ["A", "A", "B"]);

    let mut game = Game::new(&text(r#"hold_while: "at_start""#));
    assert_eq!([game.send(Key::Up), game.send(Key::Down)], ["A", "B"]);
}

#[test]
fn a_message_type_is_deferred() {
    let mut game = Game::new(
        r#"(states: {
            "A": (defer: "Hit", edges: (on: "up", to: "B")),
            "B": (edges: (on: "Hit", run: "take_hit")),
        })"#,
    );
    game.send(Hit(4));
    game.send(Key::Up);
    assert_eq!(game.log, ["hit 4"]);
}

#[test]
fn a_state_can_ignore_the_pace() {
    for (ignores, after) in [(true, "B"), (false, "A")] {
        let mut game = Game::new(&format!(
            r#"(states: {{"A": (ignore_pace: {ignores}, edges: (after: "100ms", to: "B")), "B": ()}})"#
        ));
        game.fsm.set_pace(game.miner, 0.0);
        game.wait(0);
        assert_eq!(game.wait(100), after);
    }
}

#[test]
fn a_save_opens_in_a_renamed_state_that_is_stored_as_before() {
    let mut old = Game::new(r#"(states: {"A": (edges: (on: "up", to: "Old")), "Old": ()})"#);
    old.send(Key::Up);
    let save = old.fsm.save(&old.world).unwrap();
    let mut new = Game::new(r#"(states: {"A": (), "New": (stored_as: "Old")})"#);
    new.fsm.load(&mut new.world, &save).unwrap();
    assert_eq!(new.states(), "New");
}

#[test]
fn every_chart_gets_the_games_types_and_builder() {
    let text = r#"(states: {"Mining": (data: "first_claim")})"#;
    for (words, is_listed) in [
        (vocabulary(), false),
        (vocabulary().types(&Types::new().cloned::<(Claim,)>()), true),
        (vocabulary().builder(|| Chart::builder().cloneable::<(Claim,)>()), true),
    ] {
        let (mut fsm, mut world) = (Fsm::new(words.load("", text).unwrap()), hecs::World::new());
        world.spawn((Start::<Miner>::default(),));
        fsm.tick(&mut world, &mut Vec::new(), Duration::ZERO).unwrap();
        assert_eq!(fsm.snapshot(&world).is_ok(), is_listed);
    }
}

#[test]
fn a_reload_can_give_and_take_a_marker() {
    let mut game = Game::new(r#"(states: {"A": (systems: "walk")})"#);
    for (marker, is_walking) in [(r#"marker: "Walking""#, true), ("unmarked: true", false)] {
        let chart = load(&format!(r#"(states: {{"A": (systems: "walk", {marker})}})"#));
        game.fsm.swap_chart(&mut game.world, &mut game.log, chart).unwrap();
        assert_eq!((game.wait(0), game.has::<Walking>()), ("A".into(), is_walking));
    }
    assert_eq!(game.get(), Some(Position(3)));
}
