//! Which states one way exits and enters.

use super::{Moment, Motion, Shape, StateKind, Target, Way, entry::Entry};
use crate::base::{EdgeIx, StateIx};
use alloc::{vec, vec::Vec};
use core::{mem, slice};

/// What a route needs to know of one entity. Each answer is a set of states.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Question {
    /// What was last active inside this state, which has a history.
    Remembered(StateIx),
    /// What would be active inside this state if all pushes were undone.
    Beneath(StateIx),
    /// What a pop from this state would resume.
    Suspended(StateIx),
    /// What a swap of charts has chosen for the entity. Only the swap knows.
    Chosen,
}

/// The replacing of one active state, with all inside it. A way has one for each region it changes.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Route {
    pub way: Way,
    /// The state that stays active around the change, or `None` if nothing changes.
    pub domain: Option<StateIx>,
    /// Outer first.
    pub exits: Vec<StateIx>,
    pub leaving: Moment,
    pub entries: Vec<StateIx>,
    pub arriving: Moment,
    /// The first state aimed at.
    pub aim: StateIx,
    /// The initial and history edges followed.
    pub defaults: Vec<EdgeIx>,
}

impl Route {
    fn idle(way: Way) -> Self {
        Self {
            way,
            domain: None,
            exits: Vec::new(),
            leaving: Moment::Exit,
            entries: Vec::new(),
            arriving: Moment::Enter,
            aim: StateIx::ROOT,
            defaults: Vec::new(),
        }
    }
}

pub(super) struct Router<'a> {
    pub shape: &'a Shape,
    pub active: &'a [StateIx],
    /// The answers to the questions in the order they come up, as far as they are known.
    pub answers: vec::IntoIter<&'a [StateIx]>,
}

