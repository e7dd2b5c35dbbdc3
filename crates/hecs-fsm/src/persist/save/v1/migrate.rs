//! From format version 1 to an image.
//!
//! Version 1 says nothing of its chart but the names of the states, so the outlines are those of the
//! chart that loads it.

use super::{
    Address, Agent, Body, Payload, Reading, Span, State, StateIndex, Trigger, Waiting, Way,
};
use crate::{
    base::{Clock, Deadline, Delay, StateIx},
    chart::Shape,
    persist::{
        PersistError,
        fit::stored_names,
        image::{self, Image, Outline, Timer, Wide},
    },
};
use alloc::{vec, vec::Vec};

/// A state that a late timeout led to had its deadlines this much earlier than its age suggests: by
/// up to a slow frame as a rule, and never by more than the second figure.
const LATENESS: [u64; 2] = [250_000_000, u32::MAX as u64];

type Migrated<T> = Result<T, PersistError>;

struct Migration<'a> {
    outlines: &'a [Outline],
    now: Clock,
}

fn clock((nanos, ticks): Reading) -> Clock {
    Clock { nanos, ticks }
}

fn span(span: Span) -> image::Span {
    match span {
        Span::Nanos(nanos) => image::Span::Nanos(Wide(nanos)),
        Span::Ticks(ticks) => image::Span::Ticks(Wide(ticks)),
    }
}

fn request(way: Way) -> Option<image::Request> {
    match way {
        Way::Request { from, to } => Some(image::Request { from: Some(from), to }),
        Way::Force(to) => Some(image::Request { from: None, to }),
        Way::Edge { .. } => None,
    }
}

impl Body {
    /// Its handles stay valid. Those given out from now on begin at `first_handle`, as the machine's
    /// own do.
    pub(in crate::persist) fn migrate(
        &self,
        shape: &Shape,
        first_handle: u64,
    ) -> Migrated<Image<&Payload>> {
        let by_name = stored_names(shape);
        let outlines = self.states.iter().enumerate().map(|(at, name)| {
            let state =
                if at == 0 { Some(StateIx::ROOT) } else { by_name.get(name.as_str()).copied() };
            let outline = state.map(|state| Outline::of(shape, state)).unwrap_or_default();
            Outline { name: name.clone(), ..outline }
        });
        let outlines: Vec<_> = outlines.collect();
        let migration = Migration { outlines: &outlines, now: clock(self.clock) };
        let agents =
            self.agents.iter().map(|agent| migration.agent(agent)).collect::<Migrated<_>>()?;
        let starts = self.starts.iter().map(|&(entity, state)| image::Start {
            entity: Wide(entity),
            state,
            with_data: false,
            data: Vec::new(),
        });
        let requests =
            self.requests.iter().filter_map(|&(entity, way)| Some((Wide(entity), request(way)?)));
        Ok(Image {
            clock: migration.now.into(),
            dt: Wide(0),
            agents,
            starts: starts.collect(),
            mail: self.mail(first_handle),
            requests: requests.collect(),
            states: outlines,
        })
    }

    fn mail(&self, first_handle: u64) -> image::Mail<&Payload> {
        let queue = self.queue.iter().map(|(address, message)| {
            let address = match *address {
                Address::Normal(target) => image::Address::Normal(Wide(target)),
                Address::Urgent(target) => image::Address::Urgent(Wide(target)),
                Address::Broadcast(state) => image::Address::Broadcast(state),
            };
            image::Queued { address, is_early: false, after_ends: 0, message }
        });
        let delayed = self.delayed.iter().map(|delayed| image::Delayed {
            handle: Wide(delayed.handle),
            target: Wide(delayed.target),
            deadline: span(delayed.deadline),
            is_early: false,
            after_ends: 0,
            is_receipt: false,
            message: &delayed.message,
        });
        let bound =
            self.delayed.iter().take_while(|delayed| delayed.handle < self.first_unchecked_handle);
        image::Mail {
            queue: queue.collect(),
            delayed: delayed.collect(),
            next_handle: Wide(self.next_handle.max(first_handle)),
            bound: bound.count() as u32,
            seen_queued: 0,
            seen_handle: Wide(self.first_unchecked_handle),
            ends: Vec::new(),
        }
    }
}

