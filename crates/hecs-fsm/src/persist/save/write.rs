//! From a snapshot's contents to the saved form. Equal machines give equal saves.

use super::{
    Codecs,
    format::{self, Address, Body, Payload, Span, StateIndex, reading},
};
use crate::{
    Agent, Clock, MailHandle, PersistError, StateId,
    chart::Shape,
    mail::{Letter, Payloads, Priority, Slot},
    persist::snapshot::{Contents, Owned},
    plan::{Question, SetId, Way},
    roster::{Kept, Waiting},
    time::Deadline,
};
use alloc::{collections::BTreeMap, format as text, vec::Vec};
use hecs::{Entity, World};

struct Writer<'a> {
    shape: &'a Shape,
    codecs: &'a Codecs,
    kept: &'a Owned,
    data: BTreeMap<(u32, StateId), Option<Slot>>,
}

fn index(state: StateId) -> StateIndex {
    state.0.into()
}

fn handle(entity: Entity) -> u64 {
    entity.to_bits().get()
}

fn absolute(deadline: Deadline) -> Span {
    Span::of(deadline.remaining(Clock::default()))
}

pub(super) fn body<M: crate::Machine>(
    codecs: &Codecs,
    world: &World,
    contents: &Contents<M>,
) -> Result<Body, PersistError> {
    let Contents { shape, kept, placed } = contents;
    let data = placed.data.iter().map(|&(id, state, slot)| ((id, state), slot)).collect();
    let writer = Writer { shape, codecs, kept, data };
    let mail = &kept.mail;

    let mut agents = placed.agents(&kept.roster)?;
    agents.sort_unstable_by_key(|found| found.0);
    let is_running = |entity| world.satisfies::<&Agent<M>>(entity);
    if !agents.iter().all(|found| is_running(found.0)) {
        return Err(PersistError::ForeignAgent);
    }
    let mut saved_starts = Vec::new();
    for &(entity, start) in &placed.starts {
        let state = start.state.map(|state| shape.resolve(state)).transpose();
        let state = state.map_err(|kind| {
            PersistError::Impossible(text!("entity {entity:?} is to start, but {kind}"))
        })?;
        saved_starts.push((handle(entity), state.map(index)));
    }
    saved_starts.sort_unstable();

    // Void mail keeps its place, since places decide where a long round is divided.
    let queue = mail.queue.envelopes.iter().enumerate().map(|(place, (target, priority, slot))| {
        let target = if mail.stops.voids(place, target) { Entity::DANGLING } else { target };
        let address = match priority {
            Priority::Normal => Address::Normal(handle(target)),
            Priority::Urgent => Address::Urgent(handle(target)),
            Priority::Broadcast(state) => Address::Broadcast(index(state)),
        };
        Ok((address, writer.payload(&mail.queue.payloads, slot)?))
    });
    // When mail for the despawned is swept is no part of the machine's state.
    let may_yet_start = |handle: MailHandle, target| {
        handle.0 >= mail.delayed.unchecked
            && world.contains(target)
            && !kept.roster.is_reused(target)
    };
    let delayed = mail
        .delayed
        .iter()
        .filter(|(entry, _)| is_running(entry.target) || may_yet_start(entry.handle, entry.target))
        .map(|(entry, slot)| {
            Ok(format::Delayed {
                handle: entry.handle.0,
                target: handle(entry.target),
                deadline: absolute(entry.due),
                message: writer.payload(&mail.delayed_payloads, slot)?,
            })
        });
    let requests = kept
        .requests
        .iter()
        .filter_map(|step| Some((handle(step.entity), writer.way(step.way?, None)?)));
    Ok(Body {
        clock: reading(kept.now),
        states: shape.ids().map(|state| shape.stored_name(state).into()).collect(),
        agents: agents
            .iter()
            .map(|(entity, agent)| writer.agent(*entity, agent))
            .collect::<Result<_, _>>()?,
        starts: saved_starts,
        queue: queue.collect::<Result<_, _>>()?,
        delayed: delayed.collect::<Result<_, _>>()?,
        next_handle: mail.delayed.next_handle,
        first_unchecked_handle: mail.delayed.unchecked,
        requests: requests.collect(),
    })
}

