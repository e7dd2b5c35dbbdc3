//! The SCXML runner passes the cases in `scxml_cases`, and fails what it should.

use std::{fs, path::Path, process::Command};
use tests::scxml::{CaseError, run_case};

const STAYS_IN_A: &str = r#"{"initialConfiguration": ["a"], "events": []}"#;

/// Whether the program succeeded, and what it printed.
fn run_program(dir: &Path) -> (bool, String) {
    let output = Command::new(env!("CARGO_BIN_EXE_scxml")).arg(dir).output().unwrap();
    (output.status.success(), String::from_utf8(output.stdout).unwrap())
}

fn error_of(inside_a: &str) -> CaseError {
    run_case(&format!(r#"<scxml><state id="a">{inside_a}</state></scxml>"#), STAYS_IN_A)
        .unwrap_err()
}

#[test]
fn every_construct_follows_the_w3c_algorithm() {
    let cases = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/scxml_cases");
    let count = fs::read_dir(&cases).unwrap().count() / 2;
    assert_eq!(run_program(&cases), (true, format!("scxml: {count} passed, 0 failed\n")));
}

#[test]
fn a_wrong_expectation_fails_at_its_event() {
    let script = include_str!("scxml_cases/in_state.json").replace("awake", "asleep");
    let error = run_case(include_str!("scxml_cases/in_state.scxml"), &script).unwrap_err();
    let CaseError::Mismatch { moment, expected, found, .. } = error else { panic!("{error}") };
    assert_eq!(moment, "after event 2 (flip)");
    assert_eq!(expected.symmetric_difference(&found).collect::<Vec<_>>(), ["asleep", "awake"]);
}

#[test]
fn unsupported_constructs_fail_by_name() {
    for (inside, named) in [
        ("<datamodel/>", "<datamodel>"),
        ("<onentry><assign location='x' expr='1'/></onentry>", "<assign>"),
        ("<onexit><send event='e' target='#_parent'/></onexit>", "<send target>"),
        ("<onexit><send event='e'><param name='x'/></send></onexit>", "<param>"),
        ("<transition event='e' cond='x == 1'/>", "`x == 1`"),
        ("<transition event='e' type='internal' target='a'/>", "internal"),
        (&"<state/>".repeat(64), "more than 64 states"),
    ] {
        let error = error_of(inside);
        assert!(matches!(&error, CaseError::Unsupported(what) if what.contains(named)), "{error}");
    }
}

#[test]
fn malformed_charts_and_scripts_fail() {
    assert!(matches!(error_of("<state>"), CaseError::Xml(_)));
    assert!(matches!(error_of("<initial/>"), CaseError::Incomplete { .. }));
    assert!(matches!(error_of("<onexit><raise/></onexit>"), CaseError::Incomplete { .. }));
    assert!(matches!(
        error_of("<onexit><send event='e' delay='x'/></onexit>"),
        CaseError::Delay(_)
    ));
    assert!(matches!(error_of("<transition target='b'/>"), CaseError::Build(_)));
    assert!(matches!(error_of("<transition cond=\"In('b')\"/>"), CaseError::UnknownState(_)));
    let chart = "<scxml><state id='b'/></scxml>";
    assert!(matches!(run_case(chart, "{}"), Err(CaseError::Json(_))));
    assert!(matches!(run_case(chart, STAYS_IN_A), Err(CaseError::UnknownState(_))));
}

#[test]
fn charts_that_never_settle_fail() {
    assert!(matches!(error_of("<transition target='a'/>"), CaseError::Faults(_)));
    let echo = "<onentry><send event='e'/></onentry><transition event='e' target='a'/>";
    assert!(matches!(error_of(echo), CaseError::Restless));
}

#[test]
fn half_a_case_is_a_named_failure_and_the_rest_still_run() {
    let dir = tempfile::tempdir().unwrap();
    let chart = "<scxml><state id='a'/></scxml>";
    for (file, text) in [
        ("no_chart.json", STAYS_IN_A),
        ("no_script.scxml", chart),
        ("whole.json", STAYS_IN_A),
        ("whole.scxml", chart),
    ] {
        fs::write(dir.path().join(file), text).unwrap();
    }
    let (succeeded, printed) = run_program(dir.path());
    assert!(!succeeded);
    assert!(printed.contains("no_chart.scxml") && printed.contains("no_script.json"), "{printed}");
    assert!(printed.ends_with("scxml: 1 passed, 2 failed\n"), "{printed}");
}

#[test]
fn an_empty_or_missing_folder_is_a_named_failure() {
    let dir = tempfile::tempdir().unwrap();
    for folder in [dir.path(), &dir.path().join("absent")] {
        let (succeeded, printed) = run_program(folder);
        assert!(!succeeded);
        assert!(printed.starts_with(&format!("FAILED {}", folder.display())), "{printed}");
        assert!(printed.ends_with("scxml: 0 passed, 1 failed\n"), "{printed}");
    }
}
