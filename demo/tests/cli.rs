//! The command line, with no display.

use std::fs;
use std::process::{Command, Stdio};

use tempfile::TempDir;

/// The demo, run in a folder of its own.
struct Demo(TempDir);

struct Run {
    code: Option<i32>,
    out: String,
    err: String,
}

impl Demo {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn run(&self, arguments: &str) -> Run {
        let output = Command::new(env!("CARGO_BIN_EXE_demo"))
            .args(arguments.split_whitespace())
            .current_dir(&self.0)
            .env_remove("DISPLAY")
            .output()
            .unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Run { code: output.status.code(), out: text(output.stdout), err: text(output.stderr) }
    }

    fn output(&self, arguments: &str) -> String {
        let run = self.run(arguments);
        assert_eq!(run.code, Some(0), "{arguments}: {}", run.err);
        run.out
    }

    fn checksum(&self, arguments: &str) -> u64 {
        let out = self.output(&format!("--headless {arguments}"));
        let hex = out.lines().last().unwrap().strip_prefix("checksum: ").unwrap();
        u64::from_str_radix(hex, 16).unwrap()
    }

    fn refuses(&self, arguments: &str, reason: &str) {
        let Run { code, err, .. } = self.run(arguments);
        assert!(matches!(code, Some(1 | 2)), "{arguments} exited with {code:?}: {err}");
        assert!(err.starts_with("error: ") && err.contains(reason), "{arguments}: {err}");
    }
}

#[test]
fn the_default_scene_has_a_chase_an_attack_an_escape_and_a_death() {
    let out = Demo::new().output("--headless");
    for event in ["Patrolling -> Chasing", "Chasing -> Attacking", "Searching: Escaped", "-> Dead"]
    {
        assert!(out.contains(event), "no {event} in:\n{out}");
    }
}

#[test]
fn the_checksum_follows_the_seed_the_guards_and_the_ticks() {
    let demo = Demo::new();
    let base = demo.checksum("--seed 5 --guards 10 --ticks 50");
    assert_eq!(base, demo.checksum("--seed 5 --guards 10 --ticks 50"));
    assert_ne!(base, demo.checksum("--seed 6 --guards 10 --ticks 50"));
    assert_ne!(base, demo.checksum("--seed 5 --guards 0 --ticks 50"));
    assert_ne!(base, demo.checksum("--seed 5 --guards 10 --ticks 0"));
}

#[test]
fn the_checksum_is_the_same_on_any_number_of_threads() {
    let demo = Demo::new();
    let on = |threads| demo.checksum(&format!("--guards 1000 --ticks 300 --threads {threads}"));
    assert_eq!(on(1), on(4));
}

#[test]
fn a_crowd_gets_a_summary() {
    let out = Demo::new().output("--headless --guards 500 --ticks 400");
    assert_eq!(out.matches("Patrolling -> Chasing").count(), 1, "{out}");
    assert!(out.lines().count() < 64, "{out}");
}

#[test]
fn a_run_split_by_a_save_ends_like_a_whole_one() {
    let demo = Demo::new();
    let half = demo.checksum("--ticks 300 --save game");
    assert_eq!(demo.checksum("--ticks 0 --load game"), half);
    assert_eq!(demo.checksum("--ticks 300 --load game --save game"), demo.checksum("--ticks 600"));
}

#[test]
fn a_bad_save_is_a_clear_error() {
    let demo = Demo::new();
    let path = demo.0.path().join("game");
    demo.refuses("--headless --load game", "cannot read game");
    demo.checksum("--ticks 10 --save game");
    let save = fs::read(&path).unwrap();
    let mut corrupt = save.clone();
    corrupt[save.len() / 2] ^= 0x40;
    for (bytes, reason) in [
        (&save[..save.len() - 1], "truncated or corrupted"),
        (&corrupt, "truncated or corrupted"),
        (b"shopping list", "not a save"),
    ] {
        fs::write(&path, bytes).unwrap();
        demo.refuses("--headless --load game", reason);
    }
}

#[test]
fn a_save_with_nowhere_to_go_is_an_error() {
    Demo::new().refuses("--headless --ticks 1 --save missing/game", "cannot write missing/game");
}

#[cfg(unix)]
#[test]
fn a_write_that_fails_half_way_leaves_the_old_save_whole() {
    let demo = Demo::new();
    let old = demo.checksum("--ticks 1 --save game");
    // The limit on file size stands in for a full disk.
    let limited =
        r#"trap '' XFSZ; ulimit -f 1; "$0" --headless --guards 100 --ticks 1 --save game"#;
    let output = Command::new("sh")
        .args(["-c", limited, env!("CARGO_BIN_EXE_demo")])
        .current_dir(&demo.0)
        .output()
        .unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("cannot write game"));
    assert_eq!(demo.checksum("--ticks 0 --load game"), old);
    assert_eq!(fs::read_dir(&demo.0).unwrap().count(), 1, "a temporary file was left");
}

