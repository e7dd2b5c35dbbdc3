//! Which states a transition exits and enters. Entry follows the W3C algorithm for SCXML.

use super::{Actor, Way};
use crate::charts::spec::{EdgeIx, Motion, ROOT, StateIx, Target};
use std::collections::BTreeSet;

#[derive(Clone)]
pub struct Route {
    pub way: Way,
    pub targets: Vec<Target>,
    /// The outermost states that are left. Each is replaced by a sibling or entered again.
    pub tops: BTreeSet<StateIx>,
}

/// SCXML's entry set, with the initial and history edges that were followed.
#[derive(Default)]
pub struct Entry {
    pub states: BTreeSet<StateIx>,
    pub defaults: Vec<EdgeIx>,
}

impl<'s> Actor<'s> {
    pub(super) fn motion(&self, route: &Route) -> Option<&'s Motion> {
        let Way::Edge(edge) = route.way else { return None };
        Some(&self.spec.edges[edge].motion)
    }

    pub(super) fn route(&self, way: Way) -> Route {
        let only = |state| vec![Target::State(state)];
        let mut route = Route { way, targets: Vec::new(), tops: BTreeSet::new() };
        route.targets = match way {
            Way::Request(_, to) | Way::Force(to) => only(to),
            Way::Edge(edge) => match self.spec.edges[edge].motion {
                Motion::Go(ref targets) => targets.clone(),
                Motion::Push(to) => only(to),
                Motion::Computed => only(self.mind.dice.target(edge, self.spec.states.len())),
                Motion::Pop => Vec::new(),
            },
        };
        let (spec, source) = (self.spec, self.source(way));
        let reenters = matches!(way, Way::Edge(edge) if spec.edges[edge].reenter);
        let mut left = Vec::new();
        for to in self.effective(&route.targets) {
            let nearest = spec.lineage(to).find(|&state| self.is_in(state)).unwrap_or(ROOT);
            if nearest != to {
                left.extend(self.active_children(nearest));
            } else if reenters {
                left.push(to);
            }
        }
        if reenters && source == ROOT {
            left.extend(self.active_children(ROOT));
        } else if reenters {
            left.push(source);
        }
        if self.motion(&route) == Some(&Motion::Pop) {
            // Each region pops its own pushes.
            let is_related = |s| spec.contains(s, source) || spec.contains(source, s);
            left.extend(
                self.latest_push(is_related).into_iter().flat_map(|s| self.active_children(s)),
            );
        }
        let is_top = |&state: &StateIx| !left.iter().any(|&other| spec.encloses(other, state));
        route.tops = left.iter().copied().filter(is_top).collect();
        route
    }

    pub(super) fn active_children(&self, state: StateIx) -> Vec<StateIx> {
        self.spec.states[state].children.iter().copied().filter(|&it| self.is_in(it)).collect()
    }

    pub(super) fn exits(&self, route: &Route, state: StateIx) -> bool {
        self.is_in(state) && route.tops.iter().any(|&top| self.spec.contains(top, state))
    }

    pub(super) fn parent(&self, state: StateIx) -> StateIx {
        self.spec.states[state].parent.expect("the root is never left")
    }

    /// Whether `state` lies where `top` is being replaced.
    pub(super) fn is_in_place_of(&self, top: StateIx, state: StateIx) -> bool {
        let parent = self.parent(top);
        self.spec.contains(top, state)
            || !self.spec.states[parent].parallel && self.spec.encloses(parent, state)
    }

    /// What takes the place of the route's tops.
    pub(super) fn add_entry(&self, route: &Route, entry: &mut Entry) {
        let (mut targets, named) = (route.targets.clone(), self.effective(&route.targets));
        let is_unnamed = |&&top: &&StateIx| !named.iter().any(|&to| self.is_in_place_of(top, to));
        targets.extend(route.tops.iter().filter(is_unnamed).map(|&top| Target::State(top)));
        let mut whole = Entry::default();
        self.add_targets(&targets, ROOT, &mut whole);
        let is_new = |&s: &StateIx| route.tops.iter().any(|&top| self.is_in_place_of(top, s));
        entry.defaults.extend(whole.defaults.into_iter().filter(|&edge| {
            let source = self.spec.edges[edge].source;
            is_new(&source) || route.targets.contains(&Target::HistoryOf(source))
        }));
        entry.states.extend(whole.states.into_iter().filter(is_new));
    }

    /// SCXML's `getEffectiveTargetStates`.
    pub(super) fn effective(&self, targets: &[Target]) -> Vec<StateIx> {
        let resolve = |target: &Target| match *target {
            Target::State(state) => vec![state],
            Target::HistoryOf(owner) => match self.memory(owner) {
                Some(states) => states,
                None => self.effective(self.spec.edges[self.history_edge(owner)].targets()),
            },
        };
        targets.iter().flat_map(resolve).collect()
    }

    fn history_edge(&self, owner: StateIx) -> EdgeIx {
        self.spec.states[owner].history.expect("only a history that exists is a target").1
    }

    /// Everything that is active once `targets` are, strictly inside `outer`.
    pub(super) fn add_targets(&self, targets: &[Target], outer: StateIx, entry: &mut Entry) {
        for target in targets {
            match *target {
                Target::HistoryOf(owner) if self.memory(owner).is_none() => {
                    entry.defaults.push(self.history_edge(owner));
                }
                _ => {}
            }
        }
        let states = self.effective(targets);
        states.iter().for_each(|&state| self.add_descendants(state, entry));
        for state in states {
            for ancestor in self.spec.lineage(state).skip(1) {
                if self.spec.contains(outer, ancestor) {
                    entry.states.insert(ancestor);
                    self.add_missing_regions(ancestor, entry);
                }
            }
        }
    }

    /// SCXML's `addDescendantStatesToEnter`.
    fn add_descendants(&self, state: StateIx, entry: &mut Entry) {
        entry.states.insert(state);
        let declared = &self.spec.states[state];
        match (declared.initial, declared.children.first()) {
            (Some(edge), _) => {
                entry.defaults.push(edge);
                self.add_targets(self.spec.edges[edge].targets(), state, entry);
            }
            (None, Some(&first)) if !declared.parallel => self.add_descendants(first, entry),
            (None, _) => self.add_missing_regions(state, entry),
        }
    }

    fn add_missing_regions(&self, state: StateIx, entry: &mut Entry) {
        let declared = &self.spec.states[state];
        for &region in declared.children.iter().filter(|_| declared.parallel) {
            if !entry.states.iter().any(|&other| self.spec.contains(region, other)) {
                self.add_descendants(region, entry);
            }
        }
    }
}
