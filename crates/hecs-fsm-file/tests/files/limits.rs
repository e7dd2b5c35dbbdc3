//! Files at the limits load, and files past them are refused without being made.

use crate::game::*;

#[track_caller]
fn assert_past(text: &str, limit: &str) {
    let lines = refusal(text);
    assert!(lines.len() == 1 && lines[0].ends_with(&format!("more than {limit}")), "{lines:?}");
}

fn many(count: usize, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect::<Vec<_>>().join(",")
}

fn one_state(fields: &str) -> String {
    format!(r#"(states: {{"A": ({fields})}})"#)
}

/// Parts of which each uses the next `fan` times, down to one with these fields.
fn pyramid(levels: usize, fan: usize, last: &str) -> String {
    let uses = |level: usize| many(fan, |_| format!(r#""P{}""#, level + 1));
    let parts = many(levels, |level| format!(r#""P{level}": (uses: [{}])"#, uses(level)));
    format!(r#"(parts: {{{parts}, "P{levels}": ({last})}}, states: {{"A": (uses: "P0")}})"#)
}

#[test]
fn a_file_has_at_most_a_mebibyte() {
    let text = one_state("");
    let padded = |length: usize| text.clone() + &" ".repeat(length - text.len());
    load(&padded(1 << 20));
    assert_past(&padded((1 << 20) + 1), "1048576 bytes in the file");

    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len(1 << 26).unwrap();
    let error = vocabulary().load_file(file.path()).unwrap_err();
    assert!(error.to_string().ends_with("1048576 bytes in the file"));
}

#[test]
fn states_nest_32_deep() {
    let nested = |depth: usize| {
        let open: String = (0..depth).map(|level| format!(r#"states: {{"S{level}": ("#)).collect();
        format!(
            r#"({open} edges: [(on: ["up"], run: [(send: "up", after: "1s")])] {})"#,
            ")}".repeat(depth)
        )
    };
    assert_eq!(load(&nested(32)).states().count(), 32);
    assert_past(&nested(33), "32 levels of nesting");
    assert_past(&nested(40_000), "32 levels of nesting");
}

#[test]
fn endless_brackets_comments_and_escapes_are_refused() {
    for piece in
        ["(", "[", "{", "Some(", "/*", "(run:", "A(", "r#", "\"\\n", "#![enable(implicit_some)]"]
    {
        let run = piece.repeat(1_000_000 / piece.len());
        for text in [run.clone(), one_state(&format!("enter: {run}"))] {
            assert_eq!(refusal(&text).len(), 1, "{piece}");
        }
    }
    assert_past(
        &one_state(&format!(r#"enter: "{}""#, r"\n".repeat(500_000))),
        "256 bytes in one name",
    );
}

#[test]
fn states_edges_events_targets_and_names_are_counted() {
    let states = |count| format!("(states: {{{}}})", many(count, |n| format!(r#""S{n}": ()"#)));
    assert_eq!(load(&states(1024)).states().count(), 1024);
    assert_past(&states(1025), "1024 states and histories");

    let edges = |count| {
        one_state(&format!(
            "edges: [{}]",
            many(count, |_| r#"(on: "Hit", guard: "is_hard")"#.into())
        ))
    };
    assert_eq!(load(&edges(4096)).edges().count(), 4096);
    assert_past(&edges(4097), "4096 edges");

    let names = |count| many(count, |n| format!(r#""N{n}""#));
    assert_past(&format!("(events: [{}])", names(1025)), "1024 events");
    assert_past(
        &one_state(&format!(r#"edges: (on: "up", to: [{}])"#, names(65))),
        "64 targets on one edge",
    );
    let product = format!("edges: (on: [{0}], guard: [{0}])", names(4000));
    assert_past(&one_state(&product), "65536 mentions of names");
    assert_past(&one_state(&format!(r#"enter: "{}""#, "x".repeat(257))), "256 bytes in one name");
}

#[test]
fn parts_cannot_multiply_past_the_limits() {
    assert_eq!(Game::new(&pyramid(3, 10, r#"enter: "one""#)).log.len(), 1000);
    assert_past(&pyramid(15, 10, ""), "65536 mentions of names");
    assert_past(&pyramid(15, 10, r#"states: {"S": ()}"#), "1024 states and histories");
    assert_past(&pyramid(15, 10, r#"edges: (on: "up")"#), "4096 edges");
    assert_past(&pyramid(10_000, 1, ""), "16 levels of parts within parts");
    let empty_actions = format!("enter: [{}]", many(10_000, |_| "(urgent: true)".into()));
    assert_past(&pyramid(15, 10, &empty_actions), "65536 mentions of names");
}

#[test]
fn a_marker_on_a_thousand_regions_is_one_mistake_for_each_and_not_for_each_pair() {
    let regions = many(1000, |n| format!(r#""S{n}": (marker: "Mining", data: "first_claim")"#));
    assert_eq!(refusal(&format!("(root: (parallel: true), states: {{{regions}}})")).len(), 999);
}

#[test]
fn tens_of_thousands_of_mistakes_are_all_told() {
    let long = "x".repeat(200);
    let states = many(1000, |n| format!(r#""{long}{n}": (edges: (on: "up", to: "{n}{long}"))"#));
    let actions = many(50_000, |n| format!(r#""n{n}""#));
    assert_eq!(
        refusal(&format!("(root: (enter: [{actions}]), states: {{{states}}})")).len(),
        51_000
    );
}
