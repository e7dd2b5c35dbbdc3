//! What a step does, as lists for the engine to run through.

use super::{Done, Moment, Shape, StateKind, Supply, Trigger, Way, route::Route};
use crate::base::{Delay, EdgeIx, StateIx};
use alloc::vec::Vec;
use core::{any::TypeId, cmp::Reverse};

/// One way's part of a plan. A plan has several when regions move together.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Hop {
    pub way: Way,
    /// The state inside which things change, or `None` if nothing does.
    pub domain: Option<StateIx>,
    pub from: Option<StateIx>,
    pub to: Option<StateIx>,
}

/// Something done for each entity after the move.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Call {
    Hooks(StateIx, Moment),
    /// The actions of an initial or history edge.
    Actions(EdgeIx),
    /// Computes a timeout and starts it.
    Compute(EdgeIx),
    Done(StateIx),
}

/// Where an entered state's data comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Source {
    /// Its own builder, unless a `Start` brings it.
    Builder,
    Edge(EdgeIx, Supply),
    Stack,
}

/// The passes over a round that some step of it needs. The others are skipped.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Needs(u16);

impl Needs {
    pub const EXITS: Self = Self(1);
    pub const ACTIONS: Self = Self(1 << 1);
    pub const DATA: Self = Self(1 << 2);
    /// The step writes to the entity's record.
    pub const RECORDS: Self = Self(1 << 3);
    pub const MOVE: Self = Self(1 << 4);
    pub const ENTRIES: Self = Self(1 << 5);
    /// The step changes the entity's archetype.
    pub const RELABEL: Self = Self(1 << 6);
    /// Something may follow the step in the same tick.
    pub const FOLLOW_UP: Self = Self(1 << 7);
    /// The step has a claim on a message that outlives the delivery.
    pub const RELEASE: Self = Self(1 << 8);

    #[inline]
    pub fn add(&mut self, other: Self) {
        self.0 |= other.0;
    }

    #[inline]
    pub fn has(self, any: Self) -> bool {
        self.0 & any.0 != 0
    }
}

/// All that a plan depends on. States in the regions that stay as they are have no part in it, so
/// the plans of a chart do not multiply with its regions.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Outline {
    routes: Vec<Route>,
    leaf: Option<StateIx>,
    /// Each final state entered, with a state that it makes done.
    done: Vec<(StateIx, StateIx)>,
}

impl Outline {
    /// The outline of these routes, and what is active after them.
    pub fn new(shape: &Shape, before: &[StateIx], routes: Vec<Route>) -> (Self, Vec<StateIx>) {
        let mut after = before.to_vec();
        after.retain(|state| !routes.iter().any(|route| route.exits.contains(state)));
        after.extend(routes.iter().flat_map(|route| &route.entries));
        after.sort();
        let is_entered = |state: &StateIx| routes.iter().any(|route| route.entries.contains(state));
        let leaf = shape.first_leaf(&after).filter(is_entered);

        let mut done = Vec::new();
        let entering = routes.iter().filter(|route| route.arriving == Moment::Enter);
        for &state in entering.flat_map(|route| &route.entries) {
            if shape[state].kind != StateKind::Final || !shape.wants(TypeId::of::<Done>()) {
                continue;
            }
            let parent = shape[state].parent;
            // A parallel state is done with the last of its regions to be entered.
            let completed = shape.lineage(parent).skip(1).take_while(|&outer| {
                let is_later = |other: &StateIx| *other > state && shape.contains(outer, *other);
                shape[outer].kind == StateKind::Parallel
                    && is_done(shape, &after, outer)
                    && !after.iter().any(|other| is_later(other) && is_entered(other))
            });
            let states = [parent].into_iter().chain(completed).filter_map(StateIx::declared);
            done.extend(states.map(|outer| (state, outer)));
        }
        (Self { routes, leaf, done }, after)
    }
}

fn is_done(shape: &Shape, active: &[StateIx], state: StateIx) -> bool {
    let mut children = shape[state].children.iter();
    match shape[state].kind {
        StateKind::Parallel => children.all(|&region| is_done(shape, active, region)),
        _ => children.any(|child| shape[*child].kind == StateKind::Final && active.contains(child)),
    }
}

