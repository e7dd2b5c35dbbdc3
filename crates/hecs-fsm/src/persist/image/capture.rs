//! Making the image of a machine between two ticks.

use super::{
    Address, Agent, Delayed, Handle, Image, Mail, Outline, Pace, Push, Queued, Request, Start,
    State, StateIndex, Timer, Waiter, What, Wide,
};
use crate::{
    base::{self, Clock, Machine, Place, Slot, StateIx},
    chart::{SetId, Shape, Way},
    mail::{Class, Message},
    persist::{PersistError, placed::Placed},
    store::{self, Store, Times},
};
use alloc::{format, vec, vec::Vec};
use hecs::Entity;

/// Where a value lies.
#[derive(Clone, Copy)]
pub(crate) enum Source {
    Queued(Slot),
    Delayed(Slot),
    Waiting(Message),
    Suspended(Slot),
    /// Among the values that come with the [`Placed`].
    Placed(Slot),
}

pub(crate) struct Capture<'a, F> {
    pub shape: &'a Shape,
    pub store: &'a Store,
    /// Gives the form that a value takes in the image.
    pub value: F,
}

type Captured<T> = Result<T, PersistError>;

fn index(state: StateIx) -> StateIndex {
    state.0.into()
}

pub(in crate::persist) fn handle(entity: Entity) -> Handle {
    Wide(entity.to_bits().get())
}

fn request(way: Option<Way>) -> Captured<Request> {
    match way {
        Some(Way::Request { from, to }) => Ok(Request { from: Some(index(from)), to: index(to) }),
        Some(Way::Force(to)) => Ok(Request { from: None, to: index(to) }),
        // Conditions and systems have had their say, and no `Phase::Requests` has followed.
        _ => Err(PersistError::MidTick),
    }
}

