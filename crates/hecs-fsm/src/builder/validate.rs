//! The checks that `build` makes.

use super::{BuildError, ChartFault, draft::Draft};
use crate::{
    Done, EdgeId, Machine, StateId, StateKind,
    chart::{Edge, Motion, Shape, Target, Trigger},
};
use alloc::{collections::BTreeMap, vec, vec::Vec};

const MAX_STATES: usize = 1024;
const MAX_DEPTH: usize = 32;
const MAX_MESSAGE_TYPES: usize = 4096;

impl<M: Machine> Draft<M> {
    pub fn check_size(&self) -> Result<(), BuildError> {
        let shape = &self.shape;
        let too_deep = |id| shape.lineage(id).nth(MAX_DEPTH + 1).is_some();
        let fault = if shape.states.len() == 1 {
            ChartFault::NoState
        } else if shape.states.len() - 1 > MAX_STATES {
            ChartFault::TooLarge { what: "states", limit: MAX_STATES }
        } else if shape.ids().any(too_deep) {
            ChartFault::TooLarge { what: "levels of nesting", limit: MAX_DEPTH }
        } else if shape.messages.len() > MAX_MESSAGE_TYPES {
            ChartFault::TooLarge { what: "message types", limit: MAX_MESSAGE_TYPES }
        } else {
            return Ok(());
        };
        Err(BuildError { faults: vec![fault] })
    }

    pub fn validate(&mut self) {
        for id in self.shape.ids() {
            if let Some(reason) = self.state_contradiction(id) {
                self.contradiction(id, reason);
            }
        }
        for index in 0..self.shape.edges.len() {
            let id = EdgeId(index as u32);
            if let Some(reason) = edge_contradiction(&self.shape, id) {
                self.contradiction(self.shape[id].source, reason);
            }
        }
        let (shape, faults) = (&self.shape, &mut self.faults);
        find_stored_name_clashes(shape, faults);
        find_shared_data(shape, faults);
        find_shadowed_edges(shape, faults);
        // An edge that has lost a target, or has a wrong one, would mislead the search.
        let misleading = |fault: &ChartFault| matches!(fault, ChartFault::Contradiction { .. });
        if !faults.iter().any(misleading) {
            let mut targeted = vec![false; shape.edges.len()];
            self.targets.iter().for_each(|(edge, _)| targeted[edge.index()] = true);
            find_immediate_cycles(shape, &targeted, faults);
        }
    }

    fn state_contradiction(&self, id: StateId) -> Option<&'static str> {
        let (shape, state) = (&self.shape, &self.shape[id]);
        let has_history = shape.histories.iter().any(|history| history.owner == id);
        let mut systems = self.behavior.systems.iter().filter(|system| system.state == id);
        Some(if state.kind == StateKind::Final && !state.children.is_empty() {
            "is final and has children"
        } else if state.kind == StateKind::Final && shape[state.parent].kind == StateKind::Parallel
        {
            "is a region, so it cannot be final: give it a final child"
        } else if has_history && state.children.is_empty() {
            "has a history and no children"
        } else if shape.owns_data(id) && self.behavior.states[id.index()].data.is_none() {
            "owns data and does not say how to build it: call `data`"
        } else if !shape.owns_data(id) && self.behavior.states[id.index()].data.is_some() {
            "builds data and owns none: set `Marker::Data` to a type that is not zero-sized"
        } else if systems.any(|system| system.period.is_some_and(|period| period.amount() == 0)) {
            "has a period of zero"
        } else {
            return None;
        })
    }
}

/// Whether an entity can be in both states at once.
fn can_coexist(shape: &Shape, a: StateId, b: StateId) -> bool {
    let common = shape.lineage(a).find(|&outer| shape.contains(outer, b));
    common.is_some_and(|common| {
        common == a || common == b || shape[common].kind == StateKind::Parallel
    })
}

