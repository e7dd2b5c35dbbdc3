//! From an image to the state of a machine whose chart may have been edited since.
//!
//! Fitting trusts nothing in the image, and changes neither the machine nor the world.

mod agents;
mod mail;
mod pairing;
mod times;
mod waiting;

pub(super) use times::Timing;

use super::{
    PersistError,
    image::{self, Handle, Image, Outline, StateIndex},
    placed::Placed,
};
use crate::{
    base::{Clock, EdgeIx, Machine, Payloads, Slot, Start, StateIx},
    chart::{Shape, Way},
    hooks::Chart,
    mail::{InFlight, Message},
    store::{Entities, Request, Store},
};
use alloc::{collections::BTreeMap, format, string::String, vec::Vec};
use hecs::{Entity, World};
use pairing::Pairing;

type Checked<T = ()> = Result<T, PersistError>;

/// Turns an image's values into real ones.
pub(super) trait Values<V> {
    fn put(&mut self, value: &V, into: &mut Payloads) -> Checked<Slot>;

    /// The same for a message that waits. `spare` is scratch space.
    fn message(
        &mut self,
        value: &V,
        into: &mut InFlight,
        spare: &mut Payloads,
        shape: &Shape,
    ) -> Checked<Message> {
        let slot = self.put(value, spare)?;
        Ok(into.adopt(spare, slot, shape))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    /// No game code runs. States that must now be active simply are, and what cannot be is refused.
    Load,
    /// Hooks run before and after, so the active states stay as they are, with their data in the world.
    Swap,
}

/// A machine's state, ready to be put in place.
pub(super) struct Fitted<M> {
    pub store: Store,
    pub placed: Placed<M>,
    /// What the slots of `placed` refer to.
    pub values: Payloads,
    /// In a swap, the computed timeouts of active states that are still to be started, each
    /// with the age of its state.
    pub uncomputed: Vec<(Entity, EdgeIx, Clock)>,
}

/// How a chart differs from the one that an image was made with.
pub(super) struct Edits<'a> {
    shape: &'a Shape,
    outlines: &'a [Outline],
    /// For each state of the image. One that the chart lacks matters only if the image uses it.
    states: Vec<Option<(StateIx, Pairing)>>,
}

struct Fitter<'a, M, S> {
    edits: Edits<'a>,
    shape: &'a Shape,
    mode: Mode,
    world: &'a World,
    source: &'a mut S,
    out: Fitted<M>,
}

fn impossible<T>(reason: impl Into<String>) -> Checked<T> {
    Err(PersistError::Impossible(reason.into()))
}

pub(super) fn entity(handle: Handle) -> Checked<Entity> {
    Entity::from_bits(handle.0)
        .map_or_else(|| impossible(format!("{} is no entity handle", handle.0)), Ok)
}

/// The chart's states by stored name.
pub(super) fn stored_names(shape: &Shape) -> BTreeMap<&str, StateIx> {
    shape.all().skip(1).map(|state| (shape.stored_name(state), state)).collect()
}

impl<'a> Edits<'a> {
    pub fn new(shape: &'a Shape, outlines: &'a [Outline]) -> Self {
        let by_name = stored_names(shape);
        let states = outlines.iter().enumerate().map(|(at, old)| {
            let state = if at == 0 { StateIx::ROOT } else { *by_name.get(old.name.as_str())? };
            Some((state, Pairing::new(old, &Outline::of(shape, state))))
        });
        Self { shape, outlines, states: states.collect() }
    }

    /// The chart's state for one of the image, if it still has it.
    pub fn find(&self, index: StateIndex) -> Checked<Option<StateIx>> {
        match self.states.get(index as usize) {
            Some(found) => Ok(found.as_ref().map(|found| found.0)),
            None => impossible(format!("it has no name for state {index}")),
        }
    }

    fn require(&self, index: StateIndex) -> Checked<StateIx> {
        self.find(index)?
            .ok_or_else(|| PersistError::UnknownState(self.outlines[index as usize].name.clone()))
    }

