//! Plans, worked out once and shared by every entity that takes the same step.

use super::{
    Hop, Needs, Plan, Question, SetId, Sets, Shape, Trigger, Way, plan::Outline, route::Router,
};
use crate::base::{Kind, StateIx};
use alloc::{boxed::Box, collections::BTreeMap, vec, vec::Vec};
use core::ops::Index;

/// Numbers depend on the order of first use, so nothing observable may follow them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct PlanId(u32);

impl PlanId {
    /// The plan of a step that takes no edge.
    pub const NONE: Self = Self(0);

    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A plan, with the set of states that it leads to from a given one.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Transition {
    pub plan: PlanId,
    pub to: SetId,
    /// Those of the plan, and a follow-up if the new set has an immediate edge.
    pub needs: Needs,
}

/// What an entity meets in a step, in one word.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Key(u32);

impl Key {
    pub const IMMEDIATE: Self = Self(u32::MAX);

    #[inline]
    pub fn message(kind: Kind) -> Self {
        Self(kind.0.into())
    }

    #[inline]
    pub fn way(way: Way) -> Self {
        let (class, rest) = match way {
            Way::Edge(edge) | Way::Computed(edge, _) => (1, edge.0),
            Way::Request { from, to } => (2, u32::from(from.0) << StateIx::BITS | u32::from(to.0)),
            Way::Force(to) => (3, to.0.into()),
            Way::Start(to) => (4, to.0.into()),
            Way::Stop => (5, 0),
            Way::Leave => (5, 1),
            Way::Join => (5, 2),
        };
        Self(class << 28 | rest)
    }
}

/// What a key does to every entity with the same active states.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Reaction {
    Take(Transition),
    Nothing,
    /// It depends on the entity's record or components.
    Look,
    /// It may depend on game code.
    Ask,
}

/// One part of the key under which a transition is kept.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Part {
    Way(Way),
    Answer(SetId),
}

/// Plans that depend on an entity's history or stack are found by answering questions in turn.
#[derive(Clone, Copy)]
enum Found {
    Transition(Transition),
    Ask(Question),
}

/// What is known of one set of states.
#[derive(Default)]
struct Known {
    reactions: Vec<(Key, Reaction)>,
    found: Vec<(Box<[Part]>, Found)>,
    /// Those of its states that have a marker.
    markers: SetId,
    has_immediate_edge: bool,
}

pub(crate) struct Plans {
    all: Vec<Plan>,
    by_outline: BTreeMap<Outline, PlanId>,
    /// By set.
    known: Vec<Known>,
    key: Vec<Part>,
}

impl Default for Plans {
    fn default() -> Self {
        let (all, known) = (vec![Plan::default()], vec![Known::default()]);
        Self { all, by_outline: BTreeMap::new(), known, key: Vec::new() }
    }
}

impl Plans {
    pub fn len(&self) -> usize {
        self.all.len()
    }

    /// Adds a plan that only tells of a step taken under an earlier chart.
    pub fn add_told(&mut self, hops: Vec<Hop>) -> PlanId {
        self.all.push(Plan { hops, ..Plan::default() });
        PlanId(self.all.len() as u32 - 1)
    }

    /// Forgets all that is known by the numbers of sets, as those have changed.
    pub fn forget_sets(&mut self) {
        self.known = vec![Known::default()];
    }

    /// Looks at the sets that are new. Call it before asking about one that came from elsewhere.
    pub fn learn(&mut self, shape: &Shape, sets: &mut Sets) {
        while self.known.len() < sets.len() {
            let states = &sets[SetId(self.known.len() as u32)];
            let mut edges = states.iter().flat_map(|&state| &shape[state].edges);
            let has_immediate_edge = edges.any(|&edge| shape[edge].trigger == Trigger::Immediate);
            let marked = states.iter().copied().filter(|&state| shape[state].marker.is_some());
            let markers = sets.intern(&marked.collect::<Vec<_>>());
            self.known.push(Known { markers, has_immediate_edge, ..Known::default() });
        }
    }

    /// The states of a set that have a marker.
    #[inline]
    pub fn markers(&self, set: SetId) -> SetId {
        self.known[set.index()].markers
    }

    #[inline]
    pub fn has_immediate_edge(&self, set: SetId) -> bool {
        self.known[set.index()].has_immediate_edge
    }

    #[inline]
    pub fn reaction(&self, active: SetId, key: Key) -> Option<Reaction> {
        let mut reactions = self.known[active.index()].reactions.iter();
        reactions.find(|known| known.0 == key).map(|known| known.1)
    }

    pub fn set_reaction(&mut self, active: SetId, key: Key, reaction: Reaction) {
        self.known[active.index()].reactions.push((key, reaction));
    }

    /// The transition for taking `ways` together. `answer` speaks for the entity's record.
    pub fn find(
        &mut self,
        shape: &Shape,
        sets: &mut Sets,
        active: SetId,
        ways: &[Way],
        mut answer: impl FnMut(&mut Sets, Question) -> SetId,
    ) -> Transition {
        self.key.clear();
        self.key.extend(ways.iter().map(|&way| Part::Way(way)));
        loop {
            let found = &self.known[active.index()].found;
            let found = match found.binary_search_by(|known| known.0[..].cmp(&self.key)) {
                Ok(at) => found[at].1,
                Err(at) => {
                    let found = self.work_out(shape, sets, active, ways);
                    self.known[active.index()].found.insert(at, (self.key[..].into(), found));
                    found
                }
            };
            match found {
                Found::Transition(transition) => return transition,
                Found::Ask(question) => self.key.push(Part::Answer(answer(sets, question))),
            }
        }
    }

    #[cold]
    fn work_out(&mut self, shape: &Shape, sets: &mut Sets, active: SetId, ways: &[Way]) -> Found {
        let answers = self.key.iter().filter_map(|part| match *part {
            Part::Answer(set) => Some(&sets[set]),
            Part::Way(_) => None,
        });
        let answers = answers.collect::<Vec<_>>().into_iter();
        let mut router = Router { shape, active: &sets[active], answers };
        let mut routes = Vec::new();
        for &way in ways {
            match router.routes(way) {
                Ok(found) => routes.extend(found),
                Err(question) => return Found::Ask(question),
            }
        }
        let (outline, after) = Outline::new(shape, &sets[active], routes);
        let plan = *self.by_outline.entry(outline).or_insert_with_key(|outline| {
            self.all.push(Plan::new(shape, outline));
            PlanId(self.all.len() as u32 - 1)
        });
        let to = sets.intern(&after);
        self.learn(shape, sets);
        let mut needs = self[plan].needs;
        if self.has_immediate_edge(to) {
            needs.add(Needs::FOLLOW_UP);
        }
        Found::Transition(Transition { plan, to, needs })
    }
}

impl Index<PlanId> for Plans {
    type Output = Plan;

    #[inline]
    fn index(&self, id: PlanId) -> &Plan {
        &self.all[id.index()]
    }
}
