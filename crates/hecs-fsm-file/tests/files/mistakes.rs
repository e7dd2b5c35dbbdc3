//! What a file is refused for, and how that is told.

use crate::game::*;
use hecs_fsm_file::{MistakeKind, Position, format::ChartFile};

/// Asserts that a state with these fields, on line 2, has one mistake, which says this.
#[track_caller]
fn assert_refused(fields: &str, says: &str) {
    let text = format!(
        "(states: {{\n\"A\": ({fields}),\n\"B\": (), \"Mining\": (data: \"first_claim\")}})"
    );
    let lines = refusal(&text);
    let is_right = |line: &String| line.starts_with("miner.ron:2:") && line.contains(says);
    assert!(lines.len() == 1 && is_right(&lines[0]), "{fields}: {lines:#?}");
}

#[test]
fn all_mistakes_come_at_once_in_the_order_of_the_file() {
    let text = r#"(states: {
"Idle": (edges: [(on: "Hti", run: "take_hti", to: "Walkng")], systems: "wakl"),
"Walking": (hold_for: "soon", edges: (when: "zzzzzz", to: "Idle")),
"Ended": (final: true, states: {"Inner": ()}),
})"#;
    assert_eq!(
        refusal(text),
        [
            "miner.ron:2:24: no message or entry of `events` is called `Hti`; did you mean `Hit`?",
            "miner.ron:2:36: no action is called `take_hti`; did you mean `take_hit`?",
            "miner.ron:2:52: no state is called `Walkng`; did you mean `Walking`?",
            "miner.ron:2:73: no system is called `wakl`; did you mean `walk`?",
            "miner.ron:3:24: `soon` is not a duration like \"900ms\", \"1.5 s\" or \"3 ticks\": \
             expected number at 0",
            "miner.ron:3:46: no condition is called `zzzzzz`",
            "miner.ron:4:2: Ended is final and has children",
        ]
    );
}

