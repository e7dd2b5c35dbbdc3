//! Saves: a machine's state by stable names, for any serde format.

mod format;
mod payloads;
mod v1;

pub use format::Save;
pub(super) use format::checksum;

use super::{
    PersistError,
    fit::{Fitted, Mode, fit},
    image::{Capture, Source},
    placed::Placed,
};
use crate::{
    base::{Agent, Machine, Payloads},
    chart::Done,
    fsm::Fsm,
    hooks::Chart,
    mail::{Mailbox, Order},
};
use core::any::TypeId;
use format::Body;
use hecs::World;
use payloads::Codecs;

impl<M: Machine> Fsm<M> {
    /// Writes down all that a [`snapshot`](Self::snapshot) holds, between two ticks.
    ///
    /// The chart must list its message and state data types as [`saved`](crate::Types::saved). A
    /// value that would not load equal is refused. Save the game's own components beside it with
    /// their handles, and leave out markers, agents and state data.
    pub fn save(&self, world: &World) -> Result<Save, PersistError> {
        let (Chart { shape, types, .. }, store) = (&self.chart, &self.engine.store);
        if self.engine.poisoned {
            return Err(PersistError::Poisoned);
        }
        let unlisted = self.unlisted_payloads(world, |id| {
            [TypeId::of::<Done>(), TypeId::of::<Order>()].contains(&id)
                || types.codecs.iter().any(|codec| codec.key.id == id)
        });
        if !unlisted.is_empty() {
            return Err(PersistError::NotSaved(unlisted));
        }
        let mut values = Payloads::default();
        let placed = Placed::of(&self.chart, world, store.entities.len(), &mut values);
        let running = store.entities.iter().filter(|row| world.satisfies::<&Agent<M>>(row.0));
        if running.count() != placed.ids.len() {
            return Err(PersistError::ForeignAgent);
        }
        let value = |source| {
            Codecs { shape, types }.encode(match source {
                Source::Queued(slot) => store.mail.queue.payloads.get(slot),
                Source::Delayed(slot) => store.mail.delayed.payloads.get(slot),
                Source::Waiting(message) => store.messages.get(message),
                Source::Suspended(slot) => store.suspended_data.get(slot),
                Source::Placed(slot) => values.get(slot),
            })
        };
        let body = Body::V2(Capture { shape, store, value }.image(&placed)?);
        Ok(Save { checksum: body.checksum(), body })
    }

    /// Replaces the machine's state with a save's, as [`restore`](Self::restore) does.
    ///
    /// Load the world first. The chart may have been edited since: the load is then right, or
    /// refused with the cause. After an error, the machine and the world are as they were.
    pub fn load(&mut self, world: &mut World, save: &Save) -> Result<(), PersistError> {
        let fitted = self.read_save(world, save)?;
        self.load_fitted(world, fitted)
    }

    /// The part of a load that can be refused. It changes nothing.
    pub(super) fn read_save(&self, world: &World, save: &Save) -> Result<Fitted<M>, PersistError> {
        let Chart { shape, types, .. } = &self.chart;
        let codecs = &mut Codecs { shape, types };
        let fitted = match &save.body {
            Body::V2(image) => fit(&self.chart, world, image, codecs, Mode::Load)?,
            Body::V1(body) => {
                let first_handle = Mailbox::new::<M>(shape, types).delayed.next_handle;
                fit(&self.chart, world, &body.migrate(shape, first_handle)?, codecs, Mode::Load)?
            }
        };
        // What is wrong says more than the checksum does, so that comes second.
        if save.checksum != save.body.checksum() {
            return Err(PersistError::Corrupted);
        }
        Ok(fitted)
    }

    pub(super) fn load_fitted(
        &mut self,
        world: &mut World,
        fitted: Fitted<M>,
    ) -> Result<(), PersistError> {
        self.install(world, fitted.store, &fitted.placed, fitted.values)?;
        self.engine.log.trace.rewind(0);
        Ok(())
    }
}
