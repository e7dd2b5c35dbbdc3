//! Why an entity is where it is, as text, and which mail it has edges for.

use super::{Inspection, Pending};
use crate::{
    base::{Clock, Delay, EdgeIx, Machine, Place, Short, Start, StateIx, is_for_other_machine},
    chart::{Motion, Shape, Target, Trigger, Way},
    fsm::Fsm,
    log::Refusal,
    mail::FULL_PACE,
    store::What,
};
use alloc::{
    format,
    string::{String, ToString},
    vec,
    vec::Vec,
};
use core::{any::TypeId, time::Duration};
use hecs::{Component, Entity, World};

impl<M: Machine> Fsm<M> {
    /// Says why an entity is where it is: its states and their ages, its stack, its waiting mail,
    /// and each edge out with its timeout or what last refused it.
    ///
    /// It needs no tracing, and runs no game code. The wording may change between releases.
    #[doc = example!(running: "
    assert!(guards.explain(&world, guard).contains(\"Patrolling: Spotted -> Chasing\"));")]
    pub fn explain(&self, world: &World, entity: Entity) -> String {
        let machine = Short(core::any::type_name::<M>());
        let (shape, store) = (&*self.chart.shape, &self.engine.store);
        let Some((found, place)) = self.inspect(world, entity).zip(store.entities.find(entity))
        else {
            return format!("{machine} {entity:?} {}", absence::<M>(world, entity));
        };
        let pace = match self.pace(entity) {
            1.0 => String::new(),
            0.0 => ", frozen".into(),
            pace => format!(", at pace {pace}"),
        };
        let mut lines =
            vec![format!("{machine} {entity:?} in tick {}{pace}", store.time.now.ticks)];
        let mut section = |title: &str, rows: Vec<String>| {
            lines.extend((!rows.is_empty()).then(|| format!("{title}:")));
            lines.extend(rows.iter().map(|row| format!("  {row}")));
        };
        let states = found.states.iter().map(|&(state, age)| {
            let indent = "  ".repeat(shape.lineage(state.ix()).count() - 2);
            let (time, ticks) = (Delay::Time(age.time()), Delay::Ticks(age.ticks()));
            format!("{indent}{} for {} ({ticks})", found.state_name(state), rounded(time))
        });
        section("states", states.collect());
        let stack = found.stack.iter().rev().map(|push| {
            push.iter().map(|&state| found.state_name(state)).collect::<Vec<_>>().join(", ")
        });
        section("suspended, latest first", stack.collect());
        section("mail", mail_rows(&found));
        section("requests", self.request_rows(entity, place));
        let case = Case { fsm: self, shape, place, found: &found };
        let edges = self
            .edges_out(entity)
            .map(|edge| format!("{}: {}", shape.edge_text(edge), case.status(edge)));
        section("edges", edges.collect());
        lines.join("\n")
    }

    /// Whether an active state of the entity has an edge for messages of type `T`, or for one value
    /// of it. Guards are not asked, and deferring is no edge.
    #[doc = example!(running: "
    assert!(guards.accepts::<Spotted>(guard));
    assert_eq!(guards.accepted(guard), [\"Spotted\"]);")]
    pub fn accepts<T: Component>(&self, entity: Entity) -> bool {
        let shape = &self.chart.shape;
        self.edges_out(entity).any(|edge| match shape[edge].trigger {
            Trigger::Message(kind) => shape[kind].key.id == TypeId::of::<T>(),
            other => other == Trigger::AnyMessage,
        })
    }

    /// The names of the types that the entity [`accepts`](Self::accepts), sorted and without their
    /// modules. An `on_any` edge names none.
    pub fn accepted(&self, entity: Entity) -> Vec<String> {
        let shape = &self.chart.shape;
        let names = self.edges_out(entity).filter_map(|edge| match shape[edge].trigger {
            Trigger::Message(kind) => Some(Short(shape[kind].key.name).to_string()),
            _ => None,
        });
        let mut names: Vec<_> = names.collect();
        names.sort();
        names.dedup();
        names
    }

