//! The demo as a program: a command line, a window and files.

mod capture;
mod cli;
mod error;
mod headless;
mod saves;
mod watch;
mod window;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::Parser;
use guards::{Game, GameError};

use cli::{Diagram, Options};
use error::Error;

pub fn main() -> ExitCode {
    error::exit_code(run(Options::parse())).into()
}

fn run(options: Options) -> Result<(), Error> {
    let chart = match &options.chart {
        Some(path) => guards::vocabulary().load_file(path)?,
        None => guards::chart().map_err(GameError::from)?,
    };
    if let Some(format) = options.diagram {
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
        Some(path) => saves::read(path, chart)?,
        None => Game::with_chart(chart, options.guards, options.seed)?,
    };
    if options.headless {
        headless::run(game, &options)
    } else if let Some(display) = window::display() {
        window::open(&display, game, options);
        Ok(())
    } else if options.captures() {
        Err(Error::NoDisplay)
    } else {
        error::remark("No display found, so running headless.");
        headless::run(game, &options)
    }
}
