//! The demo in a page. The other end is `demo/web/page/game.js`.
//!
//! Requests arrive as dropped files and reports leave through the clipboard call, both as JSON.
//! The page takes over those two channels, because a channel of our own would need unsafe code.

use std::error::Error;

use glam::UVec2;
use guards::Game;
use macroquad::{input, miniquad, window};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::controls::MAX_GUARDS;
use crate::screens::Screen;
use crate::session::{self, GUARDS, SEED, Session};

/// The most guard-ticks that an address can ask for, since the page stands still meanwhile.
const MAX_SCENE: u64 = 50_000_000;

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Request {
    /// Run this chart.
    Chart(String),
    /// Start another game.
    Scene(Scene),
}

/// The query of the page's address, which stands in for the command line.
#[derive(Deserialize)]
struct Scene {
    guards: Option<String>,
    seed: Option<String>,
    ticks: Option<String>,
}

pub fn main() {
    // The page sizes the canvas.
    macroquad::Window::from_config(session::conf(UVec2::ZERO), async {
        if let Err(error) = run().await {
            report(json!({ "failed": error.to_string() }));
        }
    });
}

async fn run() -> Result<(), Box<dyn Error>> {
    session::load_font()?;
    let chart = guards::vocabulary().load("guard.ron", guards::CHART_FILE)?;
    let mut session = Session::new(Game::with_chart(chart, GUARDS, SEED)?, SEED)?;
    report(json!({ "ready": null }));
    loop {
        for bytes in input::get_dropped_files().into_iter().filter_map(|file| file.bytes) {
            report(match serde_json::from_slice(&bytes)? {
                Request::Chart(text) => edit(&mut session, &text),
                Request::Scene(scene) => {
                    json!({ "scene": stage(&mut session, &scene).unwrap_or_else(|e| e.to_string()) })
                }
            });
        }
        let screen = session.frame()?;
        report(json!({ "status": status(&session, screen) }));
        window::next_frame().await;
    }
}

fn report(message: Value) {
    miniquad::window::clipboard_set(&message.to_string());
}

fn edit(session: &mut Session, text: &str) -> Value {
    let refusal = |line: Option<_>, message: String| json!({ "line": line, "message": message });
    match guards::vocabulary().load("guard.ron", text).map(|chart| session.swap_chart(chart)) {
        Ok(Ok(moves)) => json!({ "applied": format!("The guards run this chart: {moves}") }),
        Ok(Err(error)) => json!({ "refused": [refusal(None, error.to_string())] }),
        Err(error) => {
            let mistakes = error.mistakes.iter().map(|mistake| {
                refusal(mistake.position.map(|at| at.line), mistake.kind.to_string())
            });
            json!({ "refused": mistakes.collect::<Value>() })
        }
    }
}

/// Lets the script play a new game, as `--headless` does, and pauses on its last tick.
fn stage(session: &mut Session, scene: &Scene) -> Result<String, Box<dyn Error>> {
    let number = |name: &str, text: &Option<String>, default: u64, most: u64| {
        let number = text.as_ref().map_or(Some(default), |text| text.parse().ok());
        let complaint = || format!("In the address, {name} must be a number from 0 to {most}.");
        number.filter(|&number| number <= most).ok_or_else(complaint)
    };
    let guards = number("guards", &scene.guards, GUARDS.into(), MAX_GUARDS.into())?;
    let seed = number("seed", &scene.seed, SEED, u64::MAX)?;
    let ticks = number("ticks", &scene.ticks, 0, MAX_SCENE / guards.max(100))?;
    let mut game = Game::with_chart(session.play.game.fsm.chart().clone(), guards as u32, seed)?;
    for _ in 0..ticks {
        game.step(game.scripted_input())?;
    }
    let checksum = game.checksum()?;
    *session = Session::new(game, seed)?;
    session.pause();
    Ok(format!("Checksum after {ticks} ticks: {checksum:016x}"))
}

/// What the canvas shows, for whoever cannot look at it.
fn status(session: &Session, screen: Screen) -> Value {
    let game = &session.play.game;
    let player = game.level.compounds[0].intruder.map(|player| player.position.to_string());
    let states = game.fsm.chart().states().filter(|state| game.fsm.population(state.id) > 0);
    json!({
        "screen": format!("{screen:?}"),
        "tick": game.level.tick,
        "guards": game.level.roster().len(),
        "player": player,
        "states": states.map(|state| state.name).collect::<Vec<_>>().join(" "),
        "selected": session.view.inspector.selected().is_some(),
    })
}