#[derive(Default)]
pub(crate) struct Plan {
    pub hops: Vec<Hop>,
    /// The edges taken, each once.
    pub edges: Vec<EdgeIx>,
    /// Inner first. The moment is exit or suspend.
    pub exits: Vec<(StateIx, Moment)>,
    /// Outer first. The moment is enter or resume.
    pub entries: Vec<(StateIx, Moment)>,
    /// The states entered afresh that have times to start, each with whether it has just been left.
    pub begins: Vec<(StateIx, bool)>,
    /// The leaves between which it hops, where the record and not the agent has the entry time.
    pub recorded_hops: Vec<(StateIx, StateIx)>,
    pub actions: Vec<EdgeIx>,
    pub after: Vec<Call>,
    /// The markers that come off and go on. A state that is entered again keeps its marker, unless
    /// its data must be replaced.
    pub removed: Vec<StateIx>,
    pub inserted: Vec<StateIx>,
    /// The states without a marker that it leaves, then those that it enters, as `true`.
    pub unmarked: Vec<(StateIx, bool)>,
    /// The entered states that own data, outer first.
    pub loads: Vec<(StateIx, Source)>,
    /// The agent's new state, if the first region's leaf is entered.
    pub leaf: Option<(StateIx, Moment)>,
    /// The states left that can hold the step back.
    pub holders: Vec<StateIx>,
    /// The states inside which all that is active is suspended, and those in which the latest push
    /// is undone.
    pub pushes: Vec<StateIx>,
    pub pops: Vec<StateIx>,
    pub pops_empty_stack: bool,
    /// The shortest timeout in time that it starts, in nanoseconds. A computed one counts as zero.
    pub shortest_timeout: u64,
    pub needs: Needs,
}

impl Plan {
    pub(super) fn new(shape: &Shape, outline: &Outline) -> Self {
        let routes = &outline.routes;
        let mut plan = Self { shortest_timeout: u64::MAX, ..Self::default() };
        for route in routes {
            plan.add_route(shape, route);
        }
        plan.exits.sort_by_key(|exit| Reverse(exit.0));
        plan.entries.sort();
        plan.loads.sort_by_key(|load| load.0);
        plan.edges.dedup();
        plan.actions = plan.edges.iter().copied().filter(|&edge| shape[edge].acts).collect();
        plan.actions.sort();
        plan.leaf = plan.entries.iter().copied().find(|entry| Some(entry.0) == outline.leaf);
        plan.removed = changing_markers(shape, &plan.exits, &plan.entries);
        plan.inserted = changing_markers(shape, &plan.entries, &plan.exits);
        let both = plan
            .exits
            .iter()
            .map(|exit| (exit.0, false))
            .chain(plan.entries.iter().map(|entry| (entry.0, true)));
        plan.unmarked = both.filter(|change| shape.is_unmarked(change.0)).collect();
        plan.after = calls_after(shape, outline, &plan.entries);

        let has_times = |state: StateIx| {
            !shape[state].layout.words.is_empty() || (shape.pushes && shape[state].works)
        };
        let begun =
            plan.entries.iter().filter(|entry| entry.1 == Moment::Enter && has_times(entry.0));
        plan.begins = begun.map(|&(state, _)| (state, plan.leaves(state))).collect();
        let hops = plan.hops.iter().filter_map(|hop| hop.from.zip(hop.to));
        plan.recorded_hops = hops.filter(|hop| shape[hop.0].layout.entered.is_some()).collect();

        let has_hooks = |&(state, moment): &(StateIx, Moment)| shape[state].hooked[moment as usize];
        let is_recorded =
            !plan.pushes.is_empty() || !plan.pops.is_empty() || !plan.begins.is_empty();
        let has_history = |exit: &(StateIx, Moment)| shape[exit.0].history_word.is_some();
        let needs = [
            (plan.exits.iter().any(|exit| has_hooks(exit) || has_history(exit)), Needs::EXITS),
            (!plan.actions.is_empty(), Needs::ACTIONS),
            (!plan.loads.is_empty(), Needs::DATA),
            (is_recorded, Needs::RECORDS),
            (!plan.exits.is_empty() || !plan.entries.is_empty(), Needs::MOVE),
            (!plan.removed.is_empty() || !plan.inserted.is_empty(), Needs::RELABEL),
            (!plan.after.is_empty(), Needs::ENTRIES),
        ];
        needs.into_iter().filter(|need| need.0).for_each(|need| plan.needs.add(need.1));
        plan
    }

