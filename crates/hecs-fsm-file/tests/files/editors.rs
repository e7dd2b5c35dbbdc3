//! Files as editors save them, and as typing leaves them.

use crate::game::*;
use hecs_fsm::Chart;
use hecs_fsm_file::LoadError;
use std::fs;

const TEXT: &str = r#"// Кузнец
(
    events: ["鐘",],
    states: {
        /* the first */
        "Отдых": (edges: [(on: "鐘", run: "one", to: "عمل 🔨",),],),
        "عمل 🔨": (edges: [(after: "1.5 s", to: "Отдых")]), // back
    },
) // no line break follows"#;

fn load_bytes(bytes: &[u8]) -> Result<Chart<Miner>, LoadError> {
    let dir = tempfile::tempdir().unwrap();
    fs::write(dir.path().join("miner.ron"), bytes).unwrap();
    vocabulary().load_file(dir.path().join("miner.ron"))
}

/// The text in each form that it might be saved in.
fn forms(text: &str) -> [Vec<u8>; 6] {
    let marked = format!("\u{feff}{text}");
    [
        text.into(),
        text.replace('\n', "\r\n").into(),
        text.replace("    ", "\t").into(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        marked.into(),
    ]
}

#[test]
fn every_form_gives_the_same_chart() {
    assert_eq!(Game::new(TEXT).event("鐘"), "عمل 🔨");
    assert_eq!(load(&format!("\u{feff}{TEXT}")).dot(), load(TEXT).dot());
    for bytes in forms(TEXT) {
        assert_eq!(load_bytes(&bytes).unwrap().dot(), load(TEXT).dot());
    }
}

#[test]
fn every_form_gives_the_same_line_and_columns_count_characters() {
    let text = TEXT.replace(r#"to: "Отдых""#, r#"to: "Отдох""#);
    assert_eq!(
        refusal(&text),
        ["miner.ron:7:49: no state is called `Отдох`; did you mean `Отдых`?"]
    );
    for bytes in forms(&text) {
        assert!(load_bytes(&bytes).unwrap_err().to_string().contains("miner.ron:7:"));
    }
}

#[test]
fn a_file_that_cannot_be_read_or_decoded_is_named() {
    let error = load_bytes(b"(states: {\n\"Caf\xe9\": ()})").unwrap_err().to_string();
    assert!(error.ends_with("miner.ron:2:5: this is not Unicode text: save the file as UTF-8"));

    let dir = tempfile::tempdir().unwrap();
    for path in [dir.path(), &dir.path().join("absent.ron")] {
        let error = vocabulary().load_file(path).unwrap_err().to_string();
        assert!(error.starts_with(&format!("{}: cannot be read", path.display())), "{error}");
    }
}

#[test]
fn random_edits_give_a_chart_or_a_mistake_inside_the_text() {
    let original = r#"(events: ["E"], parts: {"P": (states: {"X": (edges: (on: "E", to: "$to"))})},
        states: {
        "Idle": (uses: (part: "P", with: {"to": "Mining"}), history: {"H": (deep: true)}),
        "Mining": (data: "first_claim", edges: [(on: "Offer", hand_to: "Mining"),
            (after: "1s", push: "H", run: [(raise: "E"), "one"])]),
        "Walking": (systems: "walk", edges: (when: "far", to: "Mining", with: "claim_here"))})"#;
    let pieces: Vec<_> = original.split('"').collect();
    let (words, mut rng, mut loaded) = (vocabulary(), fastrand::Rng::with_seed(1), 0);
    for _ in 0..3000 {
        let mut edited = pieces.clone();
        for _ in 0..rng.usize(1..3) {
            // Names trade places with names and punctuation with punctuation, or lose their ends.
            let at = rng.usize(..pieces.len() - 1);
            let other = pieces[rng.usize(..pieces.len() / 2) * 2 + at % 2];
            edited[at] = if rng.u8(..8) > 0 { other } else { &other[..rng.usize(..=other.len())] };
        }
        let text = edited.join("\"");
        match words.load("", &text) {
            Ok(_) => loaded += 1,
            Err(error) => {
                let lines = error.mistakes.iter().map(|mistake| mistake.position.map(|at| at.line));
                let is_inside =
                    |line: Option<usize>| line.is_some_and(|n| n <= text.lines().count());
                assert!(
                    !error.mistakes.is_empty() && lines.into_iter().all(is_inside),
                    "{error}\n{text}"
                );
            }
        }
    }
    assert!((1..3000).contains(&loaded));
}
