//! A small stealth game whose guards and screens run on hecs-fsm.

mod camera;
mod capture;
mod cli;
mod controls;
mod draw;
mod error;
mod headless;
mod history;
mod play;
mod saves;
mod screens;
mod view;
mod window;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::Parser;
use guards::{Game, GameError};

use cli::{Diagram, Options};
use error::Error;

fn main() -> ExitCode {
    exit_code(run(Options::parse())).into()
}

fn run(options: Options) -> Result<(), Error> {
    if let Some(format) = options.diagram {
        let chart = guards::chart().map_err(GameError::from)?;
        let text = match format {
            Diagram::Dot => chart.dot(),
            Diagram::Mermaid => chart.mermaid(),
        };
        return Ok(writeln!(io::stdout(), "{}", text.trim_end())?);
    }
    rayon::ThreadPoolBuilder::new()
        .num_threads(options.threads.into())
        .use_current_thread()
        .build_global()?;
    let game = match &options.load {
        Some(path) => saves::read(path)?,
        None => Game::new(options.guards, options.seed)?,
    };
    if options.headless {
        headless::run(game, &options)
    } else if let Some(_display) = window::display() {
        window::open(game, options);
        Ok(())
    } else if options.captures() {
        Err(Error::NoDisplay)
    } else {
        eprintln!("No display found, so running headless.");
        headless::run(game, &options)
    }
}

/// Reports a failure. A reader that stops early, such as `head`, is not one.
fn exit_code(result: Result<(), Error>) -> u8 {
    match result {
        Ok(()) => 0,
        Err(Error::Print(error)) if error.kind() == io::ErrorKind::BrokenPipe => 0,
        Err(error) => {
            eprintln!("error: {error}");
            1
        }
    }
}
