//! Carrying messages and state data from one chart's store to another's, without cloning them.

use super::namesakes::Namesakes;
use crate::{
    base::{Machine, Payloads, Slot, StateIx, Unknown},
    chart::{Done, Shape},
    fsm::Fsm,
    hooks::Chart,
    mail::{InFlight, Message},
    persist::{
        PersistError,
        fit::{Fitted, Mode, Values, fit},
        image::{Capture, Image, Source},
        placed::Placed,
        snapshot::Contents,
    },
    store::Store,
};
use alloc::collections::BTreeMap;
use hecs::World;

struct Carrier<'a> {
    names: &'a Namesakes<'a>,
    store: &'a mut Store,
    placed: Payloads,
    /// The payloads that several entities wait with, and have been carried for the first of them.
    shared: BTreeMap<Message, Message>,
}

impl Values<Source> for Carrier<'_> {
    fn put(&mut self, source: &Source, into: &mut Payloads) -> Result<Slot, PersistError> {
        let Store { mail, messages, suspended_data, .. } = self.store;
        let slot = match *source {
            Source::Queued(slot) => mail.queue.payloads.move_to(slot, into),
            Source::Delayed(slot) => mail.delayed.payloads.move_to(slot, into),
            Source::Waiting(message) => messages.seize(message, into),
            Source::Suspended(slot) => suspended_data.move_to(slot, into),
            Source::Placed(slot) => self.placed.move_to(slot, into),
        };
        Ok(match into.take(slot).map(|Done(state)| self.names.id(state)) {
            Some(Some(state)) => into.push(Done(state)),
            Some(None) => into.push(Unknown),
            None => slot,
        })
    }

    fn message(
        &mut self,
        source: &Source,
        into: &mut InFlight,
        spare: &mut Payloads,
        shape: &Shape,
    ) -> Result<Message, PersistError> {
        let shared = match *source {
            Source::Waiting(old) if self.store.messages.is_shared(old) => Some(old),
            _ => None,
        };
        if let Some(message) = shared.and_then(|old| self.shared.get_mut(&old)) {
            return Ok(into.share(message));
        }
        let slot = self.put(source, spare)?;
        let message = into.adopt(spare, slot, shape);
        self.shared.extend(shared.map(|old| (old, message)));
        Ok(message)
    }
}

/// An image whose values stay where they are.
pub(super) fn image<M: Machine>(
    shape: &Shape,
    store: &Store,
    placed: &Placed<M>,
) -> Result<Image<Source>, PersistError> {
    Capture { shape, store, value: Ok }.image(placed)
}

/// Fits the image of `store` to `chart`, and takes the values out of `store` and `placed`.
pub(super) fn carry<M: Machine>(
    (chart, names): (&Chart<M>, &Namesakes<'_>),
    world: &World,
    image: &Image<Source>,
    (store, placed): (&mut Store, Payloads),
    mode: Mode,
) -> Result<Fitted<M>, PersistError> {
    fit(chart, world, image, &mut Carrier { names, store, placed, shared: BTreeMap::new() }, mode)
}

impl<M: Machine> Fsm<M> {
    /// Fits a snapshot of an earlier chart to this one, as a load would.
    pub(in crate::persist) fn refit(
        &self,
        world: &World,
        contents: &Contents<M>,
    ) -> Result<Fitted<M>, PersistError> {
        let Contents { shape, store, placed, values } = contents;
        let names = Namesakes::new(shape, &self.chart.shape);
        // A copy of the world from then has the old markers, which this chart could not take off.
        let is_relabelled = |&state: &StateIx| {
            let marker = shape[state].marker;
            marker.is_some()
                && names.find(state).is_some_and(|found| names.new[found].marker != marker)
        };
        if store.entities.iter().any(|(_, place)| store.active(place).iter().any(is_relabelled)) {
            return Err(PersistError::OtherChart);
        }
        let image = image(shape, store, placed)?;
        carry(
            (&self.chart, &names),
            world,
            &image,
            (&mut store.clone(), values.clone()),
            Mode::Load,
        )
    }
}
