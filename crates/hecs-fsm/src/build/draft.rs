//! A chart under construction, whose edges still name their targets by type or by text.

use super::{ChartFault, validate::MAX_KINDS};
use crate::{
    base::{EdgeIx, Kind, Machine, Short, StateIx, TypeKey, Types, Unknown},
    chart::{
        Done, Edge, History, HistoryNode, KindInfo, Layout, Motion, Shape, State, StateKind,
        Supply, Target, Trigger, Value,
    },
    hooks::{Behavior, EdgeBehavior, StateBehavior},
    mail::Order,
    moves::{Components, MarkerOps, Swap},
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
    pub components: Components,
    pub types: Types,
    /// Whether the game has listed components for batch moves.
    pub batches: bool,
    pub max_combinations: u64,
    pub targets: Vec<(EdgeIx, Named)>,
    pub supplies: Vec<(EdgeIx, TypeKey, Supply)>,
    /// By the markers removed and inserted.
    pub swaps: Vec<(TypeId, TypeId, Swap)>,
    /// The kind of each state's [`Done`], whose value needs the finished chart's ids.
    pub done_kinds: BTreeMap<StateIx, Kind>,
    pub faults: Vec<ChartFault>,
}

impl<M: Machine> Draft<M> {
    pub fn new() -> Self {
        let mut draft = Self {
            shape: Shape::default(),
            behavior: Behavior { states: Vec::new(), edges: Vec::new(), jobs: Vec::new() },
            components: Components::default(),
            types: Types::new().cloned::<(Done, Order, Unknown)>(),
            batches: false,
            max_combinations: 1 << 14,
            targets: Vec::new(),
            supplies: Vec::new(),
            swaps: Vec::new(),
            done_kinds: BTreeMap::new(),
            faults: Vec::new(),
        };
        draft.add_state(StateIx::ROOT, "(root)", None);
        draft.add_kind(TypeKey::of::<Unknown>(), None, None);
        draft
    }

    pub fn state(&mut self, id: StateIx) -> &mut State {
        &mut self.shape.states[id.index()]
    }

    pub fn contradiction(&mut self, state: StateIx, reason: &'static str) {
        let state = self.shape[state].name.clone();
        self.faults.push(ChartFault::Contradiction { state, reason });
    }

    pub fn add_child(&mut self, parent: StateIx, marker: MarkerOps) -> StateIx {
        self.add_state(parent, &Short(marker.key.name).to_string(), Some(marker))
    }

    pub fn add_state(&mut self, parent: StateIx, name: &str, marker: Option<MarkerOps>) -> StateIx {
        // Ids saturate far past the limit, where `build` looks at nothing but the size.
        let id = StateIx(u16::try_from(self.shape.states.len()).unwrap_or(u16::MAX));
        self.shape.states.push(State {
            name: name.into(),
            stored_as: None,
            parent,
            last: id,
            children: Vec::new(),
            kind: StateKind::Leaf,
            marker: marker.map(|marker| marker.key),
            data: marker.and_then(|marker| Some(marker.data?.key)),
            builds: false,
            edges: Vec::new(),
            initial: None,
            defers: Vec::new(),
            holds: false,
            hold_for: None,
            hooked: [false; 4],
            works: false,
            ignores_pace: false,
            layout: Layout::default(),
            history_word: None,
        });
        self.components.markers.push(marker);
        self.behavior.states.push(StateBehavior {
            hooks: Default::default(),
            holds: Vec::new(),
            data: None,
        });
        if id != StateIx::ROOT {
            let parent = self.state(parent);
            parent.children.push(id);
            if parent.kind == StateKind::Leaf {
                parent.kind = StateKind::Nested;
            }
        }
        id
    }