#[test]
fn an_unknown_field_is_refused_at_every_level() {
    assert_eq!(
        refusal("(\n  state: {})"),
        ["miner.ron:2:3: no field is called `state`; did you mean `states`?"]
    );
    for (fields, nearest) in [
        ("paralel: true", "parallel"),
        (r#"edges: (on: "up", too: "B")"#, "to"),
        (r#"edges: [(on: "up", gaurd: "x")]"#, "guard"),
        (r#"systems: [(run: "walk", evry: "1s")]"#, "every"),
        (r#"enter: (rase: "up")"#, "raise"),
        (r#"initial: (too: "B")"#, "to"),
        (r#"history: {"H": (depp: true)}"#, "deep"),
        (r#"uses: (part: "P", wiht: {})"#, "with"),
    ] {
        assert_refused(fields, &format!("did you mean `{nearest}`?"));
    }
}

#[test]
fn broken_syntax_has_a_line() {
    assert_refused(r#"enter: "one" exit: "two""#, "comma");
    assert_refused(r#"enter: "one", enter: "two""#, "duplicate field");
    assert_refused("enter: one", "double quotes");
    assert_refused(r#"edges: (after: 2, to: "B")"#, "double quotes");
    assert_refused(r#"edges: (on: "up", to: B)"#, "double quotes");
    assert_eq!(refusal("\n"), ["miner.ron:1:1: The file is empty"]);
    assert_eq!(refusal("()"), ["miner.ron: the chart has no state"]);
}

#[test]
fn a_doubtful_duration_is_refused() {
    for text in ["", "2", "1,5 s", "-1s", "1.5 ticks", "ticks", "1e3s", "99999999999999999999s"] {
        assert_refused(&format!(r#"edges: (after: "{text}", to: "B")"#), "is not a duration");
    }
}

#[test]
fn a_function_must_fit_its_place() {
    assert_refused(r#"enter: "walk""#, "`walk` is a system, not an action");
    assert_refused(r#"edges: (on: "up", guard: "far")"#, "`far` is a condition, not a guard");
    assert_refused(r#"enter: "take_hit""#, "reads a `Hit`, so it can only be on an edge for");
    assert_refused(r#"edges: (on_any: true, run: "count_hits")"#, "reads a `Hit`");
    assert_refused(r#"edges: (on: ["Hit", "up"], guard: "is_hard")"#, "message is a `Key`");
    assert_refused(r#"enter: (send: "Hit")"#, "can only send an event or a value");
}

#[test]
fn data_must_fit_its_state() {
    assert_refused(r#"data: "first_claim""#, "a state with no marker owns none");
    assert_refused(
        r#"marker: "Idle", data: "a_position""#,
        "a `Position`, which `Idle` does not own",
    );
    assert_refused(r#"edges: (on: "up", to: "B", with: "claim_here")"#, "supplies a `Claim`");
    assert_refused(r#"edges: (on: "Hit", hand_to: "Mining")"#, "cannot be handed a `Hit`");
    assert_refused(r#"edges: (always: true, hand_to: "Mining")"#, "this edge has none");
    assert_refused(r#"edges: (on: "Offer", hand_to: "B")"#, "`B` has no marker");
}

#[test]
fn fields_that_contradict_each_other_are_refused() {
    assert_refused(r#"edges: (to: "B")"#, "exactly one trigger");
    assert_refused(r#"edges: (on: "up", after: "1s", to: "B")"#, "exactly one trigger");
    assert_refused(r#"edges: (on: "up", every: "1s", to: "B")"#, "exactly one trigger");
    assert_refused(r#"edges: (on: "up", to: "B", pop: true)"#, "only one of `to`");
    assert_refused(r#"edges: (on: "up", stored_as: "x")"#, "only an `after_computed` edge");
    assert_refused(r#"enter: (raise: "up", send: "up")"#, "exactly one of `call`");
    assert_refused(r#"enter: (raise: "up", after: "1s")"#, "only a `send`");
    assert_refused(r#"enter: (send: "up", after: "1s", urgent: true)"#, "delayed and urgent");
    assert_refused("parallel: true, final: true", "both `parallel` and `final`");
    assert_refused(r#"marker: "Idle", unmarked: true"#, "only one of `marker` and `unmarked`");
}

#[test]
fn a_misspelt_state_does_not_silently_lose_its_marker() {
    assert_refused(r#"states: {"Walkng": ()}"#, "would have no marker; did you mean `Walking`?");
    assert_refused(r#"states: {"idle": ()}"#, "did you mean `Idle`?");
    assert_refused(r#"marker: "Idel""#, "no marker is called `Idel`; did you mean `Idle`?");
    let chart = load(r#"(states: {"Talking": (unmarked: true), "Idle": (), "Idle2": ()})"#);
    assert_eq!((chart.id(Walking), chart.id(Idle)), (None, chart.find("Idle")));
}

#[test]
fn the_builders_faults_have_lines() {
    assert_refused(r#"edges: [(on: "up", to: "B"), (on: "up", run: "one")]"#, "never takes");
    assert_refused(r#"edges: (always: true, to: "A", reenter: true)"#, "loop for ever");
    assert_refused(r#"edges: (after: "1s")"#, "timeout");
    assert_refused(r#"systems: (run: "walk", every: "0s")"#, "period of zero");
    assert_refused(r#"initial: "B", states: {"C": ()}"#, "does not lead inside");
    assert_refused(r#"marker: "Idle", states: {"Idle": ()}"#, "`Idle` has the marker of `A`");
    assert_refused(r#"stored_as: "S", states: {"C": (stored_as: "S")}"#, "go by the name S");
}

#[test]
fn a_shadowed_edge_has_its_own_line() {
    let lines =
        refusal("(states: {\"A\": (edges: [\n(on: \"Hit\"),\n(on: \"Hit\", run: \"one\")])})");
    assert!(lines.len() == 1 && lines[0].starts_with("miner.ron:3:7: A never takes"), "{lines:?}");
}

#[test]
fn a_name_given_twice_is_refused() {
    assert_refused(r#"states: {"C": (), "C": ()}"#, "the state `C` is declared twice");
    assert_eq!(
        refusal(r#"(events: ["E", "E", "Hit"], states: {"A": ()})"#),
        [
            "miner.ron:1:17: the event `E` is declared twice",
            "miner.ron:1:22: `Hit` is one of the game's messages, so it cannot be an event too",
        ]
    );
    let error = vocabulary().action("walk", |_| ()).load("f", r#"(states: {"A": ()})"#).err();
    assert_eq!(error.unwrap().to_string(), "f: the function `walk` is declared twice");
}

#[test]
fn a_name_with_escapes_gets_the_line_of_its_edge_and_stays_on_one_line() {
    assert_refused(r#"edges: (on: "up", to: "a\nb\u{1b}")"#, r"`a\nb\u{1b}`");
}

#[test]
fn json_gives_the_same_chart_and_its_own_lines() {
    let json = r#"{"states": {
        "Idle": {"enter": "one", "edges": [{"on": "up", "to": "B"}]},
        "B": {}}}"#;
    let ron = r#"(states: {"Idle": (enter: "one", edges: [(on: "up", to: "B")]), "B": ()})"#;
    let build = |json: &str| {
        let file: ChartFile = serde_json::from_str(json).unwrap();
        vocabulary().build(&file).map_err(|error| error.locate("miner.json", json))
    };
    assert_eq!(build(json).unwrap().dot(), load(ron).dot());

    let error = build(&json.replace("one", "once")).unwrap_err();
    assert_eq!(error.mistakes[0].position, Some(Position { line: 2, column: 28 }));
    let (name, nearest) = ("once".into(), Some("one".into()));
    assert_eq!(error.mistakes[0].kind, MistakeKind::Unknown { what: "action", name, nearest });
}