    fn add_route(&mut self, shape: &Shape, route: &Route) {
        let leaf_in = |states: &[StateIx], preferred| {
            let mut leaves = states.iter().copied().filter(|&state| shape.is_leaf(state));
            leaves.clone().find(|&leaf| shape.contains(preferred, leaf)).or(leaves.next())
        };
        let Route { way, domain, leaving, arriving, .. } = *route;
        let (from, to) =
            (leaf_in(&route.exits, way.source(shape)), leaf_in(&route.entries, route.aim));
        self.hops.push(Hop { way, domain, from, to });
        self.edges.extend(way.edge());
        self.exits.extend(route.exits.iter().map(|&state| (state, leaving)));
        self.entries.extend(route.entries.iter().map(|&state| (state, arriving)));
        if way.heeds_holds(shape) {
            self.holders.extend(route.exits.iter().rev().filter(|&&state| shape[state].holds));
        }
        self.pushes.extend(domain.filter(|_| leaving == Moment::Suspend));
        self.pops.extend(domain.filter(|_| arriving == Moment::Resume));
        self.pops_empty_stack |= arriving == Moment::Resume && domain.is_none();

        for &state in route.entries.iter().filter(|&&state| shape[state].data.is_some()) {
            let supplier = way.edge().and_then(|edge| Some((edge, shape[edge].supplies?)));
            let source = match supplier {
                _ if arriving == Moment::Resume => Source::Stack,
                Some((edge, (target, supply))) if target == state => Source::Edge(edge, supply),
                _ => Source::Builder,
            };
            self.loads.push((state, source));
        }
        for &edge in route.entries.iter().flat_map(|&state| &shape[state].layout.timeouts) {
            let nanos = match shape[edge].trigger {
                Trigger::Timeout(Some(delay @ Delay::Time(_))) => delay.amount(),
                Trigger::Timeout(Some(_)) => u64::MAX,
                _ => 0,
            };
            self.shortest_timeout = self.shortest_timeout.min(nanos);
        }
    }

    #[inline]
    pub fn changes_state(&self) -> bool {
        self.needs.has(Needs::MOVE)
    }

    /// Whether the state exits or is suspended.
    pub fn leaves(&self, state: StateIx) -> bool {
        self.exits.iter().any(|exit| exit.0 == state)
    }
}

fn changing_markers(
    shape: &Shape,
    these: &[(StateIx, Moment)],
    those: &[(StateIx, Moment)],
) -> Vec<StateIx> {
    let marked = these.iter().map(|this| this.0).filter(|&state| shape[state].marker.is_some());
    marked
        .filter(|&state| shape[state].data.is_some() || those.iter().all(|that| that.0 != state))
        .collect()
}

fn calls_after(shape: &Shape, outline: &Outline, entries: &[(StateIx, Moment)]) -> Vec<Call> {
    let defaults = outline.routes.iter().flat_map(|route| route.defaults.iter().copied());
    let defaults = defaults.filter(|&edge| shape[edge].acts);
    let is_entered = |state| entries.iter().any(|entry| entry.0 == state);
    let outside = defaults.clone().filter(|&edge| !is_entered(shape[edge].source));
    let mut calls: Vec<_> = outside.map(Call::Actions).collect();
    for &(state, moment) in entries {
        calls.extend(shape[state].hooked[moment as usize].then_some(Call::Hooks(state, moment)));
        if moment == Moment::Resume {
            continue;
        }
        let timeouts = shape[state].layout.timeouts.iter().copied();
        let computed = timeouts.filter(|&edge| shape[edge].trigger == Trigger::Timeout(None));
        calls.extend(computed.map(Call::Compute));
        calls.extend(
            defaults.clone().filter(|&edge| shape[edge].source == state).map(Call::Actions),
        );
        let done = outline.done.iter().filter(|done| done.0 == state);
        calls.extend(done.map(|done| Call::Done(done.1)));
    }
    calls
}
