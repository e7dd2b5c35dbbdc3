//! Carrying out a step: exits, actions, the move, entries.

use super::{
    Actor, Ask, Due, Occasion, Stay, Suspended, Time, Waiting, Way,
    route::{Entry, Route},
};
use crate::{
    mind::{Hook, Message},
    spec::{EdgeIx, Motion, ROOT, StateIx, Target, Trigger},
};
use hecs_fsm::{Delay, History};
use std::{
    collections::{BTreeMap, BTreeSet},
    mem,
    time::Duration,
};

/// Lateness up to this is always made up by the next timeout.
const ALWAYS_MADE_UP: Duration = Duration::from_millis(100);

impl Actor<'_> {
    pub(super) fn enter_from_outside(&mut self, at: StateIx) {
        let mut entry = Entry::default();
        self.add_targets(&[Target::State(at)], ROOT, &mut entry);
        self.enter(&entry, BTreeMap::new());
        let to = self.leaf_near(&self.leaves(), ROOT, at);
        self.sight.changes.push((None, to, self.occasion.cause));
    }

    pub(super) fn exit_everything(&mut self) {
        self.sight.changes.push((self.leaves().first().copied(), None, self.occasion.cause));
        self.unwind(|_| true);
        let stays = mem::take(&mut self.active);
        self.exit_all(stays);
        self.markers.clear();
    }

    pub(super) fn transition(&mut self, routes: &[Route]) {
        let leaves_before = self.leaves();
        let resumed = self.leave(routes);
        let edges = routes.iter().filter_map(|route| match route.way {
            Way::Edge(edge) => Some(edge),
            _ => None,
        });
        edges.collect::<BTreeSet<_>>().into_iter().for_each(|edge| self.act(edge));

        let mut entry = Entry::default();
        for route in routes.iter().filter(|route| !route.domains.is_empty()) {
            let mut whole = Entry::default();
            self.add_targets(&route.targets, ROOT, &mut whole);
            let is_new = |&s: &StateIx| route.domains.iter().any(|&d| self.spec.encloses(d, s));
            entry.defaults.extend(whole.defaults.into_iter().filter(|&edge| {
                let source = self.spec.edges[edge].source;
                is_new(&source) || route.targets.contains(&Target::HistoryOf(source))
            }));
            entry.states.extend(whole.states.into_iter().filter(is_new));
        }
        entry.states.extend(resumed.keys());
        self.enter(&entry, resumed);

        for route in routes {
            let targets = self.effective(&route.targets);
            for &domain in &route.domains {
                let aim = targets.iter().find(|&&target| self.spec.encloses(domain, target));
                let from = self.leaf_near(&leaves_before, domain, self.source(route.way));
                let to = self.leaf_near(&self.leaves(), domain, *aim.unwrap_or(&domain));
                self.sight.changes.push((from, to, self.occasion.cause));
            }
        }
    }

    /// The leaf by which a change names one side: in `state` if any is, else the first in `domain`.
    fn leaf_near(&self, leaves: &[StateIx], domain: StateIx, state: StateIx) -> Option<StateIx> {
        let inside = leaves.iter().copied().filter(|&leaf| self.spec.contains(domain, leaf));
        inside.min_by_key(|&leaf| !self.spec.contains(state, leaf))
    }

    /// Undoes the pushes inside the states about to exit, so that what they suspended exits too.
    fn unwind(&mut self, will_exit: impl Fn(StateIx) -> bool) {
        while let Some(domain) = self.latest_push(&will_exit) {
            let stays = self.take_inside(domain);
            self.exit_all(stays);
            let resumed = self.pop(domain);
            self.active.extend(resumed);
            self.markers = self.active.keys().copied().skip(1).collect();
        }
    }

    fn take_inside(&mut self, domain: StateIx) -> BTreeMap<StateIx, Stay> {
        self.active.extract_if(.., |&state, _| self.spec.encloses(domain, state)).collect()
    }

    /// Exits or suspends what the routes replace, and returns the stays that they resume.
    fn leave(&mut self, routes: &[Route]) -> BTreeMap<StateIx, Stay> {
        let mut moves: Vec<_> = routes
            .iter()
            .flat_map(|route| route.domains.iter().map(move |&d| (d, route)))
            .collect();
        moves.sort_by_key(|&(domain, _)| domain);
        let exiting = moves.iter().filter(|it| !matches!(self.motion(it.1), Some(Motion::Push(_))));
        let (spec, domains): (_, Vec<_>) = (self.spec, exiting.map(|it| it.0).collect());
        self.unwind(|state| domains.iter().any(|&domain| spec.encloses(domain, state)));

        // Pushes of one step share a serial, so the later region counts as the later push.
        let (serial, mut resumed) = (self.next_serial(), BTreeMap::new());
        for (domain, route) in moves.into_iter().rev() {
            let stays = self.take_inside(domain);
            match self.motion(route) {
                Some(Motion::Push(_)) => self.suspend(domain, stays, serial),
                Some(Motion::Pop) => {
                    self.exit_all(stays);
                    resumed.extend(self.pop(domain));
                }
                _ => self.exit_all(stays),
            }
        }
        // Neither a held edge nor a request outlives its source.
        let mut asks = mem::take(&mut self.asks);
        asks.retain(|ask| !matches!(*ask, Ask::Go(way, _) if self.is_left(way, routes)));
        self.asks = asks;
        let mut waiting = mem::take(&mut self.waiting);
        waiting.retain(|w| !matches!(*w, Waiting::Held(way, _) if self.is_left(way, routes)));
        self.waiting = waiting;
        resumed
    }

    fn is_left(&self, way: Way, routes: &[Route]) -> bool {
        routes.iter().any(|route| route.exits.contains(&self.source(way)))
    }

    fn exit_all(&mut self, stays: BTreeMap<StateIx, Stay>) {
        let spec = self.spec;
        for &owner in stays.keys() {
            let Some((depth, _)) = spec.states[owner].history else { continue };
            let is_kept = |&state: &StateIx| match depth {
                History::Shallow => spec.states[state].parent == Some(owner),
                History::Deep => {
                    spec.encloses(owner, state) && spec.states[state].children.is_empty()
                }
            };
            self.remembered.insert(owner, stays.keys().copied().filter(is_kept).collect());
        }
        stays.into_keys().rev().for_each(|state| self.hook(Hook::Exit, state));
    }

    fn suspend(&mut self, domain: StateIx, mut stays: BTreeMap<StateIx, Stay>, serial: u64) {
        stays.keys().rev().for_each(|&state| self.hook(Hook::Suspend, state));
        // A timeout that is held back pauses like any other, with nothing left to run.
        for waiting in &self.waiting {
            if let Waiting::Held(Way::Edge(edge), Occasion { cause: hecs_fsm::Cause::Timeout, .. }) =
                *waiting
                && let Some(stay) = stays.get_mut(&self.spec.edges[edge].source)
            {
                stay.timeouts.push((Due::Tick(self.now.ticks), edge));
            }
        }
        let suspended = Suspended { serial, since: self.now, stays };
        self.stay(domain).stack.push(suspended);
    }

    /// The stays of the latest push, with their times moved on by the length of the pause.
    fn pop(&mut self, domain: StateIx) -> BTreeMap<StateIx, Stay> {
        let Suspended { since, mut stays, .. } =
            self.stay(domain).stack.pop().expect("a pop's domain has a stack");
        let (time, ticks) = (self.now.time - since.time, self.now.ticks - since.ticks);
        for stay in stays.values_mut() {
            stay.serial = self.next_serial();
            stay.entered =
                Time { time: stay.entered.time + time, ticks: stay.entered.ticks + ticks };
            for (due, _) in &mut stay.timeouts {
                match due {
                    Due::Time(at) => *at = (*at).max(since.time) + time,
                    Due::Tick(at) => *at = (*at).max(since.ticks) + ticks,
                }
            }
        }
        stays
    }

    fn enter(&mut self, entry: &Entry, mut resumed: BTreeMap<StateIx, Stay>) {
        let spec = self.spec;
        let mut data = BTreeMap::new();
        for &state in &entry.states {
            if spec.states[state].owns_data() && !resumed.contains_key(&state) {
                self.call(Hook::Data(state));
                data.insert(state, self.mind.count);
            }
        }

        self.markers = self.active.keys().chain(&entry.states).copied().collect();
        self.markers.retain(|&state| state != ROOT);
        self.markers.sort_unstable();

        // A history's owner may have stayed active, and so have no entry to follow.
        let is_unentered = |&&edge: &&EdgeIx| !entry.states.contains(&spec.edges[edge].source);
        entry.defaults.iter().filter(is_unentered).for_each(|&edge| self.act(edge));
        for &state in &entry.states {
            if let Some(stay) = resumed.remove(&state) {
                self.active.insert(state, stay);
                self.hook(Hook::Resume, state);
                continue;
            }
            let stay = Stay {
                serial: self.next_serial(),
                entered: self.now,
                timeouts: self.timeouts(state),
                data: data.remove(&state),
                stack: Vec::new(),
            };
            self.active.insert(state, stay);
            self.hook(Hook::Enter, state);
            let followed = entry.defaults.iter().filter(|&&edge| spec.edges[edge].source == state);
            followed.for_each(|&edge| self.act(edge));
            if spec.states[state].is_final {
                self.announce_done(state);
            }
        }
    }

    fn timeouts(&self, state: StateIx) -> Vec<(Due, EdgeIx)> {
        let lateness = self.occasion.lateness;
        let timeout = |&edge: &EdgeIx| {
            let delay = match self.spec.edges[edge].trigger {
                Trigger::After(delay) => delay,
                Trigger::AfterComputed => self.mind.dice.delay(edge, self.now.ticks),
                _ => return None,
            };
            let due = match delay {
                Delay::Time(time) if lateness <= time.max(ALWAYS_MADE_UP) => {
                    Due::Time(self.now.time - lateness + time)
                }
                _ => self.now.after(delay),
            };
            Some((due, edge))
        };
        self.spec.states[state].edges.iter().filter_map(timeout).collect()
    }

    fn announce_done(&mut self, reached: StateIx) {
        for (height, state) in self.spec.lineage(reached).skip(1).enumerate() {
            let is_done = height == 0 || self.spec.states[state].parallel && self.is_done(state);
            if state == ROOT || !is_done {
                return;
            }
            self.raised.push_back(Message::Done(state));
        }
    }

    /// SCXML's `isInFinalState`.
    fn is_done(&self, state: StateIx) -> bool {
        let mut children = self.spec.states[state].children.iter();
        if self.spec.states[state].parallel {
            children.all(|&region| self.is_done(region))
        } else {
            children.any(|&child| self.spec.states[child].is_final && self.is_in(child))
        }
    }

    fn stay(&mut self, state: StateIx) -> &mut Stay {
        self.active.get_mut(&state).expect("a domain stays active")
    }

    fn hook(&mut self, hook: fn(StateIx) -> Hook, state: StateIx) {
        if self.spec.states[state].hooked {
            self.call(hook(state));
        }
    }

    fn act(&mut self, edge: EdgeIx) {
        if self.spec.edges[edge].acts {
            self.call(Hook::Action(edge));
        }
    }
}
