//! The checks that `build` makes.

use super::{BuildError, ChartFault, draft::Draft};
use crate::{
    base::{EdgeIx, Machine, StateIx},
    chart::{Edge, Motion, Shape, StateKind, Supply, Target, Trigger},
};
use alloc::{collections::BTreeMap, vec, vec::Vec};

const MAX_STATES: usize = 1024;
const MAX_DEPTH: usize = 32;
pub(super) const MAX_KINDS: usize = 4096;

impl<M: Machine> Draft<M> {
    pub fn check_size(&self) -> Result<(), BuildError> {
        let shape = &self.shape;
        let too_deep = |id| shape.lineage(id).nth(MAX_DEPTH + 1).is_some();
        let fault = if shape.states.len() == 1 {
            ChartFault::NoState
        } else if shape.states.len() - 1 > MAX_STATES {
            ChartFault::TooLarge { what: "states", limit: MAX_STATES }
        } else if shape.all().any(too_deep) {
            ChartFault::TooLarge { what: "levels of nesting", limit: MAX_DEPTH }
        } else if shape.kinds.len() - 1 > MAX_KINDS {
            ChartFault::TooLarge { what: "message types and values", limit: MAX_KINDS }
        } else {
            return Ok(());
        };
        Err(BuildError { faults: vec![fault] })
    }

    pub fn validate(&mut self) {
        for id in self.shape.all() {
            if let Some(reason) = self.state_contradiction(id) {
                self.contradiction(id, reason);
            }
        }
        let mut targeted = vec![false; self.shape.edges.len()];
        self.targets.iter().for_each(|(edge, _)| targeted[edge.index()] = true);
        for (id, &is_targeted) in (0..).map(EdgeIx).zip(&targeted) {
            if let Some(reason) = edge_contradiction(&self.shape, id, is_targeted) {
                self.contradiction(self.shape[id].source, reason);
            }
        }
        #[cfg(feature = "serde")]
        for (index, codec) in self.types.codecs.iter().enumerate() {
            let mut earlier = self.types.codecs[..index].iter();
            if earlier.any(|other| other.key == codec.key || other.name == codec.name) {
                self.faults.push(ChartFault::DuplicateSavedName { name: (*codec.name).into() });
            }
        }
        let (shape, faults) = (&mut self.shape, &mut self.faults);
        faults.extend(count_combinations(shape, self.max_combinations));
        find_stored_name_clashes(shape, faults);
        find_shared_data(shape, faults);
        find_shadowed_edges(shape, faults);
        // An edge that has lost a target, or has a wrong one, would mislead the search.
        let misleading = |fault: &ChartFault| matches!(fault, ChartFault::Contradiction { .. });
        if !faults.iter().any(misleading) {
            shape.complete_histories();
            find_immediate_cycles(shape, &targeted, faults);
        }
    }

    fn state_contradiction(&self, id: StateIx) -> Option<&'static str> {
        let (shape, state) = (&self.shape, &self.shape[id]);
        let has_history = shape.histories.iter().any(|history| history.owner == id);
        let mut work = shape.work.iter().filter(|work| work.state == id);
        let is_supplied =
            || shape.edges.iter().any(|edge| edge.supplies.is_some_and(|to| to.0 == id));
        let is_done = |edge: &EdgeIx| {
            self.done_kinds
                .get(&id)
                .is_some_and(|&kind| shape[*edge].trigger == Trigger::Message(kind))
        };
        Some(if state.kind == StateKind::Final && !state.children.is_empty() {
            "is final and has children"
        } else if state.kind == StateKind::Final && shape[state.parent].kind == StateKind::Parallel
        {
            "is a region, so it cannot be final: give it a final child"
        } else if has_history && state.children.is_empty() {
            "has a history and no children"
        } else if state.data.is_some() && !state.builds && !is_supplied() {
            "owns data and does not say how to build it: call `data`, or lead to it with `to_with`"
        } else if state.data.is_none() && (state.builds || is_supplied()) {
            "builds data and owns none: set `Marker::Data` to a type that is not zero-sized"
        } else if (id == StateIx::ROOT || shape.is_leaf(id)) && state.edges.iter().any(is_done) {
            "has an `on_done` edge, but only a declared state with children is ever done"
        } else if work.any(|work| work.period.is_some_and(|period| period.amount() == 0)) {
            "has a period of zero"
        } else {
            return None;
        })
    }
}

