//! From the saved form to a snapshot's contents, trusting nothing and changing nothing.

use super::{
    Codecs,
    complete::complete,
    format::{self, Address, Body, Handle, Reading, StateIndex},
};
use crate::{
    Agent, Chart, Clock, Delay, EdgeId, Machine, MailHandle, Mailbox, PersistError, Start, StateId,
    chart::{Motion, Shape, Trigger},
    mail::{Kind, Letters, Payloads, Priority, Slot},
    persist::snapshot::{Contents, Owned, Placed},
    plan::{Sets, Way},
    roster::{Kept, Roster, Waiting},
    run::{Backlog, Step},
    time::Deadline,
};
use alloc::{collections::BTreeMap, format as text, string::String, vec, vec::Vec};
use hecs::{Entity, World};

type Checked<T = ()> = Result<T, PersistError>;

fn impossible<T>(reason: impl Into<String>) -> Checked<T> {
    Err(PersistError::Impossible(reason.into()))
}

fn entity(handle: Handle) -> Checked<Entity> {
    Entity::from_bits(handle).map_or_else(|| impossible(text!("{handle} is no entity handle")), Ok)
}

fn clock((nanos, ticks): Reading) -> Clock {
    Clock { nanos, ticks }
}

/// One state of a completed set, fitted to the chart.
struct Fitted {
    state: StateId,
    age: Clock,
    /// Each running timeout's edge and word, with its span as saved.
    timeouts: Vec<(EdgeId, usize, Delay)>,
    data: Option<Slot>,
}

struct Reader<'a, M> {
    shape: &'a Shape,
    codecs: &'a Codecs,
    world: &'a World,
    /// A name that the chart lacks is an error only if the save uses it.
    states: Vec<Result<StateId, &'a str>>,
    out: Contents<M>,
    decoded: Payloads,
}

pub(super) fn contents<M: Machine>(
    chart: &Chart<M>,
    world: &World,
    body: &Body,
) -> Checked<Contents<M>> {
    let shape = &chart.shape;
    let now = clock(body.clock);
    if now.nanos >= Clock::END || now.ticks >= Clock::END / 2 || body.next_handle >= Clock::END {
        return impossible("its clock or its count of delayed mail is out of range");
    }
    let by_name: BTreeMap<_, _> =
        shape.ids().map(|state| (shape.stored_name(state), state)).collect();
    let mut states: Vec<_> = body
        .states
        .iter()
        .map(|name| by_name.get(name.as_str()).copied().ok_or(name.as_str()))
        .collect();
    states.iter_mut().take(1).for_each(|root| *root = Ok(StateId::ROOT));
    let kept = Owned {
        now,
        before: now,
        sets: Sets::default(),
        roster: Roster::new(shape),
        letters: Letters::default(),
        mail: Mailbox::new(shape.clone()),
        cargo: Payloads::default(),
        requests: Backlog::default(),
    };
    let placed =
        Placed { ids: Vec::new(), agents: Vec::new(), starts: Vec::new(), data: Vec::new() };
    let out = Contents { shape: shape.clone(), kept, placed };
    let mut reader = Reader {
        shape,
        codecs: &chart.registry.codecs,
        world,
        states,
        out,
        decoded: Payloads::default(),
    };

    body.agents.iter().try_for_each(|agent| reader.agent(agent))?;
    for &(handle, state) in &body.starts {
        let start = state
            .map(|state| reader.declared(state))
            .transpose()?
            .map_or_else(Start::default, Start::at);
        reader.out.placed.starts.push((reader.present(handle)?, start));
    }
    reader.mail(body)?;
    for &(handle, way) in &body.requests {
        let way = reader.way(way, None)?;
        if way.edge().is_some() {
            return impossible("it requests an edge");
        }
        reader.out.kept.requests.push(Step::by_way(entity(handle)?, way, way.cause(shape)));
    }
    Ok(reader.out)
}

