//! The model: the rules of a tick, applied to one entity at a time, with no ECS and no batching.

mod choose;
mod clock;
mod follow_up;
mod route;
mod stack;
mod tick;
mod timeouts;
mod transition;

use crate::{
    charts::spec::{EdgeIx, Hook, Message, ROOT, Spec, StateIx},
    mind::{Call, Effect, Mind},
    script::{Deed, Frame, Order, Sight},
};
use clock::{Due, Pulse, Time};
use hecs_fsm::{Cause, Delay};
use std::{
    collections::{BTreeMap, BTreeSet, VecDeque},
    mem,
    time::Duration,
};

const STALL: Duration = Duration::from_millis(250);

/// Plays the script and returns what is to be seen of each entity after each tick.
pub fn play(spec: &Spec, script: &[Frame]) -> Vec<Vec<Sight>> {
    let mut actors: Vec<Actor> = Vec::new();
    let (mut now, mut pulse) = (Time::default(), Pulse::default());
    let mut sights = Vec::new();
    for frame in script {
        let mut post: Vec<Post> = Vec::new();
        for order in &frame.orders {
            match *order {
                Order::Spawn { dice, partner, at } => {
                    let mut actor =
                        Actor::new(spec, actors.len(), Mind::new(dice, partner), at, now);
                    // A broadcast reaches those who join between its sending and its delivery.
                    actor.inbox.extend(post.iter().cloned());
                    actors.push(actor);
                }
                Order::Broadcast(state, message) => {
                    post.push(Post::Broadcast(state.unwrap_or(ROOT), message));
                    actors.iter_mut().for_each(|actor| actor.inbox.extend(post.last().cloned()));
                }
                Order::For(index, deed) => {
                    actors[index].obey(deed);
                    hand_over(&mut actors, index);
                }
            }
        }
        let is_stall = frame.dt > STALL && frame.dt > 2 * pulse.dt;
        pulse = Pulse { dt: frame.dt, is_stall };
        now = Time { time: now.time + frame.dt, ticks: now.ticks + 1 };
        actors.iter_mut().filter(|actor| actor.exists).for_each(|actor| actor.tick(now, pulse));
        (0..actors.len()).for_each(|index| hand_over(&mut actors, index));
        sights.push(actors.iter_mut().map(Actor::sight).collect());
    }
    sights
}

fn hand_over(actors: &mut [Actor], sender: usize) {
    let (partner, sent) = (actors[sender].mind.partner, mem::take(&mut actors[sender].outbox));
    actors[partner].inbox.extend(sent);
}

#[derive(Clone)]
enum Post {
    Urgent(Message),
    Normal(Message),
    Broadcast(StateIx, Message),
}

/// One stay in a state, from entry to exit.
struct Stay {
    /// Later stays have higher ones.
    serial: u64,
    /// When it began, not counting suspensions.
    entered: Time,
    /// How many times the systems have run during it.
    runs: u64,
    /// The tick from which its timeouts in ticks count.
    first_tick: u64,
    /// A timeout has entered it again, which need not wait for the systems a second time.
    is_repeat: bool,
    timeouts: Vec<(Delay, EdgeIx)>,
    data: Option<u64>,
    /// What pushes have suspended inside this state.
    stack: Vec<Suspended>,
}

struct Suspended {
    serial: u64,
    since: Time,
    /// The last tick whose systems had run by then.
    last_run: u64,
    stays: BTreeMap<StateIx, Stay>,
}

/// A way out of the present states.
#[derive(Clone, Copy, PartialEq)]
enum Way {
    Edge(EdgeIx),
    Request(StateIx, StateIx),
    Force(StateIx),
}

/// What set off the present step.
#[derive(Clone, Copy)]
struct Occasion {
    cause: Cause,
    message: Option<Message>,
    /// How far a timeout is past its deadline.
    lateness: Duration,
}

impl From<Cause> for Occasion {
    fn from(cause: Cause) -> Self {
        Self { cause, message: None, lateness: Duration::ZERO }
    }
}

impl From<Message> for Occasion {
    fn from(message: Message) -> Self {
        Self { message: Some(message), ..Cause::Message.into() }
    }
}

#[derive(Clone, PartialEq)]
enum Waiting {
    /// With the regions that have handled it.
    Mail(Message, BTreeSet<StateIx>),
    Way(Way, Cause),
    Immediate,
}

/// What the game, a system or a condition asks of the last phase.
enum Ask {
    Go(Way, Cause),
    Raise(StateIx, Message),
}

struct Actor<'s> {
    spec: &'s Spec,
    index: usize,
    mind: Mind,
    now: Time,
    pulse: Pulse,
    /// The last tick whose systems have run.
    last_run: u64,
    exists: bool,
    /// The state that its `Start` names, with the root for the initial one.
    start: Option<StateIx>,
    active: BTreeMap<StateIx, Stay>,
    markers: Vec<StateIx>,
    remembered: BTreeMap<StateIx, Vec<StateIx>>,
    serial: u64,
    occasion: Occasion,
    inbox: Vec<Post>,
    outbox: Vec<Post>,
    /// Delayed mail, with a serial for a handle.
    reminders: Vec<(Due, u64, Message)>,
    latest_reminder: Option<u64>,
    raised: VecDeque<Message>,
    /// By a serial that gives the order of arrival, each with the states that hold it.
    waiting: BTreeMap<u64, (Waiting, Vec<StateIx>)>,
    /// The places there that are due another try.
    untried: BTreeSet<u64>,
    /// How late the step before was, which the steps that it sets off inherit.
    lateness: Duration,
    asks: VecDeque<Ask>,
    sight: Sight,
}