/// Whether an entity can be in both states at once.
fn can_coexist(shape: &Shape, a: StateIx, b: StateIx) -> bool {
    let common = shape.lineage(a).find(|&outer| shape.contains(outer, b));
    common.is_some_and(|common| {
        common == a || common == b || shape[common].kind == StateKind::Parallel
    })
}

fn edge_contradiction(shape: &Shape, id: EdgeIx, is_targeted: bool) -> Option<&'static str> {
    let edge = &shape[id];
    let clash = |a: Target, b: Target| {
        let (x, y) = (shape.anchor(a), shape.anchor(b));
        // A history decides all that is inside its owner, but the owner itself may be named too.
        let is_decided = a != Target::State(x) && b != Target::State(x) && shape.contains(x, y);
        !can_coexist(shape, x, y) || (a != b && is_decided)
    };
    let is_inside = |&target: &Target| match target {
        Target::History(index) if shape[edge.source].initial == Some(id) => {
            shape.contains(edge.source, shape.histories[index].owner)
        }
        _ => shape.encloses(edge.source, shape.anchor(target)),
    };
    let is_default = edge.trigger == Trigger::Default;
    Some(if edge.targets.iter().any(|&a| edge.targets.iter().any(|&b| clash(a, b))) {
        "has an edge with targets that cannot be active together"
    } else if matches!(edge.motion, Motion::Pop | Motion::Computed) && !edge.targets.is_empty() {
        "has an edge that names a target and also pops or computes one"
    } else if matches!(edge.trigger, Trigger::Timeout(_) | Trigger::Polled)
        && !(is_targeted || edge.leads_somewhere() || edge.acts || edge.reenter)
    {
        "has a timeout or condition that does nothing: add `to` or `run`"
    } else if edge.period.is_some() && edge.trigger != Trigger::Polled {
        "calls `every` on an edge that is not polled"
    } else if matches!(edge.trigger, Trigger::Timeout(_))
        && !edge.reenter
        && edge.motion == Motion::Go
        && edge.supplies.is_none()
        && edge.targets == [Target::State(edge.source)]
    {
        "has a timeout that leads to itself and so would fire only once: add `reenter` to repeat it"
    } else if is_default && (edge.guarded || edge.supplies.is_some() || edge.motion != Motion::Go) {
        "has an initial or history edge with a guard, a supplier, a push, a pop or a computed target"
    } else if is_default && !edge.targets.iter().all(is_inside) {
        "has an initial or history edge that does not lead inside it"
    } else {
        return None;
    })
}

/// Each combination of markers that an entity can have may become an archetype.
fn count_combinations(shape: &Shape, limit: u64) -> Option<ChartFault> {
    // For each state, its combinations with a marker, and whether it has one without.
    let mut counts = vec![(0u64, true); shape.states.len()];
    let total = |(some, none): (u64, bool)| some.saturating_add(none.into());
    for state in shape.all().rev() {
        let inside = shape[state].children.iter().map(|child| counts[child.index()]);
        let count = match shape[state].kind {
            StateKind::Parallel => {
                let none = inside.clone().all(|count| count.1);
                (inside.map(total).fold(1, u64::saturating_mul) - u64::from(none), none)
            }
            _ => inside.reduce(|a, b| (a.0.saturating_add(b.0), a.1 || b.1)).unwrap_or((0, true)),
        };
        counts[state.index()] =
            if shape[state].marker.is_some() { (total(count), false) } else { count };
    }
    let multiplies = |state: &StateIx| {
        shape[shape[*state].parent].kind == StateKind::Parallel && total(counts[state.index()]) > 1
    };
    let regions = shape.all().skip(1).filter(multiplies).map(|state| shape[state].name.clone());
    let count = total(counts[0]);
    (count > limit).then(|| ChartFault::TooManyCombinations {
        count,
        limit,
        regions: regions.collect(),
    })
}