fn edge_contradiction(shape: &Shape, id: EdgeId) -> Option<&'static str> {
    let edge = &shape[id];
    let clash = |a: Target, b: Target| {
        let (x, y) = (shape.anchor(a), shape.anchor(b));
        !can_coexist(shape, x, y) || (a != b && a != Target::State(x) && shape.contains(x, y))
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
    } else if edge.value.as_ref().is_some_and(|value| value.matches(&Done(edge.source)))
        && (edge.source == StateId::ROOT || shape.is_leaf(edge.source))
    {
        "has an `on_done` edge, but only a declared state with children is ever done"
    } else if edge.period.is_some() && edge.trigger != Trigger::Polled {
        "calls `every` on an edge that is not polled"
    } else if matches!(edge.trigger, Trigger::Timeout(_))
        && !edge.reenter
        && edge.motion == Motion::Go
        && edge.targets == [Target::State(edge.source)]
    {
        "has a timeout that leads to itself and so would fire only once: add `reenter` to repeat it"
    } else if is_default && (edge.guarded || edge.motion != Motion::Go) {
        "has an initial or history edge with a guard, a push, a pop or a computed target"
    } else if is_default && !edge.targets.iter().all(is_inside) {
        "has an initial or history edge that does not lead inside it"
    } else {
        return None;
    })
}

fn find_stored_name_clashes(shape: &Shape, faults: &mut Vec<ChartFault>) {
    let mut seen = BTreeMap::new();
    for id in shape.ids() {
        let name = shape.stored_name(id);
        // A clash of the plain names has been reported already.
        if seen.insert(name, id).is_some_and(|other| shape[other].name != shape[id].name) {
            faults.push(ChartFault::DuplicateName { name: name.into() });
        }
    }
}

fn find_shared_data(shape: &Shape, faults: &mut Vec<ChartFault>) {
    let owners = shape.ids().skip(1).filter_map(|id| Some((id, shape.marker(id).data?.key)));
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

fn shadows(earlier: &Edge, later: &Edge) -> bool {
    let same_value = match (&earlier.value, &later.value) {
        (Some(a), Some(b)) => a.matches(b.value.as_ref()),
        (a, _) => a.is_none(),
    };
    let same_trigger = match later.trigger {
        Trigger::Message(kind) => earlier.takes(kind),
        Trigger::AnyMessage | Trigger::Immediate => earlier.trigger == later.trigger,
        Trigger::Timeout(_) | Trigger::Polled | Trigger::Default => false,
    };
    !earlier.guarded && same_trigger && same_value
}

fn find_shadowed_edges(shape: &Shape, faults: &mut Vec<ChartFault>) {
    for state in &shape.states {
        for (index, &later) in state.edges.iter().enumerate() {
            if state.edges[..index].iter().any(|&earlier| shadows(&shape[earlier], &shape[later])) {
                let trigger = shape.trigger_text(later);
                faults.push(ChartFault::ShadowedEdge { state: state.name.clone(), trigger });
            }
        }
    }
}

/// The leaf that entering `state` ends in, unless a history decides.
fn initial_leaf(shape: &Shape, mut state: StateId) -> Option<StateId> {
    while let Some(&first) = shape[state].children.first() {
        state = match shape[state].initial.and_then(|edge| shape[edge].targets.first()) {
            Some(&Target::State(target)) => target,
            Some(Target::History(_)) => return None,
            None => first,
        };
    }
    Some(state)
}

/// The leaf that an entity in `leaf` is certain to go on to at once.
fn certain_successor(shape: &Shape, targeted: &[bool], leaf: StateId) -> Option<StateId> {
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
            _ if edge.guarded || edge.motion != Motion::Go => return None,
            [] => return (!targeted[id.index()]).then_some(leaf),
            [Target::State(target)] if !edge.reenter && shape.contains(target, leaf) => {}
            // A target in another region may be active already.
            [Target::State(target)] if edge.reenter || !can_coexist(shape, leaf, target) => {
                return initial_leaf(shape, target);
            }
            _ => return None,
        }
    }
    None
}

fn find_immediate_cycles(shape: &Shape, targeted: &[bool], faults: &mut Vec<ChartFault>) {
    let mut visited = vec![false; shape.states.len()];
    for first in shape.ids().filter(|&id| shape.is_leaf(id)) {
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