impl<'s> Actor<'s> {
    fn new(spec: &'s Spec, index: usize, mind: Mind, at: Option<StateIx>, now: Time) -> Self {
        Self {
            spec,
            index,
            mind,
            now,
            pulse: Pulse::default(),
            last_run: now.ticks,
            exists: true,
            start: Some(at.unwrap_or(ROOT)),
            active: BTreeMap::new(),
            markers: Vec::new(),
            remembered: BTreeMap::new(),
            serial: 0,
            occasion: Cause::Start.into(),
            inbox: Vec::new(),
            outbox: Vec::new(),
            reminders: Vec::new(),
            latest_reminder: None,
            raised: VecDeque::new(),
            waiting: BTreeMap::new(),
            untried: BTreeSet::new(),
            lateness: Duration::ZERO,
            asks: VecDeque::new(),
            sight: Sight::default(),
        }
    }

    fn obey(&mut self, deed: Deed) {
        match deed {
            Deed::Send(message) => self.inbox.push(Post::Normal(message)),
            Deed::SendUrgent(message) => self.inbox.push(Post::Urgent(message)),
            Deed::Remind(delay, message) => self.apply(Effect::Remind(delay, message)),
            Deed::CancelReminder => self.apply(Effect::CancelReminder),
            Deed::Request(from, to) => {
                self.asks.push_back(Ask::Go(Way::Request(from, to), Cause::Request))
            }
            Deed::Force(to) => self.asks.push_back(Ask::Go(Way::Force(to), Cause::Force)),
            Deed::Stop => self.stop(Cause::Stop),
            Deed::Restart if self.is_running() => {
                self.stop(Cause::Interruption);
                self.begin(ROOT, Cause::Interruption);
            }
            Deed::Rejoin if !self.is_running() => self.start = Some(ROOT),
            Deed::Restart | Deed::Rejoin => {}
            Deed::Despawn => self.exists = false,
        }
    }

    fn is_running(&self) -> bool {
        self.exists && self.is_in(ROOT)
    }

    fn is_in(&self, state: StateIx) -> bool {
        self.active.contains_key(&state)
    }

    fn leaves(&self) -> Vec<StateIx> {
        let is_leaf = |&state: &StateIx| self.spec.states[state].children.is_empty();
        self.active.keys().copied().filter(is_leaf).collect()
    }

    fn age(&self, state: StateIx) -> (Duration, u64) {
        let since = self.active[&state].entered;
        (self.now.time - since.time, self.now.ticks - since.ticks)
    }

    fn mark(&mut self, states: impl IntoIterator<Item = StateIx>) {
        let is_marked = |&state: &StateIx| self.spec.states[state].slot.is_some();
        self.markers = states.into_iter().filter(is_marked).collect();
        self.markers.sort_unstable();
    }

    fn next_serial(&mut self) -> u64 {
        self.serial += 1;
        self.serial
    }

    fn call(&mut self, hook: Hook) {
        if !self.exists {
            return;
        }
        let Occasion { cause, message, .. } = self.occasion;
        let spent = match hook {
            // The root's hooks are told the time in the innermost state.
            Hook::Update(ROOT) => Some(self.age(self.leaves()[0])),
            Hook::Update(state) => Some(self.age(state)),
            _ => None,
        };
        let call = Call { hook, cause, message, markers: self.markers.clone(), spent };
        if let Some(effect) = self.mind.run(call) {
            self.apply(effect);
        }
    }

    fn apply(&mut self, effect: Effect) {
        match effect {
            Effect::Raise(message) => self.raised.push_back(message),
            Effect::SendToPartner(message) => self.outbox.push(Post::Normal(message)),
            Effect::SendUrgentToPartner(message) => self.outbox.push(Post::Urgent(message)),
            Effect::Remind(delay, message) => {
                let handle = self.next_serial();
                self.latest_reminder = Some(handle);
                self.reminders.push((self.now.after(delay), handle, message));
            }
            Effect::CancelReminder => {
                self.reminders.retain(|&(_, handle, _)| Some(handle) != self.latest_reminder);
            }
            Effect::Despawn => self.exists = false,
        }
    }

    fn sight(&mut self) -> Sight {
        let sight = Sight { calls: mem::take(&mut self.mind.calls), ..mem::take(&mut self.sight) };
        if !self.exists {
            return Sight { calls: sight.calls, ..Sight::default() };
        }
        let data = self.active.iter().filter_map(|(&state, stay)| Some((state, stay.data?)));
        Sight {
            exists: true,
            states: self.active.keys().copied().skip(1).collect(),
            markers: self.markers.clone(),
            state: self.leaves().first().copied(),
            data: data.collect(),
            ..sight
        }
    }
}
