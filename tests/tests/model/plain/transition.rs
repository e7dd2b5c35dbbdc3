//! Carrying out a step: exits, actions, the move, entries.

use super::{
    Actor, Ask, Stay, Time, Waiting, Way,
    route::{Entry, Route},
    stack::{Stays, memory_of},
};
use crate::charts::spec::{EdgeIx, Hook, Message, Motion, ROOT, StateIx, Target};
use hecs_fsm::Cause;
use std::{
    collections::{BTreeMap, BTreeSet},
    mem,
    time::Duration,
};

impl Actor<'_> {
    pub(super) fn enter_from_outside(&mut self, at: StateIx) {
        let mut entry = Entry::default();
        self.add_targets(&[Target::State(at)], ROOT, &mut entry);
        self.enter(&entry, Stays::new(), &[]);
        let to = self.leaf_near(&self.leaves(), ROOT, at);
        self.sight.changes.push((None, to, self.occasion.cause));
    }

    pub(super) fn exit_everything(&mut self) {
        self.sight.changes.push((self.leaves().first().copied(), None, self.occasion.cause));
        let stays = mem::take(&mut self.active);
        self.exit_all(stays);
        self.markers.clear();
    }

    pub(super) fn transition(&mut self, routes: &[Route]) {
        let (before, leaves_before): (Vec<_>, _) =
            (self.active.keys().copied().collect(), self.leaves());
        let resumed = self.leave(routes);
        let mut entry = Entry::default();
        let goes = |route: &&Route| self.motion(route) != Some(&Motion::Pop);
        let moving = routes.iter().filter(|route| !route.tops.is_empty());
        moving.filter(goes).for_each(|route| self.add_entry(route, &mut entry));
        self.end_overtaken(routes, &entry.states);

        let edges = routes.iter().filter_map(|route| match route.way {
            Way::Edge(edge) => Some(edge),
            _ => None,
        });
        edges.collect::<BTreeSet<_>>().into_iter().for_each(|edge| self.act(edge));

        entry.states.extend(resumed.keys());
        if self.would_burst(&entry.states) {
            self.occasion.lateness = Duration::ZERO;
        }
        self.lateness = self.occasion.lateness;
        self.enter(&entry, resumed, &before);

        for route in routes {
            let targets = self.effective(&route.targets);
            for &top in &route.tops {
                let aim = targets.iter().find(|&&target| self.is_in_place_of(top, target));
                let from = self.leaf_near(&leaves_before, top, self.source(route.way));
                let to = self.leaf_near(&self.leaves(), top, *aim.unwrap_or(&ROOT));
                self.sight.changes.push((from, to, self.occasion.cause));
            }
        }
    }

    /// The leaf by which a change names one side: in `state` if any is, else the first in the
    /// place of `top`.
    fn leaf_near(&self, leaves: &[StateIx], top: StateIx, state: StateIx) -> Option<StateIx> {
        let inside =
            leaves.iter().copied().filter(|&it| top == ROOT || self.is_in_place_of(top, it));
        inside.min_by_key(|&leaf| !self.spec.contains(state, leaf))
    }

    /// Exits or suspends what the routes replace, and returns the stays that they resume.
    fn leave(&mut self, routes: &[Route]) -> Stays {
        // Nothing that was asked for or held outlives its source.
        let (mut asks, mut waiting) = (mem::take(&mut self.asks), mem::take(&mut self.waiting));
        let stays = |source| !routes.iter().any(|route| self.exits(route, source));
        asks.retain(|ask| match *ask {
            Ask::Go(way, _) => stays(self.source(way)),
            Ask::Raise(source, _) => stays(source),
        });
        waiting.retain(|_, it| !matches!(it.0, Waiting::Way(way, _) if !stays(self.source(way))));
        (self.asks, self.waiting) = (asks, waiting);

        // Of one step's pushes, that whose edge was found later counts as the later.
        let mut moves = Vec::new();
        for route in routes {
            let serial = self.next_serial();
            moves.extend(route.tops.iter().map(|&top| (top, route, serial)));
        }
        moves.sort_by_key(|&(top, ..)| top);

        let mut resumed = Stays::new();
        for (top, route, serial) in moves.into_iter().rev() {
            let stays = self.take_in_place_of(top);
            match self.motion(route) {
                Some(Motion::Push(_)) => self.suspend(self.parent(top), stays, serial),
                Some(Motion::Pop) => {
                    self.exit_all(stays);
                    resumed.extend(self.pop(self.parent(top)));
                }
                _ => self.exit_all(stays),
            }
        }
        resumed
    }

    fn take_in_place_of(&mut self, top: StateIx) -> Stays {
        let all = mem::take(&mut self.active).into_iter();
        let (taken, kept) = all.partition(|stay| self.is_in_place_of(top, stay.0));
        self.active = kept;
        taken
    }

    pub(super) fn exit_all(&mut self, stays: Stays) {
        for &owner in stays.keys() {
            self.remembered.extend(memory_of(self.spec, &stays, owner).map(|kept| (owner, kept)));
        }
        for (state, stay) in stays.into_iter().rev() {
            stay.stack.into_iter().rev().for_each(|push| self.end_push(push));
            self.hook(Hook::Exit, state);
        }
    }

    fn enter(&mut self, entry: &Entry, mut resumed: Stays, before: &[StateIx]) {
        let spec = self.spec;
        let mut data = BTreeMap::new();
        for &state in &entry.states {
            if spec.states[state].owns_data() && !resumed.contains_key(&state) {
                self.call(Hook::Data(state));
                data.insert(state, self.mind.count);
            }
        }

        self.mark(self.active.keys().chain(&entry.states).copied().collect::<Vec<_>>());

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
                entered: Time { time: self.now.time - self.occasion.lateness, ..self.now },
                serial: self.next_serial(),
                runs: 0,
                first_tick: self.now.ticks,
                is_repeat: self.occasion.cause == Cause::Timeout && before.contains(&state),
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

    pub(super) fn hook(&mut self, hook: fn(StateIx) -> Hook, state: StateIx) {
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