impl<V, F: FnMut(Source) -> Captured<V>> Capture<'_, F> {
    /// An entity of the table for which `placed` has no agent is gone.
    pub(in crate::persist) fn image<M: Machine>(
        &mut self,

        placed: &Placed<M>,
    ) -> Captured<Image<V>> {
        let Self { shape, store, .. } = *self;
        if store.time.is_mid_tick {
            return Err(PersistError::MidTick);
        }
        let mut agents = vec![None; store.entities.places()];
        for (&id, agent) in placed.ids.iter().zip(&placed.agents) {
            let Some((_, place)) = store.entities.by_id(id) else {
                return Err(PersistError::ForeignAgent);
            };
            agents[place.index()] = Some(agent);
        }
        let mut rows: Vec<_> = store.entities.iter().collect();
        rows.sort_unstable_by_key(|row| row.0.id());

        let mut data = placed.data.clone();
        data.sort_unstable_by_key(|&(id, state, _)| (id, state));
        let agents = rows.into_iter().map(|(entity, place)| {
            let slot_of = |state| {
                let at =
                    data.binary_search_by_key(&(entity.id(), state), |found| (found.0, found.1));
                data[at.ok()?].2
            };
            self.agent(entity, place, agents[place.index()], slot_of)
        });
        let agents = agents.collect::<Captured<_>>()?;
        let requests = store.requests.list.iter().enumerate();
        let requests =
            requests.filter(|(at, asked)| !asked.is_void && !store.requests.is_stopped(*at));
        Ok(Image {
            clock: store.time.now.into(),
            dt: Wide(store.time.dt()),
            states: shape.all().map(|state| Outline::of(shape, state)).collect(),
            agents,
            starts: self.starts(placed)?,
            mail: self.mail()?,
            requests: requests
                .map(|(_, asked)| Ok((handle(asked.entity), request(asked.way)?)))
                .collect::<Captured<_>>()?,
        })
    }

    fn agent<M>(
        &mut self,
        entity: Entity,
        place: Place,
        agent: Option<&base::Agent<M>>,
        slot_of: impl Fn(StateIx) -> Option<Slot>,
    ) -> Captured<Agent<V>> {
        let Self { shape, store, .. } = *self;
        let (now, entities) = (store.time.now, &store.entities);
        let leaf_age = agent.map(|agent| agent.in_state_for(now)).unwrap_or_default();
        let mut active = Vec::with_capacity(store.active(place).len());
        for &state in store.active(place) {
            let times = entities.times(shape, place, state);
            let age = times.entered().map_or(leaf_age, |entered| now.since(entered));
            let owed = store.owed.get(&(place, state)).copied();
            let data = slot_of(state).map(Source::Placed);
            active.push(self.state(state, times.words, [now, age], owed, data)?);
        }
        // A root with no timeout keeps no time, and is at least as old as its child.
        if let ([root, child, ..], None) = (&mut active[..], shape[StateIx::ROOT].layout.entered) {
            root.age = child.age;
        }
        let mut owners: Vec<_> = shape.histories.iter().map(|history| history.owner).collect();
        owners.sort_unstable();
        owners.dedup();
        let histories = owners.into_iter().filter_map(|owner| {
            let inside = entities.remembered(shape, place, owner);
            (inside != SetId::EMPTY).then(|| (index(owner), self.indices(inside)))
        });
        let (histories, extras) = (histories.collect(), entities.extras(place));
        Ok(Agent {
            entity: handle(entity),
            is_gone: agent.is_none(),
            active,
            previous: agent.and_then(|agent| agent.previous_ix().declared()).map(index),
            histories,
            stack: extras
                .map_or(Ok(Vec::new()), |extras| self.stack(&extras.stack, agent.is_none()))?,
            waiting: extras.map_or(Ok(Vec::new()), |extras| self.waiting(&extras.waiting))?,
            pace: store.paces.get(&place).map(|&store::Pace { rate, before, now, remainders }| {
                Pace { millionths: rate, before: before.into(), now: now.into(), remainders }
            }),
        })
    }

    fn indices(&self, set: SetId) -> Vec<StateIndex> {
        self.store.sets[set].iter().copied().map(index).collect()
    }

    fn state(
        &mut self,
        state: StateIx,
        words: &[u64],
        [now, age]: [Clock; 2],
        owed: Option<i64>,
        data: Option<Source>,
    ) -> Captured<State<V>> {
        let (layout, times) = (&self.shape[state].layout, Times::new(self.shape, state, words));
        let deadlines = layout.timeouts.iter().map(|&edge| times.deadline(edge));
        let runs = layout.periodic.clone().map(|word| times.since_run(word, now));
        Ok(State {
            state: index(state),
            age: age.into(),
            gate: times.gate().map(Wide),
            timeouts: deadlines
                .map(|due| due.map_or(Timer::Fired, |due| Timer::Due(due.into())))
                .collect(),
            runs: runs.map(|(since, has_run)| (Wide(since), has_run)).collect(),
            owed: owed.map(Wide),
            data: data.map(&mut self.value).transpose()?,
        })
    }

    fn stack(&mut self, stack: &store::Stack, is_gone: bool) -> Captured<Vec<Push<V>>> {
        let mut with_words = stack.0.iter(self.shape);
        let pushes = stack.pushes().map(|push| {
            let states = with_words.by_ref().take(push.len()).map(|(kept, words)| {
                let times = [kept.at, kept.at.since(kept.entered)];
                let data = kept.data.filter(|_| !is_gone).map(Source::Suspended);
                self.state(kept.state, words, times, Some(kept.unrun), data)
            });
            let states = states.collect::<Captured<_>>()?;
            Ok(Push { at: push[0].at.into(), was_early: push[0].was_early, states })
        });
        pushes.collect()
    }

    fn waiting(&mut self, waiting: &store::Waiting) -> Captured<Vec<Waiter<V>>> {
        let mut waiters: Vec<_> = waiting.iter().collect();
        waiters.sort_unstable_by_key(|found| found.2.arrival);
        let waiters = waiters.into_iter().map(|(what, holder, waiter)| {
            let what = match (what, waiter.message) {
                (store::What::Mail { served, .. }, Some(message)) => What::Mail {
                    message: (self.value)(Source::Waiting(message))?,
                    served: self.indices(served),
                },
                (store::What::Way(Way::Edge(edge)), _) => {
                    let state = self.shape[edge].source;
                    let earlier = self.shape[state]
                        .layout
                        .timeouts
                        .iter()
                        .take_while(|&&other| other != edge);
                    What::Timeout { state: index(state), nth: earlier.count() as u32 }
                }
                (store::What::Way(way), _) => What::Request(request(Some(way))?),
                _ => What::Immediate,
            };
            Ok(Waiter { what, holder: holder.map(index) })
        });
        waiters.collect()
    }

    fn starts<M>(&mut self, placed: &Placed<M>) -> Captured<Vec<Start<V>>> {
        let (mut starts, mut brought) = (placed.starts.clone(), placed.brought.clone());
        starts.sort_unstable_by_key(|found| found.0.id());
        brought.sort_unstable_by_key(|&(entity, state, _)| (entity.id(), state));
        let mut brought = brought.into_iter().peekable();
        let starts = starts.into_iter().map(|(entity, start)| {
            let state = start.state.map(|state| self.shape.resolve(state)).transpose();
            let state = state.map_err(|fault| {
                PersistError::Impossible(format!("entity {entity:?} is to start, but {fault}"))
            })?;
            let mut data = Vec::new();
            while let Some((_, _, slot)) = brought.next_if(|found| found.0 == entity) {
                data.push((self.value)(Source::Placed(slot))?);
            }
            Ok(Start {
                entity: handle(entity),
                state: state.map(index),
                with_data: start.with_data,
                data,
            })
        });
        starts.collect()
    }

    /// Mail for a life that has ended is addressed to nobody, and will still be counted as dropped.
    fn mail(&mut self) -> Captured<Mail<V>> {
        let mail = &self.store.mail;
        let (mut queue, mut seen_queued) = (Vec::with_capacity(mail.queue.len()), 0);
        for (at, (_, class, slot)) in mail.queue.iter().enumerate() {
            let (target, number) = (handle(mail.queued_target(at)), mail.first + at as u64);
            let address = match class {
                Class::Normal => Address::Normal(target),
                Class::Urgent => Address::Urgent(target),
                Class::Broadcast(state) => Address::Broadcast(index(state)),
                Class::Order => Address::Order(target),
                Class::Gone => continue,
            };
            let message = (self.value)(Source::Queued(slot))?;
            let (is_early, after_ends) =
                (mail.early.contains(&number), mail.peers.queued.of(number));
            queue.push(Queued { address, is_early, after_ends, message });
            seen_queued += u32::from(number < mail.seen.queued);
        }
        let (mut delayed, mut bound) = (Vec::with_capacity(mail.delayed.len()), 0);
        for (at, entry) in mail.delayed.entries.iter().enumerate() {
            let Some(slot) = entry.slot else { continue };
            delayed.push(Delayed {
                handle: Wide(entry.handle.0),
                target: handle(mail.delayed_target(at)),
                deadline: entry.due.into(),
                is_early: entry.is_early,
                // What is bound is not relayed any more.
                after_ends: if at < mail.delayed.bound {
                    0
                } else {
                    mail.peers.delayed.of(entry.handle.0)
                },
                is_receipt: entry.is_receipt,
                message: (self.value)(Source::Delayed(slot))?,
            });
            bound += u32::from(at < mail.delayed.bound);
        }
        let (next_handle, seen_handle) = (Wide(mail.delayed.next_handle), Wide(mail.seen.delayed));
        let ends = mail.peers.ends.iter();
        let ends = ends.map(|(&entity, end)| (handle(entity), end.count, end.by_start)).collect();
        Ok(Mail { queue, delayed, next_handle, bound, seen_queued, seen_handle, ends })
    }
}
