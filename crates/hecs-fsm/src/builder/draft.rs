//! A chart under construction, whose edges still name their targets by type or by text.

use super::ChartFault;
use crate::{
    EdgeId, History, Machine, StateId, StateKind,
    chart::{
        Behavior, Edge, EdgeBehavior, HistoryNode, Motion, Shape, State, StateBehavior, Target,
        Trigger,
    },
    mail::Kind,
    marker::{Short, TypeKey},
    moves::{MarkerOps, Swap},
    persist::Registry,
};
use alloc::{
    collections::BTreeMap,
    string::{String, ToString},
    sync::Arc,
    vec::Vec,
};
use core::any::TypeId;

pub(super) enum Named {
    Type(TypeKey),
    Text(String),
}

pub(super) struct Draft<M: Machine> {
    pub shape: Shape,
    pub behavior: Behavior<M>,
    pub registry: Registry,
    pub targets: Vec<(EdgeId, Named)>,
    pub faults: Vec<ChartFault>,
}

impl<M: Machine> Draft<M> {
    pub fn new() -> Self {
        let mut draft = Self {
            shape: Shape::default(),
            behavior: Behavior { states: Vec::new(), edges: Vec::new(), systems: Vec::new() },
            registry: Registry::new(),
            targets: Vec::new(),
            faults: Vec::new(),
        };
        draft.add_state(StateId::ROOT, "(root)", None);
        draft
    }

    pub fn state(&mut self, id: StateId) -> &mut State {
        &mut self.shape.states[id.index()]
    }

    pub fn contradiction(&mut self, state: StateId, reason: &'static str) {
        let state = self.shape[state].name.clone();
        self.faults.push(ChartFault::Contradiction { state, reason });
    }

    pub fn add_child(&mut self, parent: StateId, name: Option<&str>, marker: MarkerOps) -> StateId {
        let name = name.map_or_else(|| Short(marker.key.name).to_string(), String::from);
        self.add_state(parent, &name, Some(marker))
    }

    fn add_state(&mut self, parent: StateId, name: &str, marker: Option<MarkerOps>) -> StateId {
        // Ids saturate far past the limit, where `build` looks at nothing but the size.
        let id = StateId(u16::try_from(self.shape.states.len()).unwrap_or(u16::MAX));
        self.shape.states.push(State {
            name: name.into(),
            stored_as: None,
            parent,
            last: id,
            children: Vec::new(),
            kind: StateKind::Leaf,
            marker,
            edges: Vec::new(),
            initial: None,
            defers: Vec::new(),
            holds: false,
            hooked: [false; 4],
            entered_word: None,
            history_word: None,
            timeouts: Vec::new(),
        });
        self.behavior.states.push(StateBehavior {
            hooks: Default::default(),
            holds: Vec::new(),
            data: None,
        });
        if id != StateId::ROOT {
            let parent = self.state(parent);
            parent.children.push(id);
            if parent.kind == StateKind::Leaf {
                parent.kind = StateKind::Nested;
            }
        }
        id
    }

    pub fn add_edge(&mut self, source: StateId, trigger: Trigger) -> EdgeId {
        let id = EdgeId(self.shape.edges.len() as u32);
        self.shape.edges.push(Edge {
            source,
            trigger,
            value: None,
            targets: Vec::new(),
            motion: Motion::Go,
            reenter: false,
            forced: false,
            guarded: false,
            acts: false,
            period: None,
            tests: Vec::new(),
            label: None,
        });
        self.behavior.edges.push(EdgeBehavior {
            guards: Vec::new(),
            actions: Vec::new(),
            delay: None,
            target: None,
        });
        if trigger != Trigger::Default {
            self.state(source).edges.push(id);
        }
        id
    }

    /// Returns the history's default edge.
    pub fn add_history(
        &mut self,
        owner: StateId,
        name: &str,
        marker: Option<TypeId>,
        depth: History,
    ) -> EdgeId {
        let default = self.add_edge(owner, Trigger::Default);
        self.shape.histories.push(HistoryNode { name: name.into(), marker, owner, depth, default });
        default
    }

    // These are not inlined, because the typed builders call them once for each edge.

    #[inline(never)]
    pub fn add_swap(&mut self, markers: (TypeId, TypeId), swap: Swap) {
        self.shape.swaps.insert(markers, swap);
    }

    #[inline(never)]
    pub fn add_target(&mut self, edge: EdgeId, target: Named) {
        self.targets.push((edge, target));
    }

    #[inline(never)]
    pub fn kind(&mut self, message: TypeKey) -> Kind {
        *self.shape.kinds.entry(message.id).or_insert_with(|| {
            self.shape.messages.push(message);
            Kind(self.shape.messages.len() as u16)
        })
    }

    /// Indexes the states, and turns each edge's named targets into ids.
    pub fn resolve_targets(&mut self) {
        for id in self.shape.ids().rev() {
            let State { parent, last, .. } = self.shape[id];
            let parent = self.state(parent);
            parent.last = parent.last.max(last);
        }
        let Self { shape, faults, .. } = self;
        let states = shape
            .ids()
            .skip(1)
            .map(|id| (Target::State(id), &shape[id].name, Some(shape.marker(id).key.id)));
        let histories = shape.histories.iter().enumerate();
        let histories =
            histories.map(|(index, node)| (Target::History(index), &node.name, node.marker));
        let mut by_type = BTreeMap::new();
        let mut by_name = BTreeMap::<Arc<str>, Target>::new();
        for (target, name, marker) in states.chain(histories) {
            let name_is_new = *by_name.entry(name.clone()).or_insert(target) == target;
            if marker.is_some_and(|marker| *by_type.entry(marker).or_insert(target) != target) {
                faults.push(ChartFault::DuplicateState { state: name.clone() });
            } else if !name_is_new {
                faults.push(ChartFault::DuplicateName { name: name.clone() });
            }
        }
        shape.by_marker = shape.ids().skip(1).map(|id| (shape.marker(id).key.id, id)).collect();

        for (edge, named) in &self.targets {
            let (found, target) = match named {
                Named::Type(key) => (by_type.get(&key.id), Short(key.name).to_string()),
                Named::Text(name) => (by_name.get(name.as_str()), name.clone()),
            };
            match found {
                Some(&target) => shape.edges[edge.index()].targets.push(target),
                None => {
                    let state = shape[shape[*edge].source].name.clone();
                    faults.push(ChartFault::UnknownTarget { state, target });
                }
            }
        }
    }
}
