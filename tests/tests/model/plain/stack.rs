//! Push and pop, and the ways in which a suspension ends without one.

use super::{Actor, Stay, Suspended, Time, route::Route};
use crate::charts::spec::{Hook, Motion, Spec, StateIx};
use hecs_fsm::History;
use std::collections::{BTreeMap, BTreeSet};

pub type Stays = BTreeMap<StateIx, Stay>;

/// The states that would be there if every push among these were undone.
fn beneath(spec: &Spec, stays: &Stays, outer: StateIx) -> Vec<StateIx> {
    let stays = stays.get(&outer).and_then(|stay| stay.stack.first()).map_or(stays, |it| &it.stays);
    let children = spec.states[outer].children.iter().copied().filter(|it| stays.contains_key(it));
    children.flat_map(|child| [vec![child], beneath(spec, stays, child)].concat()).collect()
}

/// What the history of `owner` keeps of these stays, if it has one.
pub fn memory_of(spec: &Spec, stays: &Stays, owner: StateIx) -> Option<Vec<StateIx>> {
    let (depth, _) = spec.states[owner].history?;
    let is_kept = |&state: &StateIx| match depth {
        History::Shallow => spec.states[state].parent == Some(owner),
        History::Deep => spec.states[state].children.is_empty(),
    };
    Some(beneath(spec, stays, owner).into_iter().filter(is_kept).collect())
}

/// The stays of the push that has suspended `state`.
fn suspended_with(stays: &Stays, state: StateIx) -> Option<&Stays> {
    let mut pushes = stays.values().flat_map(|stay| &stay.stack).map(|push| &push.stays);
    pushes.find_map(|it| if it.contains_key(&state) { Some(it) } else { suspended_with(it, state) })
}

impl Actor<'_> {
    /// Where `owner` last was, whether it exited or is suspended.
    pub(super) fn memory(&self, owner: StateIx) -> Option<Vec<StateIx>> {
        match suspended_with(&self.active, owner) {
            Some(stays) => memory_of(self.spec, stays, owner),
            None => self.remembered.get(&owner).cloned(),
        }
    }

    /// Of the active states that `wanted` picks, the one with the latest push inside it.
    pub(super) fn latest_push(&self, wanted: impl Fn(StateIx) -> bool) -> Option<StateIx> {
        let tops = self.active.iter().filter_map(|(&s, stay)| Some((stay.stack.last()?.serial, s)));
        tops.filter(|top| wanted(top.1)).max().map(|top| top.1)
    }

    /// Ends the pushes that a step overtakes, though the state around them stays.
    pub(super) fn end_overtaken(&mut self, routes: &[Route], entered: &BTreeSet<StateIx>) {
        let mut pushed_in = Vec::new();
        for route in routes {
            for around in route.tops.iter().map(|&top| self.parent(top)).collect::<Vec<_>>() {
                match self.motion(route) {
                    Some(Motion::Push(_)) => pushed_in.push(around),
                    Some(Motion::Pop) => {}
                    _ if self.spec.contains(self.source(route.way), around) => {
                        self.end_pushes(around, 0)
                    }
                    _ => {}
                }
            }
        }
        let is_entered = |push: &Suspended| push.stays.keys().any(|state| entered.contains(state));
        while let Some((_, around, depth)) = (self.active.iter())
            .filter_map(|(&around, stay)| {
                let depth = stay.stack.iter().position(is_entered)?;
                Some((stay.stack[depth].serial, around, depth))
            })
            .max()
        {
            if pushed_in.contains(&around) {
                let push = self.stay(around).stack.remove(depth);
                self.end_push(push);
            } else {
                self.end_pushes(around, depth);
            }
        }
    }

    fn end_pushes(&mut self, around: StateIx, kept: usize) {
        let ended = self.stay(around).stack.split_off(kept);
        ended.into_iter().rev().for_each(|push| self.end_push(push));
    }

    /// The suspended states exit, with their markers beside those that are there.
    pub(super) fn end_push(&mut self, push: Suspended) {
        let present = self.markers.clone();
        if push.stays.keys().any(|&state| self.spec.states[state].hooked) {
            self.mark(present.iter().chain(push.stays.keys()).copied().collect::<BTreeSet<_>>());
        }
        self.exit_all(push.stays);
        self.markers = present;
    }

    pub(super) fn suspend(&mut self, around: StateIx, stays: Stays, serial: u64) {
        stays.keys().rev().for_each(|&state| self.hook(Hook::Suspend, state));
        let suspended = Suspended { serial, since: self.now, last_run: self.last_run, stays };
        self.stay(around).stack.push(suspended);
    }

    /// The stays of the latest push, with their beginnings moved on by the length of the pause.
    pub(super) fn pop(&mut self, around: StateIx) -> Stays {
        let Suspended { since, last_run, mut stays, .. } =
            self.stay(around).stack.pop().expect("only a state with a stack is popped");
        let (time, ticks) = (self.now.time - since.time, self.now.ticks - since.ticks);
        for (&state, Stay { entered, first_tick, .. }) in &mut stays {
            *entered = Time { time: entered.time + time, ticks: entered.ticks + ticks };
            *first_tick += if self.spec.has_work(state) { self.last_run - last_run } else { ticks };
        }
        stays
    }

    pub(super) fn stay(&mut self, state: StateIx) -> &mut Stay {
        self.active.get_mut(&state).expect("the state is active")
    }
}
