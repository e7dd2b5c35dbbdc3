//! Which states one way exits and enters. This is where the chart follows W3C SCXML.

use super::{Hop, SetId, Sets, Way};
use crate::{
    EdgeId, History, StateId, StateKind,
    chart::{Moment, Motion, Shape, Target},
};
use alloc::{collections::BTreeSet, vec, vec::Vec};

/// What a route needs to know of one entity.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Question {
    /// What the history in this record word remembers.
    Remembered(usize),
    /// What a pop from this state would resume.
    Suspended(StateId),
}

#[derive(Clone)]
pub(super) struct Route {
    pub way: Way,
    pub domain: Option<StateId>,
    /// Outer first.
    pub exits: Vec<StateId>,
    pub leaving: Moment,
    pub entries: Vec<StateId>,
    pub arriving: Moment,
    /// The first state aimed at.
    pub aim: StateId,
    /// The initial and history edges followed.
    pub defaults: Vec<EdgeId>,
    pub pops_empty_stack: bool,
}

/// The routes of `ways`, or the first question that `answers` does not reach. Given the hops of
/// an `earlier` plan for the same ways, they keep its domains.
pub(super) fn routes(
    shape: &Shape,
    sets: &Sets,
    active: SetId,
    ways: &[Way],
    earlier: Option<&[Hop]>,
    answers: Vec<SetId>,
) -> Result<Vec<Route>, Question> {
    let (active, answers) = (&sets[active], answers.into_iter());
    let mut router = Router { shape, sets, active, earlier, answers, further: Vec::new() };
    let mut routes = Vec::new();
    for &way in ways {
        routes.push(router.route(way)?);
        routes.append(&mut router.further);
    }
    Ok(routes)
}

struct Router<'a> {
    shape: &'a Shape,
    sets: &'a Sets,
    active: &'a [StateId],
    earlier: Option<&'a [Hop]>,
    answers: vec::IntoIter<SetId>,
    /// For a way that moves several regions and leaves the rest alone, the routes after the first.
    further: Vec<Route>,
}