    pub fn add_edge(&mut self, source: StateIx, trigger: Trigger) -> EdgeIx {
        let id = EdgeIx(self.shape.edges.len() as u32);
        self.shape.edges.push(Edge {
            source,
            trigger,
            targets: Vec::new(),
            supplies: None,
            motion: Motion::Go,
            reenter: false,
            forced: false,
            guarded: false,
            acts: false,
            period: None,
            tests: Vec::new(),
            supplier_test: None,
            label: None,
            stored_as: None,
            word: 0,
            record_word: 0,
        });
        self.behavior.edges.push(EdgeBehavior {
            guards: Vec::new(),
            actions: Vec::new(),
            delay: None,
            target: None,
            supplier: None,
        });
        if trigger != Trigger::Default {
            self.state(source).edges.push(id);
        }
        id
    }

    /// Returns the history's default edge.
    pub fn add_history(
        &mut self,
        owner: StateIx,
        name: &str,
        marker: Option<TypeId>,
        depth: History,
    ) -> EdgeIx {
        let default = self.add_edge(owner, Trigger::Default);
        self.shape.histories.push(HistoryNode { name: name.into(), marker, owner, depth, default });
        default
    }

    // These are not inlined, because the typed builders call them once for each edge.

    #[inline(never)]
    pub fn add_swap(&mut self, old: TypeId, new: TypeId, swap: Swap) {
        self.swaps.push((old, new, swap));
    }

    #[inline(never)]
    pub fn add_target(&mut self, edge: EdgeIx, target: Named) {
        self.targets.push((edge, target));
    }

    #[inline(never)]
    pub fn kind(&mut self, message: TypeKey) -> Kind {
        let kind = self.shape.by_type.get(&message.id).copied();
        let kind = kind.unwrap_or_else(|| self.add_kind(message, None, None));
        *self.shape.by_type.entry(message.id).or_insert(kind)
    }

    /// The kind of the messages that equal a value.
    pub fn value_kind(&mut self, message: TypeKey, value: Value) -> Kind {
        let whole = self.kind(message);
        match self.shape.narrow(whole, || Some(value.value.as_ref())) {
            kind if kind == whole => self.add_kind(message, Some(whole), Some(value)),
            kind => kind,
        }
    }

    pub fn done_kind(&mut self, state: StateIx) -> Kind {
        let (key, known) = (TypeKey::of::<Done>(), self.done_kinds.get(&state).copied());
        let whole = self.kind(key);
        let kind = known.unwrap_or_else(|| {
            self.add_kind(key, Some(whole), Some(Value::new((), "done".into())))
        });
        *self.done_kinds.entry(state).or_insert(kind)
    }

    fn add_kind(&mut self, key: TypeKey, whole: Option<Kind>, value: Option<Value>) -> Kind {
        // Like ids, kinds saturate far past the limit.
        let kind = Kind(u16::try_from(self.shape.kinds.len()).unwrap_or(u16::MAX));
        let info =
            KindInfo { key, whole: whole.unwrap_or(kind), value, values: Vec::new(), asks: false };
        self.shape.kinds.push(info);
        if let Some(whole) = whole.filter(|_| kind.index() <= MAX_KINDS) {
            self.shape.kinds[whole.index()].values.push(kind);
        }
        kind
    }

    /// Indexes the states, and turns each edge's named targets into ids.
    pub fn resolve_targets(&mut self) {
        for id in self.shape.all().rev() {
            let State { parent, last, .. } = self.shape[id];
            let parent = self.state(parent);
            parent.last = parent.last.max(last);
        }
        let Self { shape, faults, .. } = self;
        let states = shape.all().skip(1).map(|id| {
            (Target::State(id), &shape[id].name, shape[id].marker.map(|marker| marker.id))
        });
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
        shape.by_marker = shape.all().filter_map(|id| Some((shape[id].marker?.id, id))).collect();
        shape.by_name = shape.all().skip(1).map(|id| (shape[id].name.clone(), id)).collect();
        for &(edge, target, supply) in &self.supplies {
            let target = shape.by_marker.get(&target.id);
            shape.edges[edge.index()].supplies = target.map(|&target| (target, supply));
        }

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