#[test]
fn a_reader_that_leaves_does_not_cost_the_save() {
    for (guards, headless) in [(200, "--headless"), (201, "--headless"), (10, "--seed=20")] {
        // Only on Linux does a missing display make the demo run headless, and say so.
        if headless != "--headless" && !cfg!(target_os = "linux") {
            continue;
        }
        let demo = Demo::new();
        let options = format!("--guards {guards} --ticks 700");
        let closed = || Stdio::from(std::io::pipe().unwrap().1);
        let status = Command::new(env!("CARGO_BIN_EXE_demo"))
            .args(format!("{options} {headless} --save game").split(' '))
            .current_dir(&demo.0)
            .env_remove("DISPLAY")
            .stdout(closed())
            .stderr(closed())
            .status();
        assert_eq!(status.unwrap().code(), Some(0));
        assert_eq!(demo.checksum("--ticks 0 --load game"), demo.checksum(&options));
    }
}

#[test]
fn a_save_onto_a_folder_is_refused_and_leaves_nothing_behind() {
    let demo = Demo::new();
    fs::create_dir(demo.0.path().join("saves")).unwrap();
    for path in ["saves", "saves/", "missing/", "."] {
        demo.refuses(&format!("--headless --ticks 1 --save {path}"), "cannot write");
    }
    assert_eq!(fs::read_dir(&demo.0).unwrap().count(), 1);
    assert_eq!(fs::read_dir(demo.0.path().join("saves")).unwrap().count(), 0);
}

#[cfg(unix)]
#[test]
fn a_save_goes_through_a_link_whether_or_not_its_file_exists() {
    let demo = Demo::new();
    let link = demo.0.path().join("latest");
    std::os::unix::fs::symlink("game", &link).unwrap();
    for ticks in [1, 2] {
        let saved = demo.checksum(&format!("--ticks {ticks} --save latest"));
        assert_eq!(demo.checksum("--ticks 0 --load game"), saved);
        assert!(link.is_symlink());
    }
}

#[cfg(unix)]
#[test]
fn a_save_goes_into_a_named_pipe() {
    let demo = Demo::new();
    let pipe = demo.0.path().join("pipe");
    assert!(Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    let reader = std::thread::spawn(|| fs::read(pipe).unwrap());
    let saved = demo.checksum("--ticks 1 --save pipe");
    assert!(!demo.0.path().join("pipe").is_file());
    fs::write(demo.0.path().join("game"), reader.join().unwrap()).unwrap();
    assert_eq!(demo.checksum("--ticks 0 --load game"), saved);
}

#[cfg(target_os = "linux")]
#[test]
fn with_no_display_it_says_so_in_one_line_and_runs_headless() {
    let demo = Demo::new();
    let run = demo.run("--ticks 20");
    assert_eq!((run.code, run.err.lines().count()), (Some(0), 1));
    assert!(run.err.contains("No display"));
    assert_eq!(run.out, demo.output("--headless --ticks 20"));
    demo.refuses("--screenshot shot.png", "no display");
}

#[test]
fn a_chart_file_is_played_drawn_and_saved() {
    let demo = Demo::new();
    fs::write(demo.0.path().join("same.ron"), guards::CHART_FILE).unwrap();
    assert_eq!(demo.output("--headless --chart same.ron"), demo.output("--headless"));

    let edited = guards::CHART_FILE.replace("Searching", "Prowling");
    fs::write(demo.0.path().join("edited.ron"), edited).unwrap();
    assert!(demo.output("--chart edited.ron --diagram dot").contains("Prowling"));
    demo.checksum("--chart edited.ron --ticks 300 --save game");
    assert_eq!(
        demo.checksum("--chart edited.ron --ticks 300 --load game"),
        demo.checksum("--chart edited.ron --ticks 600")
    );
    demo.refuses("--headless --load game", "Prowling");
}

#[test]
fn a_bad_chart_file_exits_with_one_and_names_the_line() {
    let demo = Demo::new();
    demo.refuses("--headless --chart bad.ron", "bad.ron");
    let text = guards::CHART_FILE.replace("take_hit", "take_hti");
    let line = text.lines().position(|line| line.contains("take_hti")).unwrap() + 1;
    fs::write(demo.0.path().join("bad.ron"), text).unwrap();
    let Run { code, err, .. } = demo.run("--headless --chart bad.ron");
    assert_eq!(code, Some(1));
    assert!(err.contains(&format!("bad.ron:{line}:")) && err.contains("take_hit"), "{err}");
}

#[test]
fn a_bad_option_is_named() {
    let demo = Demo::new();
    demo.refuses("--frobnicate", "--frobnicate");
    demo.refuses("--guards many", "--guards");
    demo.refuses("--guards 4000000000", "--guards");
    demo.refuses("--ticks", "--ticks");
    demo.refuses("--threads 0", "--threads");
    demo.refuses("--diagram svg", "mermaid");
    demo.refuses("--load game --guards 5", "cannot be used with");
}

#[test]
fn the_chart_is_printed_in_either_language() {
    let demo = Demo::new();
    for (format, keyword) in [("dot", "digraph"), ("mermaid", "stateDiagram")] {
        let out = demo.output(&format!("--diagram {format}"));
        assert!(out.contains(keyword) && out.contains("Patrolling") && out.contains("Spotted"));
    }
}

#[test]
fn the_readme_shows_the_current_chart() {
    let readme = include_str!("../../README.md").replace("\r\n", "\n");
    assert!(readme.contains(&Demo::new().output("--diagram mermaid")));
}
