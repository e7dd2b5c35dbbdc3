//! The guard chart's diagrams, and the shapes of edge that Mermaid cannot draw as they are.

use guards::Guard;
use guards::states::{Alive, Dead, Watching};
use hecs_fsm::Chart;

fn has_line(diagram: &str, line: &str) -> bool {
    diagram.lines().any(|found| found.trim() == line)
}

#[test]
fn edges_with_no_target_are_written_in_their_states_box() {
    let chart = guards::chart().unwrap();
    let (mermaid, dot) = (chart.mermaid(), chart.dot());
    for line in ["s10: Dazed", "s10: after 1.5s (pop)", r#"state "<b>Alive</b><br>Hit" as in_s1"#] {
        assert!(has_line(&mermaid, line), "{line} in {mermaid}");
    }
    assert!(!mermaid.contains('#'), "{mermaid}");
    assert!(dot.contains(r"Stunned\n\nDazed\lafter 1.5s (pop)\l"), "{dot}");
    assert!(!mermaid.contains("s10 --> s10") && !dot.contains("s10 -> s10"));
}

#[test]
fn no_arrow_joins_a_state_with_children_to_its_inside_and_no_loop_is_doubled() {
    let chart = Chart::<Guard>::builder()
        .state::<Alive>(|s| {
            s.on_value(1).to::<Alive>();
            s.on_value(2).to::<Watching>();
            s.state::<Watching>(|s| _ = s.on_value(3).to::<Alive>());
        })
        .state::<Dead>(|s| {
            s.on_value(4).to::<Dead>();
            s.on_value(5).to::<Dead>();
        });
    let mermaid = chart.build().unwrap().mermaid();
    let arrows: Vec<_> =
        mermaid.lines().map(str::trim).filter(|line| line.contains(": ")).collect();
    let expected =
        ["in_s1 --> in_s1: 1", "in_s1 --> s2: 2", "s2 --> in_s1: 3", "s3 --> s3: 4<br>5"];
    assert_eq!(arrows, expected);
}

#[test]
fn only_what_would_be_read_as_syntax_is_escaped() {
    for (label, written) in [
        ("when [hit_points] (re-enter), 1.5/s!", "when [hit_points] (re-enter), 1.5/s!"),
        ("_a_ *b*", "#95;a#95; #42;b#42;"),
        ("[a](b)", "[a]#40;b)"),
        ("1. a", "1#46; a"),
        ("- a", "#45; a"),
        ("www.a", "www#46;a"),
        (r"a\n", "a#92;#8288;n"),
        ("fa:fa-car", "fa#58;#8288;fa-car"),
    ] {
        let chart = Chart::<Guard>::builder().state::<Dead>(|s| _ = s.on_any().label(label));
        let mermaid = chart.build().unwrap().mermaid();
        assert!(has_line(&mermaid, &format!("s1: {written}")), "{mermaid}");
    }
}
