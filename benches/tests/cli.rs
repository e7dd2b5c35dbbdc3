//! The command line, run as a user would run it.

use std::process::{Command, Output};

use serde_json::Value;

fn run(arguments: &str) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_benches"));
    command.args(arguments.split(' ')).output().unwrap()
}

#[test]
fn json_has_one_line_for_each_chosen_contender() {
    let output = run("--entities 300 --churn 0.1 --turns 1 --only enum,statig --json");
    assert!(output.status.success());
    let stream = serde_json::Deserializer::from_slice(&output.stdout);
    let lines: Vec<Value> = stream.into_iter().map(Result::unwrap).collect();
    assert_eq!(lines.len(), 2);
    for (line, contender) in lines.iter().zip(["enum", "statig"]) {
        assert_eq!(line["contender"], contender);
        assert_eq!(line["entities"], 300);
        assert_eq!(line["churn"], 0.1);
        assert!(line["ns_per_entity"].is_f64());
        assert_eq!(line["checksum"].as_str().map(str::len), Some(16));
    }
}

#[test]
fn the_other_workloads_print_json_with_one_checksum() {
    for workload in ["workers --only hecs-fsm,enum", "guards"] {
        let output = run(&format!("{workload} --entities 400 --turns 1 --json"));
        assert!(output.status.success(), "{workload}");
        let stream = serde_json::Deserializer::from_slice(&output.stdout);
        let lines: Vec<Value> = stream.into_iter().map(Result::unwrap).collect();
        assert_eq!(lines[0]["contender"], "hecs-fsm");
        assert!(lines.iter().any(|line| line["contender"] == "enum"));
        for line in &lines {
            assert_eq!(line["entities"], 400);
            assert_eq!(line["checksum"], lines[0]["checksum"]);
        }
    }
}

#[test]
fn bad_options_are_refused_by_name() {
    for arguments in [
        "--entities 0",
        "--entities many",
        "--churn 1.5",
        "--churn -0.1",
        "--churn NaN",
        "--width 5",
        "--freed x",
        "--mostly asleep",
        "--only nobody",
        "workers --only statig",
        "--turns 0",
        "--unknown",
        "report --page no/such/page.md",
        "report --plots no/such/folder",
    ] {
        let output = run(arguments);
        let option = arguments.split(' ').find(|word| word.starts_with("--")).unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(2), "{arguments}");
        assert!(message.contains(option), "{arguments}: {message}");
    }
}
