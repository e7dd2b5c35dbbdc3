//! Feeds a scene's mail to one implementation of the cycle.

use anyhow::{Context, Result};

use super::body::{Position, Stamina};
use super::{Scene, Script, State};
use crate::race::{self, Contender};

/// One implementation of the cycle.
pub trait Cycle: Sized + 'static {
    /// How it refers to an entity.
    type Handle: Copy;

    /// Spawns the scene's crowd, and returns its handles in order.
    fn spawn(scene: &Scene) -> Result<(Self, Vec<Self::Handle>)>;

    /// Moves each of `recipients` to its next state, then runs every entity's state.
    fn frame(&mut self, recipients: &[Self::Handle]) -> Result<()>;

    /// Everything about one entity that frames change.
    fn read(&mut self, entity: Self::Handle) -> Result<(State, Position, Stamina)>;
}

/// Makes a contender of `C`.
pub fn drive<C: Cycle>(scene: &Scene) -> Result<Box<dyn Contender>> {
    let (cycle, handles) = C::spawn(scene)?;
    Ok(Box::new(Driver { cycle, handles, script: Script::new(scene), mail: Vec::new(), played: 0 }))
}

struct Driver<C: Cycle> {
    cycle: C,
    handles: Vec<C::Handle>,
    script: Script,
    mail: Vec<Vec<C::Handle>>,
    played: usize,
}

impl<C: Cycle> Contender for Driver<C> {
    fn prepare(&mut self, frames: usize) {
        self.mail = (0..frames).map(|_| self.script.next_frame(&self.handles)).collect();
        self.played = 0;
    }

    fn frame(&mut self) -> Result<()> {
        let recipients = self.mail.get(self.played).context("unprepared frame")?;
        self.played += 1;
        self.cycle.frame(recipients)
    }

    fn checksum(&mut self) -> Result<u64> {
        race::checksum(self.handles.iter().map(|&entity| {
            let (state, Position(at), Stamina(stamina)) = self.cycle.read(entity)?;
            Ok((state, [at.x, at.y, stamina].map(f32::to_bits)))
        }))
    }
}