    /// Those of the states that the chart still has, in order.
    fn survivors(&self, indices: &[StateIndex]) -> Checked<Vec<StateIx>> {
        let mut states: Vec<_> = indices
            .iter()
            .filter_map(|&index| self.find(index).transpose())
            .collect::<Checked<_>>()?;
        states.sort_unstable();
        states.dedup();
        Ok(states)
    }
}

pub(super) fn fit<M: Machine, V>(
    chart: &Chart<M>,
    world: &World,
    image: &Image<V>,
    source: &mut impl Values<V>,
    mode: Mode,
) -> Checked<Fitted<M>> {
    let (shape, now) = (&*chart.shape, Clock::from(image.clock));
    if now.nanos >= Clock::END || now.ticks >= Clock::END / 4 || image.dt.0 > now.nanos {
        return impossible("its clock is out of range");
    }
    let mut store = Store::new::<M>(&chart.shape, &chart.types);
    store
        .time
        .set(Clock { nanos: now.nanos - image.dt.0, ticks: now.ticks.saturating_sub(1) }, now);
    let edits = Edits::new(shape, &image.states);
    let may_wait = image.agents.iter().any(|agent| !agent.waiting.is_empty())
        || (mode == Mode::Load && edits.may_add_immediates());
    if may_wait && shape.extras_word.is_none() {
        // Nothing new will wait in this chart, but what is due another try needs a line until then.
        let layout =
            Shape { words: shape.words + 1, extras_word: Some(shape.words), ..Shape::default() };
        store.entities = Entities::new(&layout);
    }
    let values = Payloads::cloning(&chart.types);
    let out = Fitted { store, placed: Placed::default(), values, uncomputed: Vec::new() };
    let mut fitter = Fitter { edits, shape, mode, world, source, out };
    image.agents.iter().try_for_each(|agent| fitter.agent(agent))?;
    fitter.out.store.entities.shrink();
    image.starts.iter().try_for_each(|start| fitter.start(start))?;
    fitter.mail(&image.mail)?;
    for &(handle, request) in &image.requests {
        let (entity, way) = (entity(handle)?, fitter.way(request)?);
        fitter.out.store.requests.list.extend(way.map(|way| Request::of(shape, entity, way)));
    }
    Ok(fitter.out)
}

impl<M: Machine, S> Fitter<'_, M, S> {
    fn present(&self, handle: Handle) -> Checked<Entity> {
        let entity = entity(handle)?;
        self.world.contains(entity).then_some(entity).ok_or(PersistError::MissingEntity(entity))
    }

    fn declared(state: StateIx) -> Checked<StateIx> {
        state.declared().map_or_else(|| impossible("it takes the root for a state"), Ok)
    }

    /// `None` if the request can no longer apply.
    fn way(&self, request: image::Request) -> Checked<Option<Way>> {
        let from = request.from.map(|from| self.edits.find(from)).transpose()?;
        if from == Some(None) || (self.mode == Mode::Swap && self.edits.find(request.to)?.is_none())
        {
            return Ok(None);
        }
        let to = Self::declared(self.edits.require(request.to)?)?;
        let from = from.flatten();
        Ok(Some(from.map_or(Way::Force(to), |from| Way::Request { from, to })))
    }

    fn start<V>(&mut self, saved: &image::Start<V>) -> Checked
    where
        S: Values<V>,
    {
        let (shape, entity) = (self.shape, self.present(saved.entity)?);
        let state =
            saved.state.map(|state| Self::declared(self.edits.require(state)?)).transpose()?;
        let mut start = state.map_or_else(Start::default, |state| Start::at(shape.id(state)));
        start.with_data = saved.with_data;
        self.out.placed.starts.push((entity, start));
        for value in &saved.data {
            let slot = self.source.put(value, &mut self.out.values)?;
            let key = self.out.values.key(slot);
            let Some(owner) = shape.all().find(|&state| shape[state].data == Some(key)) else {
                return impossible(format!(
                    "entity {entity:?} is to start with data that no state owns"
                ));
            };
            self.out.placed.brought.push((entity, owner, slot));
        }
        Ok(())
    }
}