impl Router<'_> {
    /// The routes of a way, at least one, or the first question that has no answer yet.
    pub fn routes(&mut self, way: Way) -> Result<Vec<Route>, Question> {
        let (shape, idle) = (self.shape, Route::idle(way));
        let domain = Some(StateIx::ROOT);
        match way {
            Way::Edge(edge) if shape[edge].motion == Motion::Pop => {
                Ok(vec![self.pop(idle, shape[edge].source)?])
            }
            Way::Edge(edge) => self.go(idle, &shape[edge].targets),
            Way::Computed(_, to) | Way::Request { to, .. } | Way::Force(to) => {
                self.go(idle, &[Target::State(to)])
            }
            Way::Start(aim) => {
                let mut entry = Entry::new(shape, |_| Ok::<_, Question>(Vec::new()));
                entry.wanted.push(aim);
                entry.enter(StateIx::ROOT)?;
                let Entry { states: entries, defaults, .. } = entry;
                Ok(vec![Route { domain, aim, entries, defaults, ..idle }])
            }
            Way::Stop => Ok(vec![Route { domain, exits: self.active.to_vec(), ..idle }]),
            Way::Leave => self.leave(&idle),
            Way::Join => self.join(&idle),
        }
    }

    fn ask(&mut self, question: Question) -> Result<Vec<StateIx>, Question> {
        self.answers.next().map(<[_]>::to_vec).ok_or(question)
    }

    fn is_active(&self, state: StateIx) -> bool {
        self.active.binary_search(&state).is_ok()
    }

    fn active_children(&self, state: StateIx) -> impl Iterator<Item = StateIx> {
        self.shape[state].children.iter().copied().filter(|&child| self.is_active(child))
    }

    /// The active states in or inside any of `tops`.
    fn within(&self, tops: &[StateIx]) -> Vec<StateIx> {
        let is_within = |state: &StateIx| tops.iter().any(|&top| self.shape.contains(top, *state));
        self.active.iter().copied().filter(is_within).collect()
    }

    fn pop(&mut self, idle: Route, source: StateIx) -> Result<Route, Question> {
        let entries = self.ask(Question::Suspended(source))?;
        let domain = entries.first().map(|&outermost| self.shape[outermost].parent);
        let exits = domain.map_or(Vec::new(), |domain| self.within(&self.shape[domain].children));
        Ok(Route { domain, exits, entries, arriving: Moment::Resume, ..idle })
    }

    fn leave(&mut self, idle: &Route) -> Result<Vec<Route>, Question> {
        let (shape, kept) = (self.shape, self.ask(Question::Chosen)?);
        let is_top =
            |state: &&StateIx| !kept.contains(state) && kept.contains(&shape[**state].parent);
        let route = |&top: &StateIx| Route {
            domain: Some(shape[top].parent),
            exits: self.within(&[top]),
            ..idle.clone()
        };
        Ok(self.active.iter().filter(is_top).map(route).collect())
    }

    fn join(&mut self, idle: &Route) -> Result<Vec<Route>, Question> {
        let shape = self.shape;
        let mut entry = Entry::new(shape, |_| Ok::<_, Question>(Vec::new()));
        entry.wanted = [self.active, &self.ask(Question::Chosen)?].concat();
        entry.enter(StateIx::ROOT)?;
        let Entry { states, mut defaults, .. } = entry;
        let is_top =
            |state: &&StateIx| !self.is_active(**state) && self.is_active(shape[**state].parent);
        let route = |&top: &StateIx| Route {
            domain: Some(shape[top].parent),
            entries: states.iter().copied().filter(|&state| shape.contains(top, state)).collect(),
            defaults: mem::take(&mut defaults),
            ..idle.clone()
        };
        Ok(states.iter().filter(is_top).map(route).collect())
    }

    fn go(&mut self, idle: Route, targets: &[Target]) -> Result<Vec<Route>, Question> {
        let shape = self.shape;
        let mut first_look = Entry::new(shape, |owner| self.ask(Question::Remembered(owner)));
        first_look.aim(targets)?;
        let wanted = first_look.wanted;
        // With its targets active already, a push can only enter them again.
        let pushes = idle.way.edge().is_some_and(|edge| shape[edge].motion == Motion::Push)
            && !wanted.iter().all(|&state| self.is_active(state));
        let mut tops = self.tops(idle.way, &wanted);
        if pushes {
            tops = self.widened(&tops);
        }
        let (leaving, exits) =
            (if pushes { Moment::Suspend } else { Moment::Exit }, self.within(&tops));
        let groups: Vec<_> = match pushes {
            true => tops.chunks(tops.len().max(1)).collect(),
            false => tops.iter().map(slice::from_ref).collect(),
        };
        let mut routes = Vec::new();
        for group in groups {
            let (domain, own_exits) = (shape[group[0]].parent, self.within(group));
            // Leaving may have just changed what a history remembers.
            let mut entry = Entry::new(shape, |owner| match !pushes && exits.contains(&owner) {
                true if shape.pushes => self.ask(Question::Beneath(owner)),
                true => Ok(self.active.to_vec()),
                false => self.ask(Question::Remembered(owner)),
            });
            entry.aim(targets)?;
            if !routes.is_empty() {
                entry.defaults.clear();
            }
            // Initial edges add to these on the way in.
            let named = entry.wanted.len();
            for &top in group {
                let replacement = entry.child_towards(domain);
                let is_region = shape[domain].kind == StateKind::Parallel;
                entry.enter(replacement.filter(|_| !is_region).unwrap_or(top))?;
            }
            let Entry { wanted, states: entries, defaults, .. } = entry;
            let aim =
                wanted.into_iter().take(named).find(|it| entries.contains(it)).unwrap_or(domain);
            let (domain, exits) = (Some(domain), own_exits);
            routes.push(Route { domain, exits, leaving, entries, aim, defaults, ..idle.clone() });
        }
        Ok(if routes.is_empty() { vec![idle] } else { routes })
    }

    /// The outermost active states that must go: those in the place of a wanted state, and those
    /// that the edge enters afresh.
    fn tops(&self, way: Way, wanted: &[StateIx]) -> Vec<StateIx> {
        let shape = self.shape;
        let mut tops = Vec::new();
        for &state in wanted.iter().filter(|&&state| !self.is_active(state)) {
            let around = shape.lineage(state).find(|&outer| self.is_active(outer));
            tops.extend(self.active_children(around.unwrap_or(StateIx::ROOT)));
        }
        if let Some(edge) = way.edge().map(|edge| &shape[edge]) {
            if edge.reenter {
                tops.extend(wanted);
                match edge.source.declared() {
                    _ if edge.motion == Motion::Push => {}
                    Some(source) => tops.push(source),
                    None => tops.extend(self.active_children(StateIx::ROOT)),
                }
            }
            tops.extend(edge.supplies.filter(|_| !edge.is_standing()).map(|supplied| supplied.0));
        }
        tops.retain(|&top| self.is_active(top));
        tops.sort();
        tops.dedup_by(|later, earlier| shape.contains(*earlier, *later));
        tops
    }

    /// A pop replaces all that is inside one state, so that is what a push must suspend.
    fn widened(&self, tops: &[StateIx]) -> Vec<StateIx> {
        let shape = self.shape;
        let Some(&first) = tops.first() else { return Vec::new() };
        let scope = shape.lineage(first).find(|&outer| {
            let has_one_child = shape[outer].kind == StateKind::Nested;
            (has_one_child || tops.iter().eq(&shape[outer].children))
                && tops.iter().all(|&top| shape.encloses(outer, top))
        });
        self.active_children(scope.unwrap_or(StateIx::ROOT)).collect()
    }
}
