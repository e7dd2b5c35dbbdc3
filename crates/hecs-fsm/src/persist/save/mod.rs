//! Saves: a machine's state by stable names, for any serde format.

mod codecs;
mod complete;
mod format;
mod read;
mod write;

pub use format::Save;

pub(crate) use codecs::Codecs;

use super::PersistError;
use crate::{Fsm, Machine};
use hecs::World;

impl<M: Machine> Fsm<M> {
    /// Writes down all that a [`snapshot`](Self::snapshot) holds, between two ticks.
    ///
    /// The chart must list its message and state data types as [`saved`](crate::ChartBuilder::saved).
    /// Save the game's own components beside it with their handles, and leave out markers, agents
    /// and state data.
    pub fn save(&self, world: &World) -> Result<Save, PersistError> {
        let codecs = &self.chart.registry.codecs;
        if let Some(key) =
            self.chart.shape.payload_types().find(|key| codecs.name_of(key.id).is_none())
        {
            return Err(PersistError::NotSaved(key.name));
        }
        let snapshot = self.snapshot(world).map_err(|error| match error {
            PersistError::NotCloneable(name) => PersistError::NotSaved(name),
            other => other,
        })?;
        if self.engine.mail.mid_tick {
            return Err(PersistError::MidTick);
        }
        write::body(codecs, world, &snapshot.0).map(Save::new)
    }

    /// Replaces the machine's state with a save's, as [`restore`](Self::restore) does.
    ///
    /// Load the world first. The chart may have gained, reordered or renamed states since.
    /// After an error, the machine and the world are as they were.
    pub fn load(&mut self, world: &mut World, save: &Save) -> Result<(), PersistError> {
        // What is wrong says more than the checksum does, so that comes second.
        let contents = read::contents(&self.chart, world, &save.body)?;
        if save.checksum != save.body.checksum() {
            return Err(PersistError::Corrupted);
        }
        self.install(world, contents.kept, &contents.placed)?;
        self.engine.trace.rewind(0);
        Ok(())
    }
}