impl Migration<'_> {
    fn agent<'s>(&self, saved: &'s Agent) -> Migrated<image::Agent<&'s Payload>> {
        let active = saved.active.iter().map(|state| {
            // A held timeout had fired. Due again, it is held again.
            let is_held = |nth| {
                saved.waiting.iter().any(|waiting| match waiting.way {
                    Some(Way::Edge {
                        state: source, trigger: Trigger::Timeout, nth: held, ..
                    }) => (source, held as usize) == (state.state, nth),
                    _ => false,
                })
            };
            self.state(state, Clock::default(), is_held)
        });
        let mut active = active.collect::<Migrated<Vec<_>>>()?;
        // The root was left out unless it had timeouts.
        if let Some(first) = saved.active.first().filter(|first| first.state != 0) {
            let timeouts = self.timers(0, &[], clock(first.age), |_| false)?;
            active.insert(0, image::State { state: 0, timeouts, data: None, ..active[0].clone() });
        }
        let stack = saved.stack.iter().map(|states| {
            let states = states.iter().map(|state| self.state(state, self.now, |_| false));
            Ok(image::Push {
                at: self.now.into(),
                was_early: false,
                states: states.collect::<Migrated<_>>()?,
            })
        });
        Ok(image::Agent {
            entity: Wide(saved.entity),
            is_gone: false,
            active,
            previous: saved.previous,
            histories: saved.histories.clone(),
            stack: stack.collect::<Migrated<_>>()?,
            waiting: saved.waiting.iter().filter_map(waiter).collect(),
            pace: None,
        })
    }

    /// Its timeouts count from `origin`.
    fn state<'s>(
        &self,
        saved: &'s State,
        origin: Clock,
        is_held: impl Fn(usize) -> bool,
    ) -> Migrated<image::State<&'s Payload>> {
        let deadlines = saved
            .timeouts
            .iter()
            .map(|left| left.map(|left| Deadline::after(origin, span(left).into())));
        Ok(image::State {
            state: saved.state,
            age: clock(saved.age).into(),
            gate: None,
            timeouts: self.timers(
                saved.state,
                &deadlines.collect::<Vec<_>>(),
                clock(saved.age),
                is_held,
            )?,
            runs: Vec::new(),
            owed: None,
            data: saved.data.as_ref(),
        })
    }

    /// Gives each fixed timeout the deadline that its delay explains, and the computed ones the rest.
    fn timers(
        &self,
        state: StateIndex,
        saved: &[Option<Deadline>],
        age: Clock,
        is_held: impl Fn(usize) -> bool,
    ) -> Migrated<Vec<Timer>> {
        let Some(outline) = self.outlines.get(state as usize) else { return Ok(Vec::new()) };
        let expected = outline
            .timeouts
            .iter()
            .map(|timeout| Some(Deadline::after_entry(self.now, age, timeout.delay?.into())));
        let expected: Vec<_> = expected.collect();
        let (mut unclaimed, mut origins) =
            ((0..saved.len()).collect::<Vec<_>>(), vec![None; expected.len()]);
        // The root's age was its leaf's, which bounds its deadlines and does not explain them.
        let is_possible = |(due, saved): (&Option<Deadline>, &Option<Deadline>)| {
            due.zip(*saved)
                .is_none_or(|(due, saved)| due.in_ticks() == saved.in_ticks() && saved <= due)
        };
        if state == 0
            && saved.len() == expected.len()
            && expected.iter().zip(saved).all(is_possible)
        {
            origins = unclaimed.drain(..).map(Some).collect();
        }
        for slack in [0, LATENESS[usize::from(saved.len() == expected.len())]] {
            for (origin, due) in origins.iter_mut().zip(&expected) {
                let Some(due) = due.filter(|_| origin.is_none()) else { continue };
                let misses =
                    unclaimed.iter().filter_map(|&old| Some((self.miss(due, saved[old])?, old)));
                *origin = misses.filter(|found| found.0 <= slack).min().map(|found| found.1);
                unclaimed.retain(|&old| Some(old) != *origin);
            }
        }
        let unclear = |reason| Err(PersistError::Timeout { state: outline.name.clone(), reason });
        let computed: Vec<_> = (0..expected.len())
            .filter(|&at| expected[at].is_none() && origins[at].is_none())
            .collect();
        if computed.len() == unclaimed.len() {
            computed.iter().zip(unclaimed).for_each(|(&at, old)| origins[at] = Some(old));
        } else if !computed.is_empty() {
            return unclear(
                "a save of format version 1 does not say which deadline is a computed one's",
            );
        } else if origins.contains(&None) && unclaimed.iter().any(|&old| saved[old].is_none()) {
            return unclear("a save of format version 1 does not say which one has fired");
        }
        let at_once = Deadline::after(self.now, Delay::Ticks(0));
        let deadlines = origins.into_iter().zip(expected).map(|(origin, expected)| match origin {
            Some(old) => saved[old].or(is_held(old).then_some(at_once)),
            None => expected,
        });
        Ok(deadlines.map(|due| due.map_or(Timer::Fired, |due| Timer::Due(due.into()))).collect())
    }

    /// How much earlier than `expected` a saved timeout is due or has fired, if it can be that one.
    fn miss(&self, expected: Deadline, saved: Option<Deadline>) -> Option<u64> {
        let miss = match saved {
            Some(saved) if saved.in_ticks() != expected.in_ticks() => return None,
            Some(saved) => expected.at().checked_sub(saved.at())?,
            None => expected.remaining(self.now).amount(),
        };
        (miss == 0 || !expected.in_ticks()).then_some(miss)
    }
}

/// What was held is tried again in the next tick, and finds its holder then.
fn waiter(saved: &Waiting) -> Option<image::Waiter<&Payload>> {
    let what = match (&saved.message, saved.way) {
        (Some(message), _) => image::What::Mail { message, served: Vec::new() },
        (None, Some(Way::Edge { trigger: Trigger::Immediate, .. })) => image::What::Immediate,
        (None, way) => image::What::Request(request(way?)?),
    };
    Some(image::Waiter { what, holder: saved.way.map(|_| 0) })
}