impl<M> Reader<'_, M> {
    fn state(&self, index: StateIndex) -> Checked<StateId> {
        match self.states.get(index as usize) {
            Some(state) => state.map_err(|name| PersistError::UnknownState(name.into())),
            None => impossible(text!("it has no name for state {index}")),
        }
    }

    fn declared(&self, index: StateIndex) -> Checked<StateId> {
        self.state(index)?
            .declared()
            .map_or_else(|| impossible("it takes the root for a state"), Ok)
    }

    /// Memory is set aside by entity id, so only ids that the world has may get that far.
    fn present(&self, handle: Handle) -> Checked<Entity> {
        let entity = entity(handle)?;
        if self.world.contains(entity) {
            Ok(entity)
        } else {
            Err(PersistError::MissingEntity(entity))
        }
    }

    fn agent(&mut self, saved: &format::Agent) -> Checked {
        let (shape, now) = (self.shape, self.out.kept.now);
        let entity = self.present(saved.entity)?;
        if self.out.kept.roster.seats(entity) {
            return impossible(text!("it lists entity {entity:?} twice"));
        }
        self.out.kept.roster.seat(entity);
        let mut agent = Agent::new(now);
        agent.previous = saved.previous.map_or(Ok(StateId::ROOT), |state| self.declared(state))?;

        let mut active = Vec::new();
        for Fitted { state, age, timeouts, data } in self.fit(None, &saved.active, now)? {
            let roster = &mut self.out.kept.roster;
            if !roster.set_entered(&shape[state], entity, now.minus(age)) {
                (agent.state, agent.entered) = (state, now.minus(age));
            }
            for (_, word, deadline) in timeouts {
                roster.arm(entity, word, Deadline::after(Clock::default(), deadline));
            }
            self.out.placed.data.extend(shape.owns_data(state).then_some((
                entity.id(),
                state,
                data,
            )));
            active.push(state);
        }
        agent.active = self.out.kept.sets.intern(&active);
        self.out.placed.ids.push(entity.id());
        self.out.placed.agents.push(agent);

        for (owner, remembered) in &saved.histories {
            let owner = self.state(*owner)?;
            let named =
                remembered.iter().map(|&state| self.state(state)).collect::<Checked<Vec<_>>>()?;
            let remembered = self.out.kept.sets.intern(&complete(shape, owner, &named)?);
            if let Some(word) = shape[owner].history_word {
                self.out.kept.roster.remember(entity, word, remembered);
            }
        }
        self.stack(entity, &saved.stack, active)?;
        saved.waiting.iter().try_for_each(|waiting| self.waiting(entity, waiting))
    }

    /// Completes the states inside `scope`, or with none the root and all inside it.
    /// A timeout that the save does not know of starts at `origin`.
    fn fit(
        &mut self,
        scope: Option<StateId>,
        saved: &[format::State],
        origin: Clock,
    ) -> Checked<Vec<Fitted>> {
        let shape = self.shape;
        let named =
            saved.iter().map(|saved| self.state(saved.state)).collect::<Checked<Vec<_>>>()?;
        let inside: Vec<_> = named.iter().filter_map(|state| state.declared()).collect();
        let mut states = complete(shape, scope.unwrap_or(StateId::ROOT), &inside)?;
        if scope.is_none() {
            states.insert(0, StateId::ROOT);
        }
        if named.iter().enumerate().any(|(place, state)| named[..place].contains(state)) {
            return impossible("it lists a state twice for one entity");
        }
        let fit = |state: StateId| {
            let name = &shape[state].name;
            let saved = named.iter().position(|&named| named == state).map(|place| &saved[place]);
            let mut timeouts = Vec::new();
            for (nth, &(edge, word)) in shape[state].timeouts.iter().enumerate() {
                let span =
                    match (saved.and_then(|saved| saved.timeouts.get(nth)), shape[edge].trigger) {
                        (Some(span), _) => span.map(format::Span::delay),
                        (None, Trigger::Timeout(Some(delay))) => {
                            Some(Deadline::after(origin, delay).remaining(Clock::default()))
                        }
                        (None, _) => {
                            return impossible(text!(
                                "{name} has a computed timeout that the save lacks"
                            ));
                        }
                    };
                timeouts.extend(span.map(|span| (edge, word, span)));
            }
            let cargo = &mut self.out.kept.cargo;
            let data = saved
                .and_then(|saved| saved.data.as_ref())
                .map(|data| self.codecs.decode(shape, data, cargo))
                .transpose()?;
            let owned = shape[state].marker.and_then(|marker| marker.data).map(|data| data.key);
            // Data that failed to build is absent from a save that lists its state, and stays so.
            if data.map_or(saved.is_none() && owned.is_some(), |slot| {
                Some(cargo.key(slot).id) != owned.map(|key| key.id)
            }) {
                return impossible(text!("its data for {name} is not what that state owns"));
            }
            Ok(Fitted {
                state,
                age: saved.map_or(Clock::default(), |saved| clock(saved.age)),
                timeouts,
                data,
            })
        };
        states.into_iter().map(fit).collect()
    }

    fn stack(
        &mut self,
        entity: Entity,
        frames: &[Vec<format::State>],
        mut active: Vec<StateId>,
    ) -> Checked {
        let shape = self.shape;
        let mut stack = Vec::new();
        // From the top down, each push must lie in a state that undoing the later ones leaves active.
        for frame in frames.iter().rev() {
            let named = frame
                .iter()
                .map(|saved| self.declared(saved.state))
                .collect::<Checked<Vec<_>>>()?;
            let encloses_all =
                |scope: &StateId| named.iter().all(|&state| shape.encloses(*scope, state));
            let around = named
                .first()
                .into_iter()
                .flat_map(|&first| shape.lineage(first))
                .filter(encloses_all);
            let scope =
                around.into_iter().find(|scope| active.contains(scope)).unwrap_or(StateId::ROOT);
            let fitted = self.fit(Some(scope), frame, Clock::default())?;
            let states: Vec<_> = fitted.iter().map(|fitted| fitted.state).collect();
            active.retain(|&state| !shape.encloses(scope, state));
            active.extend(&states);
            let mut kept = vec![Kept::Frame { scope, states: self.out.kept.sets.intern(&states) }];
            for Fitted { state, age, timeouts, data } in fitted {
                kept.push(Kept::Age(state, age));
                kept.extend(timeouts.into_iter().map(|(edge, _, left)| Kept::Timeout(edge, left)));
                kept.extend(data.map(|slot| Kept::Data(state, slot)));
            }
            stack.push(kept);
        }
        match self.out.kept.roster.extra_mut(entity) {
            Some(extra) => extra.stack.0.extend(stack.into_iter().rev().flatten()),
            None if stack.is_empty() => {}
            None => return impossible("it has suspended states, and the chart never pushes"),
        }
        Ok(())
    }

    fn waiting(&mut self, entity: Entity, saved: &format::Waiting) -> Checked {
        let slot = saved
            .message
            .as_ref()
            .map(|message| self.codecs.decode(self.shape, message, &mut self.decoded))
            .transpose()?;
        let letter =
            slot.map(|slot| self.out.kept.letters.adopt(&mut self.decoded, slot, self.shape));
        let way =
            saved.way.map(|way| self.way(way, letter.map(|letter| letter.kind()))).transpose()?;
        let roster = &mut self.out.kept.roster;
        roster.holding.extend(way.map(|_| entity));
        match roster.extra_mut(entity) {
            _ if way.is_none() && letter.is_none() => {
                return impossible("it has a deferred message with no content");
            }
            Some(extra) => extra.line.push(Waiting { way, letter, raised: saved.raised }),
            None => {
                return impossible(
                    "it has deferred mail or held edges, and the chart neither defers nor holds",
                );
            }
        }
        Ok(())
    }

    fn way(&self, saved: format::Way, message: Option<Kind>) -> Checked<Way> {
        let shape = self.shape;
        Ok(match saved {
            format::Way::Request { from, to } => {
                Way::Request { from: self.declared(from)?, to: self.declared(to)? }
            }
            format::Way::Force(to) => Way::Force(self.declared(to)?),
            format::Way::Edge { state, trigger, nth, to } => {
                let state = &shape[self.state(state)?];
                let mut alike = state.edges.iter().filter(|&&edge| {
                    format::Trigger::of(shape[edge].trigger, message) == Some(trigger)
                });
                match alike.nth(nth as usize) {
                    Some(&edge) => match to.filter(|_| shape[edge].motion == Motion::Computed) {
                        Some(to) => Way::Computed(edge, self.declared(to)?),
                        None => Way::Edge(edge),
                    },
                    None => {
                        return impossible(text!(
                            "it holds an edge that {} no longer has",
                            state.name
                        ));
                    }
                }
            }
        })
    }

    fn mail(&mut self, body: &Body) -> Checked {
        for (address, payload) in &body.queue {
            let (target, priority) = match *address {
                Address::Normal(target) => (entity(target)?, Priority::Normal),
                Address::Urgent(target) => (entity(target)?, Priority::Urgent),
                Address::Broadcast(state) => {
                    (Entity::DANGLING, Priority::Broadcast(self.state(state)?))
                }
            };
            let queue = &mut self.out.kept.mail.queue;
            queue.envelopes.push(
                target,
                priority,
                self.codecs.decode(self.shape, payload, &mut queue.payloads)?,
            );
        }
        let mail = &mut self.out.kept.mail;
        let handles = body.delayed.iter().map(|delayed| delayed.handle).chain([body.next_handle]);
        if !handles.is_sorted_by(|a, b| a < b) || body.first_unchecked_handle > body.next_handle {
            return impossible("its delayed mail is out of order");
        }
        for delayed in &body.delayed {
            let slot =
                self.codecs.decode(self.shape, &delayed.message, &mut mail.delayed_payloads)?;
            let due = Deadline::after(Clock::default(), delayed.deadline.delay());
            mail.delayed.push(MailHandle(delayed.handle), entity(delayed.target)?, due, slot);
        }
        (mail.delayed.next_handle, mail.delayed.unchecked) =
            (body.next_handle, body.first_unchecked_handle);
        mail.now = self.out.kept.now;
        Ok(())
    }
}