    /// The edges of the active states, in the order they are asked.
    fn edges_out(&self, entity: Entity) -> impl Iterator<Item = EdgeIx> {
        let (shape, store) = (&*self.chart.shape, &self.engine.store);
        let mut states =
            store.entities.find(entity).map_or(Vec::new(), |place| store.active(place).to_vec());
        states.sort_by_key(|&state| shape.inner_first(state));
        states.into_iter().flat_map(|state| shape[state].edges.iter().copied())
    }

    /// The requests that are held, and those that wait for the end of a tick.
    fn request_rows(&self, entity: Entity, place: Place) -> Vec<String> {
        let (shape, store) = (&*self.chart.shape, &self.engine.store);
        let waiting =
            store.entities.extras(place).into_iter().flat_map(|extras| extras.waiting.iter());
        let held = waiting.filter_map(|(what, holder, _)| match what {
            What::Way(way) => Some((way, held_by(shape, holder.unwrap_or(StateIx::ROOT)))),
            _ => None,
        });
        let asked = store.requests.list.iter().enumerate().filter_map(|(index, request)| {
            let stands =
                request.entity == entity && !request.is_void && !store.requests.is_stopped(index);
            Some((request.way.filter(|_| stands)?, "queued".into()))
        });
        let rows = held.chain(asked).filter_map(|(way, status): (Way, String)| match way {
            Way::Request { from, to } => {
                let from = shape.name(from).map_or("any state", |name| name);
                Some(format!("{from} -> {}: {status}", shape[to].name))
            }
            Way::Force(to) => Some(format!("force -> {}: {status}", shape[to].name)),
            _ => None,
        });
        rows.collect()
    }
}

fn absence<M: Machine>(world: &World, entity: Entity) -> &'static str {
    if !world.contains(entity) {
        "is not in the world"
    } else if world.satisfies::<&Start<M>>(entity) {
        "starts in the next tick"
    } else if is_for_other_machine::<M>(world, entity) {
        "is not running: it belongs to another machine"
    } else {
        "is not running: it was stopped, or never had a `Start`"
    }
}

/// A row for each run of like messages.
fn mail_rows(found: &Inspection) -> Vec<String> {
    let rows = found.mail.chunk_by(|a, b| a == b).map(|run| {
        let (name, pending) = &run[0];
        let times = if run.len() > 1 { format!(" x{}", run.len()) } else { String::new() };
        let why = match *pending {
            Pending::Queued => "queued".into(),
            Pending::Urgent => "queued as urgent".into(),
            Pending::Delayed(left) => format!("due in {}", rounded(left)),
            Pending::Deferred => "deferred".into(),
            Pending::Held => "held".into(),
        };
        format!("{name}{times}: {why}")
    });
    rows.collect()
}

/// To the millisecond, unless it is shorter.
fn rounded(delay: Delay) -> Delay {
    match delay {
        Delay::Time(time) if time.as_millis() > 0 => {
            Delay::Time(Duration::new(time.as_secs(), time.subsec_millis() * 1_000_000))
        }
        other => other,
    }
}

fn held_by(shape: &Shape, holder: StateIx) -> String {
    shape.name(holder).map_or("held".into(), |name| format!("held by {name}"))
}

/// One running entity.
struct Case<'a, M: Machine> {
    fsm: &'a Fsm<M>,
    shape: &'a Shape,
    place: Place,
    found: &'a Inspection,
}

