//! The whole game, and its fixed step.

use hecs::{Entity, World};
use hecs_fsm::{Chart, Fsm, Phase, Start, Swapped};

use crate::chart::chart;
use crate::components::{GuardBundle, Health, Pose};
use crate::error::GameError;
use crate::intruder::{self, Deed, Input, Intruder};
use crate::level::{Level, Outcome};
use crate::machine::Guard;
use crate::states::Returning;
use crate::{STEP, script};

/// A running game. The same seed and inputs always give the same game.
pub struct Game {
    /// Guards and intruders.
    pub world: World,
    /// The map and its bookkeeping.
    pub level: Level,
    /// The guards' machine.
    pub fsm: Fsm<Guard>,
}

impl Game {
    /// Starts a game with every guard on patrol and the player at the entrance.
    ///
    /// # Errors
    /// If the chart is unsound.
    pub fn new(guards: u32, seed: u64) -> Result<Self, GameError> {
        Self::with_chart(chart()?, guards, seed)
    }

    /// Starts a game whose guards run `chart`.
    ///
    /// # Errors
    /// If the guards fault as they enter its initial states.
    pub fn with_chart(chart: Chart<Guard>, guards: u32, seed: u64) -> Result<Self, GameError> {
        let mut world = World::new();
        let mut level =
            Level::new(guards, seed, |guard| enlist(&mut world, guard, Start::default()));
        intruder::break_in(&mut world, &mut level, 0);
        let mut fsm = Fsm::new(chart);
        // Starts the guards without a tick, so that the machine's clock and the level's agree.
        for phase in [Phase::Start, Phase::Requests] {
            fsm.run(phase, &mut world, &mut level)?;
        }
        Ok(Self { world, level, fsm })
    }

    /// Advances by one [`STEP`], with `input` for the player.
    ///
    /// # Errors
    /// If a guard faulted, for example because one of its components was removed.
    pub fn step(&mut self, input: Input) -> Result<(), GameError> {
        let Self { world, level, fsm } = self;
        level.tick += 1;
        // An edited chart may have no such state.
        let returning = fsm.chart().id(Returning);
        let relief = || returning.map_or_else(Start::default, Start::at);
        level.relieve(world, |world, guard| enlist(world, guard, relief()));
        intruder::step(world, level, input, |guard, deed| match deed {
            Deed::Hit(hit) => fsm.send(guard, hit),
            Deed::Noise(clue) => fsm.send(guard, clue),
        });
        Ok(fsm.tick(world, level, STEP)?)
    }

    /// Gives the guards another chart, in mid-game.
    ///
    /// # Errors
    /// If they cannot be carried over to it. The game then stays as it was.
    pub fn swap_chart(&mut self, chart: Chart<Guard>) -> Result<Swapped, GameError> {
        Ok(self.fsm.swap_chart(&mut self.world, &mut self.level, chart)?)
    }

    /// The player, unless its raid is over.
    pub fn player(&self) -> Option<Entity> {
        Some(self.level.compounds[0].intruder?.entity)
    }

    /// How the player's raid ended. If the game is stepped on, another begins a few seconds later.
    pub fn outcome(&self) -> Option<Outcome> {
        let (outcome, _) = self.level.compounds[0].last_raid?;
        self.player().is_none().then_some(outcome)
    }

    /// What the script would do next in the player's place.
    pub fn scripted_input(&self) -> Input {
        let play = |player| {
            let mut query = self.world.query_one::<(&Pose, &Health, &Intruder)>(player);
            let (pose, health, intruder) = query.get().ok()?;
            Some(script::play(pose, health, intruder, self.level.tick))
        };
        self.player().and_then(play).unwrap_or_default()
    }
}

fn enlist(
    world: &mut World,
    (pose, post, mind, health): GuardBundle,
    start: Start<Guard>,
) -> Entity {
    world.spawn((pose, post, mind, health, start))
}
