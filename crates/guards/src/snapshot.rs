//! Going back in time, for rewinding and for rollback networking.

use hecs::World;
use hecs_fsm::{Chart, Fsm, WorldCopier};

use crate::components::IntruderBundle;
use crate::{Game, GameError, Guard, Level};

/// A whole [`Game`] at one moment, in memory.
pub struct Snapshot {
    world: World,
    level: Level,
    fsm: hecs_fsm::Snapshot<Guard>,
    chart: Chart<Guard>,
}

impl Snapshot {
    /// A new game that goes on from this moment, with the chart that ran then.
    ///
    /// # Errors
    /// If the machine refuses its own snapshot.
    pub fn resume(&self) -> Result<Game, GameError> {
        let fsm = Fsm::new(self.chart.clone());
        let mut game = Game { world: World::new(), level: self.level.clone(), fsm };
        game.restore(self)?;
        Ok(game)
    }
}

impl Game {
    /// Copies the game.
    ///
    /// # Errors
    /// If the world holds a component that is not the game's.
    pub fn snapshot(&self) -> Result<Snapshot, GameError> {
        Ok(Snapshot {
            world: self.copier().copy(&self.world)?,
            level: self.level.clone(),
            fsm: self.fsm.snapshot(&self.world)?,
            chart: self.fsm.chart().clone(),
        })
    }

    /// Returns to a snapshot of this game.
    ///
    /// # Errors
    /// If the snapshot is of another game. This one then stays as it was.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<(), GameError> {
        let mut world = self.copier().copy(&snapshot.world)?;
        self.fsm.restore(&mut world, &snapshot.fsm)?;
        self.world = world;
        self.level.clone_from(&snapshot.level);
        Ok(())
    }

    fn copier(&self) -> WorldCopier {
        WorldCopier::new().components::<IntruderBundle>().machine(self.fsm.chart())
    }
}