impl<M: Machine> Case<'_, M> {
    /// Why an edge of an active state has not been taken.
    fn status(&self, edge: EdgeIx) -> String {
        let (shape, engine) = (self.shape, &self.fsm.engine);
        let (id, last) = (shape.edge_id(edge), engine.log.refusals.last(self.place, edge));
        if self.found.held.contains(&id) {
            return match last {
                Some((Refusal::Held(holder), _)) => held_by(shape, holder),
                _ => "held".into(),
            };
        }
        let pace = engine.store.pace(shape, self.place, shape[edge].source);
        let is_frozen = pace.is_some_and(|pace| pace.is_frozen());
        let waits = match shape[edge].trigger {
            Trigger::Timeout(_) => match self.found.timeouts.iter().find(|timeout| timeout.0 == id)
            {
                Some(&(_, left)) if is_frozen => format!("frozen with {} left", rounded(left)),
                Some(&(_, left)) => format!("due in {}", rounded(left)),
                None => "has run out".into(),
            },
            Trigger::Polled if is_frozen => "not polled while frozen".into(),
            Trigger::Polled => match last.filter(|&(_, at)| self.is_latest_poll(edge, at)) {
                Some((refusal, at)) => return self.refusal(edge, refusal, at),
                None => self.condition(edge),
            },
            Trigger::Immediate if self.has_arrived(edge) => "its target is active".into(),
            Trigger::Immediate => "tried after each step".into(),
            _ => "waits for the message".into(),
        };
        match last {
            Some((refusal, at)) => format!("{waits}; {}", self.refusal(edge, refusal, at)),
            None => waits,
        }
    }

    /// How long ago a periodic condition was polled, and whether it has been since the entry.
    fn periodic_poll(&self, edge: EdgeIx) -> Option<(u64, bool)> {
        let work =
            self.shape.work.iter().find(|work| work.edge == Some(edge) && work.period.is_some())?;
        let store = &self.fsm.engine.store;
        Some(
            store
                .entities
                .times(self.shape, self.place, work.state)
                .since_run(work.word, store.time.now),
        )
    }

    /// Whether no poll of a condition can have come after this reading.
    fn is_latest_poll(&self, edge: EdgeIx, at: Clock) -> bool {
        let store = &self.fsm.engine.store;
        let ago = store.time.now.since(at);
        let pace = store.pace(self.shape, self.place, self.shape[edge].source);
        // A slow entity's own clock shows less time since the poll than the machine's.
        let own = |span: u64| {
            pace.map_or(span, |pace| {
                (u128::from(span) * u128::from(pace.rate) / u128::from(FULL_PACE)) as u64
            })
        };
        match (self.shape[edge].period, self.periodic_poll(edge)) {
            (Some(Delay::Ticks(period)), Some((_, has_run))) => has_run && own(ago.ticks) < period,
            (_, Some((since, has_run))) => has_run && own(ago.nanos) <= since,
            _ => ago.ticks <= u64::from(store.time.is_early),
        }
    }

    /// What is known of a condition that nothing refused when it was last polled.
    fn condition(&self, edge: EdgeIx) -> String {
        let source = self.shape.id(self.shape[edge].source);
        let is_new =
            self.found.states.iter().any(|&(state, age)| state == source && age.ticks() == 0);
        let text = match self.periodic_poll(edge) {
            Some((_, false)) => "waits for its first poll",
            _ if !self.shape[edge].leads_somewhere() => "acts whenever its condition is true",
            _ if self.has_arrived(edge) => "its target is active",
            None if is_new => "its condition has not been true yet",
            _ => "its condition was false when last polled",
        };
        text.into()
    }

    /// Whether taking the edge would change nothing.
    fn has_arrived(&self, edge: EdgeIx) -> bool {
        let (edge, active) = (&self.shape[edge], self.fsm.engine.store.active(self.place));
        let is_active =
            |target: &Target| matches!(target, Target::State(state) if active.contains(state));
        edge.motion == Motion::Go
            && !edge.reenter
            && !edge.targets.is_empty()
            && edge.targets.iter().all(is_active)
    }

    fn refusal(&self, ix: EdgeIx, refusal: Refusal, at: Clock) -> String {
        let (shape, edge) = (self.shape, &self.shape[ix]);
        let guards = self.fsm.chart.behavior.edges[ix.index()].guards.len();
        let name = |test: Option<usize>| test.map_or("?", |test| &edge.tests[test]);
        let reason = match refusal {
            Refusal::Guard(nth) => {
                // A condition's name comes before those of the guards.
                let mut tests =
                    (0..edge.tests.len()).filter(|&test| Some(test) != edge.supplier_test);
                let name = name(tests.nth_back(guards - 1 - usize::from(nth)));
                let place =
                    if guards > 1 { format!(" ({} of {guards})", nth + 1) } else { String::new() };
                format!("[{name}]{place} said no")
            }
            Refusal::Supplier => format!("[{}] found nothing", name(edge.supplier_test)),
            Refusal::Target => "its target could not be computed".into(),
            Refusal::Held(holder) => held_by(shape, holder),
            Refusal::Preempted => "an inner state's or earlier region's edge won".into(),
            Refusal::Data(state) => format!("the data of {} could not be added", shape[state].name),
            Refusal::StackFull => "the stack was full".into(),
        };
        format!("{reason} in tick {}", at.ticks)
    }
}
