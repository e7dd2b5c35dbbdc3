//! Which states a transition exits and enters, after the W3C algorithm for SCXML.

use super::{Actor, Way};
use crate::spec::{EdgeIx, Motion, ROOT, StateIx, Target};
use std::collections::BTreeSet;

pub struct Route {
    pub way: Way,
    pub targets: Vec<Target>,
    /// The states that stay active while everything inside them is replaced.
    pub domains: BTreeSet<StateIx>,
    pub exits: Vec<StateIx>,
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
        let (targets, domains) = match way {
            Way::Request(_, to) | Way::Force(to) => (only(to), self.least_domains(&[to])),
            Way::Edge(edge) => {
                let targets = match self.spec.edges[edge].motion {
                    Motion::Go(ref targets) => targets.clone(),
                    Motion::Push(to) => only(to),
                    Motion::Computed => only(self.mind.dice.target(edge, self.spec.states.len())),
                    Motion::Pop => Vec::new(),
                };
                let domains = self.domains(edge, &self.effective(&targets));
                (targets, domains)
            }
        };
        let is_replaced = |&state: &StateIx| domains.iter().any(|&d| self.spec.encloses(d, state));
        let exits = self.active.keys().copied().filter(is_replaced).collect();
        Route { way, targets, domains, exits }
    }

    fn domains(&self, edge: EdgeIx, targets: &[StateIx]) -> BTreeSet<StateIx> {
        let (spec, edge) = (self.spec, &self.spec.edges[edge]);
        if edge.motion == Motion::Pop {
            // Each region pops its own pushes.
            let is_related = |s| spec.contains(s, edge.source) || spec.contains(edge.source, s);
            return self.latest_push(is_related).into_iter().collect();
        }
        let is_within_reach = |&to: &StateIx| self.is_in(to) || spec.contains(edge.source, to);
        if !edge.reenter && targets.iter().all(is_within_reach) {
            return self.least_domains(targets);
        }
        // SCXML's least common compound ancestor.
        let mut compound = spec.lineage(edge.source).skip(1).filter(|&s| !spec.states[s].parallel);
        let common = compound.find(|&s| targets.iter().all(|&to| spec.encloses(s, to)));
        [common.unwrap_or(ROOT)].into()
    }

    /// Of the active states that `wanted` picks, the one with the latest push inside it.
    pub(super) fn latest_push(&self, wanted: impl Fn(StateIx) -> bool) -> Option<StateIx> {
        let tops = self.active.iter().filter_map(|(&s, stay)| Some((stay.stack.last()?.serial, s)));
        tops.filter(|top| wanted(top.1)).max().map(|top| top.1)
    }

    /// The domains that exit only what must change.
    fn least_domains(&self, targets: &[StateIx]) -> BTreeSet<StateIx> {
        let inactive = targets.iter().filter(|&&to| !self.is_in(to));
        inactive.filter_map(|&to| self.spec.lineage(to).find(|&s| self.is_in(s))).collect()
    }

    /// SCXML's `getEffectiveTargetStates`.
    pub(super) fn effective(&self, targets: &[Target]) -> Vec<StateIx> {
        let resolve = |target: &Target| match *target {
            Target::State(state) => vec![state],
            Target::HistoryOf(owner) => match self.remembered.get(&owner) {
                Some(states) => states.clone(),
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
                Target::HistoryOf(owner) if !self.remembered.contains_key(&owner) => {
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
