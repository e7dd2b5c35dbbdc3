//! A game in progress: fixed steps from uneven frames, rewinding, starting over and edits.

use std::time::Duration;

use guards::intruder::Input;
use guards::{Game, GameError, Guard, STEP};
use hecs_fsm::{Chart, Swapped, Traced};

use crate::history::{History, Moment};
use crate::stopwatch::Stopwatch;

/// Records kept in the trace.
const TRACE: usize = 20_000;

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
    /// What last went wrong under this chart. An edited chart can fault, and the game goes on.
    pub trouble: Option<GameError>,
    /// How many times the chart has been swapped.
    edition: u64,
    traced: Traced,
    opening: Moment,
    history: History,
    /// Real time that no step has covered yet.
    owed: Duration,
}

impl Play {
    pub fn new(game: Game) -> Result<Self, GameError> {
        Ok(Self {
            opening: Moment { snapshot: game.snapshot()?, edition: 0 },
            trouble: None,
            edition: 0,
            traced: Traced::Nobody,
            game,
            input: Input::default(),
            simulation: Meter::default(),
            steps_left: None,
            history: History::default(),
            owed: Duration::ZERO,
        })
    }

    /// Does something to the game, and keeps a failure to be shown.
    pub fn attempt(&mut self, action: impl FnOnce(&mut Self) -> Result<(), GameError>) {
        if let Err(error) = action(self) {
            self.trouble = Some(error);
        }
    }

    /// Starts another game with the same chart.
    pub fn replace(&mut self, guards: u32, seed: u64) -> Result<(), GameError> {
        let game = Game::with_chart(self.game.fsm.chart().clone(), guards, seed)?;
        *self = Self { steps_left: self.steps_left, ..Self::new(game)? };
        Ok(())
    }

    /// Gives the guards another chart, which they keep through a rewind or a restart.
    pub fn swap_chart(&mut self, chart: Chart<Guard>) -> Result<Swapped, GameError> {
        let swapped = self.game.swap_chart(chart)?;
        self.edition += 1;
        self.trouble = None;
        Ok(swapped)
    }

    pub fn trace(&mut self, traced: Traced) {
        self.game.fsm.set_trace(traced.clone(), TRACE);
        self.traced = traced;
    }

    pub fn restart(&mut self) -> Result<(), GameError> {
        (self.history, self.trouble) = (History::default(), None);
        return_to(&self.opening, &mut self.game, self.edition, &self.traced)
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
        let input = self.input;
        (self.input.strike, self.input.throw) = (false, None);
        if self.game.outcome().is_some() {
            return Ok(());
        }
        self.history.record(&self.game, self.edition)?;
        self.advance(input)
    }

    /// One step by the script.
    pub fn step_scripted(&mut self) -> Result<(), GameError> {
        self.advance(self.game.scripted_input())
    }

    /// One step back.
    pub fn rewind(&mut self) -> Result<(), GameError> {
        let Some(moment) = self.history.pop() else { return Ok(()) };
        return_to(&moment, &mut self.game, self.edition, &self.traced)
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

/// Takes `game` back to `moment`, and leaves it running the chart of `edition`.
fn return_to(
    moment: &Moment,
    game: &mut Game,
    edition: u64,
    traced: &Traced,
) -> Result<(), GameError> {
    if moment.edition == edition {
        return game.restore(&moment.snapshot);
    }
    let mut past = moment.snapshot.resume()?;
    past.swap_chart(game.fsm.chart().clone())?;
    past.fsm.set_trace(traced.clone(), TRACE);
    *game = past;
    Ok(())
}