impl<'a> Router<'a> {
    fn ask(&mut self, question: Question) -> Result<&'a [StateId], Question> {
        self.answers.next().map(|set| &self.sets[set]).ok_or(question)
    }

    fn route(&mut self, way: Way) -> Result<Route, Question> {
        let shape = self.shape;
        let mut route = Route {
            way,
            domain: None,
            exits: Vec::new(),
            leaving: Moment::Exit,
            entries: Vec::new(),
            arriving: Moment::Enter,
            aim: StateId::ROOT,
            defaults: Vec::new(),
            pops_empty_stack: false,
        };
        match way {
            Way::Edge(id) if shape[id].motion == Motion::Pop => {
                self.pop(&mut route, shape[id].source)?
            }
            Way::Unwind(scope) => self.pop(&mut route, scope)?,
            Way::Edge(id) => {
                let edge = &shape[id];
                if edge.motion == Motion::Push {
                    route.leaving = Moment::Suspend;
                }
                // With no target, re-entering means the edge's own state.
                let own = [Target::State(edge.source)];
                let targets =
                    if edge.targets.is_empty() && edge.reenter { &own[..] } else { &edge.targets };
                self.go(&mut route, edge.source, targets, edge.reenter)?;
            }
            Way::Computed(id, to) => {
                self.go(&mut route, shape[id].source, &[Target::State(to)], shape[id].reenter)?
            }
            Way::Request { to, .. } | Way::Force(to) => {
                self.go(&mut route, StateId::ROOT, &[Target::State(to)], false)?
            }
            Way::Start(state) => {
                route.domain = Some(StateId::ROOT);
                route.aim = state;
                route.entries.push(StateId::ROOT);
                self.descend(&mut route, StateId::ROOT, &mut vec![state])?;
            }
            Way::Stop => {
                route.domain = Some(StateId::ROOT);
                route.exits = self.active.to_vec();
            }
        }
        Ok(route)
    }

    fn leave_inside(&self, route: &mut Route, domain: StateId) {
        route.domain = Some(domain);
        route.exits = self
            .active
            .iter()
            .copied()
            .filter(|&state| self.shape.encloses(domain, state))
            .collect();
    }

    fn pop(&mut self, route: &mut Route, source: StateId) -> Result<(), Question> {
        let suspended = self.ask(Question::Suspended(source))?;
        match suspended.first() {
            Some(&outermost) => self.leave_inside(route, self.shape[outermost].parent),
            None => route.pops_empty_stack = true,
        }
        route.entries = suspended.to_vec();
        route.arriving = Moment::Resume;
        Ok(())
    }

    fn go(
        &mut self,
        route: &mut Route,
        source: StateId,
        targets: &[Target],
        reenter: bool,
    ) -> Result<(), Question> {
        let mut wanted = Vec::new();
        self.resolve(route, targets, &mut wanted)?;
        route.defaults.clear();
        let domains = match self.earlier {
            Some(hops) => {
                hops.iter().filter(|hop| hop.way == route.way).flat_map(|hop| hop.domain).collect()
            }
            None => self.domains(source, &wanted, reenter, route.leaving),
        };
        let Some((&domain, others)) = domains.split_first() else { return Ok(()) };
        for &other in others {
            let mut further = route.clone();
            self.leave_inside(&mut further, other);
            self.arrive(&mut further, other, &mut wanted.clone())?;
            self.further.push(further);
        }
        self.leave_inside(route, domain);
        // Leaving may have just changed what a history remembers.
        wanted.clear();
        self.resolve(route, targets, &mut wanted)?;
        self.arrive(route, domain, &mut wanted)
    }

    fn arrive(
        &mut self,
        route: &mut Route,
        domain: StateId,
        wanted: &mut Vec<StateId>,
    ) -> Result<(), Question> {
        route.aim = wanted
            .iter()
            .copied()
            .find(|&state| self.shape.encloses(domain, state))
            .unwrap_or(domain);
        self.descend(route, domain, wanted)
    }

    /// The states that stay active while what is inside them changes, in order.
    fn domains(
        &self,
        source: StateId,
        wanted: &[StateId],
        reenter: bool,
        leaving: Moment,
    ) -> Vec<StateId> {
        let shape = self.shape;
        let is_active = |state: &StateId| self.active.binary_search(state).is_ok();
        let missing: Vec<_> = wanted.iter().copied().filter(|state| !is_active(state)).collect();
        let encloses =
            |outer, states: &[StateId]| states.iter().all(|&state| shape.encloses(outer, state));
        if wanted.is_empty() || (missing.is_empty() && !reenter) {
            Vec::new()
        } else if !reenter && encloses(source, &missing) {
            // A push suspends one set of states, so its targets share a domain.
            let is_domain = |outer: &StateId| {
                is_active(outer) && (leaving == Moment::Exit || encloses(*outer, &missing))
            };
            let nearest = missing.iter().filter_map(|&state| shape.lineage(state).find(is_domain));
            nearest.collect::<BTreeSet<_>>().into_iter().collect()
        } else {
            let mut outers = shape.lineage(source).skip(1);
            let common = outers
                .find(|&outer| shape[outer].kind != StateKind::Parallel && encloses(outer, wanted));
            vec![common.unwrap_or(StateId::ROOT)]
        }
    }

    /// Replaces each history by what it remembers, or else by its default.
    fn resolve(
        &mut self,
        route: &mut Route,
        targets: &[Target],
        wanted: &mut Vec<StateId>,
    ) -> Result<(), Question> {
        let shape = self.shape;
        for &target in targets {
            let history = match target {
                Target::History(index) => &shape.histories[index],
                Target::State(state) => {
                    wanted.push(state);
                    continue;
                }
            };
            let remembered = match shape[history.owner].history_word {
                _ if route.leaving == Moment::Exit && route.exits.contains(&history.owner) => {
                    self.active
                }
                Some(word) => self.ask(Question::Remembered(word))?,
                None => &[],
            };
            let before = wanted.len();
            wanted.extend(remembered.iter().filter(|&&state| match history.depth {
                History::Shallow => state != history.owner && shape[state].parent == history.owner,
                History::Deep => shape.encloses(history.owner, state) && shape.is_leaf(state),
            }));
            if wanted.len() == before {
                route.defaults.push(history.default);
                self.resolve(route, &shape[history.default].targets, wanted)?;
            }
        }
        Ok(())
    }

    /// Enters what lies inside `state`: towards the wanted states, and by default elsewhere.
    fn descend(
        &mut self,
        route: &mut Route,
        state: StateId,
        wanted: &mut Vec<StateId>,
    ) -> Result<(), Question> {
        let shape = self.shape;
        let node = &shape[state];
        let towards = |wanted: &[StateId]| {
            let mut children = node.children.iter();
            children.position(|&child| wanted.iter().any(|&target| shape.contains(child, target)))
        };
        if let Some(initial) = node.initial.filter(|_| towards(wanted).is_none()) {
            route.defaults.push(initial);
            self.resolve(route, &shape[initial].targets, wanted)?;
        }
        let children = match node.kind {
            StateKind::Nested => {
                core::slice::from_ref(&node.children[towards(wanted).unwrap_or(0)])
            }
            _ => &node.children,
        };
        for &child in children {
            route.entries.push(child);
            self.descend(route, child, wanted)?;
        }
        Ok(())
    }
}