fn find_stored_name_clashes(shape: &Shape, faults: &mut Vec<ChartFault>) {
    let mut seen = BTreeMap::new();
    for id in shape.all() {
        let name = shape.stored_name(id);
        // A clash of the plain names has been reported already.
        if seen.insert(name, id).is_some_and(|other| shape[other].name != shape[id].name) {
            faults.push(ChartFault::DuplicateName { name: name.into() });
        }
    }
}

fn find_shared_data(shape: &Shape, faults: &mut Vec<ChartFault>) {
    let owners = shape.all().skip(1).filter_map(|id| Some((id, shape[id].data?)));
    let owners: Vec<_> = owners.collect();
    for (index, &(a, data)) in owners.iter().enumerate() {
        let later = owners[index + 1..].iter();
        for &(b, _) in later.filter(|&&(b, other)| other.id == data.id && can_coexist(shape, a, b))
        {
            let states = [shape[a].name.clone(), shape[b].name.clone()];
            faults.push(ChartFault::SharedData { states, data: data.name });
        }
    }
}

fn shadows(shape: &Shape, earlier: EdgeIx, later: &Edge) -> bool {
    let same_trigger = match later.trigger {
        Trigger::Message(kind) => shape.takes(earlier, kind),
        Trigger::AnyMessage | Trigger::Immediate => shape[earlier].trigger == later.trigger,
        Trigger::Timeout(_) | Trigger::Polled | Trigger::Default => false,
    };
    same_trigger && !can_close(&shape[earlier])
}

fn can_close(edge: &Edge) -> bool {
    edge.guarded || matches!(edge.supplies, Some((_, Supply::Function)))
}

fn find_shadowed_edges(shape: &Shape, faults: &mut Vec<ChartFault>) {
    for state in &shape.states {
        for (index, &later) in state.edges.iter().enumerate() {
            if state.edges[..index].iter().any(|&earlier| shadows(shape, earlier, &shape[later])) {
                let trigger = shape.trigger_text(later);
                faults.push(ChartFault::ShadowedEdge { state: state.name.clone(), trigger });
            }
        }
    }
}

/// The leaf that an entity in `leaf` is certain to go on to at once.
fn certain_successor(shape: &Shape, targeted: &[bool], leaf: StateIx) -> Option<StateIx> {
    if shape.lineage(leaf).any(|state| shape[state].holds) {
        return None;
    }
    for state in shape.lineage(leaf) {
        let Some(&id) =
            shape[state].edges.iter().find(|&&id| shape[id].trigger == Trigger::Immediate)
        else {
            continue;
        };
        let edge = &shape[id];
        match edge.targets[..] {
            _ if can_close(edge) || edge.motion != Motion::Go => return None,
            [] => return (!targeted[id.index()]).then_some(leaf),
            [Target::State(target)] if !edge.reenter && shape.contains(target, leaf) => {}
            // A target in another region may be active already.
            [Target::State(target)] if edge.reenter || !can_coexist(shape, leaf, target) => {
                return shape.first_leaf(&shape.certain_entry(target)?);
            }
            _ => return None,
        }
    }
    None
}

fn find_immediate_cycles(shape: &Shape, targeted: &[bool], faults: &mut Vec<ChartFault>) {
    let mut visited = vec![false; shape.states.len()];
    for first in shape.all().filter(|&id| shape.is_leaf(id)) {
        let mut path = Vec::new();
        let mut next = Some(first);
        while let Some(leaf) = next.filter(|leaf| !visited[leaf.index()]) {
            visited[leaf.index()] = true;
            path.push(leaf);
            next = certain_successor(shape, targeted, leaf);
        }
        if let Some(start) = path.iter().position(|&leaf| Some(leaf) == next) {
            let states = path[start..].iter().map(|&leaf| shape[leaf].name.clone()).collect();
            faults.push(ChartFault::ImmediateCycle { states });
        }
    }
}
