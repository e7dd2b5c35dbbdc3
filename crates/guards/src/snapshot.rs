//! Going back in time, for rewinding and for rollback networking.

use hecs::World;
use hecs_fsm::WorldCopier;

use crate::components::IntruderBundle;
use crate::{Game, GameError, Guard, Level};

/// A whole [`Game`] at one moment, in memory.
pub struct Snapshot {
    world: World,
    level: Level,
    fsm: hecs_fsm::Snapshot<Guard>,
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
