//! A game in progress: fixed steps from uneven frames, rewinding and starting over.

use std::time::Duration;

use guards::intruder::Input;
use guards::{Game, GameError, STEP, Snapshot};

use crate::history::History;
use crate::stopwatch::Stopwatch;

/// Something done to a [`Play`].
pub type Action = fn(&mut Play) -> Result<(), GameError>;

/// A running average of how long something takes.
#[derive(Clone, Copy, Default)]
pub struct Meter(Option<f32>);

impl Meter {
    pub fn note(&mut self, took: Duration) {
        let took = took.as_secs_f32() * 1e3;
        self.0 = Some(self.0.map_or(took, |mean| mean + (took - mean) * 0.1));
    }

    pub fn milliseconds(self) -> Option<f32> {
        self.0
    }
}

/// The context of the screens machine.
pub struct Play {
    pub game: Game,
    /// What the player wants of the next step.
    pub input: Input,
    /// The time of one step, without its snapshot.
    pub simulation: Meter,
    /// Steps that the run may still take, whatever is rewound or restarted.
    pub steps_left: Option<u64>,
    opening: Snapshot,
    history: History,
    /// Real time that no step has covered yet.
    owed: Duration,
}

impl Play {
    pub fn new(game: Game) -> Result<Self, GameError> {
        Ok(Self {
            opening: game.snapshot()?,
            game,
            input: Input::default(),
            simulation: Meter::default(),
            steps_left: None,
            history: History::default(),
            owed: Duration::ZERO,
        })
    }

    /// Swaps in another game.
    pub fn replace(&mut self, game: Game) -> Result<(), GameError> {
        *self = Self { steps_left: self.steps_left, ..Self::new(game)? };
        Ok(())
    }

    pub fn restart(&mut self) -> Result<(), GameError> {
        self.history = History::default();
        self.game.restore(&self.opening)
    }

    /// Counts a frame's worth of real time towards [`catch_up`](Self::catch_up). Whole steps left
    /// over from the last frame are forgiven, so neither a pause nor a stall ends in a rush.
    pub fn owe(&mut self, frame: Duration) {
        let fraction = self.owed.as_nanos() % STEP.as_nanos();
        self.owed = Duration::from_nanos(fraction as u64) + frame.min(STEP * 8);
    }

    /// Calls `step` for each step that is due. A game too big for real time slows down instead.
    pub fn catch_up(&mut self, step: Action) -> Result<(), GameError> {
        let began = Stopwatch::start();
        while self.owed >= STEP {
            self.owed -= STEP;
            step(self)?;
            if began.elapsed() >= STEP {
                break;
            }
        }
        Ok(())
    }

    /// One step by the player, unless the raid is over.
    pub fn step(&mut self) -> Result<(), GameError> {
        if self.game.outcome().is_none() {
            self.history.record(&self.game)?;
            self.advance(self.input)?;
        }
        (self.input.strike, self.input.throw) = (false, None);
        Ok(())
    }

    /// One step by the script.
    pub fn step_scripted(&mut self) -> Result<(), GameError> {
        self.advance(self.game.scripted_input())
    }

    /// One step back.
    pub fn rewind(&mut self) -> Result<(), GameError> {
        self.history.rewind(&mut self.game)
    }

    fn advance(&mut self, input: Input) -> Result<(), GameError> {
        match &mut self.steps_left {
            Some(0) => return Ok(()),
            Some(left) => *left -= 1,
            None => {}
        }
        let began = Stopwatch::start();
        self.game.step(input)?;
        self.simulation.note(began.elapsed());
        Ok(())
    }
}
