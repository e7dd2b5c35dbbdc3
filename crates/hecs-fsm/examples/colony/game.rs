//! One world with four machines: its step, its rollback and its saves.

use std::{error::Error, time::Duration};

use hecs::World;
use hecs_fsm::{BuildError, Faults, Fsm, PersistError, Snapshot, WorldCopier, WorldSave, relay};

use crate::arrow::{self, Arrow};
use crate::building::{self, Building};
use crate::parts::{Colony, types};
use crate::soldier::{self, Soldier};
use crate::worker::{self, Worker};

pub const STEP: Duration = Duration::from_millis(50);

pub struct Game {
    pub world: World,
    pub colony: Colony,
    pub workers: Fsm<Worker>,
    pub soldiers: Fsm<Soldier>,
    pub buildings: Fsm<Building>,
    pub arrows: Fsm<Arrow>,
}

/// A whole game at one moment, in memory.
pub struct Moment {
    world: World,
    colony: Colony,
    workers: Snapshot<Worker>,
    soldiers: Snapshot<Soldier>,
    buildings: Snapshot<Building>,
    arrows: Snapshot<Arrow>,
}

impl Game {
    pub fn new() -> Result<Self, BuildError> {
        let types = types();
        Ok(Self {
            world: World::new(),
            colony: Colony::default(),
            workers: Fsm::new(worker::chart(&types)?),
            soldiers: Fsm::new(soldier::chart(&types)?),
            buildings: Fsm::new(building::chart(&types)?),
            arrows: Fsm::new(arrow::chart(&types)?),
        })
    }

    pub fn step(&mut self) -> Result<(), Faults> {
        let Self { world, colony, workers, soldiers, buildings, arrows } = self;
        relay(world, [workers, soldiers, buildings, arrows]);
        workers.tick(world, colony, STEP)?;
        soldiers.tick(world, colony, STEP)?;
        buildings.tick(world, colony, STEP)?;
        arrows.tick(world, colony, STEP)
    }

    fn copier(&self) -> WorldCopier {
        (WorldCopier::new().machine(self.workers.chart()).machine(self.soldiers.chart()))
            .machine(self.buildings.chart())
            .machine(self.arrows.chart())
    }

    pub fn moment(&self) -> Result<Moment, PersistError> {
        Ok(Moment {
            world: self.copier().copy(&self.world)?,
            colony: self.colony.clone(),
            workers: self.workers.snapshot(&self.world)?,
            soldiers: self.soldiers.snapshot(&self.world)?,
            buildings: self.buildings.snapshot(&self.world)?,
            arrows: self.arrows.snapshot(&self.world)?,
        })
    }

    pub fn roll_back(&mut self, moment: &Moment) -> Result<(), PersistError> {
        self.world = self.copier().copy(&moment.world)?;
        self.colony.clone_from(&moment.colony);
        self.workers.restore(&mut self.world, &moment.workers)?;
        self.soldiers.restore(&mut self.world, &moment.soldiers)?;
        self.buildings.restore(&mut self.world, &moment.buildings)?;
        self.arrows.restore(&mut self.world, &moment.arrows)
    }

    pub fn save(&self) -> Result<String, Box<dyn Error>> {
        let Self { world, colony, workers, soldiers, buildings, arrows } = self;
        let save = self.copier().save(world, [workers, soldiers, buildings, arrows])?;
        Ok(serde_json::to_string(&(save, colony))?)
    }

    pub fn load(text: &str) -> Result<Self, Box<dyn Error>> {
        let (save, colony): (WorldSave, _) = serde_json::from_str(text)?;
        let mut game = Self { colony, ..Self::new()? };
        let copier = game.copier();
        let Self { world, workers, soldiers, buildings, arrows, .. } = &mut game;
        *world = copier.load(&save, [workers, soldiers, buildings, arrows])?;
        Ok(game)
    }
}