impl Writer<'_> {
    fn payload(&self, payloads: &Payloads, slot: Slot) -> Result<Payload, PersistError> {
        self.codecs.encode(self.shape, payloads.get(slot), payloads.key(slot).name)
    }

    fn agent<M>(&self, entity: Entity, agent: &Agent<M>) -> Result<format::Agent, PersistError> {
        let (shape, Owned { sets, roster, now, .. }) = (self.shape, self.kept);
        let active = sets.get(agent.active).ok_or(PersistError::ForeignAgent)?;
        let is_worth_saving =
            |&state: &StateId| state != StateId::ROOT || !shape[state].timeouts.is_empty();
        let active = active.iter().copied().filter(is_worth_saving).map(|state| {
            let timeouts = shape[state]
                .timeouts
                .iter()
                .map(|timeout| roster.deadline(entity, timeout.1).map(absolute));
            let data = self.data.get(&(entity.id(), state)).copied().flatten();
            self.state(state, roster.age(&shape[state], entity, agent, *now), timeouts, data)
        });
        let histories = shape
            .histories
            .iter()
            .map(|history| history.owner)
            .collect::<alloc::collections::BTreeSet<_>>();
        let histories = histories.into_iter().filter_map(|owner| {
            let remembered =
                roster.answer(shape, entity, Question::Remembered(shape[owner].history_word?));
            (remembered != SetId::EMPTY)
                .then(|| (index(owner), sets[remembered].iter().copied().map(index).collect()))
        });
        let extra = roster.extra(entity);
        let frames = extra.iter().flat_map(|extra| {
            extra.stack.frames().map(|frame| (frame.2, extra.stack.kept_by(frame.0)))
        });
        let stack = frames.map(|(states, kept)| {
            sets[states].iter().map(|&state| self.suspended(state, kept)).collect()
        });
        let waiting =
            extra.iter().flat_map(|extra| extra.line.iter()).map(|waiting| self.waiting(waiting));
        Ok(format::Agent {
            entity: handle(entity),
            active: active.collect::<Result<_, _>>()?,
            previous: agent.previous().map(index),
            histories: histories.collect(),
            stack: stack.collect::<Result<_, _>>()?,
            waiting: waiting.collect::<Result<_, _>>()?,
        })
    }

    fn state(
        &self,
        state: StateId,
        age: Clock,
        timeouts: impl Iterator<Item = Option<Span>>,
        data: Option<Slot>,
    ) -> Result<format::State, PersistError> {
        let data = data.map(|slot| self.payload(&self.kept.cargo, slot)).transpose()?;
        Ok(format::State {
            state: index(state),
            age: reading(age),
            timeouts: timeouts.collect(),
            data,
        })
    }

    fn suspended(&self, state: StateId, kept: &[Kept]) -> Result<format::State, PersistError> {
        let (mut age, mut data) = (Clock::default(), None);
        for kept in kept {
            match *kept {
                Kept::Age(of, kept) if of == state => age = kept,
                Kept::Data(of, slot) if of == state => data = Some(slot),
                _ => {}
            }
        }
        let left = |edge| {
            kept.iter().find_map(|kept| match *kept {
                Kept::Timeout(of, left) if of == edge => Some(Span::of(left)),
                _ => None,
            })
        };
        self.state(
            state,
            age,
            self.shape[state].timeouts.iter().map(|timeout| left(timeout.0)),
            data,
        )
    }

    fn waiting(&self, waiting: &Waiting) -> Result<format::Waiting, PersistError> {
        let letters = &self.kept.letters;
        let message = waiting.letter.map(|letter| {
            self.codecs.encode(self.shape, letters.get(letter), letters.name(letter))
        });
        let way = waiting.way.and_then(|way| self.way(way, waiting.letter));
        Ok(format::Waiting { way, message: message.transpose()?, raised: waiting.raised })
    }

    /// `None` for the ways that never outlast a tick.
    fn way(&self, way: Way, letter: Option<Letter>) -> Option<format::Way> {
        let shape = self.shape;
        match way {
            Way::Edge(edge) | Way::Computed(edge, _) => {
                let trigger = |edge: crate::EdgeId| {
                    format::Trigger::of(shape[edge].trigger, letter.map(|letter| letter.kind()))
                };
                let state = shape[edge].source;
                let to = if let Way::Computed(_, to) = way { Some(index(to)) } else { None };
                let nth = shape[state]
                    .edges
                    .iter()
                    .filter(|&&other| other < edge && trigger(other) == trigger(edge))
                    .count();
                Some(format::Way::Edge {
                    state: index(state),
                    trigger: trigger(edge)?,
                    nth: nth as u32,
                    to,
                })
            }
            Way::Request { from, to } => {
                Some(format::Way::Request { from: index(from), to: index(to) })
            }
            Way::Force(to) => Some(format::Way::Force(index(to))),
            Way::Start(_) | Way::Stop | Way::Unwind(_) => None,
        }
    }
}
