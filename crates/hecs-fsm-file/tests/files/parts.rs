//! Pieces of chart that are defined once.

use crate::game::*;

const ATTACK: &str = r#""Attack": (
    edges: (on: "Hit", to: "$self", reenter: true),
    states: {
        "Windup": (edges: (after: "$windup", to: "Strike")),
        "Strike": (enter: "$blow", edges: (after: "10ms", to: "$next")),
    },
)"#;

#[test]
fn each_use_has_its_own_states_and_values() {
    let mut game = Game::new(&format!(
        r#"(parts: {{{ATTACK}}}, states: {{
            "Jab": (uses: (part: "Attack", with: {{"windup": "20ms", "blow": "one", "next": "Hook"}})),
            "Hook": (uses: (part: "Attack", with: {{"windup": "50ms", "blow": "two", "next": "Strike"}})),
            "Strike": (),
        }})"#
    ));
    assert_eq!(game.wait(20), "Jab Jab.Strike");
    assert_eq!(game.send(Hit(0)), "Jab Jab.Windup");
    assert_eq!([game.wait(20), game.wait(10)], ["Jab Jab.Strike", "Hook Hook.Windup"]);
    assert_eq!([game.wait(49), game.wait(1)], ["Hook Hook.Windup", "Hook Hook.Strike"]);
    assert_eq!(game.wait(10), "Strike");
    assert_eq!(game.log, ["one", "one", "two"]);
}

#[test]
fn a_part_uses_parts_and_passes_values_on() {
    let mut game = Game::new(&format!(
        r#"(
            parts: {{
                {ATTACK},
                "Combo": (states: {{
                    "First": (uses: (part: "Attack", with: {{"windup": "$speed", "blow": "one", "next": "$rest"}})),
                    "$rest": (edges: (on: "up", to: "First.Strike")),
                }}),
            }},
            states: {{"Boss": (uses: (part: "Combo", with: {{"speed": "5ms", "rest": "Idle"}}))}},
        )"#
    ));
    assert_eq!(game.wait(5), "Boss Boss.First Boss.First.Strike");
    assert_eq!((game.wait(10), game.has::<Idle>()), ("Boss Idle".into(), true));
    assert_eq!(game.send(Key::Up), "Boss Boss.First Boss.First.Strike");
}

#[test]
fn what_a_state_says_itself_comes_before_its_parts() {
    let mut game = Game::new(
        r#"(
            parts: {
                "Loud": (enter: "two", edges: (on: "Hit", run: "take_hit"), uses: "Last"),
                "Last": (enter: "three", states: {"Added": ()}),
            },
            states: {"A": (
                uses: "Loud",
                enter: "one",
                edges: (on: "Hit", guard: "is_hard", to: "A.Added"),
                states: {"Own": ()},
            )},
        )"#,
    );
    assert_eq!([game.send(Hit(1)), game.send(Hit(9))], ["A Own", "A A.Added"]);
    assert_eq!(game.log, ["one", "two", "three", "hit 1"]);
}

#[test]
fn mistakes_in_parts_and_their_uses_are_each_told_once() {
    let text = r#"(
parts: {
"Mortal": (enter: "onee", edges: (on: "Hit", to: "$grave")),
"Loop": (uses: "Loop"),
"Loop": (uses: "Loop"),
},
states: {
"A": (uses: (part: "Mortal", with: {"grave": "B"})),
"B": (uses: (part: "Mortal", with: {"grove": "A"})),
"C": (uses: ["Mortel", "Loop"]),
})"#;
    assert_eq!(
        refusal(text),
        [
            "miner.ron:3:20: no action is called `onee`; did you mean `one`?",
            "miner.ron:3:51: no state is called `$grave`",
            "miner.ron:5:2: the part `Loop` is declared twice",
            "miner.ron:5:17: `Loop` is a part that uses itself",
            "miner.ron:9:21: `Mortal` needs a value for \"grave\" in `with`",
            "miner.ron:9:38: no parameter of this part is called `grove`; did you mean `grave`?",
            "miner.ron:10:15: no part is called `Mortel`; did you mean `Mortal`?",
        ]
    );
}
